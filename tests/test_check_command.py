"""The command `heddle check`, and the forms of its reports."""

import json
import os
import pty
import signal
import subprocess

import pytest
from checking import FAULTS, check, finding_at, line_of, marks_of
from support import call, heddle_cc, nvcc, script

SOURCE = "reported.cu"


@pytest.fixture
def program():
    return nvcc(FAULTS / SOURCE, "-g", "-lineinfo")


def line(text):
    return line_of(SOURCE, f"// the {text}")


def test_a_report_reads_like_a_compilers(program):
    done = check(program, cwd=FAULTS, status=1)
    write, atomic = done.findings
    assert (write["line"], write["count"], write["block"], write["thread"]) == (line("write"), 84, [3, 0, 0], [4, 0, 0])
    assert [frame["line"] for frame in write["stack"]] == [line("write"), line("call")]
    assert [frame["line"] for frame in write["host_stack"]] == [line("launch")]
    assert atomic["line"] == line("atomic")
    assert done.stderr.startswith(f"{SOURCE}:{line('write')}:")
    for text in (
        "error: out-of-bounds: write to element 100 of ",
        f"the 100-float buffer allocated at {SOURCE}:{line('allocation')}",
        "|   values[i] = 1; // the write\n      |   ",
        "course::fill<float>(float*), thread 4 of block 3",
        "help: ",
    ):
        assert done.stderr.count(text) >= 1, done.stderr
    assert done.stderr.count("error: ") == 2
    assert done.stderr.endswith("heddle: 2 findings: 2 out-of-bounds\n")
    assert "\033" not in done.stderr
    assert done.stdout == "the end\n"


def test_optimised_code_from_heddle_cc_says_what_was_inlined_where(heddle, tmp_path):
    """The middle file has no instruction of its own, and both calls of it are on one line."""
    folder = tmp_path / "caf\N{LATIN SMALL LETTER E WITH ACUTE} \\ (line: 7)"
    folder.mkdir()
    (folder / "inner.h").write_text("template <class T> __device__ void put(T *to) {\n  *to = 1;\n}\n")
    (folder / "outer.h").write_text('#include "inner.h"\n\n__device__ inline void pass(int *to) { put(to); }\n')
    kernel = "__global__ void fill(int *p) { pass(p), pass(p + 9); }"
    main = "int main() { int *p; cudaMalloc(&p, 4); fill<<<1, 1>>>(p); cudaDeviceSynchronize(); cudaFree(p); }"
    (folder / "main.cu").write_text(f'#include "outer.h"\n\n\n{kernel}\n{main}\n')
    heddle("cc", "-lineinfo", "main.cu", cwd=folder)
    (finding,) = check(folder / "a.out", status=1).findings
    assert [(frame["file"], frame["line"], frame["function"]) for frame in finding["stack"]] == [
        (str(folder / "inner.h"), 2, "put<int>"),
        (str(folder / "outer.h"), 3, "pass"),
        (str(folder / "main.cu"), 4, "fill(int*)"),
    ]
    assert finding["stack"][2]["column"] == kernel.index("pass(p + 9)") + 1


def test_stores_that_end_two_branches_keep_their_lines():
    marks = marks_of("races.cu")
    findings = check(heddle_cc(FAULTS / "races.cu", "-arch=sm_80", "-lineinfo"), status=1).findings
    assert {(each["kind"], side["line"]) for each in findings for side in (each, each["other"])} >= marks


def test_without_line_information():
    done = check(nvcc(FAULTS / SOURCE), status=1)
    assert [(finding["file"], finding["ptx_line"] > 0) for finding in done.findings] == [(None, True)] * 2
    assert all(text in done.stderr for text in ("PTX line", "-lineinfo", "allocated in main"))


def test_hostile_source_text(tmp_path):
    source = tmp_path / "odd name.cu"
    kernel = b"__global__ void k(int *v) {\r\n\t*v = 1; // \x1b[2J \xff caf\xc3\xa9\r\n}\r\n"
    source.write_bytes(kernel + b"int main() { k<<<1, 1>>>(nullptr); }\r\n")
    built = heddle_cc(source, "-w", "-lineinfo")
    done = check(built, "--sarif", tmp_path / "out.sarif", cwd=tmp_path, status=1)
    assert "    2 |     *v = 1; // ?[2J ? café\n      |        ^\n" in done.stderr
    assert "null pointer" in done.stderr
    (result,) = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "odd%20name.cu"
    source.unlink()
    assert check(built, status=1).findings[0]["line"] == 2


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour(build_folder, program, variables, coloured):
    ours, theirs = pty.openpty()
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    command = [build_folder / "bin/heddle", "check", "--stop", program]
    subprocess.run(command, stderr=theirs, env=environment | variables, timeout=60, check=False)
    text = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"out-of-bounds" in text
    assert (b"\033[" in text) == coloured


