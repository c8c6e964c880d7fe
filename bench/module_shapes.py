"""PTX modules of any size, each of which grows in one way. All have a kernel `k` that takes a buffer of 64 KB."""

from collections.abc import Callable, Iterable

HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"
STEP = "mad.lo.u32 %x, %x, %x, {};"
TEST = "setp.lt.u32 %p, %x, {};"
SHAPES: dict[str, tuple[Callable[[int], str], int]] = {}  # Each has its usual size.


def shape(usual: int) -> Callable[[Callable[[int], str]], None]:
    return lambda write: SHAPES.update({write.__name__: (write, usual)})


def each(count: int, line: Callable[[int], str]) -> str:
    return "".join(f"{line(i)}\n" for i in range(count))


def kernel(body: str, name: str = "k") -> str:
    return (
        f".entry {name}(.param .u64 out) {{\n.reg .b32 %x, %y, %i; .reg .b64 %out, %a; .reg .pred %p;\n"
        "ld.param.u64 %out, [out]; mov.u32 %x, %tid.x; mad.wide.u32 %out, %x, 4, %out; ld.global.u32 %x, [%out];\n"
        f"{body}st.global.u32 [%out], %x;\n}}\n"
    )


def function(name: str, body: str) -> str:
    return f".func (.reg .b32 %y) {name}(.reg .b32 %x) {{\n{body}\nmov.b32 %y, %x; }}\n"


def functions(count: int) -> str:
    return each(count, lambda i: function(f"f{i}", STEP.format(i)))


def listed(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))


@shape(1000)
def kernels(n: int) -> str:
    return each(n, lambda i: kernel(STEP.format(i), f"k{i}")) + kernel("")


@shape(1000)
def refused_kernels(n: int) -> str:
    return each(n, lambda i: kernel("unknown;", f"k{i}")) + kernel("")


@shape(300)
def kernels_sharing_callees(n: int) -> str:
    library = functions(n) + function("all", each(n, lambda i: f"call (%x), f{i}, (%x);"))
    return library + each(n, lambda i: kernel("call (%x), all, (%x);", f"k{i}")) + kernel("")


@shape(300)
def callees(n: int) -> str:
    return functions(n) + kernel(each(n, lambda i: f"call (%x), f{i}, (%x);"))


@shape(300)
def call_depth(n: int) -> str:
    chain = each(n, lambda i: function(f"f{i + 1}", f"call (%x), f{i}, (%x); {STEP.format(i)}"))
    return functions(1) + chain + kernel(f"call (%x), f{n}, (%x);")


@shape(200)
def doubling_calls(n: int) -> str:
    twice = "call (%x), f{0}, (%x); call (%x), f{0}, (%x);"
    chain = each(n, lambda i: function(f"f{i + 1}", twice.format(i)))
    return functions(1) + chain + kernel(f"{TEST.format(1)} @!%p call (%x), f{n}, (%x);")


@shape(200)
def function_pointers(n: int) -> str:
    table = f".global .u64 table[] = {{{listed(f'f{i}' for i in range(n))}}};\n"
    call = "mul.wide.u32 %a, %x, 8; add.u64 %a, %a, table; ld.global.u64 %a, [%a]; call (%x), %a, (%x), table;"
    return functions(n) + table + kernel(call)


@shape(200)
def parameters(n: int) -> str:
    total = each(n, lambda i: f"ld.param.b32 %y, [words+{4 * i}]; mad.lo.u32 %x, %x, %x, %y;")
    fill = each(n, lambda i: f"ld.global.b32 %y, [%out+{4 * i}]; st.param.b32 [words+{4 * i}], %y;")
    callee = f".func (.reg .b32 %x) sum(.param .b32 words[{n}]) {{ .reg .b32 %y; mov.b32 %x, 1;\n{total}}}\n"
    return callee + kernel(f".param .b32 words[{n}];\n{fill}call (%x), sum, (words);")


@shape(2000)
def variables(n: int) -> str:
    return each(n, lambda i: f".global .u32 v{i} = {i};") + kernel("")


@shape(2000)
def undefined_variables(n: int) -> str:
    declarations = each(n + 1, lambda i: f".extern .global .u64 v{i};")
    return declarations + each(n, lambda i: f".global .u64 v{i} = v{i + 1};") + kernel("")


@shape(200_000)
def initial_values(n: int) -> str:
    return f".global .u32 table[] = {{{listed(range(n))}}};\n" + kernel("")


@shape(200)
def shared_variables(n: int) -> str:
    stores = each(n, lambda i: f".shared .b32 s{i}; st.shared.b32 [s{i}], {i};")
    return kernel(stores + each(n, lambda i: f"ld.shared.b32 %y, [s{i}]; mad.lo.u32 %x, %x, %x, %y;"))


@shape(300)
def local_variables(n: int) -> str:
    stores = each(n, lambda i: f".local .b32 l{i}; {STEP.format(i)} st.local.b32 [l{i}], %x;")
    return kernel(stores + each(n, lambda i: f"ld.local.b32 %y, [l{i}]; xor.b32 %x, %x, %y;"))


