"""Each program under tests/programs must exit 0, and print NAME.out if there is one. See docs/testing.md."""

import re
import shlex
from pathlib import Path

import pytest
from support import ROOT, call, nvcc

PROGRAMS = ROOT / "tests/programs"
BUILDS = {"optimised": ["-lineinfo"], "debug": ["-G"], "shared": ["-cudart", "shared", "-arch=sm_90"]}
CPU_FLAGS = {"avx512": {"avx512f", "avx512bw", "avx512dq", "avx512vl"}, "avx2": {"avx2", "fma"}, "baseline": set()}


def variants():
    """Every build runs on both engines. One build also runs in each other way that this machine can."""
    host = set(Path("/proc/cpuinfo").read_text().split())
    yield from ((build, f"--engine={engine}") for build in BUILDS for engine in ("jit", "interp"))
    yield "optimised", "--engine=auto"
    yield from (("optimised", f"--engine={engine} --threads=1") for engine in ("jit", "interp"))
    yield from (("optimised", f"--engine=jit --cpu={cpu}") for cpu, flags in CPU_FLAGS.items() if flags <= host)


def pytest_generate_tests(metafunc):
    ways = [(build, None) for build in BUILDS] if metafunc.config.option.gpu else list(variants())
    cases = []
    for source in sorted(PROGRAMS.rglob("*.cu")):
        name = source.relative_to(PROGRAMS).with_suffix("")
        for build, options in ways:
            label = "-".join([str(name), build, *re.findall(r"=(\w+)", options or "=gpu")])
            # One worker takes all the runs of a build, so that none waits for another's nvcc.
            group = pytest.mark.xdist_group(f"{source.stem}.{build}")
            cases.append(pytest.param(source, build, options, id=label, marks=group))
    metafunc.parametrize(("source", "build", "options"), cases)


def marked(source, word):
    return shlex.split(" ".join(re.findall(rf"// {word}: (.*)", source.read_text())))


def test_program(heddle, source, build, options):
    names_arch = any(flag.startswith("-arch") for flag in BUILDS[build])
    flags = [flag for flag in marked(source, "FLAGS") if not (names_arch and flag.startswith("-arch"))]
    command = [nvcc(source, "-g", *BUILDS[build], *flags), *marked(source, "ARGS")]
    printed = (heddle("run", *options.split(), *command) if options else call(*command)).stdout
    if source.with_suffix(".out").exists():
        expected = source.with_suffix(".out").read_text()
        if not options and "// ANY ORDER ON A GPU" in source.read_text():
            assert sorted(printed.splitlines()) == sorted(expected.splitlines())
        else:
            assert printed == expected
