"""Python's CUDA clients, unmodified. Each script in tests/python compares its results with NumPy's."""

import functools
import importlib.util
import json
import os
import re
import shutil
import sys

import pytest
from checking import check, line_of
from support import HAS_NVCC, ROOT, call, own_nvcc

pytestmark = pytest.mark.unsanitised

SCRIPTS = ROOT / "tests/python"
MISTAKES, NUMBA_MISTAKES = SCRIPTS / "mistakes.py", SCRIPTS / "numba_mistakes.py"
CORRECT = ["bindings_driver", "cupy_arrays", "cupy_kernels", "numba_kernels", "pycuda_kernels"]
CLIENTS = ["cupy", "pycuda"]


def need_client(name):
    if name.startswith("pycuda") and not importlib.util.find_spec("pycuda"):
        pytest.skip("PyCUDA is not installed: run `make pycuda`")


def own_toolkit():
    """As `heddle exec` shows it."""
    return {"PATH": f"{own_nvcc().parent}:{os.environ['PATH']}", "CUDA_PATH": str(own_nvcc().parents[1])}


@pytest.fixture
def clients(tmp_path):
    """Their caches start empty, and they find an nvcc."""
    caches = {f"{client}_CACHE_DIR": str(tmp_path) for client in ("CUPY", "NUMBA", "PYCUDA")}
    return caches if HAS_NVCC else caches | own_toolkit()


@pytest.mark.parametrize("name", CORRECT)
def test_a_script_agrees_with_numpy_and_has_no_findings(heddle, clients, name):
    need_client(name)
    command = sys.executable, SCRIPTS / f"{name}.py"
    done = heddle("run", *command, env=clients)
    assert done.stdout == "agrees with NumPy\n" and "heddle: " not in done.stderr, done.stderr
    done = check(command[0], arguments=command[1:], env=clients, status=0)
    assert done.stdout == "agrees with NumPy\n" and not done.findings, done.stderr


@pytest.mark.parametrize("client", CLIENTS)
def test_an_overflow_is_found_at_its_line_of_python(clients, tmp_path, client):
    need_client(client)
    saved = tmp_path / "on windows.py"
    saved.write_bytes(b"\xef\xbb\xbf" + MISTAKES.read_bytes().replace(b"\n", b"\r\n"))
    (finding,) = check(sys.executable, arguments=[saved, client], env=clients, status=1).findings
    assert (finding["kind"], finding["line"]) == ("out-of-bounds", line_of(MISTAKES, "FAULT"))
    assert finding["file"].endswith(saved.name)


def test_a_profile_shows_lines_of_python(heddle, clients, tmp_path):
    report = tmp_path / "report.json"
    done = heddle("profile", "--json", report, sys.executable, MISTAKES, "cupy", env=clients)
    assert f"mistakes.py:{line_of(MISTAKES, 'FAULT')} " in done.stdout + done.stderr
    assert [kernel["kernel"] for kernel in json.loads(report.read_text())["kernels"]] == ["fill"]


@pytest.mark.parametrize(
    ("name", "kernel", "launches"), [("bindings_driver", "saxpy", 3), ("pycuda_kernels", "transpose", 1)]
)
def test_a_profile_counts_what_a_client_of_the_driver_launches(heddle, clients, tmp_path, name, kernel, launches):
    need_client(name)
    report = tmp_path / "report.json"
    done = heddle("profile", "--json", report, sys.executable, SCRIPTS / f"{name}.py", env=clients)
    assert done.stdout == "agrees with NumPy\n"
    (found,) = (each for each in json.loads(report.read_text())["kernels"] if each["kernel"] == kernel)
    assert found["launches"] == launches


def test_numbas_kernels_have_lines_of_python_even_if_it_cached_them_without(heddle, clients, tmp_path):
    heddle("run", sys.executable, NUMBA_MISTAKES, env=clients)
    assert list(tmp_path.rglob("*fill*.nbc"))
    at = functools.partial(line_of, NUMBA_MISTAKES)
    done = check(sys.executable, arguments=[NUMBA_MISTAKES], env=clients, status=1)
    overflow, race = done.findings
    assert (overflow["kind"], overflow["line"]) == ("out-of-bounds", at("OVERFLOW"))
    assert (race["kind"], {race["line"], race["other"]["line"]}) == ("race", {at("RACING WRITE"), at("RACING READ")})
    assert "in kernel make_reverse::reverse(" in done.stderr
    for phrase, mark in ("called from fill\\(", "CALL"), ("launched by", "LAUNCH"), ("allocated at", "ALLOCATION"):
        assert re.search(rf"{phrase}.*numba_mistakes.py:{at(mark)}\b", done.stderr), done.stderr

    done = heddle("profile", sys.executable, NUMBA_MISTAKES, env=clients)
    assert f"numba_mistakes.py:{at('OVERFLOW')} " in done.stdout + done.stderr


# What each client does on a GPU, as far as compiling. The flag -E keeps Heddle's start-up module out.
ON_A_GPU = {
    "cupy": "import cupy; cupy.RawKernel(SOURCE, 'fill').compile()",
    "pycuda": "import pycuda.compiler; pycuda.compiler.compile(SOURCE, arch='sm_80')",
}


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_keeps_what_it_compiles_for_heddle_apart(heddle, clients, tmp_path, client):
    need_client(client)
    program = "SOURCE = 'extern \"C\" __global__ void fill() {}'; " + ON_A_GPU[client]
    heddle("run", sys.executable, "-E", "-c", program, env=clients)
    (for_gpu,) = tmp_path.iterdir()
    for_gpu.write_bytes(b"machine code")
    heddle("run", sys.executable, "-c", program, env=clients)
    (for_heddle,) = set(tmp_path.iterdir()) - {for_gpu}
    assert b".entry fill" in for_heddle.read_bytes() and for_gpu.read_bytes() == b"machine code"


@pytest.mark.parametrize("has_own", [False, True])
def test_python_starts_as_it_would_without_heddle(heddle, tmp_path, has_own):
    if has_own:
        (tmp_path / "sitecustomize.py").write_text("print('my own start')")
    command = shutil.which("env"), f"PYTHONPATH={tmp_path}", sys.executable, "-c", "import sys; print(sys.path)"
    done = heddle("run", *command)
    assert (done.stdout, done.stderr) == (call(*command).stdout, "")
    assert ("my own start" in done.stdout) == has_own


def test_a_finder_of_the_older_kind_does_not_stop_a_clients_import(heddle, tmp_path):
    (tmp_path / "pycuda").mkdir()
    (tmp_path / "pycuda/__init__.py").touch()
    (tmp_path / "pycuda/compiler.py").write_text("def compile(source, target='cubin', code=None): print(target)\n")
    old = "type('Old', (), {'find_module': lambda *_: None})()"
    code = f"import sys; sys.meta_path.insert(1, {old}); import pycuda.compiler; pycuda.compiler.compile('')"
    assert heddle("run", sys.executable, "-c", code, cwd=tmp_path).stdout == "ptx\n"
