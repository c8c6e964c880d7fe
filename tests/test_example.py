import struct
import zlib

import pytest
from support import ROOT, nvcc


def read_png(path):
    data, chunks = path.read_bytes(), {}
    assert data.startswith(b"\x89PNG\r\n\x1a\n")
    offset = 8
    while offset < len(data):
        end = offset + 8 + int.from_bytes(data[offset : offset + 4], "big")
        assert zlib.crc32(data[offset + 4 : end]) == int.from_bytes(data[end : end + 4], "big")
        chunks[data[offset + 4 : offset + 8]], offset = data[offset + 8 : end], end + 4
    return struct.unpack(">II", chunks[b"IHDR"][:8]), zlib.decompress(chunks[b"IDAT"])


def test_both_engines_draw_the_same_picture(heddle, tmp_path):
    program = nvcc(ROOT / "examples/raytrace.cu", "-O2")
    for engine in ("jit", "interp"):
        heddle("run", "--engine", engine, program, tmp_path / f"{engine}.png", 224, 2)
    size, rows = read_png(tmp_path / "jit.png")
    assert (size, rows) == read_png(tmp_path / "interp.png")
    assert size == (224, 126)
    red, green, blue = rows[52 * (1 + 3 * 224) + 1 + 3 * 56 :][:3]
    assert red > 1.5 * max(green, blue), "the sphere on the left is red"


@pytest.mark.parametrize(("name", "printed"), [("vector_add", "100000 sums"), ("matrix_multiply", "1369 elements")])
def test_the_small_examples_run_from_source(heddle, name, printed):
    assert heddle("run", ROOT / f"examples/{name}.cu", 37).stdout == f"{printed}, 0 wrong\n"
