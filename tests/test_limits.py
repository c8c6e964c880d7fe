"""Past a limit of docs/limits.md Heddle refuses, and up to it Heddle runs, under caps on memory and processor time."""

import re
import resource
import string
import struct

import pytest
from fuzz import images
from fuzz.images import LINKED_PTX, LZ4, PTX, ZSTD, entry, fatbin
from support import ROOT, assert_one_message, is_sanitised, nvcc

LIMITS = {
    name: int(value)
    for name, value in re.findall(r"LIMIT_(\w+) = (\d+)", (ROOT / "src/base/input_limits.h").read_text())
}
HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"
BAD_PTX, BAD_IMAGE, TOO_MUCH = "INVALID_PTX", "INVALID_IMAGE", "NOT_SUPPORTED"


def module(body="", before="", after=""):
    """Its kernel gives 42, unless the body changes %x."""
    kernel = (
        ".entry answer(.param .u64 out) { .reg .b32 %x; .reg .b64 %out; .reg .pred %p; ld.param.u64 %out, [out];\n"
        f"mov.b32 %x, 42;\n{body}\nst.b32 [%out], %x; }}\n"
    )
    return f"{HEADER}{before}\n{kernel}{after}".encode()


def repeated(count, text, between="\n"):
    """`text` has {0} for each one's number, and {1} for the next."""
    return between.join(text.format(i, i + 1) for i in range(count))


def chain(depth, calls=1):
    functions = repeated(depth - 1, ".func f{1}() {{ " + "call f{0}; " * calls + "}}")
    return f".func f0() {{ membar.cta; }}\n{functions}"


def large_parameter(size, calls):
    return module(f".param .b8 a[{size}];" + "call f, (a);" * calls, f".func f(.param .b8 a[{size}]) {{}}")


def doubling_name():
    """f(P<int, int>, P<P<int, int>, P<int, int>>, ...), in which each parameter names the one before it twice."""
    return "_Z1f1PIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in string.digits + string.ascii_uppercase)


def switch(name, targets):
    return f"{name}: .branchtargets {','.join(['$a'] * targets)}; brx.idx %x, {name};"


def bomb(megabytes, kind=PTX, **options):
    return entry(kind, images.zstd(module(), 8 * megabytes), 80, ZSTD, len(module()) + (megabytes << 20), **options)


def patched(image, offset, value):
    return image[:offset] + struct.pack("<Q", value) + image[offset + 8 :]


def limit(name):
    return f"limit of {LIMITS[name]}"


def past(name):
    return LIMITS[name] + 1


REFUSED = {
    "bomb": (lambda: fatbin(bomb(2000)), BAD_IMAGE, limit("CODE_MEGABYTES")),
    "many_bombs": (lambda: fatbin(*[bomb(100, LINKED_PTX, name=b"a")] * 100), BAD_IMAGE, limit("CODE_MEGABYTES")),
    "claimed_size": (lambda: fatbin(entry(PTX, images.lz4(module()), 80, LZ4, 500 << 20)), BAD_IMAGE, "decompress"),
    "claimed_terabyte": (lambda: fatbin(entry(PTX, images.zstd(module()), 80, ZSTD, 1 << 40)), BAD_IMAGE, "damaged"),
    "fatbin_past_memory": (lambda: patched(fatbin(entry(PTX, module())), 8, 1 << 20), BAD_IMAGE, "not a whole"),
    "sections_past_memory": (lambda: patched(images.cubin(module()), 40, 1 << 44), BAD_IMAGE, "cut short"),
    "one_section_many_times": (
        lambda: images.elf(images.EM_X86_64, [(b".nv_fatbin", images.PROGBITS, fatbin(bomb(50)), 0, 0)], 60000),
        BAD_IMAGE,
        limit("CODE_MEGABYTES"),
    ),
    "texts": (lambda: fatbin(*[entry(LINKED_PTX, b"", name=b"a")] * past("TEXTS")), BAD_IMAGE, limit("TEXTS")),
    "registers": (lambda: module(".reg .b32 %r<4000000000>;"), BAD_PTX, limit("REGISTERS")),
    "registers_in_all": (lambda: module(repeated(20, ".reg .b32 %r{}_<1000000>;")), BAD_PTX, limit("REGISTERS")),
    "array": (lambda: module(before=".global .b64 a[4000000000][4000000000];"), BAD_PTX, limit("VARIABLE_TERABYTES")),
    "array_past_memory": (lambda: module(before=".global .b8 a[1 << 46];"), "OUT_OF_MEMORY", "variable a"),
    "shared": (lambda: module(".shared .b8 a[1 << 32]; st.b8 [a], 0;"), BAD_PTX, "too large"),
    "local": (lambda: module(".local .b8 a[1 << 32]; st.b8 [a], 0;"), BAD_PTX, "too large"),
    "dimensions": (lambda: module(before=f".global .b8 a{'[1]' * past('DIMENSIONS')};"), BAD_PTX, limit("DIMENSIONS")),
    "alignment": (lambda: module(before=".global .align 2147483648 .b8 a;"), BAD_PTX, str(LIMITS["ALIGNMENT"])),
    "initial_gap": (lambda: module(before=".global .b8 a[2][1 << 30] = {{1}, {1}};"), BAD_PTX, "MB of initial values"),
    "initial_gaps": (
        lambda: module(before=repeated(1000, ".global .b8 a{}[2][1 << 24] = {{{{1}}, {{1}}}};")),
        BAD_PTX,
        limit("INITIAL_MEGABYTES"),
    ),
    "initial_nesting": (lambda: module(before=".global .b8 a[1] = " + "{" * 10**6), BAD_PTX, "expected a value"),
    "blocks": (lambda: module("{" * 10**6), BAD_PTX, limit("NESTING")),
    "expressions": (lambda: module("mov.b32 %x, " + "(~" * 10**6), BAD_PTX, limit("NESTING")),
    "conditions": (lambda: module("mov.b32 %x, " + "1 ? 1 : " * 10**6), BAD_PTX, limit("NESTING")),
    "operands": (lambda: module("mov.b32 " + "_," * past("OPERANDS") + "_;"), BAD_PTX, limit("OPERANDS")),
    "instructions": (lambda: module("ret;" * past("INSTRUCTIONS")), BAD_PTX, limit("INSTRUCTIONS")),
    "parameters": (
        lambda: module(before=f".func f({repeated(past('PARAMETERS'), '.reg .b32 a{}', ',')});"),
        BAD_PTX,
        limit("PARAMETERS"),
    ),
    "kernel_parameters": (lambda: module(before=".entry k(.param .b8 a[32765]) {}"), BAD_PTX, "32764 bytes"),
    "name_that_doubles": (lambda: module(before=f".func {doubling_name()}() {{}}" * 2), BAD_PTX, "already defined"),
    "large_parameter": (lambda: large_parameter(1 << 32, 1), BAD_PTX, limit("PARAMETER_KILOBYTES")),
    "large_calls": (lambda: large_parameter(1 << 18, 10000), TOO_MUCH, limit("EXPANSION")),
    "large_switches": (
        lambda: module(
            f"{switch('few', 2)} {switch('many', LIMITS['EXPANSION'] - 1)} {'brx.idx %x, many;' * 10000} $a:"
        ),
        TOO_MUCH,
        limit("EXPANSION"),
    ),
    "call_depth": (
        lambda: module(f"call f{LIMITS['CALL_DEPTH']};", chain(past("CALL_DEPTH"))),
        TOO_MUCH,
        "nested calls",
    ),
}