def test_sarif(program, tmp_path):
    (tmp_path / "out").write_text("x" * 100000)
    check(program, "--sarif", tmp_path / "out", cwd=FAULTS, status=1)
    log = json.loads((tmp_path / "out").read_text())
    result = log["runs"][0]["results"][0]
    place = result["locations"][0]["physicalLocation"]
    assert (log["version"], result["ruleId"], result["occurrenceCount"]) == ("2.1.0", "out-of-bounds", 84)
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == (SOURCE, line("write"))
    assert result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == line("allocation")


def test_stop(program):
    done = check(program, "--stop", status=1)
    assert (len(done.findings), done.stdout) == (1, "")


@pytest.mark.parametrize(
    ("rules", "left"),
    [
        (["out-of-bounds:fill"], ["atomic"]),
        (["*:course::fill<float>"], ["atomic"]),
        (["race", "out-of-bounds:co?nt"], ["write"]),
        (["out-of-bounds:count", "out-*:course::*"], []),
    ],
)
def test_suppressions(program, tmp_path, rules, left):
    (tmp_path / "rules").write_text("\ufeff# Known.\n\n" + "".join(f" {rule} # why\r\n" for rule in rules))
    for options in ([f"--suppress={rule}" for rule in rules], ["--suppressions", "rules"]):
        done = check(program, *options, arguments=["7"], cwd=tmp_path, status=1 if left else 7)
        assert [finding["line"] for finding in done.findings] == [line(text) for text in left]
        assert f"({2 - len(left)} suppressed)" in done.stderr


def test_a_kill_loses_nothing(program):
    done = check(program, arguments=["kill"], status=1)
    assert len(done.findings) == 2
    assert "signal" in done.stderr


@pytest.mark.usefixtures("others_may_leak")
def test_processes_are_merged_and_hidden_reports_shown(program, tmp_path):
    done = check(script(tmp_path / "twice", f"{program} 2>/dev/null; {program} 2>/dev/null; true"), status=1)
    assert [finding["count"] for finding in done.findings] == [168, 2]
    assert done.stderr.count("error: ") == 2


def test_the_variable_alone_checks(heddle, program):
    assert heddle("run", program, env={"HEDDLE_TOOL": "check"}, status=1).stderr.count("error: ") == 2


@pytest.mark.usefixtures("others_may_leak")
@pytest.mark.parametrize(("command", "status"), [("exit 0", 0), ("exit 3", 3), ("kill -TERM $$", -signal.SIGTERM)])
def test_the_status_is_otherwise_the_programs(command, status):
    assert check("sh", arguments=["-c", command], status=status).findings == []


@pytest.mark.usefixtures("others_may_leak")
@pytest.mark.parametrize("name", ["INT", "TERM"])
def test_signals_are_passed_on(name):
    check("sh", arguments=["-c", f"trap 'exit 9' {name}; kill -{name} $PPID; while :; do sleep 0.05; done"], status=9)


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--json", "missing/out"], "cannot write missing/out"),
        (["--json", "kept.cu"], "source's name"),
        (["--sarif", "program"], "would overwrite"),
        (["--suppress", "races"], "'races' is not a kind"),
        (["--suppressions", "absent"], "cannot read suppressions"),
        (["--suppressions", "kept.cu"], "kept.cu:1: 'precious'"),
    ],
)
def test_bad_options_fail_before_the_run(build_folder, tmp_path, options, phrase):
    (tmp_path / "kept.cu").write_text("precious")
    script(tmp_path / "program", "echo ran")
    done = call(build_folder / "bin/heddle", "check", *options, "./program", cwd=tmp_path, status=2)
    assert phrase in done.stderr
    assert (done.stdout, (tmp_path / "kept.cu").read_text()) == ("", "precious")


def test_a_race_within_one_call_of_cub_needs_strict():
    source = "library_race.cu"
    program = heddle_cc(FAULTS / source, "-G")
    (apart,) = check(program, status=1).findings
    assert {("race", place["line"]) for place in (apart, apart["other"])} == marks_of(source)
    assert finding_at(check(program, "--strict", status=1).findings, source, "the loop")["kind"] == "race"
