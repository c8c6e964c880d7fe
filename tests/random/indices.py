"""Indices made from thread and block numbers, with known ranges, in the shapes that the JIT tracks."""

import re

from scope import Index, Level, Plan, Scope

REACH = 70000  # INPUT_REACH in harness.h.
MAY_COUNT = re.compile(r"\b[ka]\d+\b")  # Loop counters, and the named indices that may follow from them.


def prologue(plan: Plan) -> list[str]:
    """Declares the names that `given_indices` lists, spelled as a programmer would for this shape."""

    def linear(position: str, size: str, shape: tuple[int, int, int]) -> str:
        x, y = (f"{size}.x", f"{size}.y") if plan.chance(0.6) else shape[:2]
        if shape[2] > 1:
            return f"({position}.z * {y} + {position}.y) * {x} + {position}.x"
        return f"{position}.y * {x} + {position}.x" if shape[1] > 1 else f"{position}.x"

    threads = plan.pick([str(plan.threads), "blockDim.x * blockDim.y * blockDim.z"])
    lanes = "~0u"
    if plan.threads % 32:
        lanes = f"tid / 32 == {plan.threads // 32} ? {(1 << plan.threads % 32) - 1}u : ~0u"
    return [
        "const idx tx = threadIdx.x, ty = threadIdx.y, tz = threadIdx.z;",
        f"const idx tid = {linear('threadIdx', 'blockDim', plan.block)};",
        f"const idx bid = {linear('blockIdx', 'gridDim', plan.grid)}, gid = bid * (idx)({threads}) + tid;",
        "const idx col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;",
        f"const u32 lanes = {lanes};",
    ]


