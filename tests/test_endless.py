"""Kernels that never end: limits on their time, signals, the program's end, and endless recursion."""

import os
import re
import signal
import subprocess

import pytest
from support import FIXTURES, assert_one_message, heddle_cc, nvcc, nvcc_only

SOURCE = FIXTURES / "load/endless.cu"
INTERP, JIT = ("run", "--engine", "interp"), ("run", "--engine", "jit")
KERNELS = ["empty", "bare", "arithmetic", "spin", "barrier", "calls", "straight"]

pytestmark = pytest.mark.usefixtures("others_may_leak")  # What a kernel holds when the process ends is never freed.


@pytest.fixture(scope="module")
def endless():
    return nvcc(SOURCE, "-lineinfo")


@pytest.fixture(scope="module")
def recursion():
    return nvcc("load/recursion.cu", "-rdc=true", "-lineinfo")


def assert_stopped_at_its_line(done, kernel):
    assert_one_message(done, f"kernel {kernel}(", "ran for longer than 0.2 s", "--timeout")
    line = int(re.search(r"endless\.cu:(\d+), in block", done.stderr)[1])
    assert SOURCE.read_text().splitlines()[line - 1].endswith(f"// LINE {kernel}"), done.stderr


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("command", [INTERP, JIT], ids=["interp", "jit"])
def test_a_timeout_names_the_kernel_and_its_line(heddle, endless, command, kernel):
    done = heddle(*command, "--timeout", "0.2", endless, "timeout", kernel, timeout=60)
    assert_stopped_at_its_line(done, kernel)
    if kernel == "spin" and command == JIT:
        # Compiled code knows the thread if it is caught as it yields, but not if a signal catches it first.
        assert re.search(r"in block \(2,0,0\)(, thread \(37,0,0\))?;", done.stderr), done.stderr
    elif kernel == "spin" or (kernel == "arithmetic" and command == INTERP):
        assert "in block (2,0,0), thread (37,0,0);" in done.stderr
    elif kernel == "arithmetic":
        assert "in block (2,0,0);" in done.stderr


def test_compiled_code_forgets_an_inner_loop_that_it_has_left(heddle, endless):
    assert_stopped_at_its_line(heddle(*JIT, "--timeout", "0.2", endless, "timeout", "outer", timeout=60), "outer")


@pytest.mark.parametrize("kernel", ["arithmetic", "calls"])
@pytest.mark.parametrize("command", ["run", "check", "profile", "sim"])
def test_every_command_has_the_timeout(heddle, endless, command, kernel):
    done = heddle(command, "--timeout", "0.2", endless, "timeout", kernel, timeout=60)
    assert re.search(rf"heddle: kernel {kernel}\(.* ran for longer than 0.2 s at .*endless\.cu:\d+", done.stderr)


def test_heddle_cc_keeps_an_endless_loop_as_nvcc_does(heddle):
    done = heddle(*INTERP, "--timeout", "0.2", heddle_cc(SOURCE, "-lineinfo"), "timeout", "arithmetic", timeout=60)
    assert_stopped_at_its_line(done, "arithmetic")


@pytest.mark.parametrize("command", [INTERP, JIT], ids=["interp", "jit"])
def test_without_line_information_it_is_a_line_of_the_ptx(heddle, command):
    done = heddle(*command, nvcc(SOURCE), "timeout", "spin", env={"HEDDLE_TIMEOUT": "0.2"}, timeout=60)
    assert re.search(r"kernel spin\(.* at PTX line [1-9]\d*, in block \(2,0,0\)", done.stderr)


def test_code_from_the_cache_knows_its_lines(heddle, endless, tmp_path):
    cache = {"HEDDLE_CACHE": "1", "XDG_CACHE_HOME": str(tmp_path)}
    heddle(*JIT, endless, "exit", "arithmetic", status=7, env=cache)  # Its code has no need of them.
    for command in JIT, ("run",):
        done = heddle(*command, "--timeout", "0.2", endless, "timeout", "arithmetic", env=cache, timeout=60)
        assert_stopped_at_its_line(done, "arithmetic")
        assert "thread" not in done.stderr  # The interpreter would have known it.


def test_the_limit_is_for_each_kernel_and_spares_other_devices(heddle, endless):
    done = heddle(*INTERP, "--timeout", "1", "--devices", "2", "--threads", "2", endless, "others", timeout=60)
    assert_one_message(done, "kernel spin(")


def test_a_reset_waits_for_another_devices_copy(heddle, endless):
    assert not heddle(*INTERP, "--devices", "2", endless, "reset").stderr


@pytest.mark.parametrize("value", ["-1", "soon", "nan"])
def test_a_bad_timeout_is_refused(heddle, endless, value):
    assert_one_message(heddle("run", f"--timeout={value}", endless, status=2), "--timeout", "seconds")


