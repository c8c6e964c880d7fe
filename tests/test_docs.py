"""Holds the documents and the help to the product. What cannot be run as it is written is in docs_accounts.py."""

import functools
import os
import re
import shutil
import sys
from pathlib import Path

import docs_accounts as accounts
import pages
import pytest
from pages import PAGES, Command
from support import FIXTURES, HAS_NVCC, ROOT, call, nvcc, own_nvcc
from test_mpi import LOCAL

# A new command that nobody has accounted for must not reach the network, the machine or the real clone.
GUARDS = """
unaccounted() { echo "list this command in NOT_RUN, in tests/docs_accounts.py"; return 99; }
for name in sudo apt apt-get pip git curl wget debootstrap; do eval "$name() { unaccounted; }"; done
make() {
  if [ ! -L Makefile ]; then command make "$@"
  elif [[ $1 =~ ^(demo|install)$ ]]; then command make -o all "$@"
  else unaccounted; fi
}
"""


@functools.cache
def helps():
    """Each command's help, by its words. Those of two words are found in the usage of the first."""
    heddle = Path(os.environ["BUILD_UNDER_TEST"]) / "bin/heddle"
    found = {"": call(heddle, "--help").stdout}
    for name in re.findall(r"^  (\w+) +[A-Z]", found[""], re.MULTILINE):
        found[name] = call(heddle, name, "--help").stdout
        for word in re.findall(rf"heddle {name} \[?([a-z]+)\b", usage_in(found[name])):
            found[f"{name} {word}"] = call(heddle, name, word, "--help").stdout
    return found


def usage_in(help_text):
    return help_text.partition("\n\n")[0]


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))


def commands_to_run(page):
    text = PAGES[page]
    if page in accounts.TUTORIALS:
        text = pages.FENCE.sub("", text)
    commands = [each for each in pages.commands_of(text) if not each.is_synopsis and each.text not in accounts.NOT_RUN]
    for message in pages.messages_of(text):
        causes = [command for start, command in accounts.MESSAGES.items() if message.startswith(start)]
        cause = causes[0] if causes else "echo 'Put the command that prints this before it, after a dollar sign'"
        commands.append(Command(f"{cause} || true", shown=f"...\n{message}...\n"))
    return commands


def sources():
    folders = [ROOT / "src", ROOT / "data"]
    return [path for folder in folders for path in folder.rglob("*") if path.suffix in (".c", ".h", ".cpp", ".py")]


@pytest.fixture
def follow(build_folder, tmp_path, tmp_path_factory):
    """Types commands in one shell, as a reader would in a clone that has been built."""
    clone, home, records = (tmp_path / name for name in ("clone", "home", "records"))
    for folder in clone / "build", home, records:
        folder.mkdir(parents=True)
    for name in "Makefile", "tests":
        (clone / name).symlink_to(ROOT / name)
    for name in "bin", "lib", "cmake_install.cmake":
        (clone / "build" / name).symlink_to(build_folder / name)
    examples = shutil.copytree(ROOT / "examples", clone / "examples")
    shutil.copytree(FIXTURES / "docs", examples, dirs_exist_ok=True)
    (examples / "build").symlink_to(clone / "build")
    for name in "solver", "simulation", "program", "tests":
        (examples / name).symlink_to(nvcc(ROOT / "examples/vector_add.cu", "-lineinfo"))
    path = [
        build_folder / "bin",
        Path(sys.executable).parent,
        os.environ["PATH"],
        *([] if HAS_NVCC else [own_nvcc().parent]),
    ]
    environment = LOCAL | {
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PATH": os.pathsep.join(map(str, path)),
        "HOME": str(home),
        "COLUMNS": "500",
        "HEDDLE_CACHE": "1",
        # Parsing the headers is most of a first build.
        "XDG_CACHE_HOME": str(tmp_path_factory.getbasetemp() / "documents"),
        "CUPY_CACHE_DIR": str(home),
        **dict.fromkeys(["XDG_DATA_HOME", "XDG_STATE_HOME", "JUPYTER_DATA_DIR", "MAKEFLAGS", "DESTDIR"], ""),
    }

    def run(name, commands):
        script = f"{GUARDS}\nstart=$PWD\n{{ {accounts.PREPARATIONS.get(name, 'true')}\n}} || exit\n"
        for number, command in enumerate(commands):
            (records / f"{number}.in").write_text(command.typed)
            record = f'"$0"/{number}'
            script += f"{{ {command.text}\n}} <{record}.in >{record}.out 2>&1; echo $? >{record}.status\n"
        folder = clone if name in accounts.IN_THE_CLONE else examples
        call("bash", "-c", script, records, cwd=folder, env=environment, timeout=900)
        for number, command in enumerate(commands):
            printed, status = ((records / f"{number}.{end}").read_text(errors="replace") for end in ("out", "status"))
            printed = printed.replace(f"{examples}/", "")
            account = f"{name}: {command.text}\n{printed[-4000:]}"
            assert int(status) == accounts.STATUSES.get(command.text, 0), account
            assert command.shown is None or pages.matches(command.shown, printed), (
                f"{account}\nIt shows:\n{command.shown}"
            )

    return run


