"""What the device does for `profile` and `sim`: turns, clocks, events and registers. Durations are the tools' own."""

import json
import re

import pytest
from support import FIXTURES, assert_one_message, call, nvcc, nvcc_only

TOOLS = ["profile", "sim"]


@pytest.fixture
def measure(heddle, tmp_path):
    def run(*words, env=None):
        path = tmp_path / "report.json"
        done = heddle(words[0], "--json", path, *words[1:], env=env)
        return json.loads(path.read_text()), done

    return run


@pytest.fixture
def streams(measure):
    """The launches and the copies of a pattern, and the time between the events around it."""

    def run(pattern, *options, tool="sim"):
        report, done = measure(tool, *options, nvcc("meter/streams.cu"), pattern)
        return report["launches"], report["copies"], int(done.stdout.split()[0])

    return run


def start(work):
    return work["start_ns"]


def end(work):
    return work["start_ns"] + work["duration_ns"]


def named(launches, name):
    return [launch for launch in launches if launch["kernel"].startswith(name)]


def test_events_read_simulated_time(streams):
    (first, second), _, elapsed = streams("serial")
    assert (start(first), start(second)) == (0, end(first))
    assert elapsed == end(second) > start(second) > 0


def test_events_keep_the_hosts_time_under_profile(streams):
    (first, second), _, elapsed = streams("serial", tool="profile")
    assert start(second) == end(first) > 0
    assert elapsed >= 20e6  # The program sleeps for that long.


def test_a_kernel_that_is_passed_over_takes_no_time(measure):
    report, done = measure("sim", "--kernel", r"^sec.*\(int", nvcc("meter/streams.cu"), "serial")
    (second,) = report["launches"]
    assert (second["kernel"], start(second), int(done.stdout.split()[0])) == ("second(int*)", 0, end(second))
    assert "events leave out the kernels that --kernel does not pick" in done.stderr


@pytest.mark.parametrize("tool", TOOLS)
def test_kernels_overlap_only_if_there_are_multiprocessors_for_both(streams, tool):
    """The first is behind a slow callback, and still goes first."""
    launches, _, _ = streams("wide", tool=tool)
    (first,), (second,) = named(launches, "first"), named(launches, "second")
    assert (first["stream"], second["stream"]) == (1, 2)
    assert (start(first), start(second)) == (0, end(first))
    assert [start(launch) for launch in streams("narrow", tool=tool)[0]] == [0, 0]


def test_each_direction_has_a_copy_engine(streams):
    (kernel,), copies, elapsed = streams("copies")
    up, down, tiny = copies
    assert [(copy["kind"], copy["bytes"]) for copy in copies] == [
        ("to_device", 1 << 19),
        ("to_host", 1 << 19),
        ("to_device", 4),
    ]
    assert start(up) == start(down) == start(kernel) == 0
    assert start(tiny) == end(up) > end(kernel)
    assert elapsed == max(end(tiny), end(down))


def test_a_wait_for_an_event_that_the_host_has_long_passed_takes_its_time(streams):
    (first, second, third), _, _ = streams("late_wait")
    assert start(second) == start(third) == end(first)


def test_work_starts_after_what_the_host_waited_for(streams):
    (first, second), _, _ = streams("host_wait")
    assert start(second) == end(first)


@pytest.mark.parametrize("pattern", ["fork", "graph"])
def test_branches_overlap(streams, pattern):
    launches, _, elapsed = streams(pattern)
    (early, late), (second,), (third,) = (named(launches, name) for name in ("first", "second", "third"))
    assert start(early) == start(second) == 0
    assert start(late) == end(early)
    assert start(third) == max(end(late), end(second))
    assert elapsed == end(third)


def test_devices_work_at_once(streams):
    launches, _, _ = streams("devices", "--devices", "2")
    assert [(launch["device"], start(launch)) for launch in launches] == [(0, 0), (1, 0)]


@pytest.mark.parametrize("tool", TOOLS)
def test_a_kernel_may_wait_for_a_later_one(measure, tool):
    report, done = measure(tool, "--threads", "1", nvcc("meter/streams.cu"), "handshake")
    assert [launch["kernel"] for launch in report["launches"]] == ["spin(int volatile*)"]
    assert "is not measured" in done.stderr


@pytest.mark.parametrize("tool", TOOLS)
def test_a_fault_fails_only_its_launch_and_an_exit_loses_none(measure, tool):
    report, done = measure(tool, nvcc("meter/streams.cu"), "fault")
    assert [(launch["kernel"], launch["failed"]) for launch in report["launches"]] == [
        ("first(int*)", True),
        ("third(int*)", False),
    ]
    assert re.search(r"kernel first\(int\*\), block \(\d+,0,0\): illegal memory access", done.stderr)


@pytest.mark.parametrize("kernels", [".", "gather"])
def test_the_order_of_atomics_cannot_change_a_prediction(measure, kernels):
    """The program checks that each block ran once, whether it was sampled, left out or passed over."""
    outcomes = []
    for threads in (1, 3):
        report, done = measure(
            "sim", "--threads", threads, "--kernel", kernels, nvcc("meter/order.cu"), env={"HEDDLE_SAMPLE": "20000"}
        )
        assert named(report["launches"], "gather")[0]["timing"]["sampled"]
        launches = [(start(launch), end(launch), launch["timing"], launch["lines"]) for launch in report["launches"]]
        outcomes.append((done.stdout.split()[0], launches))
    assert outcomes[0] == outcomes[1]


@nvcc_only
def test_children_follow_their_parent_and_take_the_same_time_in_every_run(measure):
    program = nvcc("meter/children.cu", "-rdc=true")
    one, other = (measure("sim", "--threads", threads, program)[0]["launches"] for threads in (1, 3))
    assert len(one) == 1 + 3 + 9 + 27
    assert [start(launch) for launch in one[1:]] == [end(launch) for launch in one[:-1]]
    assert [launch["timing"] for launch in one] == [launch["timing"] for launch in other]


@nvcc_only
@pytest.mark.parametrize(("built_for", "nearest"), [((75, 80), 80), ((75, 90), 75)])
def test_registers_come_from_the_nearest_cubin(measure, tmp_path, built_for, nearest):
    source = FIXTURES / "meter/streams.cu"
    codes = [f"-gencode=arch=compute_75,code=sm_{architecture}" for architecture in built_for]
    said = call("nvcc", "-cubin", f"-arch=sm_{nearest}", "-Xptxas=-v", source, "-o", tmp_path / "cubin").stderr
    registers = int(re.search(r"_Z5firstPi.*?Used (\d+) registers", said, re.DOTALL)[1])
    report, _ = measure("profile", nvcc(source, *codes, "-gencode=arch=compute_75,code=compute_75"), "serial")
    occupancy = report["launches"][0]["occupancy"]
    assert (occupancy["registers"], occupancy["registers_estimated"]) == (registers, False)


def test_a_tool_needs_its_command(heddle):
    done = heddle("run", nvcc("meter/streams.cu"), "serial", env={"HEDDLE_TOOL": "profile"}, status=None)
    assert done.returncode
    assert_one_message(done, "HEDDLE_MEASURE_LOG", "heddle profile")
