"""What test_docs.py cannot learn from the documents. A command that is not listed here must run, and exit 0."""

NETWORK = "it downloads packages"
NUMBA = "it takes an hour, and packages that the suite lacks"
CTEST = "test_install.py::test_the_recipe_for_ctest_fails_only_the_test_with_a_finding"
PACKAGE = "test_install.py::test_the_package_has_the_same_files_and_declares_what_they_need"
NOTEBOOK = "test_jupyter.py::test_the_example_notebook_runs"
GPU = "it needs a GPU"

# Each command as it is written, with the test that does the same, or why none can.
NOT_RUN = {
    "make test": "it is this suite",
    "make package": PACKAGE,
    "sudo apt install ./build/heddle_*.deb": "it needs root, and changes the machine",
    "source PREFIX/share/bash-completion/completions/heddle": "test_install.py::test_bash_completes",
    "fpath+=PREFIX/share/zsh/site-functions": "it needs zsh",
    "source PREFIX/share/fish/vendor_completions.d/heddle.fish": "it needs fish",
    'cmake -B build -DCMAKE_TEST_LAUNCHER="heddle;check"': "it needs a newer CMake than Debian 12's",
    'cmake -B build -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_CROSSCOMPILING_EMULATOR="heddle;check"': CTEST,
    "cmake --build build": CTEST,
    "ctest --test-dir build --output-on-failure": CTEST,
    "heddle run python -m pytest": "test_install.py::test_the_recipe_for_pytest",
    "pip install cupy-cuda13x nvidia-cuda-nvrtc nvidia-cuda-runtime": NETWORK,
    "pip install 'numba-cuda[cu13]'": NETWORK,
    "pip install jupyterlab": NETWORK,
    "heddle exec pip install pycuda": "`make test` does it first",
    "heddle run python -m pytest -p PLUGIN --import-mode=importlib -o consider_namespace_packages=true "
    "--pyargs numba.cuda.tests.cudapy": NUMBA,
    "jupyter lab examples/first_kernel.ipynb": NOTEBOOK,
    "heddle jupyter kernel connection.json --check": NOTEBOOK,
    "make bench": "it takes minutes, and needs nvcc and an idle machine",
    "make calibrate": GPU,
    'make calibrate CALIBRATE="record mine.json --device my-gpu.json"': GPU,
    "PATH=/path/to/cuda-12/bin:$PATH NVCC_PREPEND_FLAGS=-arch=sm_75 make test TESTS=tests/test_programs.py": (
        "it needs a second toolkit"
    ),
    'make fuzz KERNELS=200 SEED=5000 FUZZ_FLAGS="--cpu baseline --disable shapes --disable all"': (
        "it takes minutes; test_random.py runs a few kernels"
    ),
}

# Pages whose transcripts depend on edits that the reader makes, and the test that makes them.
TUTORIALS = {"docs/labs.md": "test_lab.py::test_the_page_for_newcomers"}

# Commands that show a failure.
STATUSES = {
    "heddle check overflow.cu": 1,
    "heddle check python fill.py": 1,
    "heddle lab": 1,
    "heddle run --timeout 1 endless.cu": 1,
}

# Pages whose commands start in the clone. The others start in examples/.
IN_THE_CLONE = {"README.md", "CONTRIBUTING.md"} | {
    f"docs/{name}.md" for name in ("installing", "testing", "performance", "calibration", "limits")
}

# What a page takes its reader to have done. The files in fixtures/docs/ are there already.
REPORTS = "heddle sim --json old.json ./solver && cp old.json new.json"
PREPARATIONS = {
    "docs/installing.md": "cp examples/host.c .",
    "docs/ci.md": "echo 'def test(): import script' > test_script.py",
    "docs/wb.md": "heddle lab new vector-add . && cp ../tests/labs/vector-add.cu mp.cu && cp data/0/* .",
    "docs/reports.md": REPORTS,
    "--help": REPORTS,
}

# Output that a page shows without its command, by how it starts, and a command that prints it.
MESSAGES = {
    "heddle: cublasSgemm:": "sed 's/&one, a, 2/\\&one, a, 1/' gemm.cu > narrow.cu && heddle run narrow.cu",
    "wb: data/0/input0.raw": "printf '3\\n1\\n2\\n' > data/0/input0.raw && ./mp data/0",
    "The solution is NOT": "printf '2 2\\n1 2\\n3 4\\n' > right.raw && heddle run misgraded.cu -e right.raw -t matrix",
}

# How Heddle's own processes talk to each other.
INTERNAL_VARIABLES = {"HEDDLE_CHECK_LOG", "HEDDLE_MEASURE_LOG", "HEDDLE_DEBUG_PLUGIN", "HEDDLE_DEBUG_SCRATCH"}

# Options of other programs that the pages mention.
FOREIGN_OPTIONS = {"--batch", "--bind-to"}
