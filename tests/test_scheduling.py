"""Workers, waiting host threads, and the memory that the device takes for itself."""

import os

import pytest
from support import nvcc


@pytest.fixture(scope="module")
def workloads():
    return nvcc("workloads.cu", "-lineinfo")


def test_a_cluster_of_slow_blocks_is_shared_out(heddle, workloads):
    heddle("run", "--engine", "jit", "--threads", "2", workloads, "uneven")


def test_idle_workers_sleep(heddle, workloads):
    heddle("run", "--engine", "interp", "--threads", "4", workloads, "idle")


def test_the_thread_count_follows_affinity(heddle):
    one_core = {min(os.sched_getaffinity(0))}
    assert "threads        1\n" in heddle("info", preexec_fn=lambda: os.sched_setaffinity(0, one_core)).stdout


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_a_waiting_thread_runs_blocks_unnoticed(heddle, workloads, threads):
    heddle("run", "--threads", threads, workloads, "waiting", timeout=120)


def test_a_signal_handler_may_wait_for_the_device(heddle, workloads):
    heddle("run", "--engine", "interp", workloads, "handler", timeout=30)


@pytest.mark.unsanitised
@pytest.mark.parametrize("engine", ["interp", "jit"])
def test_memory_does_not_grow_with_launches_grids_or_allocations(heddle, workloads, engine):
    heddle("run", "--engine", engine, "--threads", "2", workloads, "memory")


def test_a_grid_of_more_than_four_billion_threads(heddle, workloads):
    heddle("run", "--engine", "jit", workloads, "huge")


def test_a_variable_never_starts_with_a_freed_buffers_bytes(heddle, workloads):
    heddle("run", workloads, "variable")
