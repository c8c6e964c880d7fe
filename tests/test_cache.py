"""The cache of compiled kernels and built programs, and `heddle cache`."""

import os
import re
import shutil
import signal
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import assert_one_message, call, gcc, nvcc, script


class Cache:
    """A cache of the test's own."""

    def __init__(self, heddle, home):
        self.heddle = heddle
        self.folder = home / "below/heddle"
        self.env = {"HEDDLE_CACHE": "1", "XDG_CACHE_HOME": str(self.folder.parent)}

    def run(self, *options, block=32, program=None, env=None):
        program = program or nvcc("workloads.cu", "-lineinfo")
        arguments = ("--engine", "jit", *options, program, "churn", 2, block, 3, 1)
        return self.heddle("run", *arguments, env=self.env | (env or {}))

    def hits(self, *options, **choices):
        return {"with LLVM\n": False, "without LLVM\n": True}[self.run(*options, **choices).stdout]

    def command(self, *arguments, **options):
        return self.heddle("cache", *arguments, env=self.env, **options)

    def entries(self):
        return sorted(self.folder.glob("*"))


@pytest.fixture
def cache(heddle, tmp_path):
    return Cache(heddle, tmp_path)


def test_a_warm_run_starts_compiled_and_never_loads_llvm(cache):
    assert not cache.hits("--stats")
    assert cache.hits("--stats")
    done = cache.run("--stats", "--engine", "auto")
    assert done.stdout == "without LLVM\n"
    assert re.search(r"100.0% +cached  jit: .*\n\Z", done.stderr)
    assert "cached" not in cache.run("--stats", "--engine", "interp").stderr


def test_whatever_changes_the_code_is_in_the_key(cache):
    assert not cache.hits()
    assert not cache.hits(block=64)
    assert not cache.hits(program=nvcc("workloads.cu", "-lineinfo", "-DSTEP=3"))
    assert not cache.hits("--cpu", "baseline")
    assert not cache.hits("--disable", "shapes")
    assert not cache.hits("--stats")
    assert cache.hits("--threads", "3")


@pytest.mark.parametrize("library", ["libheddle.so", "libheddle-jit.so"])
def test_another_build_of_heddle_misses(cache, build_folder, tmp_path, library):
    for part in ("bin/heddle", "lib/heddle"):
        (tmp_path / part).parent.mkdir()
        call("cp", "-a", build_folder / part, tmp_path / part)
    assert not cache.hits()
    cache.heddle = lambda *arguments, **options: call(tmp_path / "bin/heddle", *arguments, **options)
    assert cache.hits()
    path = tmp_path / "lib/heddle" / library
    build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", call("readelf", "-n", path).stdout)[1])
    path.write_bytes(path.read_bytes().replace(build_id, build_id[::-1]))
    assert not cache.hits()


def test_another_llvm_misses(cache, build_folder, tmp_path):
    name, path = re.search(
        r"(libLLVM\S*) => (\S+)", call("ldd", build_folder / "lib/heddle/libheddle-jit.so").stdout
    ).groups()
    (tmp_path / name).symlink_to(path)
    cache.env["LD_LIBRARY_PATH"] = str(tmp_path)
    assert not cache.hits()
    assert cache.hits()
    (tmp_path / name).unlink()
    shutil.copy(path, tmp_path / name)
    assert not cache.hits()
    (tmp_path / name).unlink()


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 4] ^= 1
    path.write_bytes(content)


def make_a_pipe(path):
    path.unlink()
    os.mkfifo(path)


HARMS = {
    "flipped": flip_a_bit,
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "empty": lambda path: os.truncate(path, 0),
    "writable by others": lambda path: path.chmod(0o666),
    "a pipe": make_a_pipe,
    "a folder": lambda path: path.unlink() or path.mkdir(),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_bad_entry_is_absent_and_is_replaced(cache, harm):
    cache.run()
    HARMS[harm](*cache.entries())
    done = cache.run()
    assert (done.stdout, done.stderr) == ("with LLVM\n", "")
    assert cache.hits()


def test_an_entry_under_the_wrong_name_is_absent(cache):
    cache.run()
    (first,) = cache.entries()
    cache.run(block=64)
    (second,) = set(cache.entries()) - {first}
    second.replace(first)
    assert not cache.hits()


def test_the_cache_is_private(cache):
    cache.run()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cache.folder, *cache.entries())] == [0o700, 0o600]
    cache.folder.chmod(0o777)
    assert not cache.hits()
    assert not cache.hits(block=64)
    assert len(cache.entries()) == 1
    assert_one_message(cache.command(status=1), str(cache.folder), "can write")


@pytest.mark.usefixtures("others_may_leak")
def test_a_cache_that_cannot_be_written_only_misses(cache, tmp_path):
    no_room = script(tmp_path / "no_room", f'ulimit -f 0; exec {nvcc("workloads.cu", "-lineinfo")} "$@"')
    assert cache.run(program=no_room).stderr == ""
    assert cache.entries() == []
    assert cache.run(env={"XDG_CACHE_HOME": str(no_room)}).stderr == ""


def test_it_can_be_switched_off(cache):
    cache.run(env={"HEDDLE_CACHE": "0"})
    assert not cache.folder.exists()
    cache.run()
    assert not cache.hits(env={"HEDDLE_CACHE": "0"})


def test_the_least_recently_used_entry_goes(cache):
    cache.run(block=32)
    cache.run(block=64)
    kilobytes = int(re.search(r"size +(\d+) KiB", cache.command().stdout)[1])
    cache.env["HEDDLE_CACHE_SIZE"] = f"{kilobytes * 5 // 4}K"
    assert cache.hits(block=32)
    cache.run(block=96)
    assert len(cache.entries()) == 2
    assert cache.hits(block=32)
    assert cache.hits(block=96)


