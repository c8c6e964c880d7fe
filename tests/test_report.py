"""The commands `profile` and `sim`, and the forms of their reports.

Most tests run a script that logs records written here, so that what the report should say is plain arithmetic.
"""

import json
import re
import signal
import subprocess
from html.parser import HTMLParser
from types import SimpleNamespace

import pytest
from support import FIXTURES, ROOT, assert_one_message, call, heddle_cc, need, script

pytestmark = pytest.mark.usefixtures("others_may_leak")

SOURCE = FIXTURES / "reported.cu"
MARKUP = '</script><b id="escaped"><!--<script>&amp;'


def launch(kernel="k", start=0, duration=1000, counters=(), **more):
    shape = {"grid": [2, 1, 1], "block": [32, 1, 1], "shared_bytes": 0, "device": 0, "stream": 0, "failed": False}
    counters = {"warp_instructions": 100, "global_load_sectors": 40, "shared_bank_conflicts": 0, **dict(counters)}
    times = {"start_ns": start, "duration_ns": duration}
    return {"type": "launch", "process": 77, "kernel": kernel, "counters": counters, **shape, **times, **more}


def copy(start, duration, **more):
    times = {"start_ns": start, "duration_ns": duration}
    return {
        "type": "copy",
        "process": 77,
        "kind": "to_device",
        "bytes": 4096,
        "device": 0,
        "stream": 0,
        **times,
        **more,
    }


def advice(text, cost, line=1, file="a.cu"):
    return {"kind": "coalescing", "file": file, "line": line, "text": text, "cost": cost}


@pytest.fixture
def measure(heddle, tmp_path):
    def run(*arguments, tool="profile", name="report", **options):
        paths = {form: tmp_path / f"{name}.{form}" for form in ("json", "html", "trace")}
        done = heddle(tool, *(f"--{form}={path}" for form, path in paths.items()), *arguments, **options)
        report = json.loads(paths["json"].read_text())
        return SimpleNamespace(**paths, report=report, stdout=done.stdout, stderr=done.stderr)

    return run


@pytest.fixture
def replay(measure, tmp_path):
    def run(*records, then="", **options):
        (tmp_path / "log").write_text("".join(json.dumps(record) + "\n" for record in records))
        return measure(script(tmp_path / "replay", f'cat {tmp_path}/log >> "$HEDDLE_MEASURE_LOG"\n{then}'), **options)

    return run


def line_of(text):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if f"// the {text}" in line)


@pytest.mark.parametrize("tool", ["profile", "sim"])
def test_a_real_program(measure, tool):
    done = measure(heddle_cc(SOURCE, "-lineinfo"), tool=tool, cwd=FIXTURES)
    kernels = {kernel["kernel"]: kernel for kernel in done.report["kernels"]}
    gather = kernels["gather(float const*, float*)"]
    # Ten warps, each of whose lanes has a sector to itself.
    assert (gather["launches"], gather["block"], gather["counters"]["global_load_sectors"]) == (2, [256, 1, 1], 320)
    assert (done.report["tool"], done.stdout) == (tool, "")
    assert "A100" in done.report["device"]["name"]
    assert "10 requests, 320 sectors (32.0 per request)" in done.stderr
    assert "64 requests, 992 bank conflicts" in done.stderr
    assert "8.19 kB in 1 call" in done.stderr
    assert re.search(rf"% reported.cu:{line_of('load')} +out\[threadIdx.x\] = ", done.stderr)
    assert ("at least" in done.stderr, "stalls" in done.stderr) == (tool == "profile", tool == "sim")
    assert f"reported.cu:{line_of('column')}, in void columns<32>" in done.stderr.partition("\nAdvice")[2]
    assert "\033" not in done.stderr


def test_a_source_is_built_with_lines_and_a_fix_shows_in_the_difference(heddle, measure):
    before = measure(heddle_cc(SOURCE, "-lineinfo"), name="before")
    after = measure("--cc-flags=-DSTRIDE=1", "--kernel=^gather", SOURCE, name="after")
    assert "do not match '^gather' are left out" in after.stderr
    (gather,) = after.report["kernels"]
    assert (str(SOURCE), line_of("load")) in [(line["file"], line["line"]) for line in gather["lines"]]
    assert re.search(
        r"global_load_sectors +320 → +40 +-87.5%", heddle("profile", "diff", before.json, after.json).stdout
    )


