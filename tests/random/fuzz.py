#!/usr/bin/env python3
"""Compares the host compiler, the interpreter and the JIT on random kernels.

Kernel number i has the seed SEED + i. Compiled programs are kept, so a second run only runs them.
A kernel that differs is left in a source file of its own.

Example:
  tests/random/fuzz.py --kernels 200 --seed 1 --cpu baseline --disable shapes
"""

import argparse
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import kernel

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
KERNELS_PER_PROGRAM = 25

# PTX alone, which spares ptxas. Neither compiler may fuse a multiply and an add.
NVCC = ["nvcc", "-w", "-fmad=false", "-gencode", "arch=compute_75,code=compute_75"]
UNDEFINED_TRAPS = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
COMPILERS = {
    "host": ["g++", "-x", "c++", "-std=c++17", "-w", "-ffp-contract=off", "-fno-strict-aliasing", *UNDEFINED_TRAPS],
    "optimised": NVCC,
    "debug": [*NVCC, "-G"],
}


class BuildError(Exception):
    pass


@dataclass(frozen=True)
class Difference:
    seed: int
    build: str
    options: tuple[str, ...]
    problem: str


def compile_command(build: str, source: Path, program: Path) -> list[str]:
    return [*COMPILERS[build], f"-I{HERE}", str(source), "-o", str(program)]


def compiled(text: str, build: str, folder: Path) -> Path:
    headers = [header.read_text() for header in sorted(HERE.glob("*.h"))]
    key = hashlib.sha256(
        repr((text, headers, COMPILERS[build], shutil.which(COMPILERS[build][0]))).encode()
    ).hexdigest()[:16]
    program = folder / f"{key}-{build}"
    if not program.exists():
        source, partial = program.with_suffix(".cu"), program.with_suffix(f".{os.getpid()}")
        source.write_text(text)
        done = subprocess.run(compile_command(build, source, partial), capture_output=True, text=True, check=False)
        if done.returncode:
            raise BuildError(f"{source} does not compile:\n{done.stderr[:2000]}")
        partial.rename(program)
    return program


def digests(command: Sequence[str | Path], seeds: Sequence[int]) -> dict[int, str]:
    """Each kernel's digest, or how it failed. After a failure the program starts again at the next kernel."""
    results: dict[int, str] = {}
    environment = os.environ | {"HEDDLE_VERIFY": "1", "HEDDLE_CACHE": "0"}
    while waiting := [seed for seed in seeds if seed not in results]:
        done = subprocess.run(
            [*command, *map(str, waiting)],
            capture_output=True,
            text=True,
            errors="replace",
            env=environment,
            check=False,
        )
        lines = [line.split() for line in done.stdout.splitlines()]
        results |= {int(seed): digest for seed, digest in lines}
        if done.returncode or len(lines) < len(waiting):
            blamed = waiting[min(len(lines), len(waiting) - 1)]
            results[blamed] = f"status {done.returncode}: {done.stderr.strip()[:600]}"
    return results


def compare(seeds: Sequence[int], options: argparse.Namespace) -> list[Difference]:
    text = kernel.program(seeds)
    expected = digests([compiled(text, "host", options.folder)], seeds)
    differences = [Difference(seed, "host", (), got) for seed, got in expected.items() if got.startswith("status")]
    variants = [("--engine", engine) for engine in options.engine or ["interp", "jit"]]
    variants += [("--engine=jit", f"--cpu={cpu}") for cpu in options.cpu]
    variants += [("--engine=jit", f"--disable={names}") for names in options.disable]
    for build in ("optimised", "debug"):
        program = compiled(text, build, options.folder)
        for variant in variants:
            for seed, got in digests([options.heddle, "run", *variant, program], seeds).items():
                if got != expected[seed]:
                    differences.append(Difference(seed, build, variant, got if " " in got else "wrong result"))
    return differences


def report(difference: Difference, options: argparse.Namespace) -> None:
    source = options.folder / f"seed{difference.seed}.cu"
    steps = [compile_command(build, source, source.with_suffix(f".{build}")) for build in COMPILERS]
    reference = shlex.join([str(source.with_suffix(".host")), "--words"])
    tested = [
        str(options.heddle),
        "run",
        *difference.options,
        str(source.with_suffix(f".{difference.build}")),
        "--words",
    ]
    recipe = [*map(shlex.join, steps), f"diff <({reference}) <({shlex.join(tested)})"]
    source.write_text("".join(f"// {step}\n" for step in recipe) + kernel.program([difference.seed]))
    print(f"seed {difference.seed}, {difference.build}, {' '.join(difference.options)}: {difference.problem}")
    print(f"  to reproduce, see {source}", flush=True)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kernels", type=int, default=100, help="how many kernels (default: 100)")
    parser.add_argument("--seed", type=int, default=1, help="the first kernel's seed (default: 1)")
    parser.add_argument("--engine", action="append", help="compare this engine (default: interp and jit)")
    parser.add_argument("--cpu", action="append", default=[], help="also run the JIT with this --cpu")
    parser.add_argument("--disable", action="append", default=[], help="also run the JIT with this --disable")
    parser.add_argument("--heddle", type=Path, default=BUILD / "bin/heddle", help="the executable to test")
    parser.add_argument("--folder", type=Path, default=BUILD / "fuzz", help="where programs and reproducers are kept")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="programs at once")
    options = parser.parse_args()
    if options.kernels < 1 or options.seed < 0 or options.jobs < 1:
        parser.error("--kernels and --jobs must be positive, and --seed must not be negative")
    return options


def main() -> int:
    options = parse_options()
    # `heddle cc` stands in if there is no nvcc.
    os.environ["PATH"] += f":{options.heddle.resolve().parents[1]}/lib/heddle/toolkit/bin"
    options.folder.mkdir(parents=True, exist_ok=True)
    seeds = range(options.seed, options.seed + options.kernels)
    batches = [seeds[start : start + KERNELS_PER_PROGRAM] for start in range(0, len(seeds), KERNELS_PER_PROGRAM)]
    failed: set[int] = set()
    pool = ThreadPoolExecutor(options.jobs)
    try:
        for differences in pool.map(lambda batch: compare(batch, options), batches):
            for difference in differences:
                report(difference, options)
                failed.add(difference.seed)
    except (BuildError, OSError) as error:
        print(f"fuzz: {error}", file=sys.stderr)
        return 2
    finally:
        pool.shutdown(cancel_futures=True)
    print(f"{len(seeds)} kernels, {len(failed)} with a difference")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
