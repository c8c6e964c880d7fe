#include "cli/measured.h"

static int run(int argc, char **argv) {
  return measured_run(&sim_command, (Option){"full", .variable = "HEDDLE_FULL", .constant = "1"}, argc, argv);
}

const Command sim_command = {
    "sim", "Predict a program's time on a GPU, and say where its warps wait",
    "Usage: heddle sim [OPTIONS] PROGRAM [ARGS]\n"
    "       heddle sim diff [--threshold [NAME=]PERCENT]... OLD.json NEW.json\n\n"
    "Runs PROGRAM on a timing model, and reports cycles, hit rates and stall reasons for each kernel and line.\n"
    "Its events and clocks show the predicted time. The report goes to standard error. The status is the program's.\n"
    "PROGRAM may be a .cu file. Otherwise build it with -lineinfo. The GPU is an a100 unless you name another.\n"
    "Options stop at PROGRAM. Each overrides the variable beside it.\n\n" MEASURED_HELP
    "  --full                            HEDDLE_FULL=1   simulate every block, rather than a sample of a large "
    "grid\n" TARGET_HELP
    "\nExample:\n  heddle sim --device h100 transpose.cu\n  heddle sim --html report.html transpose.cu\n",
    run};
