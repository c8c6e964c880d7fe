"""The checker, the profiler and the simulator over long runs, at large sizes, and short of memory."""

import pytest
from support import nvcc

pytestmark = pytest.mark.unsanitised


@pytest.mark.parametrize(
    ("tool", "what", "count"),
    [
        ("check", "buffers", 1500),
        ("check", "managed", 1500),
    ],
)
def test_memory_stays_flat(heddle, tool, what, count):
    """What is allowed is for tables that fill up to a limit."""
    assert int(heddle(tool, nvcc("tools/steady.cu", "-lcuda"), what, count).stdout) < 4096
