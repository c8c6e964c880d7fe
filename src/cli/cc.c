#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cc/cc.h"
#include "cli/command.h"

// After a flag such as -Xcompiler, the word is for another tool.
static bool asks_for_help(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    bool is_passed_on = !strncmp(argv[i - 1], "-X", 2) || (*argv[i - 1] == '-' && strstr(argv[i - 1], "-options"));
    if (!is_passed_on && (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h"))) return true;
  }
  return false;
}

static int run(int argc, char **argv) {
  if (asks_for_help(argc, argv)) {
    fputs(cc_command.help, stdout);
    return EXIT_SUCCESS;
  }
  char folder[PATH_MAX];
  Error error;
  if (find_library_folder(folder, &error) && cc_run(argv + 1, folder, &error)) return EXIT_SUCCESS;
  if (*error.message) log_message("%s", error.message);
  return EXIT_FAILURE;
}

const Command cc_command = {
    "cc", "Compile and link CUDA source, as nvcc does",
    "Usage: heddle cc [FLAGS] FILE...\n\n"
    "Builds .cu, .cpp and .c files, objects and archives with clang and Heddle's own headers. It takes nvcc's flags,\n"
    "and its programs run without `heddle run`.\n\n"
    "  -o FILE  -c  -dc  -dlink  -lib  -shared  -ptx  -fatbin  -E   what to make\n"
    "  -I DIR  -D NAME  -include FILE  -std=c++17  -x cu            how to read the source\n"
    "  -arch=sm_80  -gencode ...  -rdc=true  --use_fast_math        device code\n"
    "  -G  -lineinfo                                                debugging device code\n"
    "  -O2  -g  -Xcompiler FLAGS  -ccbin COMPILER                   host code\n"
    "  -L DIR  -l NAME  -Xlinker FLAGS                              linking\n"
    "  -M  -MM  -MD  -MMD  -MF FILE  -MT TARGET  -MP                rules for make\n"
    "  -v  --dryrun                                                 show the commands\n\n"
    "Example:\n  heddle cc -O2 vector_add.cu -o vector_add && ./vector_add\n",
    run};