@pytest.mark.unsanitised
@pytest.mark.parametrize("page", list(filter(commands_to_run, PAGES)))
def test_a_pages_commands_do_what_it_says(follow, page):
    follow(page, commands_to_run(page))


@pytest.mark.unsanitised
def test_the_examples_in_the_help_run(follow):
    """All in one folder, so that a source is built once. The one that empties the cache comes last."""
    texts = sorted(dict.fromkeys(helps().values()), key=lambda text: "cache clear" in text)
    examples = [[each for each in pages.examples_of(text) if each.text not in accounts.NOT_RUN] for text in texts]
    follow("--help", [command for group in examples for command in [Command('cd "$start"'), *group]])


def test_every_command_has_help_with_an_example_of_itself():
    assert {"run", "cc", "cache clear", "lab new", "jupyter uninstall", "sim diff"} <= set(helps())
    for name, text in helps().items():
        assert text.startswith("Usage: heddle ") and f"heddle {name}" in usage_in(text).replace("[", ""), name
        assert any(each.text.startswith(f"heddle {name}") for each in pages.examples_of(text)), name


def test_each_synopsis_is_that_of_the_help():
    usages = {line.removeprefix("Usage:").strip() for text in helps().values() for line in usage_in(text).splitlines()}
    synopses = [each.text for text in PAGES.values() for each in pages.commands_of(text) if each.is_synopsis]
    assert len(synopses) > 10
    assert {synopsis.replace("PROGRAM|FILE.cu", "PROGRAM") for synopsis in synopses} - usages == set()


def test_every_account_is_of_something_that_exists():
    commands = [each for text in PAGES.values() for each in pages.commands_of(text)]
    commands += [each for text in helps().values() for each in pages.examples_of(text)]
    assert {*accounts.NOT_RUN, *accounts.STATUSES} - {command.text for command in commands} == set()
    messages = [message for text in PAGES.values() for message in pages.messages_of(text)]
    assert not [start for start in accounts.MESSAGES if not any(each.startswith(start) for each in messages)]
    for reason in [*accounts.NOT_RUN.values(), *accounts.TUTORIALS.values()]:
        file, _, test = reason.partition("::")
        assert not test or f"def {test}(" in (ROOT / "tests" / file).read_text(), reason


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_the_text_exist(page):
    """Also those that are not run."""
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    not_run = [each.text for each in pages.commands_of(PAGES[page]) if each.text in accounts.NOT_RUN]
    for code in pages.inline_code(PAGES[page]) + not_run:
        if target := re.match(r"(?:\w+=\S+ )*make ([a-z-]+)( |$)", code):
            assert target[1] in targets, code
        if words := re.match(r"heddle ([a-z]+)((?: --\S+(?: [^\s-]+(?= --))?)*)", code):
            assert words[1] in helps(), code
            assert words[1] in ("cc", "debug") or options_in(words[2]) <= options_in(helps()[words[1]]) | {"--help"}, (
                code
            )


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in pages.links(PAGES[page]):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in pages.anchors(target.read_text()), link


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {"README.md", *pages.links(PAGES["README.md"])} == set()


