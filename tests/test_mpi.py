"""MPI's ranks pass device pointers to each other, and share the cores."""

import os
import re

import pytest
from support import call, need, nvcc

# Nothing leaves this machine: messages go through shared memory, and the launcher keeps to the loopback interface.
LOCAL = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_osc": "sm",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "PMIX_MCA_ptl_tcp_if_include": "lo",
    "OMPI_MCA_plm": "isolated",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


def threads(heddle, env=None, **options):
    return int(re.search(r"\n  threads +(\d+)", heddle("info", env=env, **options).stdout)[1])


@pytest.mark.usefixtures("others_may_leak")
@pytest.mark.parametrize("options", [[], ["--devices=2", "--engine=jit"]])
def test_a_halo_exchange(heddle, build_folder, options):
    need("mpirun")
    program = nvcc("halo.cu", *call("mpicc", "--showme:compile").stdout.split(), "-lmpi")
    launcher = ["mpirun", "-n", "4", "--oversubscribe", "--bind-to", "none"]
    done = call(*launcher, build_folder / "bin/heddle", "run", *options, program, env=LOCAL, timeout=120)
    assert done.stdout.split() == [str(threads(heddle, {"OMPI_COMM_WORLD_LOCAL_SIZE": "4"}))] * 4
    assert "heddle:" not in done.stderr


@pytest.mark.parametrize(
    ("env", "ranks"),
    [
        ({"OMPI_COMM_WORLD_LOCAL_SIZE": "2", "SLURM_STEP_TASKS_PER_NODE": "1"}, 2),
        ({"MPI_LOCALNRANKS": "2"}, 2),
        ({"MPI_LOCALNRANKS": "5000"}, 5000),
        ({"MPI_LOCALNRANKS": "many"}, 1),
        ({"SLURM_STEP_TASKS_PER_NODE": "1(x2),2", "SLURM_NODEID": "1"}, 1),
        ({"SLURM_STEP_TASKS_PER_NODE": "1(x2),2", "SLURM_NODEID": "2"}, 2),
    ],
)
def test_ranks_divide_the_cores(heddle, env, ranks):
    def unbind():
        os.sched_setaffinity(0, range(os.cpu_count()))

    assert threads(heddle, env, preexec_fn=unbind) == max(threads(heddle, preexec_fn=unbind) // ranks, 1)
    assert threads(heddle, env | {"HEDDLE_THREADS": "7"}) == 7
