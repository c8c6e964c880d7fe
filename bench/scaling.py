#!/usr/bin/env python3
"""Shows how the cost of a module grows with its size: the processor time to load it and launch its kernel once.

Each shape of module_shapes.py runs at its usual size and at ten times that, so a linear cost gives a ratio of 10.

  bench/scaling.py
  bench/scaling.py --ways interp loops call_depth
  bench/scaling.py --write 10 loops > loops.ptx
"""

import argparse
import ctypes
import math
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

from module_shapes import HEADER, SHAPES, kernel

WAYS = {"interp": ["run", "--engine=interp"], "jit": ["run", "--engine=jit"], "check": ["check"]}
BUFFER_BYTES = 64 << 10


def load_and_launch(cuda: ctypes.CDLL, ptx: bytes) -> float:
    module, function, buffer = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_uint64()
    failed = cuda.cuMemAlloc_v2(ctypes.byref(buffer), ctypes.c_size_t(BUFFER_BYTES))
    failed = failed or cuda.cuMemsetD8_v2(buffer, 0, ctypes.c_size_t(BUFFER_BYTES))
    arguments = (ctypes.c_void_p * 1)(ctypes.addressof(buffer))
    start = time.process_time()
    failed = failed or cuda.cuModuleLoadData(ctypes.byref(module), ptx)
    failed = failed or cuda.cuModuleGetFunction(ctypes.byref(function), module, b"k")
    failed = failed or cuda.cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, None, arguments, None)
    if failed := failed or cuda.cuCtxSynchronize():
        sys.exit(f"CUDA error {failed}")
    return time.process_time() - start


def measure_here() -> None:
    """Runs under Heddle. A first module pays for starting the workers and loading the compiler."""
    cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    cuda.cuInit(0)
    cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    cuda.cuCtxSetCurrent(context)
    load_and_launch(cuda, (HEADER + kernel("", "k") + "// first").encode())
    print(load_and_launch(cuda, sys.stdin.buffer.read()))


def text_of(name: str, factor: int) -> str:
    write, usual = SHAPES[name]
    return HEADER + write(usual * factor)


def measure(heddle: Path, way: str, ptx: str, limit: int) -> float:
    """Infinite if it passes the limit."""
    done = subprocess.run(
        [heddle, *WAYS[way], "--threads=1", sys.executable, __file__, "--here"],
        input=ptx,
        capture_output=True,
        text=True,
        env=os.environ | {"HEDDLE_CACHE": "0"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (limit, limit + 1)),
        check=False,
    )
    if done.returncode in (-signal.SIGXCPU, -signal.SIGKILL, 128 + signal.SIGXCPU, 128 + signal.SIGKILL):
        return math.inf
    has_only_findings = way == "check" and done.returncode == 1 and done.stdout  # Some shapes race.
    if done.returncode and not has_only_findings:
        sys.exit(f"scaling: a run under {way} ended with status {done.returncode}\n{done.stderr}")
    return float(done.stdout)


def compare(heddle: Path, way: str, name: str, limit: int) -> str:
    small = measure(heddle, way, text_of(name, 1), limit)
    if small == math.inf:
        return f"over {limit} s"
    large = measure(heddle, way, text_of(name, 10), limit)
    return f"{small * 1e3:.1f}, " + (
        f"{large * 1e3:.0f}, {large / small:.0f}" if large < math.inf else f"over {limit} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"any of {', '.join(SHAPES)} (default: all)")
    parser.add_argument("--heddle", type=Path, default=Path(__file__).resolve().parents[1] / "build/bin/heddle")
    parser.add_argument("--ways", type=lambda text: text.split(","), default=list(WAYS), help=",".join(WAYS))
    parser.add_argument("--limit", type=int, default=120, help="seconds of processor time for a run (default: 120)")
    parser.add_argument("--write", type=int, metavar="FACTOR", help="print the PTX at this many times the usual size")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := {*arguments.shapes} - {*SHAPES} or {*arguments.ways} - {*WAYS}:
        parser.error(f"there is no shape or way called {unknown.pop()}")
    if arguments.here:
        measure_here()
    elif arguments.write:
        print(*(text_of(name, arguments.write) for name in arguments.shapes), end="")
    else:
        print(f"| Shape | Usual size | {' | '.join(f'{way}: ms at 1x, at 10x, ratio' for way in arguments.ways)} |")
        print("|---" * (2 + len(arguments.ways)) + "|")
        for name in arguments.shapes or SHAPES:
            cells = [compare(arguments.heddle, way, name, arguments.limit) for way in arguments.ways]
            print(f"| `{name}` | {SHAPES[name][1]:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
