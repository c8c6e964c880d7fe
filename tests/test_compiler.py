"""`heddle cc`, `heddle exec`, and the commands that take a source."""

import os
import shutil

import pytest
from support import FIXTURES, assert_one_message, call, heddle_cc, own_nvcc, script

pytestmark = pytest.mark.usefixtures("others_may_leak")

# The global's constructor launches a kernel, and the managed variables are read before any call.
MAIN = """#include <stdio.h>
#include "step.h"
__managed__ int total = 40, *pointer = &total;
__global__ void add() { __shared__ alignas(16) int step; step = STEP; *pointer += step; }
static struct Early { int before = total; Early() { add<<<1, 1>>>(); cudaDeviceSynchronize(); } } early;
int main(int argc, char **argv) { printf("%d %d %s\\n", early.before, total, argv[argc - 1]); return 3; }
"""

PROJECT = {
    "main.cu": """#include <stdio.h>
extern __device__ int scale;
extern __managed__ int offset;
__device__ int scaled(int);
extern "C" int from_c(void);
int from_cxx();
static __managed__ int result;
static __global__ void work(int x) { result = scaled(x) + offset; }
int main() {
  int three = 3;
  cudaMemcpyToSymbol(scale, &three, sizeof three);
  work<<<1, 1>>>(from_c() + from_cxx());
  cudaDeviceSynchronize();
  printf("%d\\n", result);
}""",
    "data.cu": "__device__ int scale = 1;\n__managed__ int offset = 100;",
    "scaled.cu": "extern __device__ int scale;\n__device__ int scaled(int x) { return scale * x; }",
    "plain.c": "int from_c(void) { int class = FOUR; return class; }",
    "host.cpp": "#include <cuda_runtime.h>\nint from_cxx() { int count; cudaGetDeviceCount(&count); return count; }",
    "Makefile": """all:
	nvcc -dc -gencode arch=compute_75,code=sm_75 -gencode=arch=compute_120,code=sm_120 main.cu data.cu scaled.cu
	nvcc -lib scaled.o data.o -o libparts.a
	nvcc -c -DUNUSED,FOUR=4 -O2 -m64 -Xcompiler -Wall,-fPIC -Xptxas -v --ptxas-options=-v plain.c host.cpp
	nvcc main.o plain.o host.o -L. -lparts -lcudart_static -lcudadevrt -lcuda -o by_nvcc
	nvcc -dlink main.o libparts.a -o linked.o
	g++ linked.o main.o plain.o host.o libparts.a -L"$(CUDA_HOME)/lib64" -lcudart_static -o by_host
	./by_host
""",
}


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return folder


@pytest.mark.unsanitised
def test_a_project_that_names_nvcc(heddle, tmp_path):
    done = heddle("exec", "make", "-s", cwd=write(tmp_path, PROJECT))
    assert (done.stdout, done.stderr) == ("115\n", "")
    assert call(tmp_path / "by_nvcc").stdout == "115\n"


def test_a_source_is_built_again_only_after_a_change(heddle, tmp_path):
    windows = "\ufeff" + MAIN.replace("\n", "\r\n")
    folder = write(tmp_path / "mes données #1", {"a b.cu": windows, "step.h": "#define STEP 2\n"})
    log = tmp_path / "log"
    clang = script(tmp_path / "clang", f'case "$*" in *-emit-pch*) ;; *) echo >> "{log}" ;; esac; exec clang++-19 "$@"')
    env = {"HEDDLE_CACHE": "1", "XDG_CACHE_HOME": str(tmp_path), "HEDDLE_CLANG": str(clang)}

    def run(*options):
        done = heddle("run", *options, folder / "a b.cu", "last", env=env, status=3)
        # In a sanitised build, the linker warns of the functions that AddressSanitizer's library stands in for.
        messages = [line for line in done.stderr.splitlines(keepends=True) if "libasan.so" not in line]
        return done.stdout + "".join(messages), len(log.read_text())

    assert run() == run() == ("40 42 last\n", 4)
    write(folder, {"step.h": "#ifndef STEP\n#define STEP 5\n#endif\n"})
    assert run() == ("40 45 last\n", 8)
    assert run("--cc-flags", "-D 'STEP=(3 + 4)'") == ("40 47 last\n", 12)


def test_each_message_appears_once(heddle, tmp_path):
    text = "#warning shared\n__global__ void k() { absent(); }\n#ifdef __CUDA_ARCH__\n#error device\n#endif\n"
    done = heddle("cc", "-c", "bad.cu", cwd=write(tmp_path, {"bad.cu": text}), status=1)
    assert [done.stderr.count(f"bad.cu:{line}:") for line in (1, 2, 4)] == [1, 1, 1]
    assert not (tmp_path / "bad.o").exists()


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("__global__ void child() {}\n__global__ void parent() { child<<<1, 1>>>(); }", "launch in device code"),
        ("#include <thrust/absent.h>", "CCCL"),
    ],
)
def test_what_clang_cannot_do_is_explained(heddle, tmp_path, text, phrase):
    assert_one_message(heddle("run", "k.cu", cwd=write(tmp_path, {"k.cu": text}), status=1), phrase)


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        ("--frobnicate", "'--frobnicate'"),
        ("-arch=pascal", "'pascal'"),
        ("-rdc=maybe", "true or false"),
        ("-ltoir", "-ptx"),
        ("-o", "needs a value"),
        ("-o k.cu", "overwrite"),
        ("absent.cu", "No such file"),
    ],
)
def test_bad_flags(heddle, tmp_path, flags, phrase):
    assert_one_message(heddle("cc", "k.cu", *flags.split(), cwd=write(tmp_path, {"k.cu": ""}), status=1), phrase)