@shape(300)
def registers(n: int) -> str:
    loads = each(n, lambda i: f"ld.volatile.global.b32 %r{i}, [%out+{4 * i}];")
    return kernel(f".reg .b32 %r<{n}>;\n" + loads + each(n, lambda i: f"mad.lo.u32 %x, %x, %x, %r{i};"))


@shape(2000)
def long_block(n: int) -> str:
    return kernel(each(n, STEP.format))


@shape(1000)
def labels(n: int) -> str:
    return kernel(each(n, lambda i: f"$l{i}: {STEP.format(i)}"))


@shape(1000)
def scopes(n: int) -> str:
    return kernel(each(n, lambda i: f"{{ .reg .b32 t; {{ add.u32 t, %x, {i}; }} mul.lo.u32 %x, %x, t; }}"))


@shape(200)
def branches(n: int) -> str:
    return kernel(each(n, lambda i: f"{TEST.format(i)} @%p bra $l{i}; ld.global.u32 %x, [%out+{4 * i}]; $l{i}:"))


@shape(200)
def nested_branches(n: int) -> str:
    inward = each(n, lambda i: f"{TEST.format(i)} @%p bra $l{i}; ld.global.u32 %x, [%out+{4 * i}];")
    return kernel(inward + each(n, lambda i: f"$l{n - 1 - i}: {STEP.format(i)}"))


@shape(200)
def early_exits(n: int) -> str:
    return kernel(each(n, lambda i: f"{TEST.format(i)} @%p bra $end; ld.global.u32 %x, [%out+{4 * i}];") + "$end:\n")


@shape(200)
def switch(n: int) -> str:
    table = f"ways: .branchtargets {listed(f'$l{i}' for i in range(n))};\nbrx.idx %x, ways;\n"
    return kernel(table + each(n, lambda i: f"$l{i}: ld.global.u32 %x, [%out+{4 * i}]; bra $end;") + "$end:\n")


@shape(100)
def loops(n: int) -> str:
    body = "mov.u32 %i, 0; $l{0}: {1} add.u32 %i, %i, 1; setp.lt.u32 %p, %i, %y; @%p bra $l{0};"
    return kernel("mov.u32 %y, %x;\n" + each(n, lambda i: body.format(i, STEP.format(i))))


@shape(20)
def nested_loops(n: int) -> str:
    latch = "ld.global.u32 %y, [%out+{1}]; add.u32 %x, %x, %y; setp.ne.u32 %p, %y, 0; @%p bra $l{0};"
    return kernel(each(n, lambda i: f"$l{i}: {STEP.format(i)}") + each(n, lambda i: latch.format(n - 1 - i, 4 * i)))


@shape(100)
def barriers(n: int) -> str:
    return kernel(each(n, lambda i: f"{STEP.format(i)} st.global.u32 [%out], %x; bar.sync 0;"))


@shape(1000)
def inlined_lines(n: int) -> str:
    line = ".loc 1 {} 0, function_name $f, inlined_at 1 {} 0 {}"
    body = each(n, lambda i: line.format(i + 2, i + 1, STEP.format(i)))
    return kernel(body) + '.file 1 "a.cu"\n.section .debug_str { $f: .b8 102, 0 }\n'


@shape(300)
def dwarf(n: int) -> str:
    """As under -G: each variable has a scope of its own, and a place in the depot."""
    start = (
        f".local .align 8 .b8 __local_depot0[{4 * n}]; .reg .b64 %SP, %SPL;\n"
        ".loc 1 1 0 mov.u64 %SPL, __local_depot0; cvta.local.u64 %SP, %SPL;\n"
    )
    use = "$l{0}: .loc 1 {0} 0 add.u64 %a, %SP, {1}; st.u32 [%a], %x; ld.u32 %x, [%SP+{1}]; {2}"
    code = kernel(start + each(n, lambda i: use.format(i, 4 * i, STEP.format(i))) + f"$l{n}:\n")
    # A unit, a base type with a size, a subprogram, a block, and a variable with a type and a location.
    abbreviations = "1,17,1,0,0, 2,36,0,11,11,0,0, 3,46,1,3,8,17,1,18,1,0,0, 4,11,1,17,1,18,1,0,0, "
    abbreviations += "5,52,0,3,8,73,19,2,10,0,0, 0"
    block = ".b8 4 .b64 $l{}, $l{} .b8 5,118,0 .b32 12 .b8 9,3 .b64 __local_depot0+{} .b8 0"
    return (
        f'{code}.file 1 "a.cu"\n.section .debug_abbrev {{ .b8 {abbreviations} }}\n'
        ".section .debug_info { .b32 $end-$start $start: .b16 2 .b32 0 .b8 8, 1, 2,4, 3,107,0 "
        f".b64 $l0, $l{n}\n{each(n, lambda i: block.format(i, i + 1, 4 * i))}.b8 0,0 $end: }}\n"
    )
