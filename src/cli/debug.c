// `heddle debug` starts the system's gdb with the plugin in data/gdb/. Only the program that gdb runs loads Heddle.
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/vec.h"
#include "cli/checked.h"
#include "cli/target.h"
#include "inject/program.h"

typedef VEC(char *) Arguments;

typedef struct Session {
  Arena arena;
  char **words;
  Target gdb, program;
  char scratch[PATH_MAX]; // Holds a source's executable, and the plugin's files.
  int status;
} Session;

static const Option options[] = {DEVICE_OPTIONS, {0}};

// gdb takes one dash or two, and any start of a name that no other shares.
static bool gdb_takes_value(const char *name) {
  static const char *const without[] = {"n", "r", "w", "f", "q"};
  static const char *const with[] = {"annotate",
                                     "baud",
                                     "cd",
                                     "command",
                                     "core",
                                     "D",
                                     "data-directory",
                                     "directory",
                                     "early-init-command",
                                     "early-init-eval-command",
                                     "eiex",
                                     "eix",
                                     "eval-command",
                                     "exec",
                                     "iex",
                                     "init-command",
                                     "init-eval-command",
                                     "interpreter",
                                     "ix",
                                     "l",
                                     "pid",
                                     "se",
                                     "symbols",
                                     "tty",
                                     "ui",
                                     "x"};
  for (size_t i = 0; i < COUNT_OF(without); i++)
    if (!strcmp(name, without[i])) return false;
  for (size_t i = 0; i < COUNT_OF(with); i++)
    if (!strncmp(name, with[i], strlen(name))) return true;
  return false;
}

// Deals the options out, and returns the words from PROGRAM on.
static char **sort_options(Arena *arena, char **words, Arguments *ours, Arguments *theirs) {
  for (; *words && **words == '-' && (*words)[1]; words++) {
    const char *word = *words, *name = word + (word[1] == '-' ? 2 : 1);
    if (!*name) return words + 1;
    if (!strcmp(name, "args")) continue;
    bool is_help = !strcmp(name, "help") || !strcmp(name, "h");
    Arguments *owner = is_help || command_option_words(options, word) ? ours : theirs;
    // Otherwise its value would be taken for the program. A shorter word may be gdb's, cut short.
    if (owner == theirs && !gdb_takes_value(name) && strlen(name) >= strlen("device"))
      command_refuse_misspelling(&debug_command, options, word);
    VEC_PUSH(arena, owner, is_help ? "--help" : *words);
    if (is_help || strchr(name, '=') || (owner == theirs && !gdb_takes_value(name))) continue;
    if (!*++words) command_misused(&debug_command, "%s needs a value", word);
    VEC_PUSH(arena, owner, *words);
  }
  return words;
}

static void find_gdb(Target *gdb) {
  if (!program_find("gdb", gdb->path)) fail(ERROR_NOT_FOUND, "gdb is not on PATH. Install the package gdb");
  FILE *answer = popen("gdb --configuration", "re"); // NOLINT(cert-env33-c): the command is a constant.
  bool lacks_python = false;
  for (char line[256]; answer && fgets(line, sizeof line, answer);)
    lacks_python |= !!strstr(line, "--without-python\n");
  if (answer) pclose(answer);
  if (lacks_python)
    fail(ERROR_UNSUPPORTED,
         "%s was built without Python, which Heddle's plugin needs. Install the package gdb, "
         "rather than gdb-minimal",
         gdb->path);
}

