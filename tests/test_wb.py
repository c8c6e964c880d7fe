"""wb.h: its files, its command lines and its grading."""

import json

import pytest
from support import FIXTURES, ROOT, call, is_sanitised

PASSED = "The solution is correct\nSolution correct.\n"
MATRIX = [2, 3, 1.5, -2, 3, 0.25, 500, 6]
PIXELS = bytes([10, 13, 255, 0, 35, 32])


@pytest.fixture(scope="module")
def program(tmp_path_factory, build_folder, pytestconfig):
    """Built as docs/wb.md says. The archive is never sanitised, so a sanitised run compiles its sources."""
    folder, wb = tmp_path_factory.mktemp("wb"), build_folder / "lib/heddle/wb"
    library = ["-L", wb, "-lwb"]
    if is_sanitised(pytestconfig):
        flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
        sources = (ROOT / "src/libs/wb").glob("*.c")
        call("gcc", "-c", *flags, "-D_GNU_SOURCE", "-I", ROOT / "src", "-I", ROOT / "include", *sources, cwd=folder)
        library = [*flags, *folder.glob("*.o")]
    options = ["-std=c++11", "-Wall", "-Wextra", "-Werror", "-I", wb]
    call("g++", *options, FIXTURES / "wb/tool.cpp", *library, "-o", folder / "mp")
    return folder / "mp"


@pytest.fixture
def run(program, tmp_path):
    def run(action, files, *arguments, status=0, **env):
        for name, contents in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        if status == 2:
            env["ASAN_OPTIONS"] = "detect_leaks=0"
        env |= {"ACTION": action, "HEDDLE_WB_VERDICT": "verdict.json"}
        return call(program, *arguments, status=status, env=env, cwd=tmp_path)

    return run


def numbers(done):
    return [float(word) for word in done.stdout.split()]


def raw(*values):
    return "\n".join(map(str, [len(values), *values]))


def test_files_as_people_save_them(run):
    forms = [
        ("a.raw", "2 3\n1.5 -2 3\n0.25 500 6\n"),
        ("A.RAW", "\ufeff2 3\r\n1.5 -2. 3.\r\n.25 5E2 +6"),
        ("a.dat", "\n 2\t3 \r\r 1.5  -2\t3 ,\r \r0.25 500 6,\r\x1a"),
        ("a.raw", "2 3\n1.5\n-2\n3\n0.25\n500\n6\n\n\n"),
        ("a.raw", "2 3\n1,5 -2 3\n0,25 500,000 6\n"),
        ("a.csv", "1.5,-2,3\n0.25,500,6\n"),
        ("a.Csv", '\ufeff"1.5", -2 ,3,\r\n,,\r\n0.25\t500 "6"'),
        ("a.csv", "sep=;\n1,5;-2;3;\n0,25;500;6;\n"),
        ("a.csv", '"1,5",-2,3\n"0,25",500,6\n'),
        ("a.tsv", "1.5\t-2\t3\t\n0.25\t500\t6\t\n"),
    ]
    for name, text in forms:
        assert numbers(run("Real", {name: text}, "-i", name)) == MATRIX, text
    for text, read in [("0", [0, 1]), ("1 2\n7 8", [1, 2, 7, 8]), ("2\n16777217 -3.", [2, 1, 16777217, -3])]:
        assert numbers(run("Integer", {"a.raw": text}, "-i", "a.raw")) == read


def test_images_as_people_save_them(run):
    forms = [
        (b"P6\n2 1\n255\n" + PIXELS, [2, 1, 3]),
        (b"\xef\xbb\xbfP6\r\n# by hand\r\n2 # wide\r\n1\r\n255\r\n" + PIXELS + b"\r\n", [2, 1, 3]),
        (b"P6 2 1 255\r" + PIXELS, [2, 1, 3]),
        (b"P5\n3 2\n255\n" + PIXELS, [3, 2, 1]),
        (b"S6\n1 3 2\n255\n" + PIXELS, [1, 3, 2]),
    ]
    for contents, shape in forms:
        read = numbers(run("pixels", {"a.PPM": contents}, "-i", "a.PPM"))
        assert read == pytest.approx([*shape, *(byte / 255 for byte in PIXELS)], abs=1e-4)
    assert numbers(run("pixels", {"a.ppm": b"P5 1 1 4\n\1"}, "-i", "a.ppm")) == [1, 1, 1, 0.25]


