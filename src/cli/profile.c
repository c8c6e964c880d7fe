#include "cli/measured.h"

static int run(int argc, char **argv) { return measured_run(&profile_command, (Option){0}, argc, argv); }

const Command profile_command = {
    "profile", "Count what a program's kernels would do on a GPU, and say what slows them",
    "Usage: heddle profile [OPTIONS] PROGRAM [ARGS]\n"
    "       heddle profile diff [--threshold [NAME=]PERCENT]... OLD.json NEW.json\n\n"
    "Runs PROGRAM, and counts instructions, memory requests, bank conflicts and divergence for each kernel and line.\n"
    "The report goes to standard error, and ends with advice. The status is the program's.\n"
    "PROGRAM may be a .cu file. Otherwise build it with -lineinfo. The GPU is an a100 unless you name another.\n"
    "Options stop at PROGRAM. Each overrides the variable beside it.\n\n" MEASURED_HELP TARGET_HELP
    "\nExample:\n  heddle profile transpose.cu\n  heddle profile --kernel tiled --html report.html transpose.cu\n",
    run};
