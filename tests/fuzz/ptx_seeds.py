"""PTX for the fuzzer, beside that in ptx/."""

import re

from support import CACHE, ROOT, call, own_nvcc

HEADER = ".version 8.8\n.target sm_90\n.address_size 64\n"
REGISTERS = {"pred": "p", "b16": "rs", "b32": "r", "b64": "rd", "f32": "f", "f64": "fd"}
INSTRUCTIONS = """
add.cc.u32 %r1, %r2, 1; madc.hi.s32 %r1, %r1, %r2, %r3; mul.wide.u32 %rd2, %r1, 4; div.s64 %rd2, %rd2, -1;
bfe.s32 %r1, %r2, 3, 4; lop3.b32 %r1, %r1, %r2, %r3, 0x96; prmt.b32.f4e %r1, %r1, %r2, 1; fns.b32 %r1, %r1, 0, -1;
fma.rz.ftz.sat.f32 %f1, %f1, 0f3f800000, 1.5e3; rsqrt.approx.f64 %fd1, %fd1; testp.normal.f32 %p1, %f1;
setp.lt.and.s32 %p1|%p2, %r1, (1 << 4), !%p3; slct.u32.f32 %r1, %r1, %r2, %f1; @!%p1 set.ltu.u32.f64 %r1, %fd1, %fd2;
cvt.rni.sat.s8.f32 %rs1, %f1; cvt.rn.relu.f16x2.f32 %r1, %f1, %f2; cvt.pack.sat.u8.s32.b32 %r1, %r1, %r2, %r3;
fma.rn.relu.bf16x2 %r1, %r1, %r2, %r3; setp.gt.f16x2 %p1|%p2, %r1, %r2; tanh.approx.f16 %rs1, %rs1;
vadd.s32.u32.s32.sat.min %r1, %r1.b0, %r2.h1, %r3; vmad.s32.s32.u32.shr7 %r1, -%r1, %r2, %r3;
vabsdiff4.u32.u32.u32.add %r1.b210, %r1.b0123, %r2, %r3; dp4a.u32.s32 %r1, %r1, %r2, %r3;
mov.b64 {%r1, _}, %rd1; cvta.shared.u64 %rd2, tile; isspacep.const %p1, %rd2; mov.u32 %r2, %total_smem_size;
.pragma "used_bytes_mask 4095"; ld.global.nc.v4.u32 {%r0, %r1, %r2, %r3}, [%rd1+16]; st.release.gpu.u8 [%rd1], %r1;
atom.shared.cas.b32 %r1, [tile], %r1, %r2; red.global.add.noftz.f16x2 [%rd1], %r1; fence.proxy.async; membar.gl;
.reg .b128 %q; atom.exch.b128 %q, [%rd1], %q; mov.b128 {%rd2, %rd3}, %q; .reg .v2 .f32 %v; mov.f32 %v.y, %v.x;
shfl.sync.up.b32 %r1|%p1, %r1, 1, 0, -1; match.all.sync.b64 %r1|%p1, %rd1, -1; bar.red.popc.u32 %r1, 0, 64, !%p1;
cp.async.ca.shared.global [tile], [%rd1], 16, %r1; cp.async.wait_all; mbarrier.arrive.shared.b64 %rd2, [tile+8];
cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%rd1], [tile], 16; mapa.u64 %rd2, %rd2, 0;
mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%r0, %r1}, {%r0, %r1}, {%r2}, {%r2, %r3};
wmma.load.a.sync.aligned.row.m8n8k32.s4 {%r1}, [%rd1], 32; ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%r1, %r2}, [%rd1];
tex.level.2d.v4.f32.f32 {%f0, %f1, %f2, %f3}|%p1, [%rd1, {%f1, %f2}], %f3, {%r1, %r2}; txq.width.b32 %r1, [%rd1];
suld.b.a1d.v2.b16.clamp {%rs1, %rs2}, [%rd1, {%r1, %r2}]; sured.b.add.1d.u32.trap [%rd1, {%r1}], %r1;
alloca.u64 %rd2, 64, 16; stacksave.u64 %rd3; st.local.u32 [%rd2], %r1; stackrestore.u64 %rd3;
"""


def kernel(statements):
    """The statements in a loop, between a load and a store. Each is on a line of its own, for the mutator."""
    registers = "".join(f".reg .{kind} %{name}<8>;\n" for kind, name in REGISTERS.items())
    body = statements.replace("; ", ";\n")
    return (
        f"{HEADER}.entry k(.param .u64 out) {{\n{registers}.shared .align 16 .b8 tile[64];\n"
        f"ld.param.u64 %rd1, [out];\nmov.u32 %r2, %tid.x;\nld.v2.f32 {{%f1, %f2}}, [%rd1];\n$again:\n{body}\n"
        "@%p1 bra $again;\nst.u32 [%rd1], %r1;\nst.f32 [%rd1+4], %f1;\n}\n"
    ).encode()


def seeds():
    return [kernel(line) for line in INSTRUCTIONS.strip().splitlines()]


def pieces(ptx):
    """Yields each form of instruction in a compiler's PTX, and its small kernels that need nothing else."""
    ptx = re.sub(r"\s*//.*", "", ptx)
    for opcode, operands in re.findall(r"^\s*([a-z][\w.:]*)\s+([^;]*%[^;]*);", ptx, re.MULTILINE):
        renamed = re.sub(r"(%(?:p|rs|r|rd|f|fd))(\d+)", lambda name: f"{name[1]}{int(name[2]) % 8}", operands)
        if not re.search(r"(?<![%\w.])[A-Za-z$_]\w", renamed):
            yield opcode, kernel(f"{opcode} {' '.join(renamed.split())};")
    for entry in re.findall(r"^\.visible \.entry .*?^}", ptx, re.MULTILINE | re.DOTALL):
        text = re.sub(r"\t+| +", " ", re.sub(r"\b_Z\w+?(_param_\d+)?\b", r"k\1", re.sub(r"\t\.loc.*\n", "", entry)))
        if len(text) < 3500 and "call" not in text and "bra" in text:
            yield text, f"{HEADER}{text}\n".encode()


def more_seeds():
    """From the test programs, as far as `make test` has built them."""
    heddle = own_nvcc().parents[4] / "bin/heddle"
    found = {}
    for source in sorted((ROOT / "tests/programs").rglob("*.cu")):
        for program in sorted(CACHE.glob(f"*/{source.stem}"), key=lambda path: path.stat().st_size)[:2]:
            found.update(pieces(call(heddle, "dump", "--ptx", program, status=None).stdout))
    return found.values()


def words():
    """Every directive, modifier and special register that the front end's source spells."""
    strings = re.findall(r'"([.%].*?)"', "".join(path.read_text() for path in (ROOT / "src/ptx").rglob("*.[ch]")))
    return {word for word in " ".join(strings).split() if re.fullmatch(r"\.[\w:]+|%\w{3,}", word)}
