import re

import pytest
from support import assert_one_message, doubler, doubler_library, nvcc

HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"
STORE = """.visible .entry %s(.param .u64 out) {
  .reg .b32 %%r<2>;
  .reg .b64 %%rd<3>;
  ld.param.u64 %%rd0, [out];
  mov.u32 %%r0, %%tid.x;
  mad.wide.u32 %%rd1, %%r0, 4, %%rd0;
  %s
  st.global.u32 [%%rd1], %%r1;
  ret;
}
"""
GOOD = "mul.lo.u32 %r1, %r0, %r0;"


def write_ptx(folder, **kernels):
    (folder / "k.ptx").write_text(HEADER + "".join(STORE % kernel for kernel in kernels.items()))
    return folder / "k.ptx"


def kernels_in(done):
    return re.findall(r"(?m)^[;#] kernel (\S+)$", done.stdout)


@pytest.mark.parametrize(
    "make",
    [doubler, doubler_library, lambda: doubler("-c"), lambda: doubler("-dc"), lambda: nvcc("doubler.cu", "-fatbin")],
    ids=["program", "library", "object", "relocatable", "fatbin"],
)
def test_ptx_comes_out_of_each_kind_of_file(heddle, make):
    assert heddle("dump", "--ptx", make()).stdout.count(".entry _Z5twicePi(") == 1


@pytest.mark.parametrize(
    ("stage", "text"), [("--ptx", "mad.wide"), ("--ir", "store"), ("--llvm", "define "), ("--asm", "ret")]
)
def test_each_stage(heddle, tmp_path, stage, text):
    assert text in heddle("dump", write_ptx(tmp_path, square=GOOD), stage).stdout


@pytest.mark.parametrize(("cpu", "widest"), [("avx512", "zmm"), ("avx2", "ymm"), ("baseline", "xmm")])
def test_code_for_any_cpu(heddle, tmp_path, cpu, widest):
    assert (
        max(re.findall("[xyz]mm", heddle("dump", "--asm", "--cpu", cpu, write_ptx(tmp_path, k=GOOD)).stdout)) == widest
    )


def test_the_block_size_is_compiled_in(heddle, tmp_path):
    path = write_ptx(tmp_path, square=GOOD)
    default, same, other = (heddle("dump", "--llvm", *o, path).stdout for o in ([], ["--block=256"], ["--block=8,4,2"]))
    assert default == same != other


def test_choosing_a_kernel(heddle):
    assert sorted(kernels_in(heddle("dump", "--ir", doubler()))) == ["_Z10twice_eachPi", "_Z5twicePi"]
    for name in ("twice", "_Z5twicePi"):
        assert kernels_in(heddle("dump", "--ir", "--kernel", name, doubler())) == ["_Z5twicePi"]
    assert_one_message(heddle("dump", "--ir", "--kernel=thrice", doubler(), status=1), "no kernel named thrice")


def test_one_kernels_failure_does_not_hide_the_others(heddle, tmp_path):
    done = heddle("dump", "--ir", write_ptx(tmp_path, bad="frobnicate.u32 %r1, %r0;", good=GOOD), status=1)
    assert_one_message(done, "frobnicate", "k.ptx:10")
    assert kernels_in(done) == ["good"]


def test_malformed_ptx_gets_its_line(heddle, tmp_path):
    assert_one_message(heddle("dump", "--ir", write_ptx(tmp_path, k="add.u32 %r1, ], 1;"), status=1), "k.ptx:10")


@pytest.mark.parametrize(
    ("content", "phrase"), [(b"", "empty"), (b"\x89PNG\0\0\0\0", "is not PTX"), (b"\x7fELF\2", "ELF")]
)
def test_files_of_other_kinds(heddle, tmp_path, content, phrase):
    (tmp_path / "file").write_bytes(content)
    assert_one_message(heddle("dump", "--ptx", tmp_path / "file", status=1), phrase)


def test_a_program_without_kernels(heddle):
    assert_one_message(heddle("dump", "--ptx", "sh", status=1), "no CUDA device code")
