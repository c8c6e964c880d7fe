"""What is decided once for a kernel, and what holds at one point in it."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeVar

T = TypeVar("T")
Shape = tuple[int, int, int]

# Each feature, with the share of kernels that use it. Those that need the JIT's resumable form are rare.
FEATURES = {
    "uniform_loops": 0.7, "divergent_loops": 0.55, "jumps": 0.5, "switch": 0.3, "goto": 0.25, "exits": 0.35,
    "barriers": 0.45, "warp": 0.3, "locals": 0.3, "pointers": 0.2, "narrow": 0.4, "wide": 0.45, "floats": 0.35,
    "structs": 0.3, "atomics": 0.3, "wrap": 0.5, "grid_stride": 0.3, "calls": 0.25,
    "irreducible": 0.08, "recursion": 0.08, "indirect": 0.08, "spins": 0.08, "split_barriers": 0.08,
}  # fmt: skip
USUAL_BLOCKS = [(32, 1, 1), (64, 1, 1), (128, 1, 1), (256, 1, 1), (16, 16, 1), (8, 8, 4), (32, 8, 1), (8, 8, 1)]
ODD_BLOCKS = [
    (1, 1, 1),
    (33, 1, 1),
    (100, 1, 1),
    (1, 64, 1),
    (4, 4, 4),
    (2, 3, 16),
    (48, 2, 1),
    (16, 3, 1),
    (512, 1, 1),
]
GRIDS = [(1, 1, 1), (2, 1, 1), (3, 1, 1), (5, 1, 1), (2, 2, 1), (1, 3, 1), (2, 1, 2)]
SIZES = {"u8": 1, "u16": 2, "u32": 4, "u64": 8, "Bytes": 4, "Pair": 8, "Triple": 12, "Quad": 16, "Record": 16}


class Level(IntEnum):
    """Which threads are sure to agree on a value, or to reach a point together (unless they have exited)."""

    BLOCK = 0
    WARP = 1
    LANE = 2


@dataclass(frozen=True)
class Index:
    """An expression of the kernel's type `idx` whose true value lies from `low` to `high`."""

    text: str
    low: int
    high: int
    level: Level


@dataclass(frozen=True)
class Jump:
    """A statement that leaves a region. Taking it at a finer `level` would split the threads in that region."""

    text: str
    level: Level


@dataclass(frozen=True)
class Callee:
    name: str
    level: Level
    cost: int


@dataclass(frozen=True)
class Scope:
    level: Level
    indices: tuple[Index, ...]
    jumps: tuple[Jump, ...] = ()
    depth: int = 0
    repeats: int = 1  # The most times that one thread comes here.
    in_kernel: bool = True


@dataclass
class Plan:
    """One kernel's choices, and the names and the output that it has used so far."""

    seed: int
    names: int = 0
    output_bytes: int = 0
    cost: int = 0
    has_exited: bool = False
    layout: list[str] = field(default_factory=list)
    shared: list[tuple[str, int]] = field(default_factory=list)
    callees: list[Callee] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.random = random.Random(self.seed)
        everything = self.chance(0.04)
        self.features = {name for name, share in FEATURES.items() if self.chance(0.7 if everything else share)}
        odd: Shape = (self.between(1, 19), self.between(1, 6), self.between(1, 3))
        self.block: Shape = self.pick(USUAL_BLOCKS) if self.chance(0.65) else self.pick([odd, self.pick(ODD_BLOCKS)])
        self.threads = math.prod(self.block)
        self.grid: Shape = self.pick([grid for grid in GRIDS if math.prod(grid) * self.threads <= 1024])
        self.blocks = math.prod(self.grid)
        self.total = self.blocks * self.threads
        self.n, self.m = self.between(1, 70), self.between(1, 6)
        self.edge = self.pick([1 << 31, 1 << 32]) - self.between(1, 40)
        self.index_type = self.pick(["i32", "i32", "u32", "u32", "i64", "u64"])
        # A shuffle from a lane that has exited is undefined, so a kernel has one or the other.
        self.exit_level = Level.WARP if self.has("warp") and self.chance(0.7) else Level.LANE

    def has(self, *features: str) -> bool:
        return self.features.issuperset(features)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def one_of(self, *choices: tuple[float, Callable[[], T]]) -> T:
        """Calls one of the functions, chosen by weight. A weight of zero rules one out."""
        return self.random.choices([make for _, make in choices], [weight for weight, _ in choices])[0]()

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def output(self, element: str, count: int, purpose: str) -> str:
        """Reserves a zeroed array in the output, and returns a pointer to it."""
        offset = self.output_bytes
        self.output_bytes += -(-count * SIZES.get(element, 4) // 16) * 16
        self.layout.append(f"byte {offset}: {element}[{count}], {purpose}")
        return f"(({element} *)(out + {offset}))"

    def shared_array(self, prefix: str, count: int) -> str:
        """Declares an array of u32 in shared memory. The kernel zeroes it when it starts."""
        self.shared.append((self.name(prefix), count))
        return self.shared[-1][0]
