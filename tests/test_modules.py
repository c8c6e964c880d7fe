"""Device code that a program loads for itself: from files, from NVIDIA's run-time compilers, and on named devices."""

import random
import re
import shutil
from pathlib import Path

import pytest
from support import assert_one_message, call, heddle_cc, need, nvcc, nvcc_only

HEADER = ".version 7.0\n.target sm_70\n.address_size 64\n"
ARCH = "-arch=sm_80"


def toolkit(name):
    need("nvcc")
    root = Path(shutil.which("nvcc")).resolve().parents[1]
    found = sorted(root.glob(f"lib*/{name}")) + sorted(root.glob(f"lib/*/{name}"))
    if not found:
        pytest.skip(f"the toolkit has no {name}")
    return found[0]


@pytest.fixture
def load(heddle):
    program = nvcc("modules.c", "-cudart", "none", "-lcuda")
    return lambda *words, device=(), **options: heddle("run", *device, program, *words, **options)


@pytest.mark.parametrize(
    "flags", ["-ptx", "-fatbin", *(pytest.param(f"-cubin {flag}", marks=nvcc_only) for flag in ("-lineinfo", "-G"))]
)
def test_files(load, flags):
    done = load(nvcc("answer.cu", ARCH, *flags.split()))
    assert (done.stdout, done.stderr) == ("42\n", "")


def test_heddles_own_cubin_loads(load):
    assert load(heddle_cc("answer.cu", ARCH, "-cubin")).stdout == "42\n"


@pytest.mark.parametrize("form", ["cubin", "fatbin"])
def test_heddles_device_link_makes_an_image(heddle, load, tmp_path, form):
    halves = [heddle_cc("answer.cu", ARCH, "-dc", f"-DHALF={half}", name="half.o") for half in (1, 2)]
    heddle("cc", ARCH, f"-{form}", "-dlink", *halves, "-lcudadevrt", cwd=tmp_path)
    assert load(tmp_path / f"a_dlink.{form}").stdout == "42\n"
    (tmp_path / "bad.o").write_bytes(b"\x7fELF" + bytes(9))
    assert_one_message(heddle("cc", f"-{form}", "-dlink", "bad.o", cwd=tmp_path, status=1), "bad.o")


def test_objects_and_archives_are_linked(load, tmp_path):
    kernel, function = (nvcc("answer.cu", ARCH, "-dc", f"-DHALF={half}") for half in (1, 2))
    call("ar", "rcs", tmp_path / "libfunction.a", function)
    assert load(kernel, tmp_path / "libfunction.a", toolkit("libcudadevrt.a")).stdout == "42\n"


@pytest.mark.parametrize("copies", [1, 2], ids=["loaded", "linked"])
@nvcc_only
def test_machine_code_is_refused(load, copies):
    done = load(*[nvcc("answer.cu", ARCH, "-cubin")] * copies, status=1)
    assert_one_message(done, "no PTX", "code=compute_80")
    assert done.stdout == "CUDA_ERROR_NO_BINARY_FOR_GPU\n"


@pytest.mark.parametrize(
    ("flags", "kept", "error"),
    [
        ("-fatbin", 100, "INVALID_IMAGE"),
        pytest.param("-cubin -lineinfo", 1000, "INVALID_IMAGE", marks=nvcc_only),
        ("-ptx", -9, "INVALID_PTX"),
    ],
)
def test_a_file_that_is_cut_short(load, tmp_path, flags, kept, error):
    (tmp_path / "cut").write_bytes(nvcc("answer.cu", ARCH, *flags.split()).read_bytes()[:kept])
    done = load(tmp_path / "cut", status=1)
    assert_one_message(done, "cut")
    assert done.stdout == f"CUDA_ERROR_{error}\n"


@nvcc_only
def test_a_cubins_lines_are_recovered_and_their_damage_loses_no_code(heddle, tmp_path):
    cubin = nvcc("answer.cu", ARCH, "-cubin", "-lineinfo")
    whole = heddle("dump", "--ptx", cubin).stdout
    assert {"4", "8"} == set(re.findall(r"\.loc [1-9] (\d+)", whole)) and 'answer.cu"' in whole
    tables = re.findall(r" \.\w*debug_line\w* +PROGBITS +\w+ (\w+) (\w+)", call("readelf", "-SW", cubin).stdout)
    places = [int(start, 16) + i for start, size in tables for i in range(int(size, 16))]
    generator = random.Random(1)
    for place in generator.sample(places, 30):
        damaged = bytearray(cubin.read_bytes())
        damaged[place] ^= generator.randrange(1, 256)
        (tmp_path / "damaged").write_bytes(damaged)
        assert heddle("dump", "--ptx", tmp_path / "damaged").stdout.count("ret;") == whole.count("ret;") == 2