def given_indices(plan: Plan) -> tuple[Index, ...]:
    (x, y, z), grid = plan.block, plan.grid
    varying = {"tx": x, "tid": plan.threads, "gid": plan.total, "col": x * grid[0]}
    if y > 1:
        varying |= {"ty": y, "row": y * grid[1]}
    if z > 1:
        varying["tz"] = z
    return (
        *(Index(name, 0, count - 1, Level.LANE) for name, count in varying.items()),
        Index("(tid / 32)", 0, (plan.threads - 1) // 32, Level.WARP),
        Index("bid", 0, plan.blocks - 1, Level.BLOCK),
        Index("(idx)n", plan.n, plan.n, Level.BLOCK),
        Index("(idx)m", plan.m, plan.m, Level.BLOCK),
    )


def constant(plan: Plan, value: int) -> Index:
    """The value as a literal, or hidden from the compiler behind a parameter."""
    hidden = f"(idx)(n + {value - plan.n})"
    return Index(hidden if plan.chance(0.5) else f"(idx){value}", value, value, Level.BLOCK)


def combine(a: Index, operator: str, b: Index) -> Index:
    ends = [{"+": x + y, "-": x - y, "*": x * y}[operator] for x in (a.low, a.high) for y in (b.low, b.high)]
    return Index(f"({a.text} {operator} {b.text})", min(ends), max(ends), max(a.level, b.level))


def regroup(plan: Plan, a: Index) -> Index:
    """Splits or permutes a run of lanes, as tid / 16, tid % 16 and tid ^ 1 do."""
    if a.low < 0:
        return a
    by, shift = plan.pick([2, 3, 4, 8, 16, 16, 32, 64]), plan.between(1, 5)
    every_bit = (1 << max(a.high, by).bit_length()) - 1
    text, low, high = plan.pick(
        [
            (f"/ {by}", a.low // by, a.high // by),
            (f"% {by}", 0, by - 1),
            (f"& {by - 1}", 0, by - 1),
            (f"& ~{by - 1}", 0, a.high),
            (f"^ {plan.between(1, by)}", 0, every_bit),
            (f"| {plan.between(1, by)}", 0, every_bit),
            (f">> {shift}", a.low >> shift, a.high >> shift),
            (f"<< {shift}", a.low << shift, a.high << shift),
            ("% (idx)n", 0, plan.n - 1),
        ]
    )
    return Index(f"({a.text} {text})", low, high, a.level)


def confine(plan: Plan, a: Index) -> Index:
    """Clamps, wraps round an edge or divides, at a bound that most vectors lie on one side of."""
    if a.low < 0 and plan.index_type.startswith("u"):
        return a
    edge = plan.pick([a.low + 1, a.high - 1, plan.between(a.low, a.high)])
    if edge < 0 and plan.index_type.startswith("u"):
        return a
    size = max(edge, 2)
    bound, divisor = constant(plan, edge).text, constant(plan, size).text
    forms = [
        (f"lesser<idx>({a.text}, {bound})", min(a.low, edge), edge),
        (f"greater<idx>({a.text}, {bound})", edge, max(a.high, edge)),
        (f"({a.text} < {bound} ? {a.text} + {divisor} : {a.text})", a.low, a.high + size),
        (f"({a.text} == {bound} ? {divisor} : {a.text})", min(a.low, size), max(a.high, size)),
        (f"({a.text} / {divisor})", min(a.low, 0), max(a.high, 0)),
        (f"({a.text} % {divisor})", -size * (a.low < 0), size),
    ]
    if a.low >= 0:
        flips = plan.pick([1, 4, 8, 21, 32, 64])
        forms.append((f"({a.text} ^ {constant(plan, flips).text})", 0, (1 << max(a.high, flips).bit_length()) - 1))
    text, low, high = plan.pick(forms)
    return Index(text, low, high, a.level)


def truncate(plan: Plan, a: Index) -> Index:
    """Wraps at 8 or 16 bits, somewhere within the index's range."""
    name, low, high = plan.pick([("u8", 0, 255), ("i8", -128, 127), ("u16", 0, 65535), ("i16", -32768, 32767)])
    if name == "i8" and plan.index_type.endswith("64") and MAY_COUNT.search(a.text):
        # Having unrolled the loop, nvcc 13.0 may put later iterations at fixed offsets, as if nothing wrapped.
        name, low, high = "u8", 0, 255
    shifted = combine(a, "+", constant(plan, high - plan.between(a.low, a.high)))
    return Index(f"(idx)({name}){shifted.text}", low, high, a.level)


def index(plan: Plan, scope: Scope, level: Level = Level.LANE, depth: int = 2) -> Index:
    """An index that is within the input, and no less uniform than `level`."""
    usable = [known for known in scope.indices if known.level <= level]
    if depth == 0:
        return plan.random.choices(usable, [3 if known.level == level else 1 for known in usable])[0]
    a = index(plan, scope, level, depth - 1)

    def other(other_level: Level) -> Index:
        return index(plan, scope, other_level, depth - 1)

    made = plan.one_of(
        (3, lambda: a),
        (2, lambda: combine(a, plan.pick("+-"), constant(plan, plan.between(1, 40)))),
        (2, lambda: combine(a, plan.pick("++-"), other(plan.pick([Level.BLOCK, level])))),
        (1.5, lambda: combine(a, "*", constant(plan, plan.pick([2, 2, 3, 4, 5, 16, 33, -1, -2])))),
        (1.5, lambda: combine(combine(other(level), "*", constant(plan, plan.n)), "+", a)),
        (1, lambda: combine(constant(plan, a.high), "-", a)),
        (2.5, lambda: regroup(plan, a)),
        (1.5, lambda: confine(plan, a)),
        (plan.has("wrap"), lambda: truncate(plan, a)),
    )
    return made if max(-made.low, made.high) < REACH else a


def subscript(plan: Plan, a: Index) -> str:
    """The index's true value, even if `idx` is unsigned."""
    return f"(i{plan.index_type[1:]}){a.text}" if a.low < 0 else a.text


def within(plan: Plan, a: Index, count: int) -> str:
    return a.text if a.low >= 0 and a.high < count else f"(u32){a.text} % {count}"


def near_wrap(plan: Plan, a: Index) -> str:
    """A 64-bit extension of a 32-bit sum that passes 2^31 or 2^32 between neighbouring lanes."""
    edge = plan.pick(["edge", f"{plan.edge}u"])
    return f"(i64)({plan.pick(['i32', 'u32'])})((u32){a.text} + {edge})"


def owned(plan: Plan, thread: str, count: int) -> tuple[str, int]:
    """Gives each of `count` threads an element of its own. Returns the subscript and the array's length."""
    stride, offset = plan.pick([2, 3, 4]), plan.between(1, 9)
    rounded = max(64, 1 << count.bit_length())
    return plan.pick(
        [
            *[(thread, count)] * 3,
            (f"{thread} + m", count + plan.m),
            (f"{count - 1} - {thread}", count),
            (f"{thread} * {stride} + {offset}", count * stride + offset),
            (f"{thread} ^ {plan.between(1, 63)}", rounded),
            (f"{thread} / 16 * 17 + {thread} % 16", 2 * count),
            (f"{thread} % 8 * {rounded // 8} + {thread} / 8", rounded),
            (f"({thread} + n) % {count}", count),
            (f"{thread} / 256 * 256 + (u8)({thread} + salt)", count + 256),
        ]
    )