def test_a_crash_and_child_processes(measure, tmp_path):
    program = heddle_cc(SOURCE, "-lineinfo")
    done = measure(script(tmp_path / "both", f"{program}; exec {program} abort"), status=-signal.SIGABRT)
    assert [record["process"] for record in done.report["launches"]] == [0, 0, 0, 1, 1]
    assert_one_message(done, "ended by a signal", "5 launches of 2 kernels")


def test_an_interruption_still_gives_the_report(build_folder, tmp_path):
    program = script(tmp_path / "waits", f"echo '{json.dumps(launch())}' >> $HEDDLE_MEASURE_LOG; echo; read line")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([build_folder / "bin/heddle", "profile", program], text=True, **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
        assert "1 launch of 1 kernel" in process.stderr.read()


def test_the_status_is_the_programs_and_an_unfinished_record_is_owned_up_to(replay):
    done = replay(launch(), then='printf \'{"type": "lau\' >> $HEDDLE_MEASURE_LOG; exit 37', status=37)
    assert (len(done.report["launches"]), done.report["lost_records"]) == (1, 1)
    assert "status 37" in done.stderr
    assert "lacks 1 of the launches" in done.stderr


def test_nothing_measured(measure):
    assert_one_message(measure("true"), "no kernel ran")
    assert_one_message(measure("--kernel", "absent", "true"), "matches 'absent'")


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("profile", "name a program"),
        ("profile --full echo", "unknown option"),
        ("profile --kernel ( echo", "--kernel"),
        ("sim --html missing/page.html echo", "cannot write"),
        ("sim --json same --trace ./same echo", "would overwrite"),
        ("profile --html kernel.cu echo", "source's name"),
        ("sim --device ./untimed.json echo", "timing"),
        ("sim --device ./timed.json --json timed.json echo", "would overwrite"),
        ("sim diff one.json", "name two reports"),
    ],
)
def test_bad_usage_costs_no_run(heddle, tmp_path, arguments, phrase):
    device = json.loads((ROOT / "data/devices/t4.json").read_text())
    (tmp_path / "timed.json").write_text(json.dumps(device))
    del device["timing"]
    (tmp_path / "untimed.json").write_text(json.dumps(device))
    done = heddle(*arguments.split(), cwd=tmp_path, status=2)
    assert_one_message(done, phrase)
    assert done.stdout == ""


def test_a_file_that_cannot_be_written_fails_the_command(heddle):
    assert "cannot write /dev/full" in heddle("profile", "--html", "/dev/full", "true", status=1).stderr


def test_launches_are_summed_by_kernel(replay):
    def timed(cycles, issued, hits, misses):
        traffic, stalls = {"l1_hits": hits, "l1_misses": misses}, {"barrier": 2 * cycles}
        rates = {"ipc": issued / cycles, "l1_hit_rate": hits / (hits + misses), "sampled": cycles == 100}
        lines = [{"file": "a.cu", "line": 3, "issued": issued, "stalls": stalls, "traffic": traffic}]
        return {"timing": {"cycles": cycles, "issued": issued, "stalls": stalls, **rates}, "lines": lines}

    done = replay(
        launch("a", 900, 300, {"thread_instructions": 3200}, grid=[9, 1, 1], **timed(300, 100, 0, 10)),
        launch("a", 0, 100, {"thread_instructions": 800}, **timed(100, 100, 30, 0)),
        launch("b", 100, 500),
        tool="sim",
    )
    assert [record["start_ns"] for record in done.report["launches"]] == [0, 100, 900]
    b, a = done.report["kernels"]
    assert (b["kernel"], a["launches"], a["duration_ns"], a["grid"], a["blocks"]) == ("b", 2, 400, [9, 1, 1], 11)
    assert (a["counters"]["warp_instructions"], a["metrics"]["active_lanes"]) == (200, 20)
    assert a["timing"] == {
        "cycles": 400,
        "issued": 200,
        "stalls": {"barrier": 800},
        "ipc": pytest.approx(0.5),
        "l1_hit_rate": 0.75,
        "sampled": True,
    }
    assert [(line["line"], line["cost"]) for line in a["lines"]] == [(3, 1000)]
    assert done.report["launches"][2]["lines"][0]["issued"] == 100
    assert "--full" in done.stderr


def test_launches_that_are_alike_each_count(replay):
    def with_line(instructions):
        return launch('a"],\\', lines=[{"file": "{.cu", "line": 3, "counters": {"warp_instructions": instructions}}])

    (kernel,) = replay(*map(with_line, (5, 5, 70, 5))).report["kernels"]
    assert (kernel["kernel"], [line["counters"] for line in kernel["lines"]]) == ('a"],\\', [{"warp_instructions": 85}])


