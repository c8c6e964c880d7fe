"""The runtime's binary interface, and what it promises beyond a GPU's behaviour."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from support import ROOT, assert_one_message, call, doubler, need, nvcc, script


@pytest.fixture(scope="module")
def toolkit():
    need("nvcc")
    return Path(shutil.which("nvcc")).resolve().parents[1]


@pytest.fixture(scope="module")
def edges():
    return nvcc("runtime_edges.cu", "-lcuda")


def exports(library):
    return set(re.findall(r" T (\S+)", call("nm", "-D", "--defined-only", library).stdout))


def test_the_shim_has_every_name_and_version(toolkit, build_folder):
    theirs = next(toolkit.rglob("libcudart.so.13"))
    assert exports(theirs) - exports(build_folder / "lib/heddle/libcudart.so.13") == set()


def python(heddle, code):
    return heddle("run", sys.executable, "-c", f"from ctypes import *\n{code}")


# The size of cudaDeviceProp, and where it has the compute capability's major number.
@pytest.mark.usefixtures("others_may_leak")
@pytest.mark.parametrize(
    ("version", "name", "size", "major"),
    [("11.0", "cudaGetDeviceProperties", 728, 360), ("12", "cudaGetDeviceProperties_v2", 1032, 360)],
)
def test_older_runtimes_keep_their_layouts(heddle, version, name, size, major):
    code = f"""
runtime, buffer, number = CDLL("libcudart.so.{version}"), create_string_buffer(b"?" * 2000), c_int()
print(runtime.{name}(buffer, 0), len(buffer.raw[:2000].rstrip(b"?")), buffer.raw[{major}])
print(runtime.cudaRuntimeGetVersion(byref(number)), number.value // 1000)"""
    assert python(heddle, code).stdout.split() == ["0", str(size), "8", "0", version[:2]]


@pytest.mark.usefixtures("others_may_leak")
def test_the_shim_for_other_processors(heddle, build_folder, tmp_path):
    """It passes on arguments in registers and on the stack, and a structure as a result."""
    (tmp_path / "names.inc").write_text("NAME(cudaCreateChannelDesc) NAME(cudaMemcpy2DAsync) NAME(cudaGLSetGLDevice)")
    shim, library = ROOT / "src/api/shim", tmp_path / "shim.so"
    macros = ["-DPORTABLE_SHIM", '-DNAMES="names.inc"', "-DMAJOR_VERSION=13", "-DMISSING_CALL=heddle_missing_call"]
    linking = [build_folder / "lib/heddle/libheddle.so", f"-Wl,--version-script={shim}/driver.map", "-shared", "-fPIC"]
    call("gcc", "-O2", "-I", ROOT / "src", "-I", tmp_path, *macros, shim / "forward.c", *linking, "-o", library)
    code = f"""
class Format(Structure): _fields_ = [("bits", c_int * 5)]
shim, text, two = CDLL("{library}"), create_string_buffer(4), c_size_t(2)
shim.cudaCreateChannelDesc.restype = Format
print(*shim.cudaCreateChannelDesc(8, 16, 32, 0, 2).bits)
print(shim.cudaMemcpy2DAsync(text, two, b"ab-cd", c_size_t(3), two, two, 0, None), text.raw.decode())
print(shim.cudaMemcpy2DAsync(text, two, text, two, two, two, 0, c_void_p(99)), shim.cudaGLSetGLDevice(0))"""
    done = python(heddle, code)
    assert done.stdout.splitlines() == ["8 16 32 0 2", "0 abcd", "400 801"]
    assert_one_message(done, "cudaGLSetGLDevice")


def test_every_per_thread_twin_is_listed():
    """The header names those that Heddle lacks too, so that adding a call does not touch it."""
    exported = re.findall(r"\b(cuda[A-Za-z0-9]+)_pt(?:sz|ds)\b", (ROOT / "src/api/shim/runtime_names.txt").read_text())
    listed = re.findall(r"\((cuda\w+)\)", (ROOT / "include/heddle/runtime/per_thread.h").read_text())
    assert set(listed) == set(exported)


@pytest.mark.parametrize("engine", ["interp", "jit"])
def test_a_wild_access_is_named_and_a_reset_recovers(heddle, edges, engine):
    assert_one_message(heddle("run", "--engine", engine, edges, "fault"), "store(int*)", "block (0,0,0)", "0x1230")


@pytest.mark.parametrize("owner", [0, 1])
def test_a_free_waits_for_another_contexts_copy(heddle, edges, owner):
    assert heddle("run", "--devices=2", edges, "copy", owner).stderr == ""


def test_output_is_ordered_and_written_at_exit(heddle, edges):
    printed = heddle("run", "--threads", "4", edges, "print").stdout
    assert printed.split() == [f"{block}.{thread}" for block in range(40) for thread in range(3)]


def test_exit_does_not_wait_for_an_endless_kernel(heddle, edges):
    heddle("run", edges, "spin", timeout=30)


@pytest.mark.parametrize("microseconds", [0, 5000, 20000, 40000, 80000])
def test_exit_during_a_background_compilation(heddle, edges, microseconds):
    assert heddle("run", edges, "churn", microseconds, timeout=30).stderr == ""


@pytest.mark.unsanitised
def test_signals_without_preloading(build_folder):
    program = nvcc(ROOT / "tests/programs/runtime/failures.cu", "-cudart", "shared")
    done = call(program, env={"LD_PRELOAD": str(build_folder / "lib/heddle/libcudart.so.13")})
    assert done.stdout == "survived the kernel\n"


def test_relocatable_code_that_needs_no_linking(heddle):
    assert "doubled 42" in heddle("run", doubler("-rdc=true")).stdout


@pytest.mark.unsanitised
def test_limited_address_space(heddle, tmp_path):
    limited = script(tmp_path / "limited", f"ulimit -v 2000000; exec {doubler()}")
    assert "doubled 42" in heddle("run", "--threads", "2", limited).stdout
