"""The command line, and what passes through `heddle run`."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest
from support import assert_one_message, call, doubler, script

pytestmark = pytest.mark.usefixtures("others_may_leak")


@pytest.mark.parametrize("words", ["help run", "--help run", "run --threads 2 -h"])
def test_other_ways_to_ask_for_help(heddle, words):
    assert heddle(*words.split()).stdout.startswith("Usage: heddle run ")


def test_the_compiler_takes_help_after_a_file(heddle):
    assert heddle("cc", "-O2", "missing.cu", "--help").stdout.startswith("Usage: heddle cc ")
    assert_one_message(heddle("cc", "-Xcompiler", "--help", "missing.cu", status=1), "missing.cu")


@pytest.mark.parametrize("words", ["--help", "run --help", "cc --help", "info", "cache"])
def test_output_that_cannot_be_written_is_a_failure(build_folder, words):
    done = call("sh", "-c", f'"$0" {words} >/dev/full', build_folder / "bin/heddle", status=1)
    assert_one_message(done, "cannot write to standard output")


@pytest.mark.parametrize("option", ["check --json", "check --sarif", "profile --html", "sim --trace"])
@pytest.mark.parametrize(("name", "text"), [("solver", "\x7fELF..."), ("build", "#!/bin/sh\n"), ("solver.py", "pass")])
def test_forgetting_a_reports_name_does_not_cost_the_program(heddle, tmp_path, option, name, text):
    (tmp_path / name).write_text(text)
    assert_one_message(heddle(*option.split(), tmp_path / name, "true", status=2), name, "Give it another")
    assert (tmp_path / name).read_text() == text


@pytest.mark.parametrize("command", ["check", "profile"])
def test_a_report_is_whole_when_standard_error_is_closed(build_folder, tmp_path, command):
    call("sh", "-c", f'"$0" {command} --json report.json true 2>&-', build_folder / "bin/heddle", cwd=tmp_path)
    assert json.loads((tmp_path / "report.json").read_text())


def test_version(heddle):
    assert re.fullmatch(r"heddle \d+\.\d+\.\d+\n", heddle("--version").stdout)


def test_info_follows_the_settings(heddle):
    shown = heddle("info", env={"HEDDLE_THREADS": "7", "HEDDLE_ENGINE": "interp", "HEDDLE_DISABLE": "fold"}).stdout
    for pattern in (
        r"threads +7\n",
        r"chosen +interp\n",
        r"jit +ready\n",
        r"fold\(off\)",
        r"LLVM +\d+\.",
        r"CPU +\w",
        "baseline",
    ):
        assert re.search(pattern, shown), pattern


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("launch", "unknown command 'launch'"),
        ("rnu a.cu", "did you mean `heddle run`?"),
        ("Profiel", "did you mean `heddle profile`?"),
        ("version", "did you mean `heddle --version`?"),
        ("a.cu", "To run a program, use `heddle run PROGRAM`"),
        ("--threads 2 run true", "name a command before"),
        ("run --thraeds 2 true", "'--thraeds'; did you mean --threads? See"),
        ("run --stats -threads=2 true", "'-threads=2'; did you mean --threads?"),
        ("run --dev t4 true", "did you mean --device?"),
        ("dump a.ptx -ptx", "'-ptx'; did you mean --ptx?"),
        ("debug --thraeds 2 true", "did you mean --threads?"),
        ("profile -html a.html true", "did you mean --html?"),
        ("run --help=me", "--help takes no value"),
        ("run -\N{EN DASH}x true", "unknown option '-\N{EN DASH}x'"),
        ("run --device t4 --devices 0 true", "--devices is '0'"),
        ("cache claer", "give `clear`"),
        ("run", "name a program"),
        ("run --fast true", "unknown option '--fast'"),
        ("run -xy true", "unknown option '-x'"),
        ("run --engine", "--engine needs a value"),
        ("run --engine= true", "--engine needs a value"),
        ("run --engine gpu true", "--engine is 'gpu'; set it to one of: auto, jit, interp"),
        ("run --threads 0 true", "--threads is '0'"),
        ("run --threads=-2 true", "--threads is '-2'"),
        ("run --threads 2x true", "--threads is '2x'"),
        ("run --threads 99999999999999999999 true", "--threads is '9"),
        ("run --cpu arm true", "--cpu is 'arm'"),
        ("run --disable fold,typo true", "typo"),
        ("info more", "unexpected argument"),
        ("dump a.ptx", "choose one of"),
        ("dump --ir --asm a.ptx", "choose one of"),
        ("dump --ir=yes a.ptx", "--ir takes no value"),
        ("dump --ir", "name one file"),
        *((f"dump --ir --block {block} a.ptx", "--block is") for block in ("0", "8,", "64,64", "1,1,1,1", "8x8", "-1")),
    ],
)
def test_bad_usage(heddle, arguments, phrase):
    assert_one_message(heddle(*arguments.split(), status=2), phrase, "--help")


@pytest.mark.parametrize("variable", ["HEDDLE_ENGINE", "HEDDLE_THREADS", "HEDDLE_CPU", "HEDDLE_DISABLE"])
def test_a_bad_variable_is_refused_before_the_program_starts(heddle, variable):
    done = heddle("run", "echo", "started", env={variable: "wrong"}, status=2)
    assert_one_message(done, variable, "wrong")
    assert done.stdout == ""


def test_options_set_variables_and_override_them(heddle):
    options = ["--engine=jit", "--threads", "3", "--cpu", "baseline", "--disable=fold", "--"]
    names = ["HEDDLE_ENGINE", "HEDDLE_THREADS", "HEDDLE_CPU", "HEDDLE_DISABLE"]
    done = heddle("run", *options, "printenv", *names, env={"HEDDLE_ENGINE": "wrong"})
    assert done.stdout.split() == ["jit", "3", "baseline", "fold"]


def test_options_stop_at_the_program(heddle):
    assert heddle("run", "printf", "[%s]", "--help", "two words", "", "--").stdout == "[--help][two words][][--]"


def test_streams_and_status_pass_through(heddle, tmp_path):
    done = heddle("run", script(tmp_path / "script", "cat; echo oops >&2; exit 37"), input="given", status=37)
    assert (done.stdout, done.stderr) == ("given", "oops\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1])
def test_signals_reach_the_program(build_folder, number):
    command = [build_folder / "bin/heddle", "run", "sh", "-c", "echo ready; read line"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["env", "--default-signal", *command], **pipes) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(number)
        assert process.wait(timeout=30) == -number


def test_path_is_searched(heddle):
    assert heddle("run", "doubler", env={"PATH": f"/nowhere:{doubler().parent}"}).stdout == "doubled 42\n"


@pytest.mark.unsanitised
def test_the_users_loader_variables_are_kept(heddle):
    own = {"LD_PRELOAD": "libm.so.6", "LD_LIBRARY_PATH": "/mine"}
    preload, path = heddle("run", "sh", "-c", "printenv LD_PRELOAD LD_LIBRARY_PATH", env=own).stdout.splitlines()
    assert preload.split(":")[0] == "libm.so.6"
    assert path.split(":")[1:] == ["/mine"]


@pytest.fixture
def moved(build_folder, tmp_path):
    """A copy of the build, in a folder with a space in its name."""
    for part in ("bin", "lib"):
        shutil.copytree(build_folder / part, tmp_path / "new place" / part, symlinks=True)
    return tmp_path / "new place"


def movable(*flags):
    """`heddle cc` would otherwise tie the program to the libraries that it was linked with, while those exist."""
    return doubler(*flags, "-Xlinker", "--enable-new-dtags")


@pytest.mark.parametrize("flags", [(), ("-cudart", "shared")], ids=["static", "shared"])
def test_a_moved_build_works_through_a_link(moved, build_folder, tmp_path, flags):
    os.symlink(moved / "bin/heddle", tmp_path / "link")
    done = call(
        tmp_path / "link", "run", "--engine=jit", "env", "LD_LIBRARY_PATH=/else", "LD_DEBUG=files", movable(*flags)
    )
    assert done.stdout == "doubled 42\n"
    assert str(moved) in done.stderr
    assert str(build_folder / "lib") not in done.stderr


def test_a_build_that_lacks_a_library_is_refused(moved):
    (moved / "lib/heddle/libheddle-inject.so").unlink()
    assert_one_message(call(moved / "bin/heddle", "run", "true", status=126), "libheddle-inject.so is missing", "make")


def test_only_auto_falls_back_without_the_jit(moved):
    (moved / "lib/heddle/libheddle-jit.so").unlink()
    assert call(moved / "bin/heddle", "run", movable()).stdout == "doubled 42\n"
    assert_one_message(call(moved / "bin/heddle", "run", "--engine=jit", movable(), status=1), "--engine interp")
