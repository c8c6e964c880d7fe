"""Heddle takes the runtime's place however a program was linked, in its libraries and in its children."""

import shutil
from pathlib import Path

import pytest
from support import doubler, doubler_library, gcc, need, script

pytestmark = pytest.mark.usefixtures("others_may_leak")
DOUBLED = "doubled 42\n"
SHARED = ("-cudart", "shared")
SPAWNS = [
    "execl",
    "execlp",
    "execle",
    "execv",
    "execvp",
    "execve",
    "execvpe",
    "fexecve",
    "execveat",
    "posix_spawn",
    "posix_spawnp",
]


@pytest.fixture
def nvidia_runtime():
    need("nvcc")
    toolkit = Path(shutil.which("nvcc")).resolve().parents[1]
    return next(iter(sorted(toolkit.glob("lib*/libcudart.so.*")) + sorted(toolkit.glob("lib/*/libcudart.so.*"))))


@pytest.mark.parametrize(
    "flags",
    [
        "-Xcompiler -no-pie",
        "-Xlinker --gc-sections,--strip-debug",
        "-cudart shared -Xlinker -s",
        "--default-stream per-thread",
        pytest.param("-Xcompiler -fsanitize=address", marks=pytest.mark.unsanitised),
        pytest.param("-Xcompiler -fsanitize=thread", marks=pytest.mark.unsanitised),
    ],
)
def test_ways_to_link(heddle, flags):
    # ThreadSanitizer cannot cope with the wide address randomisation of newer kernels.
    launcher = ["setarch", "-R"] if "sanitize" in flags else []
    done = heddle("run", *launcher, doubler(*flags.split()))
    assert (done.stdout, done.stderr) == (DOUBLED, "")


@pytest.mark.parametrize("tags", ["--enable-new-dtags", "--disable-new-dtags"])
def test_a_search_path_into_the_toolkit_is_overruled(heddle, nvidia_runtime, tags):
    program = doubler(*SHARED, "-Xlinker", f"{tags},-rpath,{nvidia_runtime.parent}")
    assert heddle("run", program).stdout == DOUBLED


@pytest.mark.parametrize("flags", [(), SHARED], ids=["static", "shared"])
def test_a_linked_library(heddle, flags):
    assert heddle("run", gcc("loader.c", "-DLINKED", doubler_library(*flags))).stdout == DOUBLED


@pytest.mark.parametrize("flags", [(), SHARED], ids=["static", "shared"])
def test_a_library_that_is_opened_closed_and_opened_again(heddle, flags):
    library = doubler_library(*flags)
    assert heddle("run", gcc("loader.c"), library, library).stdout == 2 * DOUBLED


@pytest.mark.unsanitised
def test_dlopen_still_searches_its_callers_runpath(heddle):
    loader = gcc("loader.c", f"-Wl,--enable-new-dtags,-rpath,{doubler_library().parent}")
    assert heddle("run", loader, "libdoubler.so").stdout == DOUBLED


def test_nvidias_shared_runtime_by_its_path_or_under_another_name(heddle, nvidia_runtime, tmp_path):
    renamed = shutil.copy(nvidia_runtime, tmp_path / "libcudart-0a1b2c3d.so")
    assert heddle("run", gcc("loader.c"), nvidia_runtime, renamed).stdout == 2 * "1 device\n"


def test_children_of_a_script(heddle, tmp_path):
    lines = f'"{doubler()}" | cat\nLD_LIBRARY_PATH=/else LD_PRELOAD= "{doubler(*SHARED)}"'
    assert heddle("run", script(tmp_path / "script", lines)).stdout == 2 * DOUBLED


@pytest.mark.parametrize("how", SPAWNS)
def test_a_child_with_an_empty_environment(heddle, how):
    assert heddle("run", gcc("spawner.c"), how, doubler()).stdout == DOUBLED


def test_settings_outlive_an_empty_environment(heddle):
    assert heddle("run", "--engine=jit", "env", "-i", "printenv", "HEDDLE_ENGINE").stdout == "jit\n"


def test_the_environment_does_not_grow_with_each_child(heddle):
    names = ["printenv", "LD_PRELOAD", "LD_LIBRARY_PATH", "ASAN_OPTIONS"]
    assert heddle("run", "env", "env", "env", *names).stdout == heddle("run", *names).stdout


def test_a_static_program_without_cuda_runs(heddle):
    heddle("run", gcc("spawner.c", "-static"), "execv", shutil.which("true"))