static void make_scratch(Session *session) {
  const char *parent = getenv("TMPDIR");
  char *folder = arena_format(&session->arena, "%s/heddle-debug-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
  if (!mkdtemp(folder))
    fail(ERROR_SYSTEM, "cannot make %s: %s. Set TMPDIR to a folder that you can write", folder, strerror(errno));
  snprintf(session->scratch, sizeof session->scratch, "%s", folder);
}

// A built source is in this process's memory, where gdb could neither name it nor run it twice.
static char *write_executable(Session *session) {
  char *path = arena_format(&session->arena, "%s/%s", session->scratch, basename(*session->program.arguments));
  int from = open(session->program.path, O_RDONLY | O_CLOEXEC);
  int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
  ssize_t sent = from < 0 || to < 0 ? -1 : 1;
  while (sent > 0) sent = sendfile(to, from, NULL, INT_MAX);
  if (sent || close(to) || close(from))
    fail(ERROR_SYSTEM, "cannot write %s: %s. Set TMPDIR to a folder with room", path, strerror(errno));
  return path;
}

static void debug(void *argument) {
  Session *session = argument;
  Arena *arena = &session->arena;
  Target *gdb = &session->gdb, *program = &session->program;
  Arguments ours = {0}, theirs = {0};
  VEC_PUSH(arena, &ours, "debug");
  // Each `-iex` runs before the program is read, and ours before the user's.
  static char *const start[] = {"gdb", "-q", "-iex",
                                "python import os, runpy; runpy.run_path(os.environ['HEDDLE_DEBUG_PLUGIN'])"};
  for (size_t i = 0; i < COUNT_OF(start); i++) VEC_PUSH(arena, &theirs, start[i]);
  program->arguments = sort_options(arena, session->words, &ours, &theirs);
  VEC_PUSH(arena, &ours, NULL);
  Settings settings;
  optind = 0;
  command_parse(&debug_command, options, OPTIONS_FIRST, (int)ours.count - 1, ours.at, &settings);
  // An editor names the program later.
  if (!*program->arguments && theirs.count == COUNT_OF(start))
    command_misused(&debug_command, "name a program or a .cu file to debug");

  find_gdb(gdb);
  Error error;
  bool is_source = *program->arguments && cc_is_source(*program->arguments);
  if (!find_library_folder(gdb->folder, &error) ||
      (*program->arguments && !target_prepare(program, &debug_command, &settings, checked_source_flags, &error)))
    fail(error.kind, "%s", error.message);
  const char *plugin = arena_format(arena, "%s/gdb/start.py", gdb->folder);
  if (access(plugin, R_OK) != 0) fail(ERROR_SYSTEM, "%s is missing. Build Heddle again with `make`", plugin);
  make_scratch(session);
  if (*program->arguments) {
    VEC_PUSH(arena, &theirs, "--args");
    VEC_PUSH(arena, &theirs, is_source ? write_executable(session) : program->path);
    for (char **word = program->arguments + 1; *word; word++) VEC_PUSH(arena, &theirs, *word);
  }
  VEC_PUSH(arena, &theirs, NULL);

  checked_host_options();
  command_set_variable("HEDDLE_DEBUG_PLUGIN", plugin);
  command_set_variable("HEDDLE_DEBUG_SCRATCH", session->scratch);
  gdb->arguments = theirs.at;
  if (!target_supervise(gdb, &session->status, &error)) fail(error.kind, "%s", error.message);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static int run(int argc, char **argv) {
  (void)argc;
  Session session = {.words = argv + 1, .gdb.is_bare = true};
  Error error;
  bool has_run = attempt(&error, debug, &session);
  if (*session.scratch) nftw(session.scratch, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
  arena_release(&session.arena);
  if (has_run) target_end_alike(session.status);
  return target_refuse(&error);
}

const Command debug_command = {
    "debug", "Step through a program and its kernels in gdb",
    "Usage: heddle debug [OPTIONS] PROGRAM [ARGS]\n\n"
    "Starts gdb on PROGRAM. Breakpoints, stepping and printing work in kernels, and a bad offset stops at its line.\n"
    "PROGRAM may be a .cu file, whose host buffers are then checked too. Otherwise build it with -g -G.\n"
    "In gdb, `help cuda` and `help info cuda` describe the commands for threads.\n"
    "Options stop at PROGRAM. Any but these, such as --batch, -ex, -x and -i=mi, is gdb's.\n\n" DEVICE_HELP
    "\nExample:\n  heddle debug reverse.cu\n  heddle debug -ex 'break 19 if threadIdx.x == 5' -ex run reverse.cu\n",
    run};
