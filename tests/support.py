"""Runs commands and builds programs for the tests."""

import fcntl
import functools
import hashlib
import os
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
FIXTURES = ROOT / "tests/fixtures"
CACHE = ROOT / "build/cache/programs"
CCCL = Path(sysconfig.get_path("purelib")) / "nvidia/cu13/include/cccl"
HAS_NVCC = bool(shutil.which("nvcc"))

nvcc_only = pytest.mark.skipif(not HAS_NVCC, reason="it tests nvcc's own output, and nvcc is not on PATH")


def call(*command, status=0, env=None, timeout=300, **options):
    """Runs a command and checks its status, unless that is None. `env` adds to the environment."""
    words = list(map(str, command))
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HEDDLE_")}
    environment |= {"HEDDLE_VERIFY": "1", "HEDDLE_CACHE": "0", **(env or {})}
    options.setdefault("input", "")
    done = subprocess.run(
        words,
        capture_output=True,
        text=True,
        errors="replace",
        env=environment,
        timeout=timeout,
        check=False,
        **options,
    )
    assert status in (None, done.returncode), f"{shlex.join(words)}\n{done.stdout[-2000:]}\n{done.stderr[-4000:]}"
    return done


def need(tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not on PATH")


def own_nvcc():
    """`heddle cc` of the build under test. conftest.py says which that is."""
    return Path(os.environ["BUILD_UNDER_TEST"]) / "lib/heddle/toolkit/bin/nvcc"


@functools.cache
def version_of(compiler):
    if compiler != own_nvcc():
        return call(compiler, "--version").stdout
    files = [*(ROOT / "src/cc").iterdir(), *(path for path in (ROOT / "include").rglob("*") if path.is_file())]
    return compiler, hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files))).hexdigest()


def build(compiler, source, *flags, name=None):
    """Compiles a source once for all runs of the suite, and returns the path of the result."""
    need(compiler)
    source = FIXTURES / source
    headers = sorted([*source.parent.glob("*.h"), *source.parent.glob("*.cuh"), ROOT / "tests/programs/expect.h"])
    inputs = [path.read_bytes() for path in [source, *headers]]
    key = hashlib.sha256(repr((version_of(compiler), source, flags, inputs)).encode()).hexdigest()[:16]
    result = CACHE / key / (name or source.stem)
    result.parent.mkdir(parents=True, exist_ok=True)
    with (result.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not result.exists():
            call(compiler, source, *flags, "-o", result.parent / "partial", cwd=source.parent)
            (result.parent / "partial").rename(result)
    return result


def heddle_cc(source, *flags, name=None):
    return build(own_nvcc(), source, *flags, "-isystem", CCCL, name=name)


nvcc = functools.partial(build, "nvcc") if HAS_NVCC else heddle_cc
gcc = functools.partial(build, "gcc")


def doubler(*flags):
    """A program that prints "doubled 42" from a kernel's result."""
    return nvcc("doubler.cu", *flags)


def doubler_library(*flags):
    """The same as a library, whose constructor launches the kernel too."""
    return nvcc("doubler.cu", "-DLIBRARY", "-shared", "-Xcompiler", "-fPIC", *flags, name="libdoubler.so")


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def assert_one_message(done, *phrases):
    """Heddle spoke once, and said all of these."""
    messages = [line for line in done.stderr.splitlines() if line.startswith("heddle: ")]
    assert len(messages) == 1, done.stderr
    assert all(phrase in done.stderr for phrase in phrases), done.stderr


def is_sanitised(config):
    cache = config.option.build / "CMakeCache.txt"
    return cache.exists() and "HEDDLE_SANITISE:BOOL=ON" in cache.read_text()