def test_advice_is_merged_and_comes_last_with_the_worst_first(replay):
    done = replay(
        launch("a", advice=[advice("slight", 200), advice("other", 450, line=2)]),
        launch("a", advice=[advice("grave", 300)]),
        launch("b", advice=[advice("elsewhere", 100)]),
    )
    merged = [(piece["kernel"], piece["text"], piece["cost"]) for piece in done.report["advice"]]
    assert merged == [("a", "grave", 500), ("a", "other", 450), ("b", "elsewhere", 100)]
    assert re.search(r"(?s)1\. a.cu:1, in a\n.*grave.*other.*elsewhere\n$", done.stderr)


def test_the_text_stays_short(replay):
    done = replay(*(launch(f"k{n % 150}", n, n, advice=[advice("long " * 30, n, line=n)]) for n in range(3000)))
    assert sum(kernel["counters"]["warp_instructions"] for kernel in done.report["kernels"]) == 300_000
    assert "3,000 launches of 150 kernels" in done.stderr
    assert "\nk149\n" in done.stderr
    assert len(done.stderr.splitlines()) < 80


def test_the_trace_has_a_track_for_each_stream_and_none_overlaps(replay):
    done = replay(
        copy(0, 1500),
        launch(MARKUP, 1500, 2001),
        launch("branch", 2000, 3000),
        launch("beside", 0, 10, stream=4),
        launch("child", 0, 10, process=5),
    )
    events = json.loads(done.trace.read_text())["traceEvents"]
    work = {event["name"]: event for event in events if event["ph"] == "X"}
    tracks = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}
    track_of = {name: (event["pid"], event["tid"]) for name, event in work.items()}
    assert (work[MARKUP]["ts"], work[MARKUP]["dur"], work["copy to device"]["args"]["bytes"]) == (1.5, 2.001, 4096)
    assert track_of["copy to device"] == track_of[MARKUP] != track_of["branch"]
    assert [tracks[track_of[name]] for name in ("branch", "beside")] == ["stream 0, track", "stream 4, track"]
    assert work["child"]["pid"] != work["beside"]["pid"]
    assert "lower bounds" in events[0]["args"]["name"]


class Document(HTMLParser):
    """A page's elements, and its text outside and inside scripts."""

    def __init__(self, markup):
        super().__init__()
        self.elements, self.text, self.scripts = [], "", []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.cdata_elem == "script":
            self.scripts.append(data)
        elif not self.cdata_elem:
            self.text += data


@pytest.fixture
def awkward(replay, tmp_path):
    """A report in which every name and line is markup, from a source as Windows might save it."""
    source = tmp_path / "<i id='escaped'> a.cu"
    source.write_bytes(b"\xef\xbb\xbf" + MARKUP.encode() + b"\r\n\x1b[2J \xff caf\xc3\xa9\r\n" + b"\r\n" * 9 + b"far")
    places = [{"file": str(source), "line": line} for line in (1, 2)]
    access = {**places[0], "use": "load", "bytes": 4, "requests": 1}
    return replay(
        launch(
            MARKUP + "\033[2J",
            counters={"flops": 800, "global_bytes": 3200, "global_footprint_bytes": 3200},
            lines=[{**place, "counters": {"warp_instructions": n}} for place, n in zip(places, (75, 25), strict=True)],
            accesses=[
                {**access, "space": "global", "sectors": 5, "fewest": 4, "example": list(range(4, 132, 4))},
                {
                    **access,
                    "space": "shared",
                    "wavefronts": 8,
                    "fewest": 1,
                    "example": [*range(0, 1024, 64), *[None] * 16],
                },
            ],
            advice=[advice(MARKUP, 10, **places[0])],
            timing={"cycles": 10, "stalls": {"barrier": 30, "global_memory": 10}},
        ),
        tool="sim",
    )


def test_names_and_source_stay_text(awkward):
    assert "\033" not in awkward.stderr
    assert "  ?[2J ? café\n" in awkward.stderr
    page = Document(awkward.html.read_text())
    assert {name for _, attributes in page.elements for name in attributes}.isdisjoint({"src", "href"})
    data, _ = page.scripts
    assert "<" not in data
    (lines,) = json.loads(data)["sources"].values()
    assert (lines["1"], lines["2"]) == (MARKUP, "\033[2J ? café")
    assert "far" not in lines.values()


