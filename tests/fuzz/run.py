"""Fuzzes each parser with libFuzzer under ASan and UBSan, for a time on the processor. See README.md."""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from fuzz import targets
from support import ROOT


def build_fuzzers(folder, names):
    if not (folder / "build.ninja").exists():
        flags = ["-DCMAKE_C_COMPILER=clang-19", "-DHEDDLE_SANITISE=ON", "-DHEDDLE_FUZZ=ON", "-DCMAKE_BUILD_TYPE=None"]
        flags.append("-DCMAKE_C_FLAGS=-O1 -gline-tables-only -fsanitize=fuzzer-no-link")
        subprocess.run(["cmake", "-G", "Ninja", "-S", ROOT, "-B", folder, "--log-level=WARNING", *flags], check=True)
    subprocess.run(["cmake", "--build", folder, "--target", *(f"{name}_fuzzer" for name in names)], check=True)


def options(name, work):
    source = (targets.FOLDER / f"{name}_fuzzer.c").read_text()
    flags = " ".join(re.findall(r"^// OPTIONS: (.*)", source, re.MULTILINE)).split()
    dictionary = targets.FOLDER / f"{name}.dict"
    if words := targets.made(name, "words"):
        dictionary = work / "words"
        dictionary.write_text("".join(f'"{word}"\n' for word in sorted(words)))
    return [*flags, f"-dict={dictionary}"] if dictionary.exists() else flags


def cpu_seconds(process):
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def run_for(seconds, command, log):
    """Returns whether the fuzzer lasted, and the processor time that it had."""
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        used = 0
        while process.poll() is None and (used := cpu_seconds(process)) < seconds:
            time.sleep(0.5)
        process.send_signal(signal.SIGUSR1)  # libFuzzer finishes its input, prints its figures and exits with 0.
        return process.wait() == 0 and used >= seconds, used


def fuzz(folder, name, minutes):
    work = folder / "runs" / name
    corpus, log = work / "corpus", work / "log"
    corpus.mkdir(parents=True, exist_ok=True)
    for path in targets.inputs(name, corpus, ["seeds"] if any(corpus.iterdir()) else ["seeds", "more_seeds"]):
        if path.parent != corpus:
            shutil.copy(path, corpus)
    program = shutil.copy(folder / "tests" / f"{name}_fuzzer", work)  # A later build leaves this one's symbols alone.
    command = [program, corpus, f"-artifact_prefix={work}/", "-print_final_stats=1", "-timeout=0"]
    lasted, used = run_for(minutes * 60, command + options(name, work), log)

    text = log.read_text(errors="replace")
    executions = re.findall(r"number_of_executed_units: (\d+)", text) or [0]
    edges = re.findall(r" cov: (\d+)", text) or [0]
    finding = re.findall(r"Test unit written to (.*)", text)
    outcome = "no finding" if lasted else f"FINDING {finding[0]}; see {log}" if finding else f"STOPPED; see {log}"
    print(f"{name}: {used:.0f} s of CPU, {int(executions[-1]):,} executions, {edges[-1]} edges, {outcome}", flush=True)
    return lasted


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TARGET", help=f"any of {', '.join(targets.NAMES)} (default: all)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the ordinary build, which compiles seeds")
    parser.add_argument("--minutes", type=float, default=10, help="of processor time for each target (default: 10)")
    arguments = parser.parse_args()
    names = arguments.names or targets.NAMES
    if unknown := set(names) - set(targets.NAMES):
        parser.error(f"there is no target {unknown.pop()}; choose from {', '.join(targets.NAMES)}")
    os.environ["BUILD_UNDER_TEST"] = str(arguments.build.resolve())
    os.environ.setdefault("ASAN_OPTIONS", "malloc_context_size=8:quarantine_size_mb=32")  # Much quicker.
    folder = arguments.build.resolve() / "fuzz-parsers"
    build_fuzzers(folder, names)
    failures = [name for name in names if not fuzz(folder, name, arguments.minutes)]
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
