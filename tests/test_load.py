"""Very many launches, very large buffers and grids, and CUDA's use while a thread, a library or the process ends."""

import pytest
from support import nvcc

INTERP, JIT = ("run", "--engine", "interp"), ("run", "--engine", "jit")
ENGINES_AND_CHECKER = pytest.mark.parametrize("command", [INTERP, JIT, ("check",)], ids=["interp", "jit", "check"])


@pytest.fixture(scope="module")
def large():
    return nvcc("load/large.cu", "-lineinfo")


@pytest.mark.unsanitised  # AddressSanitizer holds on to what is freed.
@pytest.mark.parametrize("command", [INTERP, JIT], ids=["interp", "jit"])
def test_memory_stays_flat_through_launches_events_and_streams(heddle, large, command):
    heddle(*command, "--threads", "2", large, "launches", 1_000_000, 4096)


@pytest.mark.unsanitised
def test_output_that_nobody_waits_for_is_not_all_held(heddle, large):
    done = heddle(*JIT, "--threads", "2", large, "printing", 1_000_000, 4096)
    assert (done.stdout.count("."), done.stdout.count("\n")) == (999_990, 10)


@ENGINES_AND_CHECKER
def test_kernels_index_a_buffer_of_over_4_gb(heddle, large, command):
    heddle(*command, large, "buffer")


def test_an_index_wraps_in_a_grid_of_over_four_billion_threads(heddle, large):
    heddle(*JIT, large, "threads")


@ENGINES_AND_CHECKER
def test_a_grid_may_have_over_four_billion_blocks(heddle, large, command):
    assert "executed a trap" in heddle(*command, "--threads", "1", large, "blocks").stderr


@pytest.mark.usefixtures("others_may_leak")  # The leak check cannot stop a main thread that has left.
@pytest.mark.parametrize("runtime", ["static", "shared"])
@pytest.mark.parametrize(
    ("command", "way"),
    [
        (("run",), "return"),
        (("run",), "exit-from-thread"),
        (("run",), "pthread_exit"),
        (JIT, "exit"),
        (JIT, "unused"),
        (("check",), "return"),
    ],
)
def test_cuda_works_in_destructors_and_exit_handlers(heddle, command, way, runtime):
    program = nvcc("load/teardown.cu", "-cudart", runtime)
    library = nvcc("load/teardown.cu", "-cudart", runtime, "-DLIBRARY", "-shared", "-Xcompiler", "-fPIC", name="lib.so")
    done = heddle(*command, program, way, library, 0 if command == ("check",) else 20_000, timeout=120)
    expected = {"static", "atexit", "global", "last"}
    if way != "unused":
        expected |= {"holder", "thread_local", "key", "library", "library's last"}
    if way == "pthread_exit":
        expected.add("survivor")
    assert set(done.stdout.splitlines()) == expected
