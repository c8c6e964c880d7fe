"""Reads the documents: their commands with the output that is shown, their links and their inline code."""

import dataclasses
import re
import textwrap

from support import ROOT

PAGES = {
    str(path.relative_to(ROOT)): path.read_text() for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}

FENCE = re.compile(r"^( *)```(?P<language>\w*)\n(?P<text>.*?)^\1```$", re.MULTILINE | re.DOTALL)
INDENTED = re.compile(r"(?<=\n\n)(?: {4}.*\n|\n(?= {4}))+")
# Whatever could start a command, so that a new program's name needs no list.
COMMAND = re.compile(r"(\$ |[A-Z_]+=|[a-z~./][\w~./+-]*( |$))[ -~]*$")
PROMPT = re.compile(r"(\(gdb\)|heddle>| *\.\.\.>) ")
MESSAGE = re.compile(r"[\w./-]+(:\d+)*: |The solution ")
# Times, addresses, and what follows from the width of the processor's vectors.
VARYING = re.compile(r"\d+(?:\.\d+)? (?:s|ms|us|µs|ns)\b|0x[0-9a-f]+|\d+ lanes? wide|(?<=^slow )\d+", re.MULTILINE)


@dataclasses.dataclass
class Command:
    text: str
    typed: str = ""  # What is entered at its prompt.
    shown: str | None = None  # Its output, if the page has that.

    @property
    def is_synopsis(self):
        return self.text.startswith("heddle ") and bool(re.search(r" \[[A-Za-z-]", self.text))


def blocks(text):
    """Each block's language, which is empty for an indented one, and its text."""
    start = 0
    for fence in [*FENCE.finditer(text), None]:
        prose = text[start : fence.start() if fence else None]
        yield from (("", textwrap.dedent(block)) for block in INDENTED.findall(prose))
        if fence:
            yield fence["language"], textwrap.dedent(fence["text"])
            start = fence.end()


def read_commands(block):
    """In a transcript, commands follow `$ ` and the rest is their output. Otherwise each line is a command."""
    is_transcript, commands = block.startswith("$ "), []
    for line in block.replace("\\\n", "").splitlines():
        if prompt := PROMPT.match(line):
            commands[-1].typed += line[prompt.end() :] + "\n"
            if is_transcript and prompt[1] == "(gdb)":  # A transcript leaves out gdb's chatter.
                commands[-1].shown += "...\n"
        elif is_transcript and not line.startswith("$ "):
            commands[-1].shown += line + "\n"
        elif text := re.sub(r"(^| +)# .*", "", line.removeprefix("$ ")).strip():
            commands.append(Command(text, shown="" if is_transcript else None))
    for command in commands:
        if command.typed and command.shown and "...\n" in command.shown:
            command.shown += "...\n"
    return commands


def commands_of(text):
    commands = []
    for language, block in blocks(text):
        if language == "yaml":
            commands += map(Command, re.findall(r"\brun: (.*)", block))
        elif language in ("sh", "bash", "console") or (not language and COMMAND.match(block.split("\n")[0])):
            commands += read_commands(block)
    return commands


def messages_of(text):
    """Output that stands without its command."""
    return [block for language, block in blocks(text) if not language and MESSAGE.match(block)]


def examples_of(help_text):
    return read_commands(textwrap.dedent(help_text.partition("\nExample:\n")[2]))


def matches(shown, printed):
    """`...` is any lines, or within a line any text. Spacing and the figures that vary do not count."""

    def tidy(text):
        lines = (" ".join(line.split()) for line in text.replace("(gdb) ", "").splitlines())
        return VARYING.sub("FIGURE", "".join(line + "\n" for line in lines if line))

    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*?".join(map(re.escape, line.split("..."))) + "\n"
        for line in tidy(shown).splitlines()
    )
    return bool(re.fullmatch(pattern, tidy(printed)))


def prose_of(text):
    return INDENTED.sub("", FENCE.sub("", text))


def inline_code(text):
    return [" ".join(code.split()) for code in re.findall(r"`([^`]+)`", prose_of(text))]


def links(text):
    """Those that stay in the project."""
    return re.findall(r"\]\((?!https?:)([^)]*)\)", re.sub(r"`[^`]+`", "", prose_of(text)))


def anchors(text):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
