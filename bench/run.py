#!/usr/bin/env python3
"""Measures Heddle against PoCL and OpenMP, and prints Markdown tables. docs/performance.md gives the method.

HEDDLE_* variables and OCL_ICD_VENDORS pass through. The status is 1 if a program fails or a result is wrong.

Example:
  HEDDLE_CPU=avx2 bench/run.py classic startup --pocl /opt/pocl/etc/OpenCL/vendors
"""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

from programs import HERE, Bench, BenchError, output_of
from sections import SECTIONS

BUILD = HERE.parent / "build"


def heading(heddle: Path) -> str:
    processor = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    flags = processor["flags"].split()
    vectors = "AVX-512" if "avx512f" in flags else "AVX2" if "avx2" in flags else "no AVX2"
    # Virtual machines often give only a brand as the name.
    model = f"family {processor['cpu family']}, model {processor['model']}"
    settings = [
        f"`{name}={value}`" for name, value in sorted(os.environ.items()) if re.match("HEDDLE_|BENCH_RUNS", name)
    ]
    version = output_of([heddle, "--version"]).strip()
    facts = [version, f"{len(os.sched_getaffinity(0))} cores", vectors, *settings]
    return f"## {processor['model name']} ({model})\n\n{', '.join(facts)}.\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--heddle", type=Path, default=BUILD / "bin/heddle", help="the executable to measure")
    parser.add_argument("--folder", type=Path, default=BUILD / "bench", help="where programs and PTX are left")
    parser.add_argument(
        "--pocl", type=Path, action="append", default=[], metavar="VENDORS", help="another PoCL's vendors folder"
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.sections if name not in SECTIONS]:
        parser.error(f"no section is named {unknown[0]}; choose from {', '.join(SECTIONS)}")
    if absent := [vendors for vendors in arguments.pocl if not any(vendors.glob("*.icd"))]:
        parser.error(f"{absent[0]} has no .icd file; give a folder such as PREFIX/etc/OpenCL/vendors")

    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.heddle.absolute(), arguments.folder.absolute(), Path(scratch), arguments.pocl)
        try:
            print(heading(bench.heddle), flush=True)
            for name in arguments.sections or SECTIONS:
                SECTIONS[name](bench)
                sys.stdout.flush()
        except BenchError as error:
            print(f"bench: {error}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
