"""Modules, graphs and contexts that come and go: memory stays flat, and what outlives them does no harm."""

import json

import pytest
from support import doubler_library, nvcc, nvcc_only

KINDS = ["module", "library", "link", "failure", "graph", "context", "mapping"]
SLACK = 16 << 10


def assert_flat(heddle, kind, rounds, *options, slack=SLACK):
    program = nvcc("churn.c", "-cudart", "none", "-lcuda")
    library = [doubler_library("-cudart", "shared")] if kind == "opened" else []
    done = heddle("run", "--threads=2", *options, program, kind, rounds, *library)
    early, late = map(json.loads, done.stdout.splitlines())
    assert late["heap"] - early["heap"] < slack
    assert late["mappings"] - early["mappings"] <= 16  # A thread's stack or its heap may come late.
    assert late["files"] == early["files"]


@pytest.mark.unsanitised  # Its allocator reports nothing, and keeps what is freed.
@pytest.mark.parametrize("kind", KINDS)
def test_memory_stays_flat(heddle, kind):
    assert_flat(heddle, kind, 10000 if kind == "module" else 1000, "--engine=interp")


@pytest.mark.unsanitised
def test_closed_libraries_are_freed_though_a_stream_is_always_busy(heddle):
    assert_flat(heddle, "opened", 200, "--engine=interp", slack=1 << 20)


@pytest.mark.unsanitised
def test_compiled_code_is_freed(heddle):
    assert_flat(heddle, "module", 40, "--engine=jit", slack=256 << 10)


@pytest.mark.usefixtures("others_may_leak")
@pytest.mark.parametrize(
    ("case", "phrases"),
    [
        ("running_module", []),
        ("running_context", []),
        ("held_module", []),
        ("borrowed_memory", []),
        ("captured_body", []),
        ("other_device", []),
        ("defaults", []),
        ("lost_context", 2 * ["destroyed or reset"]),
        ("freed_memory", 2 * ["has been freed"]),
        ("foreign_condition", ["cudaGraphSetConditional"]),
    ],
)
def test_what_outlives_its_parts(heddle, case, phrases):
    done = heddle("run", "--devices=2", nvcc("outliving.cu", "-lcuda"), case, env={"CUDA_MODULE_LOADING": "EAGER"})
    assert all(phrase in line for phrase, line in zip(phrases, done.stderr.splitlines(), strict=True))


@nvcc_only
def test_the_host_can_use_a_managed_variable_whose_module_does_not_load(heddle):
    program = nvcc("unloadable.cu", "-gencode", "arch=compute_80,code=sm_80")
    assert heddle("run", program).stdout == "7 cudaErrorNoKernelImageForDevice\n"
