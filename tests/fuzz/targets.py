"""Finds the fuzz targets and their inputs, for run.py and for the suite."""

import importlib
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
NAMES = sorted(path.name.removesuffix("_fuzzer.c") for path in FOLDER.glob("*_fuzzer.c"))


def inputs(name, scratch):
    """The files of a target's seeds and past findings. Those that NAME_seeds.py makes are written in `scratch`."""
    paths = sorted((FOLDER / name).glob("*"))
    if (FOLDER / f"{name}_seeds.py").exists():
        scratch.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(importlib.import_module(f"fuzz.{name}_seeds").seeds()):
            paths.append(scratch / f"seed{number}")
            paths[-1].write_bytes(seed)
    return paths
