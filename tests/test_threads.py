"""Sixteen host threads on 64 streams, for their results and under ThreadSanitizer."""

import pytest
from support import ROOT, call, nvcc


@pytest.fixture(scope="module")
def storm():
    return nvcc(ROOT / "tests/threads/storm.cu", "-lineinfo", "-cudart", "shared")


def assert_each_kernel_spoke(done):
    *lines, summary = done.stdout.splitlines()
    assert lines
    assert (set(lines), summary) == ({"x"}, f"{len(lines)} lines")


@pytest.mark.parametrize(
    ("command", "rounds"),
    [
        (("run", "--engine", "interp", "--threads", "1"), 100),
        (("run", "--engine", "interp", "--threads", "8"), 100),
        (("run", "--engine", "jit", "--threads", "3"), 5),
        (("check", "--threads", "3"), 20),
        (("profile",), 10),
    ],
    ids=["one-worker", "interp", "jit", "check", "profile"],
)
def test_every_result_is_right(heddle, storm, command, rounds):
    assert_each_kernel_spoke(heddle(*command, storm, rounds))


@pytest.fixture
def watched(build_folder, storm):
    """Runs the program on the build of tests/threads/CMakeLists.txt."""
    libraries = [call("gcc", "-print-file-name=libtsan.so").stdout.strip(), build_folder / "threads/libheddle.so"]
    suppressions = ROOT / "tests/threads/suppressions.txt"
    variables = {
        "LD_PRELOAD": " ".join(map(str, libraries)),
        "LD_LIBRARY_PATH": build_folder / "lib/heddle",
        # The sanitiser would set its handlers through our `sigaction`, before it is ready to watch that.
        "TSAN_OPTIONS": f"handle_segv=0:handle_sigbus=0:handle_sigfpe=0:exitcode=66:suppressions='{suppressions}'",
        "HEDDLE_THREADS": 4,
    }

    def run(argument, engine, status):
        settings = [f"{name}={value}" for name, value in (variables | {"HEDDLE_ENGINE": engine}).items()]
        return call("setarch", "--addr-no-randomize", "env", *settings, storm, argument, status=status)

    return run


@pytest.mark.unsanitised
@pytest.mark.parametrize(("engine", "rounds"), [("auto", 60), ("jit", 3)])
def test_thread_sanitizer_finds_nothing(watched, engine, rounds):
    assert_each_kernel_spoke(watched(rounds, engine, 0))


@pytest.mark.unsanitised
def test_thread_sanitizer_finds_a_planted_race(watched):
    report = watched("planted", "interp", 66).stderr
    assert "data race" in report
    assert "plant_race" in report
    assert "start_blocks" in report
