"""Compilers' DWARF for described.cu, in the form that dwarf_fuzzer.c reads."""

import re

from fuzz import images
from fuzz.targets import FOLDER
from support import heddle_cc, nvcc

SEPARATOR, SYMBOL = b"\xfeSEC", b"\xfeSYMBOL"
SECTIONS = ["info", "abbrev", "str", "loc", "ranges"]
SYMBOLS = {"$L__func_begin": 0, "$L__func_end": 7, "__local_depot": 8, "_ZZ": 9, "k_param": 11, "f_param": 12, "": 10}


def field(bits, value):
    if number := re.fullmatch(r"(?:\.debug_\w+\+?)?(-?\d*)", value):
        return (int(number[1] or 0) % 2**bits).to_bytes(bits // 8, "little")
    if value.startswith("$L__tmp"):
        return SYMBOL + bytes([1 + int(value.removeprefix("$L__tmp")) // 3 % 6])
    return SYMBOL + bytes([next(index for start, index in SYMBOLS.items() if value.startswith(start))])


def assembled(compiler):
    ptx = re.sub(r"//.*", "", compiler(FOLDER / "described.cu", "-G", "-ptx", "-std=c++17").read_text())
    sections = dict(re.findall(r"\.section\s+\.debug_(\w+)\s*{(.*?)}", ptx, re.DOTALL))
    return SEPARATOR.join(
        b"".join(
            field(int(bits), value.strip())
            for bits, values in re.findall(r"\.b(\d+) (.*)", sections.get(name, ""))
            for value in values.split(",")
        )
        for name in SECTIONS
    )


def seeds():
    return [assembled(nvcc), SEPARATOR.join([b"", b"", b"inner\0", b"", b"", images.PTX_LINES, images.SOURCE_LINES])]


def more_seeds():
    return [assembled(heddle_cc)]
