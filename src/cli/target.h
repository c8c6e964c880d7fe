// The program that a command runs under Heddle, whether it is named by its path, on PATH or by its source.
#pragma once
#include "cli/source.h"

// For a command's table of options, and for its help. Under a debugger, kernels have no limit on their time.
#define DEVICE_OPTIONS                                                                                                 \
  {"threads", .variable = "HEDDLE_THREADS"}, {"device", .variable = "HEDDLE_DEVICE"},                                  \
      {"devices", .variable = "HEDDLE_DEVICES"}, CC_FLAGS_OPTION
#define DEVICE_HELP                                                                                                    \
  "  --threads N                       HEDDLE_THREADS  worker threads (default: one for each core)\n"                  \
  "  --device NAME|FILE                HEDDLE_DEVICE   a GPU to present, with its limits; `heddle info` lists them\n"  \
  "  --devices N                       HEDDLE_DEVICES  how many devices there are (default: 1)\n"                      \
  "  --cc-flags FLAGS                  HEDDLE_CC_FLAGS flags and further files for `heddle cc`\n"
#define TARGET_OPTIONS {"timeout", .variable = "HEDDLE_TIMEOUT"}, DEVICE_OPTIONS
#define TARGET_HELP                                                                                                    \
  "  --timeout SECONDS                 HEDDLE_TIMEOUT  stop a kernel that runs for longer, and say where it "          \
  "was\n" DEVICE_HELP

typedef struct Target {
  char **arguments; // The first names the program. A source's name loses its ending.
  char path[PATH_MAX], folder[PATH_MAX];
  bool is_bare; // It runs without Heddle, as a debugger does.
} Target;

// Finds the program, or builds it with the command's `source_flags`, and makes sure that Heddle can get into it.
bool target_prepare(Target *target, const Command *command, const Settings *settings, const char *const *source_flags,
                    Error *error);

// Makes an empty file for the program's processes to append to, and names it in `variable`. The caller removes it.
bool target_make_log(const char *variable, char path[PATH_MAX], Error *error);

// Becomes the program. Returns only if it fails.
void target_become(const Target *target, Error *error);

// Runs the program as a child, passes signals on to it, and gives its status as `waitpid` does.
bool target_supervise(const Target *target, int *status, Error *error);

// Ends this process as the child ended.
_Noreturn void target_end_alike(int status);

// Says why one of these failed, and returns the exit status for that.
int target_refuse(const Error *error);
