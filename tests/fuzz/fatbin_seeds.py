"""Each kind of container, around one small kernel."""

from fuzz import images
from fuzz.images import CUBIN, LINKED_PTX, LZ4, PTX, ZSTD, entry, fatbin
from support import HAS_NVCC, nvcc

TEXT = b""".version 8.0 .target sm_80 .address_size 64
.global .b8 a[1] = {1}; .entry answer() { .reg .b32 r;

mov.b32 r, 1;

.pragma "{"; st.b32 [a], r;

ret; }
"""


def seeds():
    cubin = images.cubin(TEXT)
    plain = fatbin(entry(PTX, TEXT, 75), entry(PTX, TEXT, 90), entry(8, b"LTO"))
    host = images.elf(images.EM_X86_64, [(b".nv_fatbin", images.PROGBITS, plain + bytes(8) + plain, 0, 0)])
    return [
        TEXT,
        plain,
        cubin,
        images.cubin(TEXT + TEXT.replace(b"answer", b"other")),
        host,
        images.archive(notes=b"odd", kernels=host),
        fatbin(entry(PTX, images.zstd(TEXT), compression=ZSTD, size=len(TEXT)), entry(CUBIN, cubin, 86)),
        fatbin(entry(PTX, images.lz4(TEXT), compression=LZ4, size=len(TEXT))),
        fatbin(entry(CUBIN, cubin), entry(CUBIN, b"older", 70)),
        fatbin(entry(LINKED_PTX, TEXT, name=b"a.cu"), entry(LINKED_PTX, TEXT, name=b"b.cu")),
    ]


def more_seeds():
    ways = [["-cubin"], ["-fatbin"], ["-fatbin", "--compress-mode=speed"]] if HAS_NVCC else []
    return [nvcc("answer.cu", "-lineinfo", "-arch=sm_80", *flags).read_bytes() for flags in ways]
