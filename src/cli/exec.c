// `heddle exec` becomes the command, which then finds Heddle wherever it looks for NVIDIA's toolkit.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/log.h"
#include "cli/command.h"
#include "inject/program.h"

typedef struct Launch {
  Arena arena;
  const char *folder;
  char **arguments;
} Launch;

static void put_first(Arena *arena, const char *variable, const char *folder, const char *if_unset) {
  const char *list = getenv(variable);
  if (!list) list = if_unset;
  command_set_variable(variable, arena_format(arena, "%s%s%s", folder, *list ? ":" : "", list));
}

static void become_command(void *argument) {
  Launch *launch = argument;
  Arena *arena = &launch->arena;
  if (strchr(launch->folder, ':'))
    fail(ERROR_UNSUPPORTED, "PATH cannot hold a folder with ':'. Move Heddle out of %s", launch->folder);
  const char *toolkit = arena_format(arena, "%s/toolkit", launch->folder);
  command_set_variable("CUDA_HOME", toolkit);
  command_set_variable("CUDA_PATH", toolkit);
  command_set_variable("CUDACXX", arena_format(arena, "%s/bin/nvcc", toolkit));
  put_first(arena, "PATH", arena_format(arena, "%s/bin", toolkit), "/bin:/usr/bin");
  // For a project that compiles or links with the host's compiler.
  put_first(arena, "CPATH", arena_format(arena, "%s/include", toolkit), "");
  put_first(arena, "LIBRARY_PATH", arena_format(arena, "%s/lib64", toolkit), "");
  put_first(arena, "LD_LIBRARY_PATH", launch->folder, "");
  execvp(*launch->arguments, launch->arguments);
  fail(errno == ENOENT ? ERROR_NOT_FOUND : ERROR_SYSTEM, "cannot run %s: %s", *launch->arguments, strerror(errno));
}

static int run(int argc, char **argv) {
  Settings settings;
  char folder[PATH_MAX];
  Launch launch = {.folder = folder};
  launch.arguments = command_parse(&exec_command, (const Option[]){{0}}, OPTIONS_FIRST, argc, argv, &settings);
  if (!*launch.arguments) command_misused(&exec_command, "name a command to run");
  Error error;
  if (find_library_folder(folder, &error)) attempt(&error, become_command, &launch);
  arena_release(&launch.arena);
  log_message("%s", error.message);
  return error.kind == ERROR_NOT_FOUND ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

const Command exec_command = {
    "exec", "Run a build tool, with `heddle cc` as its nvcc",
    "Usage: heddle exec COMMAND [ARGS]\n\n"
    "Runs COMMAND with an nvcc on PATH that is `heddle cc`. CUDA_HOME, CUDA_PATH and CUDACXX lead to a folder in the\n"
    "shape of NVIDIA's toolkit, whose headers and libraries the host's compiler finds too.\n\n"
    "Example:\n  heddle exec make\n",
    run};
