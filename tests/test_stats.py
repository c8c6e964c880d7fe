"""`heddle run --stats`, and the choices of engine that it shows."""

import re

import pytest
from support import FIXTURES, nvcc

TIME = r"[\d.]+ (?:us|ms|s)"


@pytest.fixture(scope="module")
def workloads():
    return nvcc("workloads.cu", "-lineinfo")


def test_nothing_is_shown_unless_asked(heddle, workloads):
    assert heddle("run", "--engine", "jit", workloads, "tally").stderr == ""


def test_a_small_program_stays_in_the_interpreter(heddle, workloads):
    done = heddle("run", workloads, "churn", 1, 32, 1, 1, env={"HEDDLE_STATS": "1"})
    assert re.search(rf"^churn\(unsigned int\*, int\)\n  32 +1 +{TIME} +100.0% +interp\n\Z", done.stderr, re.MULTILINE)
    assert done.stdout == "without LLVM\n"


def test_slow_paths_have_counts_and_source_lines(heddle, workloads):
    lines = (FIXTURES / "workloads.cu").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "The slow path." in text)
    shown = heddle("run", "--stats", "--engine", "jit", workloads, "tally").stderr
    assert re.search(rf"\n  64 +3 +{TIME} +100.0% +{TIME}  jit: structured", shown)
    assert re.search(rf"\n  slow +\d+  atomic.* at .*workloads.cu:{line}\n", shown)


def test_counts_are_summed_over_workers_and_fall_back_on_ptx_lines(heddle):
    def slow_paths(threads):
        shown = heddle("run", "--stats", "--engine", "jit", "--threads", threads, nvcc("workloads.cu"), "tally").stderr
        return re.findall(r"(\d+)  (.+ at PTX line \d+)", shown)

    assert slow_paths(1) == slow_paths(4) != []


@pytest.mark.parametrize(("size", "engine"), [(1000, "interp"), (8 << 20, "jit")])
def test_a_block_over_a_large_buffer_waits_for_the_compiler(heddle, size, engine):
    assert re.search(rf"100.0% .* {engine}", heddle("run", "--stats", nvcc("one_block.cu"), size).stderr)


def test_a_hot_kernel_changes_engines(heddle, workloads):
    shown = heddle("run", "--stats", workloads, "churn", 400, 256, 2000, 8).stderr
    compiled, interpreted = re.search(r" ([\d.]+)% .* jit: .*\n +([\d.]+)% +interp", shown).groups()
    assert float(compiled) > 0
    assert float(compiled) + float(interpreted) == pytest.approx(100, abs=0.2)


@pytest.mark.parametrize("threads", [1, 8])
def test_several_hot_variants_are_all_compiled(heddle, workloads, threads):
    assert heddle("run", "--stats", "--threads", threads, workloads, "hot").stderr.count("jit: ") == 6


@pytest.mark.parametrize("engine", ["auto", "jit"])
def test_many_block_sizes_share_code(heddle, workloads, engine):
    shown = heddle("run", "--stats", "--engine", engine, workloads, "shapes").stderr
    launches = dict(re.findall(rf"^  (\S.*?) +(\d+) +{TIME} ", shown, re.MULTILINE))
    assert launches == {**{str(size): "1" for size in range(1, 9)}, "any 1-D": "192", "any": "19"}
