"""Turns seeds into the source of a program. A kernel depends on its own seed alone."""

from collections.abc import Iterable

import indices
from actions import Lines
from control import Control, braces
from expressions import LOCAL_WORDS, TABLE_WORDS
from scope import Callee, Jump, Level, Plan, Scope

CALLEE_PARAMETERS = "PARAMETERS, u32 depth, u32 uniform, Pair pair, u32 *pointer"


class Kernel(Control):
    def variables(self, uniform: str, first: str, second: str) -> Lines:
        plan = self.plan
        starts = ["in[gid]", "(u32)tid", "(u32)gid * 3 + salt", "salt", "0", "in[-1 - (i32)tid]"]
        lines = [
            f"u32 u0 = {uniform}, u1 = in[bid];",
            f"u32 v0 = {first}, v1 = {second}, v2 = {plan.pick(starts)}, v3 = {plan.pick(starts)};",
        ]
        optional = {
            "wide": "u64 w0 = (u64)v0 * salt, w1 = gid;",
            "narrow": "u8 b0 = v0; i16 h0 = gid * 257;",
            "floats": "float f0 = (i16)v0, f1 = tid; double d0 = m;",
        }
        lines += [line for feature, line in optional.items() if plan.has(feature)]
        if plan.has("locals") or plan.has("pointers"):
            lines.append(f"u32 local[{LOCAL_WORDS}] = {{v0, v1, salt, 3}}, *p = local;")
        return lines

    def digest(self) -> str:
        """Every variable, mixed into one word."""
        parts = {
            "wide": "(u32)(w0 + w1 * 3) + (u32)((w0 ^ w1 * 5) >> 32)",
            "narrow": "b0 * 19u + h0 * 23u",
            "floats": "bits(f0) * 29 + bits(f1) * 31 + (u32)(bits(d0) % 4294967291u)",
            "locals": " + ".join(f"local[{i}] * {2 * i + 37}" for i in range(LOCAL_WORDS)),
            "pointers": "*p * 59",
        }
        always = ["v0 + v1 * 3 + v2 * 5 + v3 * 7 + u0 * 11 + u1 * 13", *self.cells[2:]]
        return " + ".join(always + [text for feature, text in parts.items() if self.plan.has(feature)])

    def callee(self, level: Level) -> Lines:
        """A function that may be called wherever threads are together at `level`."""
        plan, name = self.plan, self.plan.name("function")
        early = Jump("return Pair{v0 + v2, v1 ^ v3};", level)
        scope = Scope(level, indices.given_indices(plan), (early,), repeats=4, in_kernel=False)
        self.remaining, plan.cost = 6, 0
        body = indices.prologue(plan) + self.variables("uniform", "pair.x", "pair.y")
        if plan.has("pointers"):
            body.append("p = pointer;")
        body += self.statements(scope, 2)
        calls = plan.between(1, 2) if plan.has("recursion") else 0
        for _ in range(calls):
            again = f"const Pair inner = {name}({self.call_arguments(scope, 'depth - 1')});"
            condition = f"if (depth > 0 && (depth > 1 || {self.condition(scope, level)}))"
            body += braces(condition, [again, "v0 += inner.x, v1 ^= inner.y;"])
        body += [*self.statements(scope, 1), f"return Pair{{{self.digest()}, v1}};"]
        plan.callees.append(Callee(name, level, plan.cost * [1, 4, 15][calls] // scope.repeats))
        inlining = plan.pick(["NOINLINE ", "NOINLINE ", ""])
        return braces(f"static __device__ {inlining}Pair {name}({CALLEE_PARAMETERS})", body)

    def callees(self) -> Lines:
        plan, lines = self.plan, []
        levels = [Level.LANE] * 2 if plan.has("indirect") else []
        if plan.has("calls") or plan.has("recursion"):
            usable = [Level.LANE] + [Level.BLOCK] * plan.has("barriers") + [Level.WARP] * plan.has("warp")
            levels += [plan.pick(usable) for _ in range(plan.between(1, 2))]
        for level in levels:
            lines += self.callee(level)
        if plan.has("indirect"):
            names = ", ".join(callee.name for callee in plan.callees if callee.level == Level.LANE)
            lines.append(f"__device__ Pair (*functions[])({CALLEE_PARAMETERS}) = {{{names}}};")
        return lines

    def source(self) -> Lines:
        plan = self.plan
        functions = self.callees()
        self.remaining = plan.between(8, 28)
        scope = Scope(Level.BLOCK, indices.given_indices(plan))
        body: Lines = []
        while self.remaining > 0:
            body += self.statements(scope, 3)
        body.append(f"{self.cell('u32')} = {self.digest()};")

        start = indices.prologue(plan) + self.variables("salt", "in[gid + 7]", "(u32)gid")
        for name, count in plan.shared:
            first = f"in[i + {count}]" if name == self.tile else "0"
            start.append(f"for (idx i = tid; i < {count}; i += {plan.threads}) {name}[i] = {first};")
        if plan.shared:
            start.append("__syncthreads();")
        table = ", ".join(self.literal() for _ in range(TABLE_WORDS))
        grid, block = (", ".join(map(str, shape)) for shape in (plan.grid, plan.block))
        arguments = f"{plan.output_bytes}, {plan.n}, {plan.m}, {plan.random.getrandbits(32)}u, {plan.edge}u"
        return [
            f"// Features: {', '.join(sorted(plan.features))}",
            *(f"// Output {line}" for line in plan.layout),
            f"namespace case{plan.seed} {{",
            f"using idx = {plan.index_type};",
            f"{plan.pick(['__constant__', '__device__'])} u32 table[] = {{{table}}};",
            *(f"__shared__ u32 {name}[{count}];" for name, count in plan.shared),
            *functions,
            *braces(f"__global__ void kernel{plan.seed}(PARAMETERS)", start + body),
            f"const Case test = {{{plan.seed}, kernel{plan.seed}, {{{grid}}}, {{{block}}}, {arguments}}};",
            "}",
            "",
        ]


def program(seeds: Iterable[int]) -> str:
    lines, cases = ['#include "harness.h"', ""], []
    for seed in seeds:
        lines += Kernel(Plan(seed)).source()
        cases.append(f"case{seed}::test")
    return "\n".join(
        [*lines, f"int main(int argc, char **argv) {{ return run_cases({{{', '.join(cases)}}}, argc, argv); }}\n"]
    )
