"""Writes the containers of device code, field by field."""

import struct

PTX, CUBIN, LINKED_PTX = 1, 2, 0x4844
LZ4, ZSTD = 0x2000, 0x8000
EM_X86_64, EM_CUDA = 62, 190
PROGBITS, SYMTAB, STRTAB, RELA, REL = 1, 2, 3, 4, 9


def zstd(data, blanks=0):
    """A frame of the data as it is, and then of runs of 128 KB of spaces, which take four bytes each."""
    blocks = [(len(data) << 3, data), *[(128 << 13 | 2, b" ")] * blanks]
    blocks[-1] = (blocks[-1][0] | 1, blocks[-1][1])
    return b"\x28\xb5\x2f\xfd\x00\x38" + b"".join(header.to_bytes(3, "little") + body for header, body in blocks)


def lz4(data):
    """A block of 15 or more literals."""
    return b"\xf0" + b"\xff" * ((len(data) - 15) // 255) + bytes([(len(data) - 15) % 255]) + data


def entry(kind, payload, architecture=80, compression=0, size=0, name=b""):
    """`size` is what a compressed payload claims to unpack to."""
    name += b"\0" * (-len(name) % 8 or 8 * bool(name))
    stored = payload + b"\0" * (-len(payload) % 8)
    fields = [kind, 1, 64 + len(name), len(stored), len(payload), 0, 0, 8, architecture, 0, 0, compression, 0, size]
    return struct.pack("<HHIQIIHHIIIQQQ", *fields) + name + stored


def fatbin(*entries):
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, sum(map(len, entries))) + b"".join(entries)


def elf(machine, sections, repeats=1):
    """Each section is (name, type, bytes, link, info). The first has index 2, and the last header is repeated."""
    names = b"\0" + b"".join(name + b"\0" for name, *_ in sections)
    body, headers = b"", [bytes(64)]
    for name, kind, data, link, info in [(b"", STRTAB, names, 0, 0), *sections]:
        place = names.find(b"\0" + name + b"\0") + 1
        headers.append(struct.pack("<IIQQQQIIQQ", place, kind, 0, 0, 64 + len(body), len(data), link, info, 1, 0))
        body += data
    headers += headers[-1:] * (repeats - 1)
    fields = [2, machine, 1, 0, 0, 64 + len(body), 80, 64, 0, 0, 64, len(headers), 1]
    return struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", *fields) + body + b"".join(headers)


def archive(**members):
    return b"!<arch>\n" + b"".join(
        f"{name + '/':48}{len(data):<10}`\n".encode() + data + b"\n" * (len(data) % 2) for name, data in members.items()
    )


def line_table(file, program):
    """DWARF 2, with one sequence that starts at address 0."""
    header = bytes([1, 1, 251, 14, 10, 0, 1, 1, 1, 1, 0, 0, 0, 1]) + b"/folder\0\0" + file + b"\0\1\0\0" * bool(file)
    header += b"\0" + bytes(4)
    unit = struct.pack("<HI", 2, len(header)) + header + b"\0\x09\2" + bytes(8) + program + b"\2\x10\0\1\1"
    return struct.pack("<I", len(unit)) + unit


# Rows at 0, 16 and 32: for lines 4, 6 and 8 of the PTX, and for lines of source, of which the last was inlined.
PTX_LINES = line_table(b"", b"\3\3\1" + b"\2\x10\3\2\1" * 2)
SOURCE_LINES = line_table(b"a.cu", b"\5\1\1\x09\x10\0\4\1\x12\2\x10\0\3\x90\2\0\3\x7f\1\x08")


def cubin(text, repeats=1):
    """One that was built with line information: it keeps the text, with a NUL for each end of a line."""
    symbols = bytes(24) + struct.pack("<IBBHQQ", 1, 0x12, 0, 2, 0, 48)
    relocations = [struct.pack("<QII", table.index(b"\0\x09\2") + 3, 2, 1) for table in (PTX_LINES, SOURCE_LINES)]
    sections = [
        (b".strtab", STRTAB, b"\0answer\0", 0, 0),
        (b".symtab", SYMTAB, symbols, 2, 0),
        (b".nv.info", PROGBITS, struct.pack("<BBHBBHII", 3, 0x1B, 255, 4, 0x2F, 8, 1, 24), 3, 0),
        (b".nv_debug_line_sass", PROGBITS, PTX_LINES, 0, 0),
        (b".debug_line", PROGBITS, SOURCE_LINES, 0, 0),
        (b".rel.nv_debug_line_sass", REL, relocations[0], 3, 5),
        (b".rela.debug_line", RELA, relocations[1] + bytes(8), 3, 6),
        (b".debug_str", PROGBITS, b"inner\0", 0, 0),
        (b".nv_debug_ptx_txt", PROGBITS, text.replace(b"\n", b"\0"), 0, 0),
    ]
    return elf(EM_CUDA, sections, repeats)
