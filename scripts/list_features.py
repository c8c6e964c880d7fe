"""Writes docs/supported.md to standard output, from the build folder that is its argument."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def calls_in(library: Path, pattern: str) -> set[str]:
    """Without the suffixes of versions and of per-thread streams."""
    symbols = output_of("nm", "--dynamic", "--defined-only", library)
    return set(re.findall(rf" T ({pattern}[A-Z][A-Za-z0-9]*)(?:_v\d|_pt[ds][sz]|_until\d+)*(?:@|$)", symbols, re.M))


def section(title: str, names: set[str]) -> None:
    print(f"\n## {title} ({len(names)})\n")
    print(textwrap.fill(" ".join(f"`{name}`" for name in sorted(names)), 120))


def main() -> None:
    build = Path(sys.argv[1])
    libraries = build / "lib/heddle"
    print("# Instructions and calls\n")
    print("`make docs` writes this page from the build. [compatibility.md](compatibility.md) says which forms of these")
    print("are refused, and where they differ from a GPU's.")
    section("PTX instructions", set(output_of(build / "bin/heddle", "info", "--instructions").split()))
    for api, prefix, shim in ("Runtime", "cuda", "libcudart.so.13"), ("Driver", "cu", "libcuda.so.1"):
        present = calls_in(libraries / "libheddle.so", prefix)
        section(f"{api} calls", present)
        section(f"{api} calls that are refused", calls_in(libraries / shim, prefix) - present)


if __name__ == "__main__":
    main()
