"""What Heddle cannot run gets one message, with the cause and the remedy, and never runs on NVIDIA's runtime."""

import os
import shutil

import pytest
from support import assert_one_message, call, doubler, doubler_library, gcc, nvcc, nvcc_only

pytestmark = pytest.mark.usefixtures("others_may_leak")
STRIPPED = ("stripped", "-cudart shared")


def stripped(path, folder, how="--strip-all"):
    call("strip", how, path, "-o", folder / path.name)
    return folder / path.name


def patched(path, folder, offset, replacement):
    with open(shutil.copy(path, folder), "r+b") as copy:
        copy.seek(offset)
        copy.write(replacement)
    return folder / os.path.basename(path)


def assert_refused(done, *phrases):
    assert_one_message(done, *phrases)
    assert done.stdout == ""


@pytest.fixture(params=["directly", "execv", "posix_spawn"])
def run(request, heddle):
    """Expects a refusal of the program itself, or of a child."""
    parent = [] if request.param == "directly" else [gcc("spawner.c"), request.param]
    return lambda program: heddle("run", *parent, program, status=126)


@pytest.mark.parametrize("how", ["--strip-all", "--discard-all"])
@nvcc_only
def test_a_stripped_static_runtime(run, tmp_path, how):
    assert_refused(run(stripped(doubler(), tmp_path, how)), "doubler", *STRIPPED)


# AddressSanitizer wraps dlopen, which hides who asks for the driver. The refusal then comes later, and names no file.
names_the_caller = pytest.mark.unsanitised


def assert_runtime_failed(done, *phrases):
    assert_one_message(done, *phrases)
    assert "cudaErrorInsufficientDriver" in done.stdout
    assert "doubled" not in done.stdout


@nvcc_only
@names_the_caller
def test_a_stripped_runtime_in_a_linked_library(heddle, tmp_path):
    stripped(doubler_library(), tmp_path)
    loader = gcc("loader.c", "-DLINKED", f"-L{doubler_library().parent}", "-ldoubler")
    done = heddle("run", loader, env={"LD_LIBRARY_PATH": str(tmp_path)}, status=1)
    assert_runtime_failed(done, "libdoubler", *STRIPPED)


@nvcc_only
@names_the_caller
def test_a_stripped_runtime_in_an_opened_library(heddle, tmp_path):
    done = heddle("run", gcc("loader.c"), stripped(doubler_library(), tmp_path), status=1)
    assert_runtime_failed(done, "libdoubler", *STRIPPED)


@nvcc_only
def test_a_stripped_runtime_that_is_never_used_stops_nothing(heddle):
    idle = nvcc("libraries/idle.cu", "-shared", "-Xcompiler", "-fPIC", "-Xlinker", "-s", name="libidle.so")
    done = heddle("run", gcc("loader.c"), idle, doubler_library())
    assert "doubled 42" in done.stdout
    assert done.stderr == ""


@nvcc_only
@names_the_caller
def test_one_of_nvidias_libraries_is_not_blamed_on_the_user(heddle, tmp_path):
    library = stripped(doubler_library(), tmp_path).rename(tmp_path / "libnppc.so.13")
    assert_runtime_failed(heddle("run", gcc("loader.c"), library, status=1), "libnppc.so.13", "no replacement")


@pytest.mark.unsanitised
@nvcc_only
def test_a_runtime_that_started_unseen(heddle, tmp_path):
    loader = gcc("loader.c", "-pg", "-rdynamic")
    assert_runtime_failed(heddle("run", loader, doubler_library(), cwd=tmp_path, status=1), "-cudart shared", "-pg")


@nvcc_only
def test_a_fully_static_executable(run):
    assert_refused(run(doubler("-Xcompiler", "-static")), "fully static", "without `-static`")


def test_a_foreign_executable(run, tmp_path):
    aarch64 = (183).to_bytes(2, "little")
    assert_refused(run(patched(doubler(), tmp_path, 18, aarch64)), "another processor", "x86-64")


def test_a_32_bit_executable(heddle, tmp_path):
    assert_refused(heddle("run", patched(shutil.which("true"), tmp_path, 4, b"\1"), status=126), "32-bit", "x86-64")


def test_an_executable_that_gains_privileges(heddle, tmp_path):
    program = shutil.copy(shutil.which("true"), tmp_path)
    others = [1] if os.getuid() == 0 else [group for group in os.getgroups() if group != os.getgid()]
    if not others:
        pytest.skip("making a set-group-ID file needs a second group")
    os.chown(program, -1, others[0])
    os.chmod(program, 0o2755)
    assert_refused(heddle("run", program, status=126), "set-group-ID", "plain copy")


@pytest.mark.parametrize(
    ("name", "status", "phrases"),
    [
        ("./absent", 127, ["No such file"]),
        ("absent-from-path", 127, ["not found"]),
        ("junk", 127, ["not on PATH", "./junk"]),
        ("./notes", 126, ["not executable", "chmod +x"]),
        ("./junk", 126, ["Exec format error", "#!"]),
        ("./orphan", 126, ["interpreter"]),
        ("/", 126, ["directory"]),
        ("absent.cu", 127, ["No such file"]),
    ],
)
def test_what_is_not_a_program(heddle, tmp_path, name, status, phrases):
    for file, text, mode in [("notes", "", 0o644), ("junk", "\1\2\3", 0o755), ("orphan", "#!/absent\n", 0o755)]:
        (tmp_path / file).write_text(text)
        (tmp_path / file).chmod(mode)
    assert_refused(heddle("run", name, cwd=tmp_path, status=status), *phrases)


@nvcc_only
def test_a_binary_without_ptx(heddle):
    program = doubler("-gencode", "arch=compute_80,code=sm_80")
    done = heddle("run", program, status=1)
    assert_one_message(done, "no PTX", "-gencode")
    assert done.stdout == "cudaErrorNoKernelImageForDevice\n"
    assert_refused(heddle("dump", "--ptx", program, status=1), "no PTX", "-gencode")


@pytest.mark.parametrize("runtime", ["static", "shared"])
def test_a_missing_call(heddle, runtime):
    done = heddle("run", nvcc("missing_call.cu", "-cudart", runtime))
    assert_one_message(done, "cudaVDPAUSetVDPAUDevice")
    assert done.stdout == "cudaErrorNotSupported\n"


@pytest.mark.parametrize("engine", ["jit", "interp"])
def test_a_missing_instruction_fails_only_its_kernel(heddle, engine):
    program = nvcc("missing_instruction.cu", "-gencode", "arch=compute_90a,code=compute_90a")
    done = heddle("run", "--engine", engine, program, status=1)
    assert_one_message(done, "wgmma.fence")
    assert done.stdout == "plain ran\n"


def test_a_binary_whose_cubin_keeps_its_ptx(heddle):
    assert heddle("run", doubler("-lineinfo", "-gencode", "arch=compute_80,code=sm_80")).stdout == "doubled 42\n"


def test_malformed_ptx_in_a_program(heddle, tmp_path):
    program = doubler("-no-compress")
    offset = program.read_bytes().index(b".visible .entry")
    done = heddle("run", patched(program, tmp_path, offset, b".visible .entr?"), status=1)
    assert_one_message(done, ".entr?")
    assert done.stdout == "cudaErrorInvalidPtx\n"
