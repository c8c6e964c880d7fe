"""Writes PTX kernels of any length, for timing the compiler.

A kernel keeps twelve floats and six integers, as unrolled code keeps its accumulators. Each instruction feeds one
of them and all are stored at the end, so none is dead. A longer kernel is more of the same pieces.
"""

import random
from collections.abc import Callable

FLOATS = [f"%x{i}" for i in range(12)]
INTEGERS = [f"%k{i}" for i in range(6)]

HEAD = """\
.version 7.0
.target sm_75
.address_size 64

.visible .entry long_kernel(.param .u64 input, .param .u64 output, .param .u32 size)
{{
  .reg .f32 %x<12>, %f<{temporaries}>;
  .reg .b32 %k<6>, %r<{temporaries}>, %thread, %index, %size;
  .reg .b64 %rd<{temporaries}>, %input, %output;
  .reg .pred %p<{temporaries}>;
  .shared .align 4 .b8 tile[2048];
"""


class Writer:
    def __init__(self) -> None:
        self.random = random.Random(1)
        self.lines: list[str] = []
        self.instructions = 0
        self.names = 0

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def emit(self, instruction: str) -> None:
        self.lines.append(f"  {instruction};")
        self.instructions += 1

    def value(self, prefix: str, opcode: str, *operands: str | int) -> str:
        result = self.fresh(prefix)
        self.emit(f"{opcode} {result}, {', '.join(map(str, operands))}")
        return result

    def place(self, label: str) -> None:
        self.lines.append(f"{label}:")

    def element(self, array: str, index: str) -> str:
        return self.value("%rd", "add.s64", array, self.value("%rd", "mul.wide.s32", index, 4))

    def row(self, row: str | int) -> str:
        return self.value("%r", "mad.lo.s32", "%size", row, "%index")

    def accumulate(self, value: str) -> None:
        total, factor = self.random.sample(FLOATS, 2)
        self.emit(f"fma.rn.f32 {total}, {value}, {factor}, {total}")

    def arithmetic(self, count: int) -> None:
        for _ in range(count):
            (x, y, z), (j, k) = self.random.sample(FLOATS, 3), self.random.sample(INTEGERS, 2)
            match self.random.randrange(8):
                case 0 | 1 | 2:
                    self.emit(f"fma.rn.f32 {x}, {y}, {z}, {x}")
                case 3 | 4:
                    self.emit(f"{self.random.choice(['add', 'sub', 'mul'])}.f32 {x}, {x}, {y}")
                case 5:
                    self.emit(f"mad.lo.s32 {j}, {j}, {self.random.randrange(3, 9999, 2)}, {k}")
                case 6:
                    self.emit(f"xor.b32 {j}, {j}, {self.value('%r', 'shr.u32', k, self.random.randrange(1, 24))}")
                case _:
                    self.accumulate(self.value("%f", "cvt.rn.f32.s32", j))

    def load(self, index: str) -> str:
        return self.value("%f", "ld.global.f32", f"[{self.element('%input', index)}]")

    def store(self, index: str, value: str) -> None:
        self.emit(f"st.global.f32 [{self.element('%output', index)}], {value}")

    def condition(self) -> str:
        """A boundary test, a test of data, or a test that all threads agree on."""
        match self.random.randrange(3):
            case 0:
                return self.value("%p", "setp.ge.s32", self.value("%r", "add.s32", "%index", self.names), "%size")
            case 1:
                return self.value("%p", "setp.lt.f32", *self.random.sample(FLOATS, 2))
            case _:
                return self.value("%p", "setp.lt.s32", "%size", self.names)

    def open_loop(self) -> tuple[str, str]:
        counter, top = self.value("%r", "mov.u32", 0), self.fresh("$L")
        self.place(top)
        return counter, top

    def close_loop(self, counter: str, top: str, limit: str) -> None:
        self.emit(f"add.s32 {counter}, {counter}, 1")
        self.emit(f"@{self.value('%p', 'setp.lt.s32', counter, limit)} bra {top}")


