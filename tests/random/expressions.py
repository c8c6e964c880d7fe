"""Expressions that have no side effects and no undefined behaviour."""

from collections.abc import Callable

import indices
from scope import Index, Level, Plan, Scope

COMPARISONS = ["<", "<", "<=", ">", ">=", "==", "!="]
FIELDS = {"Bytes": "xyzw", "Pair": "xy", "Triple": "xyz", "Quad": "xyzw", "Record": "xyzw"}
LOCAL_WORDS, TABLE_WORDS = 8, 16


class Expressions:
    """Each method returns an expression that is no less uniform than `level`.

    Every function has the variables u0 and u1 (the same across the block), v0 to v3, and as the kernel's
    features allow: w0 and w1 (u64), b0 (u8), h0 (i16), f0 and f1 (float), d0 (double), `local` and `p`.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        # Threads write `tile` only between two barriers, so it can be read anywhere else.
        self.tile_subscript, self.tile_words = indices.owned(plan, "tid", plan.threads)
        self.tile = plan.shared_array("tile", self.tile_words) if plan.has("barriers") else ""
        self.cells = [self.cell("u32") for _ in range(2)]
        if plan.has("pointers") or plan.chance(0.15):
            subscript, count = indices.owned(plan, "tid", plan.threads)
            self.cells.append(f"{plan.shared_array('own', count)}[{subscript}]")

    def cell(self, element: str) -> str:
        """An element of the output that only this thread touches."""
        subscript, count = indices.owned(self.plan, "gid", self.plan.total)
        return f"{self.plan.output(element, count, f'indexed by {subscript}')}[{subscript}]"

    def index(self, scope: Scope, level: Level = Level.LANE) -> Index:
        return indices.index(self.plan, scope, level, self.plan.pick([0, 1, 1, 2, 2, 3]))

    def literal(self) -> str:
        plan = self.plan
        edges = [0, 1, 0x7F, 0x80, 0xFF, 0x8000, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]
        return (
            f"{plan.pick([plan.between(1, 33), plan.between(1, 33), plan.pick(edges), plan.random.getrandbits(32)])}u"
        )

    def element(self, scope: Scope, level: Level, element: str) -> str:
        return f"((const {element} *)in)[{indices.subscript(self.plan, self.index(scope, level))}]"

    def load(self, scope: Scope, level: Level) -> str:
        plan, at = self.plan, self.index(scope, level)

        def unwrapped() -> str:
            wide = indices.near_wrap(plan, at)
            if bias == "-2147483648ll" and wide.startswith("(i64)(i32)") and at.level == Level.BLOCK:
                # nvcc 13.0 may move both literals into the address, as if nothing wrapped.
                wide = wide.replace(f"+ {plan.edge}u)", "+ edge)")
            return f"(u64)({wide} - {bias})"

        def guarded(value: str, count: int) -> str:
            return f"({value} < {count} ? in[{value}] : {self.literal()})"

        def from_tile() -> str:
            if plan.chance(0.4):
                return f"((u32){at.text} < {self.tile_words} ? {self.tile}[{at.text}] : 0u)"
            return f"{self.tile}[{indices.within(plan, at, self.tile_words)}]"

        def structure() -> str:
            element = plan.pick(list(FIELDS))
            return f"(u32){self.element(scope, level, element)}.{plan.pick(FIELDS[element])}"

        bias = plan.pick(["0", "(i64)edge", "(i64)(i32)edge", "-2147483648ll", "2147483648ll"])
        return plan.one_of(
            (5, lambda: f"in[{indices.subscript(plan, at)}]"),
            (0.5, lambda: f"__ldg(in + {indices.subscript(plan, at)})"),
            (1, lambda: f"in[{self.word(scope, level, 1)} % 1000]"),
            (0.7, lambda: f"table[{indices.within(plan, at, TABLE_WORDS)}]"),
            (1.5, lambda: guarded(f"(u32){at.text} - {plan.between(1, 9)}u", plan.between(5, 300))),
            (2 * plan.has("wrap"), lambda: guarded(unwrapped(), 5000)),
            (
                3 * plan.has("narrow"),
                lambda: f"(u32){self.element(scope, level, plan.pick(['u8', 'i8', 'u16', 'i16']))}",
            ),
            (2 * plan.has("structs"), structure),
            (6 * plan.has("barriers"), from_tile),
        )

    def leaf(self, scope: Scope, level: Level) -> str:
        plan, varying = self.plan, level == Level.LANE
        return plan.one_of(
            (1.5, self.literal),
            (2, lambda: plan.pick(["u0", "u1", "salt"])),
            (3, lambda: f"(u32){self.index(scope, level).text}"),
            (3, lambda: self.load(scope, level)),
            (7 * varying, lambda: f"v{plan.between(0, 3)}"),
            (0.7 * varying, lambda: plan.pick(self.cells)),
            (2 * varying * plan.has("narrow"), lambda: plan.pick(["(u32)b0", "(u32)(i8)b0", "(u32)h0"])),
            (2 * varying * plan.has("locals"), lambda: self.local(scope)),
            (1.5 * varying * plan.has("pointers"), lambda: "(*p)"),
        )

    def local(self, scope: Scope) -> str:
        plan = self.plan
        at = indices.within(plan, self.index(scope, plan.pick(list(Level))), LOCAL_WORDS)
        return f"local[{plan.pick([at, at, f'v{plan.between(0, 3)} % {LOCAL_WORDS}'])}]"

    def arithmetic(self, bits: int, operand: Callable[[], str]) -> str:
        plan, unsigned = self.plan, f"u{bits}"
        either = plan.pick([unsigned, f"i{bits}"])

        def count() -> str:
            return str(plan.between(1, bits - 1)) if plan.chance(0.6) else f"({operand()} & {bits - 1})"

        def divide() -> str:
            by = str(plan.between(2, 100)) if plan.chance(0.5) else f"divisor(({either}){operand()})"
            return f"({unsigned})(({either}){operand()} {plan.pick('/%')} {by})"

        return plan.one_of(
            (8, lambda: f"({operand()} {plan.pick('+++--**^^&|')} {operand()})"),
            (1, lambda: f"({operand()} << {count()})"),
            (1.5, lambda: f"({unsigned})(({either}){operand()} >> {count()})"),
            (1, divide),
            (1, lambda: f"({unsigned}){plan.pick(['lesser', 'greater'])}<{either}>({operand()}, {operand()})"),
            (0.5, lambda: f"({plan.pick('~-')}{operand()})"),
        )

    def word(self, scope: Scope, level: Level = Level.LANE, depth: int = 2) -> str:
        """A u32."""
        plan = self.plan
        if depth == 0 or plan.chance(0.2):
            return self.leaf(scope, level)

        def operand() -> str:
            return self.word(scope, level if plan.chance(0.8) else Level.BLOCK, depth - 1)

        return plan.one_of(
            (10, lambda: self.arithmetic(32, operand)),
            (1, lambda: f"({self.condition(scope, level, depth - 1)} ? {operand()} : {operand()})"),
            (0.4, lambda: f"(u32){plan.pick(['__popc', '__clz', '__ffs'])}({operand()})"),
            (0.4, lambda: f"(u32){plan.pick(['__umulhi', '__mulhi'])}({operand()}, {operand()})"),
            (1.5 * plan.has("narrow"), lambda: f"(u32)({plan.pick(['u8', 'i8', 'u16', 'i16'])}){operand()}"),
            (1.5 * plan.has("wide"), lambda: f"(u32)({self.wide(scope, level, depth - 1)} >> {plan.pick([0, 7, 32])})"),
            (plan.has("wrap"), lambda: f"(u32)({indices.near_wrap(plan, self.index(scope, level))} >> 20)"),
            (plan.has("floats"), lambda: f"(u32){plan.pick(['bits', 'to_int'])}({self.real(scope, level, depth - 1)})"),
        )

    def wide(self, scope: Scope, level: Level = Level.LANE, depth: int = 2) -> str:
        """A u64."""
        plan = self.plan

        def operand() -> str:
            return self.wide(scope, level, depth - 1)

        return plan.one_of(
            (12 * (depth > 0), lambda: self.arithmetic(64, operand)),
            (0.6 * (depth > 0), lambda: f"__umul64hi({operand()}, {operand()})"),
            (0.3 * (depth > 0), lambda: f"(u64)__popcll({operand()})"),
            (3 * (level == Level.LANE), lambda: f"w{plan.between(0, 1)}"),
            (2, lambda: f"(u64)({plan.pick(['u32', 'i32'])}){self.leaf(scope, level)}"),
            (1, lambda: f"(u64){self.index(scope, level).text}"),
            (1, lambda: self.element(scope, level, "u64")),
            (0.7, lambda: f"{plan.random.getrandbits(64)}ull"),
            (2 * plan.has("wrap"), lambda: f"(u64){indices.near_wrap(plan, self.index(scope, level))}"),
        )

    def real(self, scope: Scope, level: Level = Level.LANE, depth: int = 2, double: bool = False) -> str:
        """A float or a double, from operations that IEEE 754 defines exactly."""
        plan = self.plan
        name, suffix = ("double", "") if double else ("float", "f")

        def operand() -> str:
            return self.real(scope, level, depth - 1, double)

        deeper = depth > 0
        return plan.one_of(
            (9 * deeper, lambda: f"({operand()} {plan.pick('++--**/')} {operand()})"),
            (2 * deeper, lambda: f"fma{suffix}({operand()}, {operand()}, {operand()})"),
            (deeper, lambda: f"sqrt{suffix}(fabs{suffix}({operand()}))"),
            (deeper, lambda: f"{plan.pick(['floor', 'ceil', 'trunc', 'rint'])}{suffix}({operand()})"),
            (deeper, lambda: f"({name}){self.real(scope, level, depth - 1, not double)}"),
            (3 * (level == Level.LANE), lambda: "d0" if double else f"f{plan.between(0, 1)}"),
            (2, lambda: f"({name})({plan.pick(['u8', 'i16', 'i32', 'u32'])}){self.leaf(scope, level)}"),
            (0.2, lambda: self.element(scope, level, name)),
            (1, lambda: f"({plan.between(-999, 999) / 64}{suffix})"),
        )

    def bound_test(self, scope: Scope, level: Level) -> str:
        """Compares an index with a bound that falls in or beside its range, often at the edge of a warp."""
        plan, a = self.plan, self.index(scope, level)
        bound = plan.between(a.low - 1, a.high + 1)
        limit = indices.constant(plan, plan.pick([bound, bound, bound // 32 * 32]))
        cast = plan.pick(["", "", "", "(u32)", "(i32)", "(i64)"])
        return f"{cast}{a.text} {plan.pick(COMPARISONS)} {cast}{limit.text}"

    def condition(self, scope: Scope, level: Level = Level.LANE, depth: int = 1) -> str:
        plan = self.plan

        def compare(make: Callable[[], str], cast: str = "") -> str:
            return f"{cast}{make()} {plan.pick(COMPARISONS[:5])} {cast}{make()}"

        def wrapped() -> str:
            cast = plan.pick(["(u32)", "(i32)"])
            return compare(lambda: f"((u32){self.index(scope, plan.pick([level, Level.BLOCK])).text} + edge)", cast)

        def joined() -> str:
            sides = [self.condition(scope, side, depth - 1) for side in (plan.pick([level, Level.BLOCK]), level)]
            return f" {plan.pick(['&&', '&&', '||', '!='])} ".join(sides)

        text = plan.one_of(
            (5, lambda: self.bound_test(scope, level)),
            (1, lambda: compare(lambda: self.index(scope, level).text)),
            (
                3,
                lambda: (
                    f"({self.word(scope, level, depth)} & {plan.pick([1, 2, 3, 4, 16])}) {plan.pick(['==', '!='])} 0"
                ),
            ),
            (2, lambda: compare(lambda: self.word(scope, level, depth), plan.pick(["", "(i32)"]))),
            (2 * (depth > 0), joined),
            (plan.has("wrap"), wrapped),
            (0.7 * plan.has("wide"), lambda: compare(lambda: self.wide(scope, level, 0), plan.pick(["", "(i64)"]))),
            (0.7 * plan.has("floats"), lambda: compare(lambda: self.real(scope, level, 0))),
        )
        return f"({text})"