@pytest.mark.parametrize(
    ("flags", "phrases"),
    [
        ("-O0", [".target sm_75", "fma.rn.f32", "div.rn.f32"]),
        ("--gpu-architecture sm_120 --fmad=false", [".target sm_90", "mul.rn.f32"]),
        ("--use_fast_math -lineinfo", ["div.approx.ftz.f32", ".loc"]),
    ],
)
def test_flags_reach_device_code(heddle, tmp_path, flags, phrases):
    write(tmp_path, {"k.cu": "__global__ void k(float *p) { p[0] = (p[1] * p[2] + p[3]) / p[4]; }"})
    heddle("cc", "-ptx", *flags.split(), "k.cu", cwd=tmp_path)
    assert [phrase for phrase in phrases if phrase not in (tmp_path / "k.ptx").read_text()] == []


def test_a_rule_has_the_headers_of_both_sides(heddle, tmp_path):
    text = '#ifdef __CUDA_ARCH__\n#include "on device.h"\n#else\n#include "host.h"\n#endif\n'
    write(tmp_path, {"k.cu": text, "on device.h": "", "host.h": ""})
    rule = heddle("cc", "-MM", "k.cu", cwd=tmp_path).stdout
    assert rule.replace("\\\n", "").split() == ["k.o", ":", "k.cu", "host.h", "on\\", "device.h"]


@pytest.mark.parametrize(("flags", "threads"), [([], 1), (["-Xcompiler", "-fopenmp"], 3)])
def test_omp_h_is_found_with_or_without_openmp(heddle, tmp_path, flags, threads):
    source = """#include <omp.h>
int main() {
  int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
  threads += sizeof(omp_lock_t) > 0;
  return threads;
}
"""
    write(tmp_path, {"k.cu": source})
    heddle("cc", *flags, "k.cu", cwd=tmp_path)
    heddle("run", "./a.out", cwd=tmp_path, status=threads)


def test_a_moved_build_dumps_a_source(build_folder, tmp_path):
    for part in ("bin/heddle", "lib/heddle/devices"):
        (tmp_path / part).parent.mkdir(parents=True)
    shutil.copy(build_folder / "bin/heddle", tmp_path / "bin")
    shutil.copytree(build_folder / "lib/heddle/include", tmp_path / "lib/heddle/include")
    assert ".entry _Z5twicePi(" in call(tmp_path / "bin/heddle", "dump", "--ptx", FIXTURES / "doubler.cu").stdout


def test_respelling_changes_no_string(heddle):
    assert heddle("run", heddle_cc("respelled.cu")).stdout.splitlines() == [
        "__shared__ alignas(16) int a; __shared__ cuda::barrier b;",
        'asm("mov.u32 %0, %laneid;" : "=r"(a)); )" __shared__ alignas(8)',
        "__shared__ alignas(16) int a;",
        'asm("%0 %tid.x" :)',
        "plasma 07 clock",
        "8107",
    ]


def test_a_source_with_returns_for_line_ends_is_respelled(heddle, tmp_path):
    text = "// it's old\r__global__ void k(char **p) { __shared__ alignas(64) char a[3]; *p = a; }\r"
    assert ".align 64" in heddle("cc", "-ptx", "k.cu", "-o", "-", cwd=write(tmp_path, {"k.cu": text})).stdout


def test_a_source_is_built_with_no_path_no_input_and_children_ignored(build_folder, tmp_path):
    folder = write(tmp_path, {"k.cu": 'int main() { return getenv("PATH") ? 1 : 7; }'})
    line = 'exec env -u PATH --ignore-signal=CHLD "$0" run k.cu <&- >&-'
    call("sh", "-c", line, build_folder / "bin/heddle", cwd=folder, status=7)


def test_an_archive_replaces_a_file_but_not_a_pipe(heddle, tmp_path):
    write(tmp_path, {"one.o": "1", "two.o": "2"})
    for member in "one.o", "two.o":
        heddle("cc", "-lib", member, "-o", "lib.a", cwd=tmp_path)
    assert call("ar", "t", tmp_path / "lib.a").stdout == "two.o\n"
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        heddle("cc", "-lib", "two.o", "-o", "pipe", cwd=tmp_path)
        assert pipe.read().startswith(b"!<arch>\n")
    assert (tmp_path / "pipe").is_fifo()


def test_an_options_file_may_be_a_pipe(heddle):
    assert "release 13.0" in heddle("cc", "@/dev/stdin", input="\ufeff--version\r\n").stdout
    assert_one_message(heddle("cc", "@/dev/zero", status=1), "/dev/zero", "too large")


def test_nvcc_is_still_a_compiler_when_its_path_is_resolved_or_linked_to(tmp_path):
    (tmp_path / "another name").symlink_to(own_nvcc())
    for path in own_nvcc().resolve(), tmp_path / "another name":
        assert "release 13.0" in call(path, "--version", env={"PATH": ""}).stdout


def test_an_int_that_overflows_in_host_code_wraps(heddle, tmp_path):
    text = "int main(int count, char **) { return count + 0x7fffffff > count; }"
    heddle("run", "k.cu", cwd=write(tmp_path, {"k.cu": text}))