@pytest.mark.parametrize(("path", "error"), [("absent", "FILE_NOT_FOUND"), ("/", "INVALID_IMAGE")])
def test_what_is_no_file(load, path, error):
    assert load(path, status=1).stdout == f"CUDA_ERROR_{error}\n"


def test_stale_handles(load):
    assert load("stale").stdout == 4 * "CUDA_ERROR_INVALID_HANDLE\n"


def test_what_is_lacking_is_refused_by_name(load):
    done = load("private")
    assert done.stdout == 2 * "CUDA_ERROR_NOT_SUPPORTED\n"
    assert "cuGetExportTable" in done.stderr and "cuGLInit" in done.stderr


@nvcc_only
def test_a_search_path_to_another_driver_is_overruled(heddle, tmp_path):
    (tmp_path / "other.c").write_text(
        "#include <unistd.h>\n__attribute__((constructor)) void start(void) { _exit(9); }"
    )
    call("gcc", "-shared", "-fPIC", tmp_path / "other.c", "-o", tmp_path / "libcuda.so.1")
    program = shutil.copy(
        nvcc("modules.c", "-cudart", "none", "-lcuda", "-Xlinker", "--disable-new-dtags,-rpath,."), tmp_path
    )
    call(program, "stale", cwd=tmp_path, status=9)
    heddle("run", program, "stale", cwd=tmp_path)


@nvcc_only
def test_registers_limit_a_named_device(load, tmp_path):
    """Volatile accesses keep their order, so all the values are live at once."""
    loads = "".join(f"ld.volatile.global.u32 %r{i}, [%a+{4 * i}];" for i in range(100))
    stores = "".join(f"st.volatile.global.u32 [%a+{4 * i}], %r{i};" for i in range(100))
    source, fatbin = tmp_path / "hungry.ptx", tmp_path / "hungry.fatbin"
    body = f".reg .b32 %r<100>; .reg .b64 %a; ld.param.u64 %a, [out]; {loads}{stores} ret;"
    source.write_text(f"{HEADER}.visible .entry answer(.param .u64 out) {{ {body} }}\n")
    report = call("nvcc", ARCH, "-fatbin", "-Xptxas", "-v", source, "-o", fatbin)
    registers = int(re.search(r"Used (\d+) registers", report.stdout + report.stderr)[1])
    assert 97 <= registers <= 128  # So each quarter of a multiprocessor holds four warps.
    a100, said = ["--device", "a100"], f"{registers} registers, 512 threads\n"
    assert load(fatbin, device=a100, env={"THREADS": "512"}).stdout == said + "0\n"
    done = load(fatbin, device=a100, env={"THREADS": "513"}, status=1)
    assert done.stdout == said + "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES\n"
    load(fatbin, env={"THREADS": "1024"})


@pytest.mark.parametrize(
    ("text", "error", "phrase"),
    [
        (HEADER.replace("70", "80") + ".entry answer(.param .u64 out) { ret; }", "NO_BINARY_FOR_GPU", "-arch=sm_75"),
        (HEADER + ".const .b8 table[65537]; .entry answer(.param .u64 out) { ret; }", "INVALID_PTX", "constant memory"),
        (
            HEADER + ".entry answer(.param .u64 out) { .shared .b8 tile[49153]; st.volatile.shared.u8 [tile], 1; }",
            "INVALID_PTX",
            "static shared memory",
        ),
    ],
    ids=["architecture", "constant", "shared"],
)
def test_other_limits_of_a_named_device(load, tmp_path, text, error, phrase):
    (tmp_path / "module").write_text(text)
    done = load(tmp_path / "module", device=["--device", "t4"], status=1)
    assert_one_message(done, phrase, "T4")
    assert done.stdout == f"CUDA_ERROR_{error}\n"
    load(tmp_path / "module")


@pytest.mark.usefixtures("others_may_leak")
@pytest.mark.parametrize(
    ("found", "forms"),
    [
        ("linked", ""),
        ("linked", "lto lto"),
        ("opened", ""),
        ("opened", "cubin cubin"),
        ("opened", "cubin lto"),
    ],
)
def test_a_cubin_from_nvidias_compilers(heddle, found, forms):
    folder = toolkit("libnvJitLink.so").parent
    flags = ["-DOPENED"] if found == "opened" else ["-lcuda", "-lnvrtc", "-lnvJitLink"]
    program = nvcc("compilers.c", "-cudart", "none", f'-DFOLDER="{folder}"', *flags)
    done = heddle("run", program, *forms.split(), env={"LD_LIBRARY_PATH": str(folder)})
    assert (done.stdout, done.stderr) == ("42\n", "")
