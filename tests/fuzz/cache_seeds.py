"""Entries that Heddle has just written, and an object with DWARF. The first byte is cache_fuzzer.c's choice."""

import os
import struct
import tempfile
from pathlib import Path

from support import call, nvcc

SEAL_BYTES = 32
WITH_DWARF = """extern int far(void), datum;
static const char text[] = "text";
int near(void) { return far() + datum; }
const void *const heddle_kernel[] = {near, text};
"""


def seeds():
    heddle = Path(os.environ["BUILD_UNDER_TEST"]) / "bin/heddle"
    with tempfile.TemporaryDirectory() as home:
        program = nvcc("workloads.cu", "-lineinfo")
        env = {"HEDDLE_CACHE": "1", "XDG_CACHE_HOME": home}
        call(heddle, "run", "--engine=jit", "--stats", program, "churn", 2, 32, 3, 1, env=env)
        (entry,) = (path.read_bytes() for path in Path(home).glob("heddle/*"))
        call("gcc", "-xc", "-", "-c", "-g", "-O1", "-fPIC", "-o", "a.o", input=WITH_DWARF, cwd=home)
        with_dwarf = Path(home, "a.o").read_bytes()
    payload = entry[:-SEAL_BYTES]
    yield b"0" + payload + struct.pack("QQ", 0, 1) + entry[-SEAL_BYTES // 2 :]
    yield b"1" + payload
    yield b"1" + payload + payload[struct.unpack_from("Q", payload, 16)[0] :]
    yield b"2" + with_dwarf
    yield b"3a.cu\0" + bytes(range(16)) + b"b.h\0" + bytes(16) + b"\0the program"
    yield from (b"3unended", b"3a.cu\0half", b"3a.cu\0" + bytes(16))
    yield b"1" + payload[:16] + struct.pack("Q", 27) + b"/x\0" + with_dwarf