@pytest.mark.parametrize("command", [INTERP, JIT], ids=["interp", "jit"])
def test_a_failure_stops_the_kernels_other_blocks(heddle, endless, command):
    assert_one_message(heddle(*command, "--threads", "2", endless, "trap", timeout=60), "executed a trap")


def send_once_ready(build_folder, number, *arguments):
    environment = os.environ | {"HEDDLE_CACHE": "0"}
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([build_folder / "bin/heddle", *arguments], text=True, env=environment, **pipes) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            process.send_signal(number)
            messages = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    return process.returncode, messages


@pytest.mark.parametrize("body", ["empty", "kernel"])
@pytest.mark.parametrize("command", ["run", "check"])
def test_a_timeout_stops_a_graph_that_loops_for_ever(heddle, command, body):
    done = heddle(command, "--timeout", "0.2", nvcc("load/looping_graph.cu"), body, timeout=60)
    assert done.stdout == "ready\ncudaErrorLaunchTimeout\n"
    assert "heddle: a graph's while node ran for longer than 0.2 s; look for an endless loop" in done.stderr


def test_a_handled_interrupt_stops_a_graph_that_loops_for_ever(build_folder):
    ended = send_once_ready(build_folder, signal.SIGINT, "run", nvcc("load/looping_graph.cu"), "kernel")
    assert ended == (0, "heddle: a graph's while node was interrupted\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("command", [INTERP, JIT, ("check",)], ids=["interp", "jit", "check"])
def test_a_signal_ends_a_program_whose_kernel_spins(build_folder, endless, command, number):
    assert send_once_ready(build_folder, number, *command, endless, "unhandled", "arithmetic")[0] == -number


@pytest.mark.parametrize(
    ("command", "number", "way", "status", "message"),
    [
        (JIT, signal.SIGINT, "handler-exits", 7, ""),
        (("check",), signal.SIGINT, "handler-resets", 7, "was interrupted at"),
        (INTERP, signal.SIGTERM, "handler-resets", 7, "was stopped after SIGTERM at"),
        (JIT, signal.SIGINT, "handler-returns", 0, "was interrupted"),
    ],
)
def test_the_programs_own_handler_gets_its_way(build_folder, endless, command, number, way, status, message):
    ended_with, messages = send_once_ready(build_folder, number, *command, endless, way, "arithmetic")
    assert (ended_with, message in messages) == (status, True), messages


def test_a_handler_may_wait_while_its_thread_waits_for_room_in_a_queue(heddle, endless):
    assert_one_message(heddle(*INTERP, endless, "handler-waits", "spin", status=7, timeout=60), "was interrupted")


def test_work_goes_on_once_a_handler_has_returned_from_sigterm(heddle, endless):
    assert not heddle(*INTERP, endless, "graceful", timeout=60).stderr


@pytest.mark.parametrize(
    ("command", "way", "kernel", "status"),
    [(JIT, "return", "arithmetic", 7), (("run",), "pthread_exit", "arithmetic", 0)],
)
def test_a_program_may_end_while_a_kernel_runs(heddle, endless, command, way, kernel, status):
    assert not heddle(*command, endless, way, kernel, status=status, timeout=60).stderr


def test_an_exit_handler_does_not_wait_for_ever(heddle, endless):
    assert_one_message(heddle("run", endless, "free", "arithmetic", status=7, timeout=60), "outlived the program")


def test_an_exit_handler_waits_for_a_long_kernel_whose_blocks_end(heddle):
    done = heddle("run", "--threads=1", nvcc("load/lingering.cu"))
    assert (done.stdout, done.stderr) == ("cudaSuccess 140\n", "")


@pytest.mark.parametrize("kind", ["direct", "mutual", "pointers", "large", "parted"])
@pytest.mark.parametrize("command", [INTERP, JIT, ("check",)], ids=["interp", "jit", "check"])
def test_endless_recursion_runs_out_of_stack(heddle, recursion, command, kind):
    done = heddle(*command, "--threads", "2", recursion, kind, timeout=120)
    assert done.stdout == "cudaErrorHardwareStackError\n"
    assert "ran out of stack" in done.stderr


@nvcc_only
@pytest.mark.parametrize(
    ("command", "kind"), [(INTERP, "nested"), (JIT, "doubling"), (("check",), "doubling"), (JIT, "flood")]
)
def test_endless_launches_fill_their_pool(heddle, recursion, command, kind):
    done = heddle(*command, recursion, kind, timeout=120)
    assert done.stdout == "cudaErrorLaunchPendingCountExceeded\n"
    assert f"kernel {kind}(" in done.stderr
    assert "cudaLimitDevRuntimePendingLaunchCount" in done.stderr


@nvcc_only
def test_a_kernels_time_includes_its_descendants(heddle, recursion):
    done = heddle("run", "--timeout", "0.2", recursion, "tail", timeout=60)
    assert done.stdout == "cudaErrorLaunchTimeout\n"
    assert_one_message(done, "kernel tail(", "ran for longer")