NEAR_NESTING = LIMITS["NESTING"] - 2  # The body and a list of operands are levels too.
ACCEPTED = {
    "compressed": lambda: fatbin(bomb(20)),
    "cubin": lambda: images.cubin(module()),
    "registers": lambda: module(".reg .b32 %r<16000000>; mov.b32 %r15999999, %x; mov.b32 %x, %r15999999;"),
    "blocks": lambda: module("{" * NEAR_NESTING + "mov.b32 %x, 42;" + "}" * NEAR_NESTING),
    "expressions": lambda: module(f"mov.b32 %x, {'(' * NEAR_NESTING}42{')' * NEAR_NESTING};"),
    "dimensions": lambda: module("ld.b32 %x, [a];", f".global .b32 a{'[1]' * 16} = {'{' * 16}42{'}' * 16};"),
    "initial_gap": lambda: module("ld.b32 %x, [a+40000000];", ".global .b32 a[2][10000000] = {{1}, {42}};"),
    "initial_values_apart": lambda: module(
        "ld.b32 %x, [b+4]; add.u32 %x, %x, 42;", ".global .b32 a[3] = {1, 2, 3}, b[3] = {0, 0, 1};"
    ),
    "call_depth": lambda: module(f"call f{LIMITS['CALL_DEPTH'] - 1};", chain(LIMITS["CALL_DEPTH"])),
    "doubling_calls": lambda: module(
        "ld.b32 %x, [%out]; setp.ne.u32 %p, %x, 0; @%p call f99; mov.b32 %x, 42;", chain(100, 2)
    ),
    "large_parameter": lambda: large_parameter(1 << 16, 2),
    "kernels_sharing_callees": lambda: module(before=chain(5000) + repeated(5000, ".entry k{}() {{ call f4999; }}")),
    "refused_kernels": lambda: module(before="\n" * 10**6 + repeated(10000, ".entry k{}() {{ unknown; }}")),
    "undefined_variables": lambda: module(
        before=repeated(30001, ".extern .global .u64 v{};") + repeated(30000, ".global .u64 v{} = v{};")
    ),
}


@pytest.fixture
def load(heddle, tmp_path, pytestconfig):
    program = nvcc("load_image.c", "-cudart", "none", "-lcuda")

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    def run(image, status):
        (tmp_path / "image").write_bytes(image)
        caps = None if is_sanitised(pytestconfig) else cap  # The sanitiser reserves terabytes.
        words = ["run", "--engine=interp", "--threads=1", program, tmp_path / "image"]
        return heddle(*words, status=status, preexec_fn=caps, env={"HEDDLE_VERIFY": "0"})

    return run


@pytest.mark.parametrize("name", REFUSED)
def test_refused(load, name):
    image, error, phrase = REFUSED[name]
    done = load(image(), status=1)
    assert done.stdout == f"CUDA_ERROR_{error}\n", done.stderr
    assert_one_message(done, phrase)


@pytest.mark.parametrize("name", ACCEPTED)
def test_accepted(load, name):
    done = load(ACCEPTED[name](), status=0)
    assert (done.stdout, done.stderr) == ("42\n", "")


def test_a_message_counts_lines_far_into_a_text(load):
    done = load(module(before="\n" * 100_000 + "mistake"), status=1)
    assert_one_message(done, "the image:100004:")


def test_the_page_states_each_limit():
    rows = re.findall(r"^\|.*\| ([\d,]+)[^|]*\| `LIMIT_(\w+)` \|$", (ROOT / "docs/limits.md").read_text(), re.MULTILINE)
    assert {name: int(value.replace(",", "")) for value, name in rows} == LIMITS
