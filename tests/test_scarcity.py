"""Fails each request of Heddle for memory or a thread in turn. The program gets the right result or error."""

import itertools
import re

import pytest
from support import gcc, nvcc

GAVE_UP = 3
NO_MEMORY = {
    "cublas": 3,  # CUBLAS_STATUS_ALLOC_FAILED
    "cufft": 2,  # CUFFT_ALLOC_FAILED
    "curand": 102,  # CURAND_STATUS_ALLOCATION_FAILED
}
NO_MEMORY_FROM_CUDA, CANNOT_START = 2, 3
SCENES = ["launch", "services", "streams", "graphs", "textures", "modules", "libraries"]


def tour():
    # Optimised, the wrappers end in jumps, so the leak checker still knows what the dynamic loader allocates.
    failing = gcc("scarcity/failing.c", "-D_GNU_SOURCE", "-O2", "-fPIC", "-c", name="failing.o")
    libraries = ["-lcuda", "-lcublas", "-lcufft", "-lcurand"]
    return nvcc("scarcity/tour.cu", failing, "-cudart", "shared", *libraries, "-Xlinker", "--export-dynamic")


def each_failure(heddle, command, scene, variable="FAIL_AT", **env):
    """Yields the runs in which the first request fails, then the second, until there are no more."""
    program = tour()
    if scene == "launch":
        env["FAIL_EARLY"] = "1"
    for number in itertools.count(1):
        done = heddle(*command, program, scene, env={variable: str(number), **env}, status=None, timeout=60)
        if "failed: " not in done.stderr:
            assert done.returncode == 0, done.stderr
            assert number > 3
            return
        yield done


def story(done):
    return f"status {done.returncode}\n{done.stdout[-300:]}{done.stderr[-1500:]}"


def is_proper_error(done, lasting=False):
    """The tour gave up on a code that means no memory. Unless memory was still short, Heddle said why."""
    found = re.search(r"^(\d+) from \(?(cublas|cufft|curand)?", done.stdout, re.MULTILINE)
    if done.returncode != GAVE_UP or not found:
        return False
    explained = re.search(r"^heddle: .*(memory|threads|address space)", done.stderr, re.MULTILINE)
    if int(found[1]) == NO_MEMORY.get(found[2], NO_MEMORY_FROM_CUDA):
        return lasting or bool(explained)
    return int(found[1]) == CANNOT_START and bool(explained)


def is_right(done, scene):
    return done.returncode == 0 and done.stdout == ("printed 7\n" if scene == "services" else "")


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("variable", ["FAIL_AT", "FAIL_FROM"], ids=["once", "for_good"])
def test_the_apis(heddle, scene, variable):
    runs = each_failure(heddle, ["run", "--engine=interp", "--threads=1"], scene, variable)
    wrong = [
        story(done) for done in runs if not (is_right(done, scene) or is_proper_error(done, variable != "FAIL_AT"))
    ]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("cached", [False, True], ids=["compiling", "cached"])
def test_the_jit(heddle, tmp_path, cached):
    command = ["run", "--engine=jit", "--threads=1"]
    env = {"HEDDLE_CACHE": "1", "XDG_CACHE_HOME": str(tmp_path)} if cached else {}
    heddle(*command, tour(), "textures", env=env)
    runs = each_failure(heddle, command, "textures", **env)
    wrong = [story(done) for done in runs if not (is_right(done, "textures") or is_proper_error(done))]
    assert not wrong, "\n".join(wrong)


def test_the_checker_never_calls_an_unchecked_run_clean(heddle):
    def is_proper(done):
        if "the checker has run out of memory" in done.stderr:
            return done.returncode == 1 and "the check is incomplete" in done.stderr
        return is_right(done, "streams") or is_proper_error(done)

    wrong = [story(done) for done in each_failure(heddle, ["check", "--threads=1"], "streams") if not is_proper(done)]
    assert not wrong, "\n".join(wrong)
