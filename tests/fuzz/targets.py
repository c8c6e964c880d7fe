"""Finds the fuzz targets and their inputs, for run.py and for the suite."""

import importlib
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
NAMES = sorted(path.name.removesuffix("_fuzzer.c") for path in FOLDER.glob("*_fuzzer.c"))


def made(name, function):
    """What a function of NAME_seeds.py gives, or nothing."""
    module = importlib.import_module(f"fuzz.{name}_seeds") if (FOLDER / f"{name}_seeds.py").exists() else None
    return getattr(module, function, list)()


def inputs(name, scratch, makers=("seeds",)):
    """The files of a target's seeds and past findings. Those that NAME_seeds.py makes are written in `scratch`."""
    paths = sorted((FOLDER / name).glob("*"))
    scratch.mkdir(parents=True, exist_ok=True)
    for maker in makers:
        for number, seed in enumerate(made(name, maker)):
            paths.append(scratch / f"{maker}{number}")
            paths[-1].write_bytes(seed)
    return paths