def test_bad_files_are_named_with_their_lines(run, tmp_path):
    cases = [
        ("Real", "a.raw:3: ends after 2 values", "3\n1\n2\n\n"),
        ("Real", "a.raw:5: has more than the 2 values", "2\r\n1\r\n\r\n2\r\n3"),
        ("Real", "a.raw:3: has 1 value, but should have 2", "2 2\n1 2\n3\n4"),
        ("Real", "a.raw:2: has 3 values, but should have 2", "2 2\n1 2 3\n4"),
        ("Real", "a.raw:3: `2x` is not a number", "2\n1\n2x"),
        ("Real", "a.raw:2: `1?2` is not a number", "1\n1\0002"),
        ("Real", "a.raw:2: `1e39` is too large", "1\n1e39"),
        ("Real", "a.raw:2: a comma there could mark thousands", "1\n1,234"),
        ("Real", "a.csv:2: a point there could mark thousands", "0,5;2\n1.234;7"),
        ("Real", "a.csv:1: `1,234.5` is not a number. Leave out marks", '"1,234.5",2'),
        ("Real", "a.csv:1: `???2` is not a number. Write its digits, sign", "\u22122,1"),
        ("Real", "a.raw:1: `1.5` does not belong", "1.5\n2"),
        ("Real", "a.raw:1: `-1` does not belong", "-1\n2"),
        ("Real", "a.raw:1: `3` does not belong", "1 1 3\n2"),
        ("Real", "a.raw:2: ends after 1 value", "2000000000\n1"),
        ("Real", "a.raw:1: `99999999999` is too large", "99999999999\n1"),
        ("Real", "a.raw:1: 65536 x 65536 is too large", "65536 65536\n1"),
        ("Real", "a.raw:1: the file is empty", "\ufeff \n"),
        ("Real", "a.raw:1: is UTF-16", "1\n1".encode("utf-16")),
        ("Real", "a.csv:1: is UTF-16", "1,1".encode("utf-16-be")),
        ("Real", "a.csv:1: `left` is not a number", "left,right\n1,2"),
        ("Real", "a.csv:2: has 1 value, but line 1 has 2", "1,2\n3,"),
        ("Real", "a.csv:2: a value is missing", "1,2,3\n4,,6"),
        ("Real", "a.tsv:1: a value is missing", "1\t\t3\n4\t\t6"),
        ("Real", "a.ppm: is an image", "P5 1 1 255 x"),
        ("Integer", "a.raw:2: `1.5` is not an integer", "1\n1.5"),
        ("Integer", "a.raw:2: `5000000000` is too large", "1\n5000000000"),
        ("pixels", "a.ppm:2: 2 x 1 pixels take 6 bytes, but 5", "P6\n2 1\n255\n12345"),
        ("pixels", "a.ppm:2: 2 x 1 pixels take 6 bytes, but 7", "P6\n2 1\n255\n1234567"),
        ("pixels", "a.ppm:2: 2000000000 x 2000000000 pixels", "P6\n2000000000 2000000000\n255\n1"),
        ("pixels", "a.ppm:3: the image's greatest value", "P6\n1 1\n65535\n123456"),
        ("pixels", "a.ppm:2: the image's height", "P6\n1"),
        ("pixels", "a.ppm:1: the greatest value is 9", "P5 1 1 9 x"),
        ("pixels", "a.ppm:1: the program wants an image", "P3 1 1 255 0 0 0"),
    ]
    for action, message, contents in cases:
        name = message.split(":")[0]
        assert message in run(action, {name: contents}, "-i", name, status=2).stderr
        verdict = json.loads((tmp_path / "verdict.json").read_text())
        assert (verdict["graded"], verdict["correct"]) == (False, False)
        assert verdict["message"].startswith(message)


def test_a_file_too_large_to_count_is_refused_unread(run, tmp_path):
    with (tmp_path / "a.raw").open("wb") as file:
        file.truncate(2**31)
    assert "a.raw: is over 2 GB" in run("Real", {}, "-i", "a.raw", status=2).stderr


