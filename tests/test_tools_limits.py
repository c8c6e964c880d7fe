"""The checker, the profiler and the simulator over long runs, at large sizes, and short of memory."""

import json

import pytest
from checking import check
from support import nvcc

pytestmark = pytest.mark.unsanitised


@pytest.mark.parametrize(
    ("tool", "what", "count"),
    [
        ("check", "buffers", 1500),
        ("check", "managed", 1500),
        ("check", "launches", 5000),
        ("check", "modules", 200),
        ("profile", "modules", 200),
        ("sim", "modules", 200),
    ],
)
def test_memory_stays_flat(heddle, tool, what, count):
    """What is allowed is for tables that fill up to a limit."""
    assert int(heddle(tool, nvcc("tools/steady.cu", "-lcuda"), what, count).stdout) < (
        32768 if what == "modules" else 4096
    )


def test_findings_name_kernels_and_variables_whose_modules_have_gone():
    scribbling = {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    done = check(nvcc("tools/unloaded.cu", "-lcuda"), env=scribbling, status=1)
    assert [finding["kind"] for finding in done.findings] == ["uninitialized", "uninitialized", "use-after-free"]
    for phrase in "in kernel copies,", "in kernel strays,", "device variable `variable`":
        assert phrase in done.stderr


def test_the_checker_knows_each_byte_of_a_buffer_over_4_gb():
    done = check(nvcc("tools/large.cu", "-lineinfo"), arguments=["mistakes"], status=1)
    assert [finding["kind"] for finding in done.findings] == ["uninitialized", "race", "out-of-bounds"]
    for phrase in "read of element 12 of", "element 4294967308 of", "write to element 5368709120 of":
        assert phrase in done.stderr


@pytest.mark.parametrize("tool", ["profile", "sim"])
def test_a_meter_runs_kernels_on_a_buffer_over_4_gb(heddle, tool):
    assert heddle(tool, nvcc("tools/large.cu", "-lineinfo"), "buffer").stdout == "7\n"


def test_a_grid_too_large_to_simulate_is_refused(heddle):
    done = heddle("sim", nvcc("tools/large.cu", "-lineinfo"), "grid", status=1)
    assert "no memory left to measure kernel poke" in done.stderr


def test_a_check_that_runs_out_of_memory_is_not_clean(tmp_path):
    """A shell hides the status of the process that ran out."""
    script = f"'{nvcc('tools/large.cu', '-lineinfo')}' starved; true"
    done = check("sh", "--sarif", tmp_path / "out", arguments=["-c", script], status=1)
    assert "the checker has run out of memory" in done.stderr and "the check is incomplete" in done.stderr
    assert not json.loads((tmp_path / "out").read_text())["runs"][0]["invocations"][0]["executionSuccessful"]
