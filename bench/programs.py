"""Builds the benchmark's programs and runs them."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

HERE = Path(__file__).resolve().parent
TUNED = ["-O3", "-march=native", "-mprefer-vector-width=512", "-ffast-math", "-fopenmp"]

Command = Sequence[str | Path]
Device = Literal["cuda", "opencl", "none"]


class BenchError(Exception):
    pass


def output_of(command: Command, variables: Mapping[str, str] | None = None, timeout: float | None = None) -> str:
    environment = {**os.environ, **(variables or {})}
    try:
        done = subprocess.run(command, env=environment, timeout=timeout, stdout=subprocess.PIPE, text=True, check=False)
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise BenchError(f"status {done.returncode} from: {shlex.join(map(str, command))}")
    return done.stdout


@dataclass(frozen=True)
class Result:
    seconds: float
    openmp_seconds: float
    peak_kib: int


@dataclass(frozen=True)
class Run:
    device: str
    results: dict[str, Result]


@dataclass(frozen=True)
class Runner:
    """A suite's program, and what it needs to run on its device."""

    command: Command
    variables: Mapping[str, str] = field(default_factory=dict)
    computes: bool = True

    def run(self, workloads: Sequence[str] = (), **variables: str) -> Run:
        device, *lines = output_of([*self.command, *workloads], {**self.variables, **variables}).splitlines()
        results = {}
        for name, seconds, openmp_seconds, peak_kib, verdict in map(str.split, lines):
            if self.computes and verdict != "ok":
                raise BenchError(f"{name} has a wrong result on {device}")
            results[name] = Result(float(seconds), float(openmp_seconds), int(peak_kib))
        if missing := set(workloads) - results.keys():
            raise BenchError(f"{self.command[-1]} has no workload named {', '.join(sorted(missing))}")
        return Run(device, results)


@dataclass
class Bench:
    """Builds each program when it is first wanted. Nothing built by an earlier run is trusted."""

    heddle: Path
    folder: Path
    scratch: Path
    other_pocls: list[Path]
    built: set[Path] = field(default_factory=set)

    def empty_cache(self) -> dict[str, str]:
        """Variables that give Heddle or PoCL a cache of its own, with nothing in it yet."""
        cache = tempfile.mkdtemp(dir=self.scratch)
        return {"XDG_CACHE_HOME": cache, "POCL_CACHE_DIR": cache}

    def build(self, name: str, command: Command) -> Path:
        product = self.folder / name
        if product not in self.built:
            output_of([*command, "-o", product])
            self.built.add(product)
        return product

    def suite(self, suite: str, device: Device) -> Path:
        sources = HERE / suite
        native = self.build(f"{suite}-native.o", ["gcc", *TUNED, "-c", sources / "native.c"])
        common: Command = ["-std=c++17", "-O2", f"-I{HERE}", f'-DKERNELS="{sources}/kernels.h"']
        workloads, name = sources / "workloads.cpp", f"{suite}-{device}"
        if device == "cuda":
            compiled = self.build(f"{name}.o", ["nvcc", *common, "-x", "cu", "-c", workloads])
            return self.build(name, ["nvcc", compiled, native, "-lgomp", "-lm"])
        flags = ["-DNO_DEVICE"] if device == "none" else [f'-DPRELUDE="{HERE}/opencl_prelude.h"', "-lOpenCL"]
        return self.build(name, ["g++", *common, workloads, native, "-fopenmp", *flags])

    def on_heddle(self, suite: str) -> Runner:
        return Runner([self.heddle, "run", self.suite(suite, "cuda")], self.empty_cache())

    def on_nothing(self, suite: str) -> Runner:
        return Runner([self.suite(suite, "none")], computes=False)

    def on_pocls(self, suite: str) -> list[Runner]:
        """PoCL's compilations are kept between runs of the benchmark, since they are slow and never timed."""
        cache = {"POCL_CACHE_DIR": str(self.folder / "pocl-cache")}
        choices = [{}, *({"OCL_ICD_VENDORS": str(vendors)} for vendors in self.other_pocls)]
        return [Runner([self.suite(suite, "opencl")], cache | choice) for choice in choices]