def test_a_locale_with_a_decimal_comma(run, tmp_path):
    (tmp_path / "source").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n')
    table = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (tmp_path / "ascii").write_text(f"<code_set_name> ANSI_X3.4-1968\nCHARMAP\n{table}END CHARMAP\n")
    call("localedef", "-c", "-i", "./source", "-f", "./ascii", "./comma", cwd=tmp_path, status=None)
    env = {"LOCPATH": str(tmp_path), "LC_ALL": "comma"}
    assert call("locale", "decimal_point", env=env).stdout == ",\n"
    files = {"a.raw": raw(1.5), "b.raw": raw(1.25)}
    done = run("vector", files, "-i", "a.raw", "-e", "b.raw", "-o", "c.raw", status=1, **env)
    assert "expected 1.25, found 1.5" in done.stderr
    assert (tmp_path / "c.raw").read_text() == "1\n1.500000\n"


def test_both_command_lines(run):
    files = {f"d/{name}": raw(1) for name in ["input0.raw", "INPUT.CSV", "input1.ppm", "input1.csv", "input1.raw.bak"]}
    assert run("inputs", files, "d/").stdout == "d/INPUT.CSV\nd/input1.csv\n"
    done = run("inputs", {}, "-s", "id", "-x", "-input", "a-b.raw,c d.raw", "-t", "vector")
    assert (done.stdout, done.stderr) == ("a-b.raw\nc d.raw\n", "wb: ignoring the argument -x\n")
    assert run("inputs", {}).stdout == ""
    for arguments, message in [
        ([], "Usage"),
        (["missing"], "missing: No such file"),
        (["d"], "not graded: d: has no output.raw"),
        (["-i"], "-i needs a value"),
        (["-i", "d"], "d: is a directory"),
        (["d", "-t", "tensor"], "no type `tensor`"),
        (["d", "-o", "d/INPUT.CSV"], "would overwrite"),
        (["d", "-o", "missing/a.raw"], "cannot write"),
    ]:
        assert message in run("vector", {}, *arguments, status=2).stderr


def test_tolerances(run):
    for expected, found, status in [
        (1000, 1000.9, 0),
        (-1000, -1001.1, 1),
        (0.01, 0.0101, 1),
        (0, -0.0009, 0),
        (0, 0.0011, 1),
        (1, "nan", 1),
        ("nan", "nan", 1),
        ("inf", 1, 1),
    ]:
        done = run("vector", {"d/input.raw": raw(found), "d/output.raw": raw(expected)}, "d", status=status)
        assert done.stdout == ("The solution is NOT correct\nreturned 0" if status else PASSED + "returned 1")
    for found, status in [(102, 0), (103, 1)]:
        files = {"e/input.ppm": b"P5 1 1 255 %c" % found, "e/output.ppm": b"P5 1 1 255 %c" % 100}
        run("image", files, "e", status=status)


def test_types(run):
    for action, kind, expected, found, status in [
        ("ints", [], [100000], [100001], 1),
        ("ints", [], [100000], [100000], 0),
        ("untyped ints", ["-t", "Integral_Vector"], [-1, 2], [-1, 2], 0),
        ("ints", ["-t", "integral_vector"], [-1, 2], [2, -1], 1),
        ("ints", ["-t", "integral_vector/sorted"], [-1, 2], [2, -1], 0),
        ("bytes", ["-t", "histogram"], [255, 2], [255, 2], 0),
        ("bytes", ["-t", "histogram"], [256], [256], 1),
        ("text", ["-t", "text"], [1], [1], 0),
        ("text", ["-t", "text"], [1], [2], 1),
    ]:
        run(action, {"a.raw": raw(*found), "b.raw": raw(*expected)}, "-i", "a.raw", "-e", "b.raw", *kind, status=status)