def test_the_page_in_a_browser(awkward, tmp_path):
    need("chromium")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    page = Document(call("chromium", *flags, f"--user-data-dir={tmp_path}/browser", awkward.html.as_uri()).stdout)
    assert [element for element in page.elements if element[1].get("id") == "escaped"] == []
    assert page.text.count(MARKUP) >= 4
    pictures = [attributes["aria-label"] for _, attributes in page.elements if attributes.get("role") == "img"]
    assert pictures == [
        "Timeline of kernels and copies",
        "Roofline",
        "2 of 32 banks; the busiest is asked for 8 words",
        "5 sectors: 128 of 160 bytes are used",
    ]
    shades = [
        float(found) for _, row in page.elements for found in re.findall(r"--share: ([\d.]+)", row.get("style", ""))
    ]
    assert shades == pytest.approx([1, 1 / 3])
    assert "barrier 75%" in page.text
    assert [attributes for _, attributes in page.elements if "NaN" in str(attributes)] == []


@pytest.fixture
def diff(heddle, replay):
    def run(before, after, *flags, **options):
        files = [replay(*records, name=name).json for name, records in (("before", before), ("after", after))]
        return heddle("profile", "diff", *files, *flags, **options)

    return run


def test_diff_names_what_changed(diff):
    before = [launch("same"), launch("worse"), launch("old")]
    after = [launch("same"), launch("worse", counters={"global_load_sectors": 50}), launch("young")]
    assert [line.split() for line in diff(before, after).stdout.splitlines()] == [
        ["worse"],
        ["global_load_sectors", "40", "→", "50", "+25.0%"],
        ["Gone:", "old"],
        ["New:", "young"],
        ["All", "kernels", "together"],
        ["global_load_sectors", "120", "→", "130", "+8.3%"],
        ["1", "kernel", "changed,", "1", "unchanged,", "1", "new,", "1", "gone"],
    ]


@pytest.mark.parametrize(
    ("after", "thresholds", "status"),
    [
        (launch(), ["0"], 0),
        (launch(duration=1100), ["10"], 0),
        (launch(duration=1101), ["10%"], 1),
        (launch(duration=10), ["0"], 0),
        (launch(duration=2000), ["time=100", "5"], 0),
        (launch(duration=2000), ["global_load_sectors=0"], 0),
        (launch(counters={"shared_bank_conflicts": 1}), ["1000"], 1),
        (launch(counters={"flops": 5}), ["0"], 0),
        (launch(counters={"flops": 5}), ["0,flops=0"], 1),
        (launch("renamed", duration=2000), ["5"], 1),
        (launch(failed=True), ["5"], 2),
        (copy(0, 1), ["5"], 2),
        *((launch(), [wrong], 2) for wrong in ("-1", "nan", "5x", "5,", "time=", "tmie=5")),
    ],
)
def test_diff_thresholds(diff, after, thresholds, status):
    done = diff([launch()], [after], *(f"--threshold={text}" for text in thresholds), status=status)
    assert ("over the threshold" in done.stdout) == (status == 1)


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        (lambda text: b"", "is empty"),
        (lambda text: text[:200], "not a report"),
        (lambda text: b"[1]", "not a report"),
        (lambda text: b'{"version": 1, "findings": []}', "not a report"),
        (lambda text: text.replace(b'"format": 1', b'"format": 2'), "format 2"),
        (lambda text: text.replace(b'"kernels"', b'"colonels"'), '"kernels"'),
        (lambda text: text.replace(b'sectors": 40', b'sectors": "40"'), '"counters"'),
        (lambda text: text.replace(b'"tool": "profile"', b'"tool": "sim"'), "`heddle sim`"),
        (lambda text: text.decode().encode("utf-16"), "UTF-16"),
        (lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"), None),
        (lambda text: text.replace(b'"format": 1', b'"format": 1.0'), None),
    ],
)
def test_diff_refuses_what_is_not_a_report(heddle, replay, tmp_path, change, phrase):
    good, other = replay(launch()).json, tmp_path / "other one.json"
    other.write_bytes(change(good.read_bytes()))
    done = heddle("profile", "diff", good, other, status=2 if phrase else 0)
    if phrase:
        assert_one_message(done, str(other), phrase)
    assert done.stdout == ("" if phrase else "0 kernels changed, 1 unchanged, 0 new, 0 gone\n")
