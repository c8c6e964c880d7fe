"""Statements that hold no other statements: assignments, memory, atomics and the operations of a warp."""

import indices
from expressions import FIELDS, TABLE_WORDS, Expressions
from scope import Level, Plan, Scope

Lines = list[str]
BINS = 16


class Actions(Expressions):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.tally = plan.shared_array("tally", BINS) if plan.has("atomics", "barriers") else ""

    def variable(self) -> str:
        return f"v{self.plan.between(0, 3)}"

    def update(self, target: str, value: str) -> str:
        """Mostly keeps the old value, so that an early mistake reaches the output."""
        return self.plan.pick(["{0} += {1};", "{0} ^= {1};", "{0} = {0} * 33 + {1};"] * 2 + ["{0} = {1};"]).format(
            target, value
        )

    def assign(self, scope: Scope) -> Lines:
        plan = self.plan
        level = plan.pick([Level.LANE] * 3 + [Level.BLOCK])
        line = plan.one_of(
            (8, lambda: self.update(self.variable(), self.word(scope, level))),
            (
                2 * (scope.level == Level.BLOCK),
                lambda: self.update(plan.pick(["u0", "u1"]), self.word(scope, scope.level)),
            ),
            (3 * plan.has("wide"), lambda: self.update(plan.pick(["w0", "w1"]), self.wide(scope, level))),
            (2 * plan.has("narrow"), lambda: self.update(plan.pick(["b0", "h0"]), self.word(scope, level))),
            (
                3 * plan.has("floats"),
                lambda: f"f{plan.between(0, 1)} {plan.pick(['+=', '='])} {self.real(scope, level)};",
            ),
            (plan.has("floats"), lambda: f"d0 += {self.real(scope, level, double=True)};"),
            (3 * plan.has("locals"), lambda: self.update(self.local(scope), self.word(scope, level))),
        )
        return [line]

    def store(self, scope: Scope) -> Lines:
        plan = self.plan
        value = self.word(scope, plan.pick([Level.LANE] * 4 + [Level.BLOCK]))

        def to_neighbour() -> str:
            by = plan.between(1, 5)
            array = plan.output("u32", plan.total, f"indexed by gid - {by}")
            return (
                f"if (gid >= {by}) {array}[(u32)gid - {plan.pick([f'{by}u', f'(u32)(m + {by - plan.m})'])}] = {value};"
            )

        def to_matrix() -> str:
            width, height = plan.block[0] * plan.grid[0], plan.block[1] * plan.grid[1]
            columns = indices.constant(plan, plan.between(max(1, width - 5), width)).text
            array = plan.output("u32", width * height, "indexed by row and col")
            return f"if (col < {columns} && tz + blockIdx.z == 0) {array}[row * {columns} + col] += {value};"

        def from_leader() -> str:
            array = plan.output("u32", plan.blocks, "indexed by bid")
            return f"if (tid == {plan.pick([0, plan.between(0, plan.threads - 1)])}) {array}[bid] += {value};"

        line = plan.one_of(
            (3, lambda: self.update(plan.pick(self.cells), value)),
            (2, lambda: self.update(self.cell("u32"), value)),
            (1, to_neighbour),
            (1, to_matrix),
            (1, from_leader),
            (3 * plan.has("narrow"), lambda: self.update(self.cell(plan.pick(["u8", "u16"])), value)),
            (2 * plan.has("wide"), lambda: self.update(self.cell("u64"), self.wide(scope))),
        )
        return [line]

    def copy_structure(self, scope: Scope) -> Lines:
        plan, name = self.plan, self.plan.name("s")
        element = plan.pick(list(FIELDS))
        return [
            f"{element} {name} = {self.element(scope, Level.LANE, element)};",
            f"{name}.{plan.pick(FIELDS[element])} ^= {self.word(scope)};",
            self.update(self.variable(), f"(u32){name}.x + {name}.{plan.pick(FIELDS[element])}"),
            f"{self.cell(element)} = {name};",
        ]

    def own_address(self, scope: Scope) -> str:
        """Points to a word that only this thread touches, in any space."""
        return "&" + self.plan.pick([*self.cells, self.local(scope)])

    def use_pointer(self, scope: Scope) -> Lines:
        plan = self.plan

        def choice() -> str:
            return self.condition(scope, plan.pick(list(Level)))

        def read_only() -> str:
            other = self.tile if self.tile and self.tile_words >= TABLE_WORDS else "in - 99"
            at = indices.within(plan, self.index(scope), TABLE_WORDS)
            # Not a subscript: g++ 12 miscompiles one on a conditional when it checks for undefined behaviour.
            return self.update(self.variable(), f"*(({choice()} ? table : {choice()} ? {other} : in) + {at})")

        line = plan.one_of(
            (2, lambda: f"p = {choice()} ? {self.own_address(scope)} : {self.own_address(scope)};"),
            (1, lambda: f"p = {self.own_address(scope)};"),
            (1, read_only),
        )
        return [line, self.update("*p", self.word(scope))]

    def atomic(self, scope: Scope) -> Lines:
        """Each array sees one commutative operation and the old values are unused, so order cannot show."""
        plan = self.plan
        at = indices.within(plan, self.index(scope, plan.pick(list(Level))), BINS)
        at, value = plan.pick([at, f"{self.variable()} % {BINS}"]), self.word(scope, plan.pick(list(Level)))
        if self.tally and plan.chance(0.5):
            return [f"atomicAdd(&{self.tally}[{at}], {value});"]
        if plan.chance(0.2):
            return [
                self.update(self.variable(), f"atomic{plan.pick(['Add', 'Exch', 'Max'])}(&{self.cell('u32')}, {value})")
            ]
        operation, element = plan.pick(
            [
                *[("Add", element) for element in ("u32", "u32", "u64", "float")],
                *[("Sub", "u32"), ("Xor", "u32"), ("Or", "u64"), ("Max", "u32"), ("Max", "i32"), ("Min", "i32")],
            ]
        )
        exact = f"({value} & 3)" if element == "float" else value
        return [f"atomic{operation}(&{plan.output(element, BINS, operation)}[{at}], ({element}){exact});"]

    def warp_operation(self, scope: Scope) -> Lines:
        plan, target = self.plan, self.variable()
        shuffles = plan.exit_level < Level.LANE or not plan.has("exits")
        width = plan.pick([32, 32, 32, 16, 8, 4])

        def shuffle(kind: str, operand: str) -> Lines:
            return [self.update(target, f"__shfl{kind}_sync(lanes, {self.word(scope)}, {operand}, {width})")]

        def among_some() -> Lines:
            vote, mask = plan.name("vote"), plan.name("mask")
            inner = [f"__shfl_sync({mask}, {self.word(scope)}, __ffs({mask}) - 1)", f"__ballot_sync({mask}, v0 & 1)"]
            return [
                f"const bool {vote} = {self.condition(scope)};",
                f"const u32 {mask} = __ballot_sync(lanes, {vote});",
                f"if ({vote}) {self.update(target, plan.pick(inner))}",
            ]

        def vote() -> Lines:
            kind = plan.pick(["ballot", "ballot", "any", "all"])
            return [self.update(target, f"(u32)__{kind}_sync(lanes, {self.condition(scope, plan.pick(list(Level)))})")]

        whole = shuffles and plan.threads % 32 == 0
        return plan.one_of(
            (2, vote),
            (0.4, among_some),
            (0.3, lambda: ["__syncwarp(lanes);"]),
            (shuffles, lambda: shuffle("_up", str(plan.between(1, width - 1)))),
            (shuffles, lambda: shuffle("", "0")),
            (2 * whole, lambda: shuffle("", f"{self.word(scope, plan.pick(list(Level)), 1)} % 32")),
            (3 * whole, lambda: shuffle(plan.pick(["_down", "_xor"]), str(plan.between(1, width - 1)))),
            (whole, lambda: [f"for (int by = 16; by; by /= 2) {target} += __shfl_down_sync(lanes, {target}, by, 32);"]),
        )

    def publish(self, value: str) -> str:
        return f"{self.tile}[{self.tile_subscript}] = {value};"

    def barrier(self, scope: Scope) -> Lines:
        plan, tile, sync = self.plan, self.tile, "__syncthreads();"

        def exchange() -> Lines:
            name = plan.name("x")
            guard = f"if {self.bound_test_of_thread()} " if plan.chance(0.3) else ""
            read = self.update(self.variable(), f"{tile}[{indices.within(plan, self.index(scope), self.tile_words)}]")
            return [f"const u32 {name} = {self.word(scope)};", sync, guard + self.publish(name), sync, read]

        def reduce() -> Lines:
            half = indices.constant(plan, min(plan.threads, self.tile_words) // 2).text
            step = f"  if (tid < half) {tile}[tid] += {tile}[tid + half];"
            return [
                sync,
                f"for (idx half = {half}; half > 0; half /= 2) {{",
                step,
                f"  {sync}",
                "}",
                f"v0 ^= {tile}[0];",
            ]

        def count() -> Lines:
            return [
                self.update("u0", f"(u32)__syncthreads_{plan.pick(['count', 'and', 'or'])}({self.condition(scope)})")
            ]

        return plan.one_of(
            (5, exchange),
            (1, lambda: [sync]),
            (scope.repeats <= 6, reduce),
            (not plan.has("exits"), count),
            (2 * bool(self.tally), lambda: [sync, self.update(self.variable(), f"{self.tally}[tid % {BINS}]"), sync]),
        )

    def bound_test_of_thread(self) -> str:
        return f"(tid {self.plan.pick(['<', '>='])} {self.plan.between(0, self.plan.threads)})"

    def spin(self, scope: Scope) -> Lines:
        plan, value, target = self.plan, self.plan.name("x"), self.variable()
        state = plan.output("u32", 2 + plan.blocks, "a lock or a chain")
        guarded = f"*(volatile u32 *)&{state}[1]"

        def lock() -> Lines:
            take = f"atomicCAS({state}, 0u, 1u)"
            inside = f"__threadfence(); {guarded} = {guarded} + {value}; __threadfence(); atomicExch({state}, 0u);"
            forms = [
                f"{{ while ({take} != 0) SPIN(); {inside} }}",
                f"for (bool done = false; !done;) {{ if ({take} == 0) {{ {inside} done = true; }} SPIN(); }}",
            ]
            return [f"if (gid % {plan.pick([5, 13, 32])} == 0) {plan.pick(forms)}"]

        def retry() -> Lines:
            swap = f"(seen = atomicCAS({state}, old, old + {value})) != old"
            return [f"if (gid % 7 == 0) for (u32 old = 0, seen; {swap};) old = seen;"]

        def relay() -> Lines:
            """The last thread goes first, so lanes wait for later lanes and later warps."""
            baton, step = plan.shared_array("baton", 2), plan.pick([1, 3, 11])
            last = min(20, (plan.threads - 1) // step)
            carried = f"*(volatile u32 *)&{baton}[1]"
            read = plan.pick([f"atomicAdd({baton}, 0u)", f"*(volatile u32 *){baton}"])
            return [
                f"if (tid % {step} == 0 && tid / {step} <= {last}) {{",
                f"  while ({read} != (u32)({last} - tid / {step})) SPIN();",
                f"  __threadfence(); {target} = {carried} * 31 + {value}; {carried} = {target}; __threadfence();",
                f"  atomicAdd({baton}, 1u);",
                "}",
            ]

        def chain() -> Lines:
            return [
                f"if (tid == {plan.between(0, plan.threads - 1)}) {{",
                "  u32 before = 0;",
                f"  while (bid > 0 && (before = atomicAdd(&{state}[bid - 1], 0u)) == 0) SPIN();",
                f"  atomicExch(&{state}[bid], ({target} = before + {value}) | 1);",
                "}",
            ]

        everyone_once = scope.in_kernel and scope.depth == 0 and not plan.has_exited
        body = plan.one_of((2, lock), (1, retry), (3 * everyone_once, relay), (2 * everyone_once, chain))
        return [f"const u32 {value} = {self.word(scope)};", *body]