def test_a_wrong_answer_is_explained(run, tmp_path):
    files = {"d/input0.raw": "2 2\n1 2\n3.5 9", "d/output.csv": "1,2\n3,4"}
    done = run("matrix", files, "d", status=1, FAREWELL=" and ended")
    assert done.stdout == "The solution is NOT correct\nreturned 0 and ended"
    message = "2 of 4 values are wrong; the first is at index 2 (row 1, column 0): expected 3, found 3.5"
    assert done.stderr == f"ERROR! {message}\n"
    first = {"index": 2, "place": "index 2 (row 1, column 0)", "expected": "3", "found": "3.5"}
    verdict = {"version": 1, "graded": True, "correct": False, "mismatches": 2, "compared": 4}
    assert json.loads((tmp_path / "verdict.json").read_text()) == verdict | {"message": message, "first": first}

    assert "expected a 2 x 2 matrix, found a vector of 4" in run("vector", {}, "d", status=1).stderr
    files = {"d/input0.raw": "1 2\n1 2", "d/output.raw": "2 1\n1\n2"}
    assert "expected a 2 x 1 matrix, found a 1 x 2 matrix" in run("matrix", files, "d", status=1).stderr
    files = {"e/input.ppm": b"P6 2 1 255 " + PIXELS, "e/output.ppm": b"P6 2 1 255 " + PIXELS[:5] + b"\0"}
    assert "(pixel x 1, y 0, channel 2): expected 0, found 0.125" in run("image", files, "e", status=1).stderr
    files = {"e/output.ppm": b"P6 1 2 255 " + PIXELS}
    assert "expected 1 x 2 pixels" in run("image", files, "e", status=1).stderr


def test_results_are_written(run, tmp_path):
    for name, text in [("b.raw", "2 2\n1.500000 0.000000\n-3.000000 0.000244140625\n"), ("b.csv", "1.500000,0.0")]:
        run("matrix", {"a.tsv": "1.5\t0\n-3\t0.000244140625"}, "-i", "a.tsv", "-o", name)
        assert (tmp_path / name).read_text().startswith(text)
    for header in (b"P5\n256 3\n255\n", b"P6\n256 1\n255\n", b"S6\n96 2 4\n255\n"):
        image = header + bytes(range(256)) * 3
        run("image", {"a.ppm": image}, "-i", "a.ppm", "-o", "b.ppm", "-e", "a.ppm", "-t", "image")
        assert (tmp_path / "b.ppm").read_bytes() == image


def test_generated_datasets(run, tmp_path):
    run("generate", {})
    folder = tmp_path / "made/0/deep"
    header, *rows = (folder / "a.raw").read_text().splitlines()
    assert (header, len(rows)) == ("20 30", 20)
    assert set(" ".join(rows).split()) == {"-2", "-1", "0", "1", "2"}
    for name, separator in [("a.csv", ","), ("a.tsv", "\t")]:
        table = [line.split(separator) for line in (folder / name).read_text().splitlines()]
        assert [[1 <= float(value) <= 2 for value in row] for row in table] == [[True] * 4] * 3
    assert numbers(run("pixels", {}, "-i", folder / "a.ppm"))[:3] == [4, 2, 3]
    assert len((folder / "a.txt").read_text("ascii")) == 50


@pytest.mark.unsanitised
def test_the_rest_under_the_checker(heddle, tmp_path):
    source = FIXTURES / "wb/api.cu"
    (tmp_path / "expected.raw").write_text(raw(2, 4, 6, 0))
    flags = "-DWB_USE_CUDA -lwb"
    done = heddle(
        "check", "--json", "found.json", "--cc-flags", flags, source, "-e", "expected.raw", cwd=tmp_path, status=1
    )
    log, outer, inner, solution = map(json.loads, done.stdout.splitlines())
    assert (log["type"], log["data"]["level"], log["data"]["message"]) == ("logger", "Debug", 'a "0"\n1.5\xff')
    assert [(timer["type"], timer["data"]["message"]) for timer in (outer, inner)] == [
        ("timer", "all 1"),
        ("timer", "inner"),
    ]
    assert outer["data"]["elapsed_time"] > 0
    assert solution == {"type": "solution", "data": {"correctq": True, "message": "The solution is correct"}}
    (finding,) = json.loads((tmp_path / "found.json").read_text())["findings"]
    line = source.read_text().split("ALLOCATED")[0].count("\n") + 1
    assert f"12-byte buffer allocated at api.cu:{line}" in finding["message"]
