// `heddle run` becomes the program, so its streams, signals and exit status are the program's own.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/processor.h"
#include "cli/source.h"
#include "device/model_file.h"
#include "inject/environment.h"
#include "inject/program.h"

static bool locate(const char *name, char path[PATH_MAX], Error *error) {
  struct stat status;
  if (!program_find(name, path))
    return stat(name, &status) == 0 && S_ISREG(status.st_mode)
               ? error_set(error, ERROR_NOT_FOUND, "%s is not on PATH. To run the file here, write ./%s", name, name)
               : error_set(error, ERROR_NOT_FOUND, "%s: command not found. Give the program's path", name);
  if (stat(path, &status) != 0)
    return error_set(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_SYSTEM, "%s: %s. Check the program's path", path,
                     strerror(errno));
  if (!S_ISREG(status.st_mode))
    return error_set(error, ERROR_UNSUPPORTED, "%s is %s. Name the program itself", path,
                     S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
  if (access(path, X_OK) != 0)
    return error_set(error, ERROR_SYSTEM, "%s is not executable. If it is a program, `chmod +x` it", path);
  if (access(path, R_OK) != 0)
    return error_set(error, ERROR_SYSTEM, "%s is not readable, so Heddle cannot inspect it. `chmod +r` it", path);
  return true;
}

// The loader would only warn of a preload that it cannot find, and the program would then run without Heddle.
static bool check_libraries(const char *folder, Error *error) {
  if (strpbrk(folder, ":;$"))
    return error_set(error, ERROR_UNSUPPORTED,
                     "the dynamic loader cannot take a path with ':', ';' or '$'. Move Heddle out of %s", folder);
  const char *missing = environment_missing_library(folder);
  return !missing ||
         error_set(error, ERROR_SYSTEM, "%s/%s is missing. Build Heddle again with `make`", folder, missing);
}

// The program reads a device's file again, perhaps from another folder.
static void settle_device(const Settings *settings, const char *folder) {
  char path[PATH_MAX];
  if (!settings->device) return;
  command_model(&run_command, settings, folder);
  if (model_file_is_path(settings->device) && realpath(settings->device, path)) setenv("HEDDLE_DEVICE", path, true);
}

// A program that was built from source gets the name that it would have had beside that.
static bool find_program(const Settings *settings, char *name, char path[PATH_MAX], Error *error) {
  if (!cc_is_source(name)) return locate(name, path, error) && program_check(path, false, error);
  static const char *const flags[] = {"-O2", "-lineinfo", NULL};
  if (!source_build(&run_command, settings, (CcProgram){name, .tool_flags = flags}, path, error)) return false;
  name[strlen(name) - strlen(".cu")] = '\0';
  return true;
}

// Returns only if it fails.
static void execute(const char *path, char **arguments, const char *folder, Error *error) {
  void *room = malloc(environment_room(environ, folder, NULL));
  if (room) execve(path, arguments, environment_cover(environ, folder, NULL, room));
  const char *remedy = errno == ENOEXEC  ? ". Name a built program, or a script that starts with #!"
                       : errno == ENOENT ? ". The interpreter or loader that it names is missing; install that"
                                         : "";
  error_set(error, ERROR_SYSTEM, "cannot run %s: %s%s", path, strerror(errno), remedy);
  free(room);
}

static int run(int argc, char **argv) {
  static const Option options[] = {{"engine", .variable = "HEDDLE_ENGINE"},
                                   {"threads", .variable = "HEDDLE_THREADS"},
                                   {"device", .variable = "HEDDLE_DEVICE"},
                                   {"devices", .variable = "HEDDLE_DEVICES"},
                                   {"cpu", .variable = "HEDDLE_CPU"},
                                   {"disable", .variable = "HEDDLE_DISABLE"},
                                   {"stats", .variable = "HEDDLE_STATS", .constant = "1"},
                                   CC_FLAGS_OPTION,
                                   {0}};
  Settings settings;
  char **arguments = command_parse(&run_command, options, OPTIONS_FIRST, argc, argv, &settings);
  if (!*arguments) command_misused(&run_command, "name a program to run");

  char path[PATH_MAX], folder[PATH_MAX];
  Error error;
  if (find_program(&settings, *arguments, path, &error) && processor_check(settings.cpu, &error) &&
      find_library_folder(folder, &error) && check_libraries(folder, &error)) {
    settle_device(&settings, folder);
    execute(path, arguments, folder, &error);
  }
  if (!*error.message) return EXIT_FAILURE;
  log_message("%s", error.message);
  return error.kind == ERROR_NOT_FOUND ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

const Command run_command = {
    "run", "Run a program, with its CUDA kernels on the CPU",
    "Usage: heddle run [OPTIONS] PROGRAM [ARGS]\n\n"
    "Runs PROGRAM, and any programs that it starts, with their CUDA kernels on the CPU.\n"
    "PROGRAM may be a .cu file, which is built first unless the cache has it.\n"
    "Options stop at PROGRAM. Each overrides the variable beside it.\n\n"
    "  --engine auto|jit|interp          HEDDLE_ENGINE   jit never falls back to the interpreter\n"
    "  --threads N                       HEDDLE_THREADS  worker threads (default: one for each core)\n"
    "  --device NAME|FILE                HEDDLE_DEVICE   a GPU to present, with its limits; `heddle info` lists them\n"
    "  --devices N                       HEDDLE_DEVICES  how many devices there are (default: 1)\n"
    "  --cpu host|avx512|avx2|baseline   HEDDLE_CPU      the instructions that the JIT may use\n"
    "  --disable NAME,...|all            HEDDLE_DISABLE  optimisations to switch off; `heddle info` lists them\n"
    "  --stats                           HEDDLE_STATS=1  at exit, show each kernel's time, engine and slow paths\n"
    "  --cc-flags FLAGS                  HEDDLE_CC_FLAGS flags and further files for `heddle cc`\n\n"
    "Example:\n  heddle run vector_add.cu\n  heddle run --threads 4 ./simulation input.txt\n",
    run};
