"""Installs the build under test, moves what was installed, and uses it as the documents say."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from support import FIXTURES, ROOT, call, doubler, doubler_library, need

pytestmark = [pytest.mark.unsanitised, pytest.mark.xdist_group("install")]


def make(build_folder, *arguments, **options):
    """`-o all` keeps it from building what other tests are running."""
    return call("make", "-C", ROOT, "-o", "all", f"BUILD={build_folder}", *arguments, **options)


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_symlink() or path.is_file()}


@pytest.fixture(scope="module")
def prefix(build_folder, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    # Python leaves its compiled modules in the build.
    call(build_folder / "bin/heddle", "run", sys.executable, "-c", "", env={"PYTHONDONTWRITEBYTECODE": ""})
    make(build_folder, "install", "PREFIX=~/first place", env={"HOME": str(home)}, umask=0o077)
    return (home / "first place").rename(home / "moved")


@pytest.fixture(scope="module")
def on_path(prefix):
    folders = [str(prefix / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
    return {"PATH": os.pathsep.join(folders), "PYTHONDONTWRITEBYTECODE": "1"}


@pytest.fixture(scope="module")
def helps(heddle):
    names = re.findall(r"^  (\w+) +[A-Z]", heddle("--help").stdout, re.MULTILINE)
    assert {"run", "cc", "cache"} <= set(names)
    return {name: heddle(name, "--help").stdout for name in names}


def test_all_that_was_built_is_installed(prefix, build_folder):
    built = {path for path in files_in(build_folder / "lib/heddle") - {Path("include")} if path.suffix != ".pyc"}
    headers = {"include" / path for path in files_in(ROOT / "include")}
    assert files_in(prefix / "lib/heddle") == built | headers
    assert not (prefix / "include").exists()


def test_nothing_leads_out_of_the_prefix(prefix, build_folder):
    places = [bytes(path) for path in (ROOT / "src", ROOT / "include", build_folder, prefix.with_name("first place"))]
    for path in prefix.rglob("*"):
        assert path.resolve(strict=True).is_relative_to(prefix), path
        assert path.stat().st_mode & 0o004, f"others cannot read {path}"
        if path.is_file():
            content = path.read_bytes()
            assert not [place for place in places if place in content], path


def test_it_runs_a_source_and_a_program(prefix):
    assert call(prefix / "bin/heddle", "run", "--engine", "jit", FIXTURES / "doubler.cu").stdout == "doubled 42\n"
    assert call(prefix / "bin/heddle", "run", doubler()).stdout == "doubled 42\n"


def test_it_debugs_a_kernel(prefix):
    script = ["-ex", "break twice", "-ex", "run", "-ex", "print *x", "-ex", "backtrace"]
    shown = call(prefix / "bin/heddle", "debug", "--batch", *script, FIXTURES / "doubler.cu").stdout
    assert "$1 = 21" in shown
    assert re.search(r"^#0 .*twice.*doubler.cu:4", shown, re.MULTILINE), shown


def test_pkg_config_builds_a_program_that_runs_alone(prefix, tmp_path):
    (tmp_path / "host.c").write_text(
        "#include <cuda.h>\n#include <cuda_runtime.h>\n"
        "int main(void) { int count = 0; return cuInit(0) || cudaGetDeviceCount(&count) ? 0 : count; }\n"
    )
    (tmp_path / "a prefix").symlink_to(prefix)
    flags = call(
        "pkg-config", "--cflags", "--libs", "heddle", env={"PKG_CONFIG_PATH": f"{tmp_path}/a prefix/lib/pkgconfig"}
    )
    call("gcc", "host.c", *shlex.split(flags.stdout), "-o", "host", cwd=tmp_path)
    call(tmp_path / "host", env={"HEDDLE_DEVICES": "3"}, status=3)


def test_uninstalling_leaves_only_what_was_there(build_folder, tmp_path):
    other = Path("opt/bin/other")
    (tmp_path / other).parent.mkdir(parents=True)
    (tmp_path / other).touch()
    make(build_folder, "install", f"DESTDIR={tmp_path}", "PREFIX=/opt")
    assert (tmp_path / "opt/bin/heddle").exists()
    make(build_folder, "uninstall", f"DESTDIR={tmp_path}", "PREFIX=/opt")
    assert files_in(tmp_path) == {other}


def test_an_empty_prefix_is_refused(build_folder, tmp_path):
    assert "PREFIX is empty" in make(build_folder, "install", f"DESTDIR={tmp_path}", "PREFIX=", status=2).stderr


def test_the_package_has_the_same_files_and_declares_what_they_need(prefix, build_folder, tmp_path):
    need("dpkg-shlibdeps")
    call("cpack", "--config", build_folder / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("heddle_*_amd64.deb")
    needed = {item.split()[0] for item in call("dpkg-deb", "--field", package, "Depends").stdout.split(",")}
    assert {"libllvm19", "libsleef3", "libc6", "clang-19", "g++"} <= needed
    call("dpkg-deb", "--extract", package, tmp_path / "root")
    assert (tmp_path / "root/usr/share/zsh/vendor-completions/_heddle").exists()
    assert "Borgerding" in (tmp_path / "root/usr/share/doc/heddle/LICENSE.kissfft").read_text()
    assert files_in(tmp_path / "root/usr/lib") == files_in(prefix / "lib")
    assert call(tmp_path / "root/usr/bin/heddle", "run", doubler()).stdout == "doubled 42\n"


def test_the_man_page_has_every_word_of_the_help(prefix, helps):
    need("man")
    page = call("man", "--warnings", "-l", prefix / "share/man/man1/heddle.1", env={"MANWIDTH": "400"})
    assert page.stderr == ""
    words = iter(re.findall(r"[^\s,]+", page.stdout))
    for name, text in helps.items():
        for word in re.findall(r"[^\s,]+", text.removeprefix("Usage:").replace("`", "")):
            assert word in words, f"{word!r} of {name} is missing, or out of order"


def test_every_long_option_in_a_table_is_completed(heddle, helps):
    for name, text in helps.items():
        offered = heddle("--complete", name, "--").stdout.split()
        assert set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE)) | {"--help"} <= set(offered)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["ch"], ["check"]),
        (["run", "--dev"], ["--device", "--devices"]),
        (["run", "--engine", ""], ["auto", "jit", "interp"]),
        (["run", "--engine", "=", "j"], ["jit"]),
        (["run", "--threads", "2", "--st"], ["--stats"]),
        (["run", "--device", "h1"], ["h100"]),
        (["run", "--disable", "inl"], ["inline"]),
        (["run", "--disable", "fold,inl"], ["fold,inline"]),
        (["run", "program", "--dev"], []),
        (["profile", "d"], ["diff", "dot product.cu"]),
        (["sim", "diff", "--h"], ["--help"]),
        (["jupyter", "un"], ["uninstall"]),
        (["info", "--i"], ["--instructions"]),
        (["nonsense", ""], []),
    ],
)
def test_bash_completes(prefix, on_path, tmp_path, words, expected):
    (tmp_path / "dot product.cu").touch()
    script = 'source "$0"; COMP_WORDS=(heddle "$@"); COMP_CWORD=$#; _heddle heddle; printf "%s\\n" "${COMPREPLY[@]}"'
    done = call(
        "bash", "-c", script, prefix / "share/bash-completion/completions/heddle", *words, env=on_path, cwd=tmp_path
    )
    assert done.stdout.strip().splitlines() == expected


def test_a_value_joined_to_its_option_is_completed_whole(heddle):
    """fish does not split the word, as bash and zsh do."""
    assert heddle("--complete", "run", "--threads=2", "--engine=j").stdout == "--engine=jit\n"
    assert heddle("--complete", "dump", "--disable=fold,inl").stdout == "--disable=fold,inline\n"


def recipe(phrase):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)
    (block,) = [block for block in blocks if phrase in block]
    return block


def test_the_recipe_for_ctest_fails_only_the_test_with_a_finding(on_path, tmp_path):
    shutil.copy(FIXTURES / "doubler.cu", tmp_path / "sound.cu")
    (tmp_path / "racy.cu").write_text(
        "__device__ int x;\n__global__ void race() { x += threadIdx.x; }\n"
        "int main() { race<<<1, 64>>>(); return cudaDeviceSynchronize(); }\n"
    )
    (tmp_path / "host.c").write_text("#include <cuda_runtime.h>\nint main(void) { return cudaFree(0); }\n")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(example C CUDA)\nfind_package(CUDAToolkit REQUIRED)\n"
        "add_executable(sound sound.cu)\nadd_executable(racy racy.cu)\n"
        "add_executable(host host.c)\ntarget_link_libraries(host CUDA::cudart)\nenable_testing()\n"
        "foreach(name sound racy host)\n  add_test(NAME ${name} COMMAND ${name})\nendforeach()\n"
    )
    done = call("sh", "-ec", "heddle exec " + recipe("CROSSCOMPILING"), env=on_path, cwd=tmp_path, status=8)
    assert re.search(r"host \.+ +Passed", done.stdout)
    assert "error: race" in done.stdout
    assert re.search(r"sound \.+ +Passed", done.stdout)
    assert re.search(r"racy \.+\*+Failed", done.stdout)


def test_the_recipe_for_pytest(on_path, tmp_path):
    (tmp_path / "test_kernel.py").write_text(
        f"import ctypes\ndef test_kernel():\n    assert ctypes.CDLL({str(doubler_library())!r}).doubler_main() == 0\n"
    )
    assert "1 passed" in call("sh", "-ec", recipe("pytest"), env=on_path, cwd=tmp_path).stdout
