"""Every call that the headers declare, with null, stale and foreign arguments, in a callback, and after a failure.

fixtures/handles/arguments.txt says how to make a valid call, and results.txt what each attempt must give.
"""

import re
from collections import namedtuple
from string import Template

import pytest
from support import FIXTURES, ROOT, call

HERE = FIXTURES / "handles"
OPTIONS = ["--devices=2", "--threads=1", "--engine=interp"]
Attempt = namedtuple("Attempt", "call parameter kind way result last_error")

# A call with one of these in its name wants a node of that type.
NODE_TYPES = {
    "KernelNode|Enabled": "KERNEL",
    "MemcpyNode": "MEMCPY",
    "MemsetNode": "MEMSET",
    "HostNode": "HOST",
    "ChildGraphNode": "GRAPH",
    "EventWaitNode": "WAIT_EVENT",
    "EventRecordNode|Graph(Exec)?NodeSetParams": "EVENT_RECORD",
    "MemAllocNode": "MEM_ALLOC",
    "MemFreeNode": "MEM_FREE",
    "BatchMemOpNode": "BATCH_MEM_OP",
}


def read_rules(name, columns):
    text = re.sub(r"\n +", "  ", re.sub(r"(?m)^#.*", "", (HERE / name).read_text()))
    return [re.split(r"  +", line, maxsplit=columns - 1) for line in text.splitlines() if line]


def declared_calls(result):
    source = "#include <cuda.h>\n#include <cuda_runtime_api.h>"
    text = " ".join(call("gcc", "-E", "-P", "-I", ROOT / "include", "-", input=source).stdout.split())
    found = re.findall(rf"\b{result} (cu\w+) ?\(([^;]*)\) ?;", text)
    return {name: [part.strip() for part in parameters.split(",") if part != "void"] for name, parameters in found}


def write_attempt(name, parameters, rules):
    rules = [(pattern, expression) for calls, pattern, expression in rules if re.search(calls, name)]
    lines, types = [f"static int attempt_{name}(bool is_rehearsal) {{"], []
    for index, declaration in enumerate(parameters):
        itself, label = re.fullmatch(r"(.*?) ?(\w+)", declaration).groups()
        pointee = re.sub(r"^const | ?\*$", "", itself)
        expression = Template(next(text for pattern, text in rules if re.fullmatch(pattern, declaration))).substitute(
            ITSELF=itself, TYPE=pointee, INDEX=index % 7, ROLE="SECOND" if itself in types else "FIRST"
        )
        lines.append(f'  parameter = "{label}";\n  {itself} argument{index} = {expression};')
        types.append(itself)
    before = next((text for pattern, text in rules if pattern == "before"), "0")
    arguments = ", ".join(f"argument{index}" for index in range(len(parameters)))
    return "\n".join([*lines, f"  return is_rehearsal ? {before} : {name}({arguments});\n}}\n"])


def write_calls(calls):
    rules = read_rules("arguments.txt", 3)
    text = '#include <string.h>\n#include "objects.h"\n'
    text += "".join(write_attempt(name, parameters, rules) for name, parameters in calls.items())
    text += "const Call calls[] = {\n"
    for name in calls:
        types = [f"CU_GRAPH_NODE_TYPE_{kind}" for pattern, kind in NODE_TYPES.items() if re.search(pattern, name)]
        text += f'  {{"{name}", {types[0] if types and "GraphAdd" not in name else "ANY_NODE"}, attempt_{name}}},\n'
    return text + "  {0}};\n"


def error_codes():
    text = (ROOT / "include/heddle/errors.h").read_text()
    return {name: int(code) for name, code in re.findall(r"\(cuda(?:Error)?(\w+), (\d+),", text)}


def sweep(heddle, program, names):
    """The attempts. One that ended the program has no result, and the rest of its call's are left out."""
    attempts, first = [], 0
    while True:
        done = heddle("run", *OPTIONS, program, first, status=None, cwd=program.parent, timeout=900)
        *lines, unfinished = done.stdout.split("\n")
        attempts += [Attempt(*words[:4], int(words[4]), int(words[5])) for words in map(str.split, lines)]
        if not unfinished:
            assert done.returncode == 0, done.stderr[-3000:]
            return attempts
        attempts.append(Attempt(*unfinished.split(), f"status {done.returncode} {done.stderr.splitlines()[-1:]}", None))
        first = names.index(attempts[-1].call) + 1


def judge(attempts, rules):
    """What is wrong with them."""
    codes = error_codes()
    names = {code: name for name, code in codes.items()}
    rules = [(*map(re.compile, patterns), results.split("|")) for *patterns, results in rules]
    usual = {attempt.call: attempt.result for attempt in attempts if attempt.way == "valid"}
    for attempt in attempts:
        name, parameter, kind, way, result, last_error = attempt
        allowed = next(
            results
            for calls, sites, ways, results in rules
            if ways.fullmatch(way) and calls.search(name) and (sites.fullmatch(parameter) or sites.fullmatch(kind))
        )
        where = f"{name} {parameter} {kind} {way}"
        if result not in [usual[name] if word == "Same" else codes[word] for word in allowed] or last_error is None:
            yield f"{where}: {names.get(result, result)}, not {' or '.join(allowed)}"
        elif way != "failed" and last_error != (result if name.startswith("cuda") else 0):
            yield f"{where}: {names[result]}, but the last error is {names[last_error]}"


@pytest.mark.parametrize("streams", ["legacy", "per_thread"])
@pytest.mark.parametrize("api", ["runtime", "driver"])
def test_bad_arguments(heddle, build_folder, tmp_path, api, streams):
    calls = declared_calls({"runtime": "cudaError_t", "driver": "CUresult"}[api])
    assert len(calls) > 250
    if streams == "per_thread":
        twins = (ROOT / "include/heddle" / api / "per_thread.h").read_text()
        calls = {name: parameters for name, parameters in calls.items() if f"({name})" in twins}
        assert len(calls) > 50
    (tmp_path / "calls.c").write_text(write_calls(calls))
    ptx = ".version 7.0\n.target sm_52\n.address_size 64\n.entry kernel() { ret; }\n"
    (tmp_path / "module.ptx").write_text(ptx)
    flags = ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"] if streams == "per_thread" else []
    flags += ["-Werror=int-conversion", "-Werror=incompatible-pointer-types", "-I", ROOT / "include", "-I", HERE]
    libraries = ["-L", build_folder / "lib/heddle", "-lcudart", "-lcuda", "-Wl,--allow-shlib-undefined"]
    call("gcc", *flags, "calls.c", HERE / "sweep.c", HERE / "objects.c", *libraries, "-o", "sweep", cwd=tmp_path)

    attempts = sweep(heddle, tmp_path / "sweep", list(calls))
    assert {attempt.call for attempt in attempts} == set(calls)
    faults = list(judge(attempts, read_rules("driver.txt", 4) + read_rules("results.txt", 4)))
    if faults:
        pytest.fail("\n".join([f"{len(faults)} of {len(attempts)} attempts went wrong:", *faults]), pytrace=False)