def straight(out: Writer) -> None:
    """Unrolled arithmetic, with a load now and then."""
    out.accumulate(out.load(out.row(out.names)))
    out.arithmetic(24)


def branches(out: Writer, depth: int = 0) -> None:
    """An `if` that loads and stores, perhaps with another inside and perhaps with an `else`."""
    otherwise, end = out.fresh("$L"), out.fresh("$L")
    out.emit(f"@{out.condition()} bra {otherwise}")
    out.accumulate(out.load(out.row(out.names)))
    out.arithmetic(out.random.randint(2, 10))
    if depth < 2 and out.random.random() < 0.3:
        branches(out, depth + 1)
    out.store(out.row(out.names), out.random.choice(FLOATS))
    has_else = out.random.random() < 0.5
    if has_else:
        out.emit(f"bra.uni {end}")
    out.place(otherwise)
    if has_else:
        out.arithmetic(out.random.randint(2, 10))
        out.place(end)


def loops(out: Writer) -> None:
    """A loop whose length differs between threads, and which loads through an index."""
    limit = out.value("%r", "and.b32", out.random.choice(INTEGERS), 15)
    counter, top = out.open_loop()
    column = out.value("%r", "ld.global.u32", f"[{out.element('%input', out.row(counter))}]")
    out.accumulate(out.load(column))
    out.arithmetic(out.random.randint(8, 24))
    out.close_loop(counter, top, limit)


def barriers(out: Writer) -> None:
    """A loop that fills a shared tile, waits, computes on its neighbours' entries, and waits again."""
    own = out.value("%r", "mad.lo.s32", "%thread", 4, out.value("%r", "mov.u32", "tile"))
    counter, top = out.open_loop()
    out.emit(f"st.shared.f32 [{own}], {out.load(out.row(counter))}")
    out.emit("bar.sync 0")
    for neighbour in range(out.random.randint(4, 12)):
        out.accumulate(out.value("%f", "ld.shared.f32", f"[{own}+{4 * neighbour}]"))
        out.arithmetic(3)
    out.emit("bar.sync 0")
    out.close_loop(counter, top, "%size")


STYLES: dict[str, Callable[[Writer], None]] = {
    "straight": straight,
    "branches": branches,
    "loops": loops,
    "barriers": barriers,
}


def enter(out: Writer) -> None:
    for array in ("input", "output"):
        out.emit(f"cvta.to.global.u64 %{array}, {out.value('%rd', 'ld.param.u64', f'[{array}]')}")
    out.emit("ld.param.u32 %size, [size]")
    out.emit("mov.u32 %thread, %tid.x")
    block, threads = out.value("%r", "mov.u32", "%ctaid.x"), out.value("%r", "mov.u32", "%ntid.x")
    out.emit(f"mad.lo.s32 %index, {block}, {threads}, %thread")
    first = out.element("%input", "%index")
    for i, register in enumerate(FLOATS + INTEGERS):
        out.emit(f"ld.global.b32 {register}, [{first}+{i << 20}]")


def leave(out: Writer) -> None:
    first = out.element("%output", "%index")
    for i, register in enumerate(FLOATS + INTEGERS):
        out.emit(f"st.global.b32 [{first}+{i << 20}], {register}")
    out.emit("ret")


def kernel(style: str, instructions: int) -> str:
    """A module with one kernel of that many instructions, give or take half a piece."""
    ending, half_a_piece = len(FLOATS + INTEGERS) + 3, 20
    out = Writer()
    enter(out)
    while out.instructions + ending + half_a_piece < instructions:
        STYLES[style](out)
    leave(out)
    return module(out)


def empty_kernel() -> str:
    out = Writer()
    out.emit("ret")
    return module(out)


def module(out: Writer) -> str:
    return HEAD.format(temporaries=out.names + 1) + "\n".join(out.lines) + "\n}\n"
