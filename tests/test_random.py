import os
import sys

import pytest
from support import CACHE, ROOT, call, own_nvcc, script


def fuzz(heddle, *options, status=0):
    command = [sys.executable, ROOT / "tests/random/fuzz.py", "--heddle", heddle, *options]
    return call(*command, status=status, env={"PATH": f"{os.environ['PATH']}:{own_nvcc().parent}"})


@pytest.mark.parametrize("seed", [1, 13])
def test_engines_agree_with_the_host(build_folder, seed):
    options = ["--seed", seed, "--kernels=12", "--folder", CACHE / "random"]
    assert fuzz(build_folder / "bin/heddle", *options).stdout == "12 kernels, 0 with a difference\n"


def test_a_wrong_result_names_its_seed_and_leaves_a_reproducer(tmp_path):
    liar = script(tmp_path / "liar", "echo 7 0000000000000000")
    done = fuzz(liar, "--seed=7", "--kernels=1", "--folder", tmp_path, status=1)
    assert "seed 7, optimised, --engine jit: wrong result" in done.stdout
    assert "__global__ void kernel7(" in (tmp_path / "seed7.cu").read_text()