def test_processes_share_it(cache):
    nvcc("workloads.cu", "-lineinfo")
    with ThreadPoolExecutor(6) as pool:
        assert {done.stderr for done in pool.map(lambda _: cache.run(), range(6))} == {""}
    assert len(cache.entries()) == 1
    assert cache.hits()


def test_sixteen_processes_share_it_while_it_evicts(cache):
    cache.run()
    kilobytes = int(re.search(r"size +(\d+) KiB", cache.command().stdout)[1])
    cache.env["HEDDLE_CACHE_SIZE"] = f"{kilobytes * 2}K"
    with ThreadPoolExecutor(16) as pool:
        assert {done.stderr for done in pool.map(lambda i: cache.run(block=32 * (1 + i % 4)), range(16))} == {""}
    assert len(cache.entries()) <= 2


SOURCE = """#include <stdio.h>
__global__ void greet() { printf("%d\\n", 6 * 7); }
int main() { greet<<<1, 1>>>(); return cudaDeviceSynchronize(); }
"""


@pytest.fixture
def run_source(cache, build_folder, tmp_path, others_may_leak):
    """Runs a source, which stores its program and its kernel. Returns what clang was asked to do."""
    log = tmp_path / "log"
    (tmp_path / "greet.cu").write_text(SOURCE)
    clang = script(tmp_path / "clang", f'echo "$*" >> "{log}"; exec clang++-19 "$@"')

    def run(*launcher, status=0, **env):
        log.write_text("")
        command = (*launcher, build_folder / "bin/heddle", "run", "--engine=jit", "greet.cu")
        done = call(*command, env=cache.env | {"HEDDLE_CLANG": str(clang)} | env, status=status, cwd=tmp_path)
        # In a sanitised build, the linker warns of the functions that AddressSanitizer's library stands in for.
        messages = [line for line in done.stderr.splitlines() if "libasan.so" not in line]
        assert (done.stdout, messages) == ("" if status else "42\n", [])
        return log.read_text()

    return run


def test_damaged_programs_and_headers_are_built_again(cache, run_source):
    run_source()
    entries = cache.entries()
    assert len(entries) == len(["host's header", "device's header", "program", "kernel"])
    for harm, entry in zip(HARMS.values(), entries, strict=False):
        harm(entry)
    assert run_source().count("-emit-pch") == 2
    assert not run_source()
    assert cache.entries() == entries


def test_a_read_only_cache_is_read_and_nothing_is_made_for_it(cache, run_source):
    obedient = ("setpriv", "--inh-caps=-dac_override", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()
    cache.folder.mkdir(0o500, parents=True)
    assert "-emit-pch" not in run_source(*obedient)
    assert cache.entries() == []
    cache.folder.chmod(0o700)
    run_source(HEDDLE_CACHE_SIZE="1M")
    cache.folder.chmod(0o500)
    assert not run_source(*obedient)


def test_a_limit_on_files(cache, run_source, build_folder, tmp_path):
    assert "-emit-pch" not in run_source("prlimit", "--fsize=2000000")
    command = ("prlimit", "--fsize=1000", build_folder / "bin/heddle", "run", "greet.cu")
    done = call(*command, env=cache.env | {"HEDDLE_CLANG": str(tmp_path / "clang")}, cwd=tmp_path, status=126)
    assert_one_message(done, "greet.cu", "File too large")


@pytest.mark.unsanitised
def test_a_full_disk_and_a_process_killed_while_it_writes(cache, run_source):
    cache.env |= {"LD_PRELOAD": str(gcc("bad_disk.c", "-shared", "-fPIC")), "HEDDLE_CACHE_SIZE": "1M"}
    run_source(DISK="full")
    assert cache.entries() == []
    run_source(DISK="fatal", status=-signal.SIGKILL)
    command = ("run", "--engine=jit", nvcc("workloads.cu", "-lineinfo"), "churn", 2, 32, 3, 1)
    cache.heddle(*command, env=cache.env | {"DISK": "fatal"}, status=-signal.SIGKILL)
    abandoned, recent = cache.entries()
    assert "entries  0\n" in cache.command().stdout

    del cache.env["LD_PRELOAD"]
    os.utime(abandoned, (time.time() - 3600,) * 2)
    assert not cache.hits()
    assert cache.hits()
    assert (abandoned.exists(), recent.exists()) == (False, True)


def test_a_program_that_ends_before_the_compiler_does_reaches_the_cache(cache):
    arguments = ("run", "--stats", nvcc("workloads.cu", "-lineinfo"), "churn", 400, 256, 500, 1)
    assert any("cached" in cache.heddle(*arguments, env=cache.env).stderr for _ in range(12))
    assert len(cache.entries()) == 1


def test_the_command_shows_and_clears(cache):
    assert "entries  0\n" in cache.command().stdout
    cache.run()
    (cache.folder / "notes.txt").write_text("mine")
    assert f"folder   {cache.folder}\nentries  1\n" in cache.command().stdout
    assert "Removed 1 entry" in cache.command("clear").stdout
    assert cache.entries() == [cache.folder / "notes.txt"]
    assert_one_message(cache.command("purge", status=2), "purge")


def test_a_relative_xdg_folder_is_ignored(heddle, tmp_path):
    shown = heddle("cache", env={"XDG_CACHE_HOME": "relative", "HOME": str(tmp_path)}).stdout
    assert f"{tmp_path}/.cache/heddle" in shown


@pytest.mark.parametrize("size", ["10", "-1M", "M", "1MB", "99999999999999999999G"])
def test_a_bad_size_is_refused(heddle, size):
    assert_one_message(heddle("cache", env={"HEDDLE_CACHE_SIZE": size}, status=2), "HEDDLE_CACHE_SIZE", size)
