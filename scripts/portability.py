#!/usr/bin/env python3
"""Checks that what src/ knows of x86-64 is in files named for it, and that the rest compiles for aarch64.

Usage: portability.py BUILD [FOLDER_OR_FILE...]
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NAMED_FILE = re.compile(r"x86_64\.[ch]")
SPELLINGS = re.compile(
    r"(?i:x86|mxcsr|cpuid|rdtsc)|intrin\.h|\b_mm\d*_|\b__m(128|256|512)|__builtin_(ia32|cpu)_|\(\(target(_clones)?\("
    r"|\bREG_(R[A-Z0-9]+|EFL|ERR|TRAPNO)\b|%+r(ax|bx|cx|dx|si|di|bp|sp|ip)\b"
)
# Choosing a named file is no knowledge of what is in it.
CHOICES = re.compile(r'#\s*include\s*".*x86_64\.h"|defined\(__x86_64__\)')
COMMENTS = re.compile(r"//.*")
# The system's own headers come last, for the libraries that are the same everywhere.
CROSS_COMPILER = [
    *("clang-19", "--target=aarch64-linux-gnu", "-fsyntax-only", "-nostdlibinc", "-w"),
    *("-isystem", "/usr/aarch64-linux-gnu/include", "-idirafter", "/usr/include"),
    *("-idirafter", "/usr/include/x86_64-linux-gnu"),
    # The portable shim forwards calls with builtins that gcc has for every processor, and clang for none.
    *("-D__builtin_apply_args()=(void *)0", "-D__builtin_apply(...)=(void *)0", "-D__builtin_return(result)=(void)0"),
]


def find_spellings(source: Path) -> list[str]:
    if NAMED_FILE.search(source.name):
        return []
    return [
        f"{source.relative_to(ROOT)}:{number}: '{found[0]}' belongs in a file whose name ends in x86_64.c or x86_64.h"
        for number, line in enumerate(source.read_text().splitlines(), 1)
        if (found := SPELLINGS.search(CHOICES.sub("", COMMENTS.sub("", line))))
    ]


def cross_compile(source: Path, command: str) -> list[str]:
    """The errors, but for those in the named files that a port must write again."""
    words = shlex.split(command)
    flags = [word for word in words if word.startswith(("-D", "-I", "-std="))]
    flags += [f"-isystem{folder}" for flag, folder in pairwise(words) if flag == "-isystem"]
    done = subprocess.run([*CROSS_COMPILER, *flags, source], capture_output=True, text=True, check=False)
    errors = [line for line in done.stderr.splitlines() if "error: " in line]
    if done.returncode and not errors:
        return [f"{source}: {done.stderr}"]
    return [line for line in errors if not NAMED_FILE.search(line.partition(":")[0])]


def main(build: str, *chosen: str) -> int:
    roots = [Path(path).resolve() for path in chosen] or [ROOT / "src"]
    sources = {path for path in (ROOT / "src").rglob("*.[ch]") if any(path.is_relative_to(root) for root in roots)}
    sources = {path for path in sources if not path.is_relative_to(ROOT / "src/inject")}
    entries = json.loads(Path(build, "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    compiled = sorted(path for path in sources & commands.keys() if not NAMED_FILE.search(path.name))
    if not compiled:
        sys.exit(f"{build} compiles none of those files. Name a build folder of this checkout.")
    findings = [finding for source in sorted(sources) for finding in find_spellings(source)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for errors in pool.map(lambda source: cross_compile(source, commands[source]), compiled):
            findings += errors
    for finding in dict.fromkeys(findings):
        print(finding)
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