def test_the_variables_of_the_code_are_those_of_the_pages():
    read = {name for path in sources() for name in re.findall(r'"(HEDDLE_\w*[A-Z])["=]', path.read_text())}
    read -= {"HEDDLE_REPL_SHOW"}  # A macro.
    of_the_build = set(re.findall(r"HEDDLE_\w+", (ROOT / "CMakeLists.txt").read_text()))
    documented = {name for text in PAGES.values() for name in re.findall(r"\bHEDDLE_[A-Z_]*[A-Z]\b", text)}
    assert read - accounts.INTERNAL_VARIABLES - documented == set()
    assert {name for text in helps().values() for name in re.findall(r"HEDDLE_[A-Z_]+", text)} - read == set()
    macros = {name for path in (ROOT / "include").rglob("*.h") for name in re.findall(r"HEDDLE_\w+", path.read_text())}
    assert documented - read - of_the_build - macros == set()


def test_every_option_is_in_its_help_and_in_a_page():
    documented = options_in("".join(PAGES.values()))
    for path in (ROOT / "src/cli").iterdir():
        names = {f"--{name}" for name in re.findall(r'\{"([a-z-]+)", \.', path.read_text())}
        own = [text for name, text in helps().items() if name.split(" ")[-1] == path.stem] or helps().values()
        assert names - options_in("".join(own)) == set(), path.name
        assert names - documented == set(), path.name


def test_every_option_in_a_page_or_the_help_exists():
    tools = [
        *ROOT.glob("bench/**/*.py"),
        *ROOT.glob("scripts/*"),
        *ROOT.glob("tests/*/*.py"),
        ROOT / "tests/conftest.py",
    ]
    code = "".join(path.read_text() for path in sources() + tools if path.is_file())
    known = {f"--{name}" for name in re.findall(r'"-{0,2}([a-z][\w-]*)[="]', code)} | accounts.FOREIGN_OPTIONS
    for name, text in helps().items():
        assert options_in(text.partition("\nExample:")[0]) - known == set(), name
    for page, text in PAGES.items():
        assert (
            options_in(" ".join(each for each in pages.inline_code(text) if each.startswith("-"))) - known == set()
        ), page


def test_the_readmes_figures_are_the_measured_ones():
    readme, measured = PAGES["README.md"], PAGES["docs/performance.md"]

    def figures(row):
        return [float(figure) for figure in re.findall(r"([\d.]+)\N{MULTIPLICATION SIGN}", row)]

    claims = [figures(row) for row in re.findall(r"^\| \d+ .*", readme, re.MULTILINE)]
    means = [figures(row) for row in re.findall(r"^\| Geometric mean .*", measured, re.MULTILINE)]
    assert len(claims) == 2
    for claim, mean in zip(claims, means, strict=True):
        assert claim == pytest.approx([mean[0], mean[-1]], abs=0.051)
    warm = re.search(r"^\| Heddle \| [\d.]+ \| ([\d.]+)", measured, re.MULTILINE)[1]
    assert f" {float(warm):.0f} ms" in readme
    assert " " + re.search(r"Oclgrind takes .* or (\d+)", measured)[1] + " times as fast as Oclgrind" in readme


@pytest.mark.parametrize(
    ("printed", "is_alike"),
    [
        ("took  2.5 ms at 0x7f\n3 wrong\nmore\nand more\nin /a/b.cu\n", True),
        ("took 9 s at 0x1\n3 wrong\nin /b.cu\n", True),
        ("took 9 s at 0x1\n4 wrong\nin /b.cu\n", False),
        ("took 9 s at 0x1\nwarning\n3 wrong\nin /b.cu\n", False),
        ("took 9 s at 0x1\n3 wrong\nin /b.cu\nwarning\n", False),
        ("", False),
    ],
)
def test_only_figures_that_vary_may_differ(printed, is_alike):
    assert pages.matches("took 1.0 ms at 0xab\n3 wrong\n...\nin .../b.cu\n", printed) == is_alike


def test_the_lists_of_instructions_and_calls_are_current(build_folder):
    lists = call(sys.executable, ROOT / "scripts/list_features.py", build_folder).stdout
    assert all(f"`{name}`" in lists for name in ("wmma", "cudaGraphLaunch", "cuLinkCreate"))
    assert lists == (ROOT / "docs/supported.md").read_text(), "run `make docs`"
