"""Statements that hold other statements, and the jumps out of them."""

from dataclasses import replace

import indices
from actions import Actions, Lines
from scope import Index, Jump, Level, Scope

MOST_REPEATS, MOST_DEPTH = 60, 4


def indent(lines: Lines) -> Lines:
    return [f"  {line}" for line in lines]


def braces(head: str, lines: Lines, tail: str = "") -> Lines:
    return [f"{head} {{".lstrip(), *indent(lines), f"}} {tail}".rstrip()]


class Control(Actions):
    remaining = 0  # How many more statements the present function may have.

    def statements(self, scope: Scope, count: int) -> Lines:
        lines: Lines = []
        for _ in range(count):
            if self.plan.chance(0.15):
                made = self.index(scope)
                named = replace(made, text=self.plan.name("a"))
                lines.append(f"const idx {named.text} = {made.text};")
                scope = replace(scope, indices=(*scope.indices, named))
            lines += self.statement(scope)
        return lines

    def nested(self, scope: Scope, level: Level) -> Lines:
        inner = replace(scope, level=max(scope.level, level), depth=scope.depth + 1)
        return self.statements(inner, self.plan.between(1, 3) if self.remaining > 0 else 1)

    def statement(self, scope: Scope) -> Lines:
        plan, has = self.plan, self.plan.has
        self.remaining -= 1
        plan.cost += scope.repeats
        nests = self.remaining > 0 and scope.depth < MOST_DEPTH
        loops = nests and scope.repeats * 6 <= MOST_REPEATS
        together = scope.level == Level.BLOCK
        callees = [c for c in plan.callees if c.level >= scope.level and c.cost * scope.repeats <= 20 * MOST_REPEATS]
        return plan.one_of(
            (6, lambda: self.assign(scope)),
            (2.5, lambda: self.store(scope)),
            (1.2 * has("structs"), lambda: self.copy_structure(scope)),
            (2 * has("pointers"), lambda: self.use_pointer(scope)),
            (2 * has("atomics"), lambda: self.atomic(scope)),
            (4 * has("warp") * (scope.level <= Level.WARP), lambda: self.warp_operation(scope)),
            (4.5 * has("barriers") * together, lambda: self.barrier(scope)),
            (2 * has("spins") * (scope.repeats <= 6 and scope.in_kernel), lambda: self.spin(scope)),
            (3 * any(jump.level >= scope.level for jump in scope.jumps), lambda: self.jump(scope)),
            (0.9 * has("exits") * (scope.level <= plan.exit_level), lambda: self.exit(scope)),
            (3 * bool(callees), lambda: self.call(scope, [callee.name for callee in callees])),
            (4 * nests, lambda: self.branch(scope)),
            (1.5 * nests * has("switch"), lambda: self.switch(scope)),
            (1.5 * nests * has("goto"), lambda: self.skip(scope)),
            (2.5 * nests * has("barriers", "split_barriers") * together, lambda: self.split_barrier(scope)),
            (3 * loops * has("uniform_loops"), lambda: self.loop(scope, Level.BLOCK)),
            (3 * loops * has("divergent_loops"), lambda: self.loop(scope, plan.pick([Level.WARP, *[Level.LANE] * 4]))),
            (1.5 * loops * has("grid_stride"), lambda: self.grid_stride(scope)),
            (2.5 * loops * has("irreducible"), lambda: self.tangle(scope)),
        )

    def some_level(self) -> Level:
        return self.plan.pick([Level.BLOCK, Level.BLOCK, Level.WARP, Level.LANE, Level.LANE, Level.LANE])

    def branch(self, scope: Scope) -> Lines:
        level = self.some_level()
        lines = braces(f"if {self.condition(scope, level)}", self.nested(scope, level))
        return lines[:-1] + braces("} else", self.nested(scope, level)) if self.plan.chance(0.45) else lines

    def switch(self, scope: Scope) -> Lines:
        plan, level = self.plan, self.some_level()
        inner = replace(scope, jumps=tuple(jump for jump in scope.jumps if jump.text != "break;"))
        cases = plan.between(2, 7)
        lines = []
        for label in [*(f"case {n}:" for n in plan.random.sample(range(cases + 1), cases)), "default:"]:
            body = self.nested(inner, level) if plan.chance(0.4) else self.assign(replace(inner, level=Level.LANE))
            lines += braces(label, body, "break;" if plan.chance(0.75) else "")
        return braces(f"switch ({self.word(scope, level, 1)} % {cases + 2})", lines)

    def jump(self, scope: Scope) -> Lines:
        jump = self.plan.pick([jump for jump in scope.jumps if jump.level >= scope.level])
        before = self.assign(replace(scope, level=jump.level)) if self.plan.chance(0.4) else []
        return braces(f"if {self.condition(scope, jump.level)}", [*before, jump.text])

    def exit(self, scope: Scope) -> Lines:
        """Takes few threads, so that most go on to test the rest."""
        plan, level = self.plan, self.plan.exit_level
        plan.has_exited = True
        condition = f"({self.condition(scope, level)} && {self.word(scope, level, 1)} % 3 == 1)"
        if level == Level.LANE and plan.chance(0.4):
            condition = f"(gid >= {indices.constant(plan, plan.between(plan.total * 2 // 3, plan.total)).text})"
        record = [f"{self.cells[0]} += v0 + v1 + v2 + v3;"] if plan.chance(0.6) else []
        return braces(f"if {condition}", [*record, "return;" if scope.in_kernel else "EXIT();"])

    def skip(self, scope: Scope) -> Lines:
        label, level = self.plan.name("after"), max(scope.level, self.some_level())
        inner = replace(scope, jumps=(*scope.jumps, Jump(f"goto {label};", level)))
        return [*braces("", self.nested(inner, level) + self.nested(inner, level)), f"{label}:;"]

    def loop_body(self, scope: Scope, level: Level, counter: Index, trips: int) -> Lines:
        """`level` says which threads make the same number of trips, whatever jumps they take."""
        level = max(scope.level, level)
        jumps = [jump for jump in scope.jumps if jump.text not in ("break;", "continue;")]
        if self.plan.has("jumps"):
            jumps += [Jump("break;", level), Jump("continue;", level)]
        inner = replace(scope, indices=(*scope.indices, counter, counter), jumps=tuple(jumps))
        return self.nested(replace(inner, repeats=scope.repeats * trips), level)

    def loop(self, scope: Scope, level: Level) -> Lines:
        plan, name = self.plan, self.plan.name("k")
        trips = plan.between(2, 6)
        # The bound may be more uniform than the loop, which lanes then leave only by jumps.
        bound_level = plan.pick([level, level, Level.BLOCK]) if plan.has("jumps") else level
        bound = f"(idx)({self.word(scope, bound_level, 1)} % {trips + 1})"
        if bound_level == Level.BLOCK and plan.chance(0.7):
            bound = indices.constant(plan, trips).text
        # In a divergent loop the counter is still the same in all the lanes that are left, but nothing relies on it.
        body = self.loop_body(scope, level, Index(name, 0, trips, max(level, scope.level)), trips)
        hint = plan.pick([[], [], ["#pragma unroll 1"], ["#pragma unroll 1"], ["#pragma unroll 2"]])
        end = f"{name}_end"
        loop = plan.pick(
            [
                braces(f"for (; {name} < {end}; {name}++)", body),
                braces(f"for (; {name} < {end}; {name}++)", body),
                braces(f"for ({name} = {end}; {name} > 0; {name}--)", body),
                braces(f"while ({name}++ < {end})", body),
                braces("do", body, f"while (++{name} < {end});"),
            ]
        )
        # The counter outlives the loop, with a value for each lane that left at a different time.
        escape = [self.update(self.variable(), plan.pick([f"(u32){name}", f"in[(i32)({name} + tid)]"]))]
        return [f"idx {name} = 0, {end} = {bound};", *hint, *loop, *(escape if plan.chance(0.6) else [])]

    def grid_stride(self, scope: Scope) -> Lines:
        plan, name = self.plan, self.plan.name("k")
        count = plan.between(1, 3 * plan.total)
        array = plan.output("u32", count, "a grid-stride loop")
        stride = "(idx)(gridDim.x * gridDim.y * gridDim.z * blockDim.x * blockDim.y * blockDim.z)"
        body = self.loop_body(scope, Level.LANE, Index(name, 0, count - 1, Level.LANE), 3)
        head = f"for (idx {name} = gid; {name} < {indices.constant(plan, count).text}; {name} += {stride})"
        return braces(head, [f"{array}[{name}] += in[{name}] ^ {self.word(scope)};", *body])

    def tangle(self, scope: Scope) -> Lines:
        """Labelled blocks that jump among themselves: a loop with several entries, which ends when its fuel does."""
        plan, level = self.plan, max(scope.level, self.some_level())
        labels, fuel, end = [plan.name("knot") for _ in range(plan.between(2, 4))], plan.name("fuel"), plan.name("end")
        inner = replace(scope, repeats=scope.repeats * 6)
        lines = [f"int {fuel} = m;", f"if {self.condition(scope, level)} goto {plan.pick(labels[1:])};"]
        for label in labels:
            lines += braces(f"{label}:", self.nested(inner, level))
            lines += [f"if (--{fuel} < 0) goto {end};", f"if {self.condition(scope, level)} goto {plan.pick(labels)};"]
        return braces("", [*lines, f"goto {labels[0]};", f"{end}:;"])

    def split_barrier(self, scope: Scope) -> Lines:
        """Both sides of a branch meet at one barrier. Within a warp, only __barrier_sync allows that."""
        plan, name = self.plan, self.plan.name("x")
        level, sync = plan.pick([(Level.WARP, "__syncthreads();"), (Level.LANE, "__barrier_sync(0);")])
        inner = replace(scope, jumps=())
        lines = [f"const u32 {name} = {self.word(scope)};", f"const bool {name}_side = {self.condition(scope, level)};"]
        first = [self.publish(name), sync, *self.nested(inner, level)]
        second = [self.publish(f"~{name}"), sync, *self.nested(inner, level)]
        return [*lines, "__syncthreads();", *braces(f"if ({name}_side)", first)[:-1], *braces("} else", second)]

    def call_arguments(self, scope: Scope, depth: str) -> str:
        pointer = self.own_address(scope) if self.plan.has("pointers") else "nullptr"
        pair = f"Pair{{{self.word(scope, depth=1)}, {self.variable()}}}"
        return f"ARGUMENTS, {depth}, {self.word(scope, Level.BLOCK, 1)}, {pair}, {pointer}"

    def call(self, scope: Scope, names: list[str]) -> Lines:
        plan, result = self.plan, self.plan.name("r")
        callee = plan.pick(names)
        anywhere = [c.name for c in plan.callees if c.level == Level.LANE]
        level = next(c.level for c in plan.callees if c.name == callee)
        if plan.has("indirect") and callee in anywhere and scope.in_kernel:
            picked = f"({self.condition(scope, self.some_level())} ? {callee} : {plan.pick(anywhere)})"
            callee = plan.pick([picked, f"functions[{self.word(scope, self.some_level(), 1)} % {len(anywhere)}]"])
        plan.cost += scope.repeats * max(c.cost for c in plan.callees)
        depth = f"{self.word(scope, level, 1)} % 4"
        return [
            f"const Pair {result} = {callee}({self.call_arguments(scope, depth)});",
            self.update(self.variable(), f"({result}.x ^ {result}.y)"),
        ]
