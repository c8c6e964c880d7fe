// Runs the compilers and the linker. No shell sees their arguments.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "cc/job.h"

void fail_as_explained(void) { fail(ERROR_MALFORMED, "%s", ""); }

static void show_command(const Words *command) {
  fputs("#$", stderr);
  VEC_EACH (word, command) fprintf(stderr, strpbrk(word, " \t\"$&;<>()*") ? " '%s'" : " %s", word);
  fputc('\n', stderr);
}

// Without PATH, which cron and some graders leave out, g++ finds neither its own parts nor the linker.
static char *const *environment_for_compilers(Job *job) {
  if (getenv("PATH")) return environ;
  Words variables = {0};
  words_add(job, &variables, (const char *const *)environ);
  WORDS_ADD(job, &variables, "PATH=/usr/bin:/bin");
  VEC_PUSH(&job->arena, &variables, NULL);
  return (char *const *)variables.at;
}

static int spawn(Process *process, char *const *arguments, char *const *environment, int input) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, process->output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, process->messages, STDERR_FILENO);
  posix_spawnattr_t attributes;
  sigset_t signals;
  posix_spawnattr_init(&attributes);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE); // SIGXFSZ stays ignored, so a compiler names the file that it cannot write.
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  int problem = posix_spawnp(&process->id, process->name, &actions, &attributes, arguments, environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return problem;
}

Process process_start(Job *job, const Words *command) {
  INVARIANT(command->count);
  if (job->verbose || job->dry_run) show_command(command);
  if (job->dry_run) return (Process){0};
  char **arguments = NEW_ARRAY(&job->arena, char *, command->count + 1);
  VEC_EACH (word, command) arguments[word_index] = (char *)word;
  char *const *environment = environment_for_compilers(job);
  Process process = {command->at[0], .output = descriptor_above_streams(memfd_create("output", MFD_CLOEXEC)),
                     .messages = descriptor_above_streams(memfd_create("messages", MFD_CLOEXEC))};
  int ends[2];
  if (process.output < 0 || process.messages < 0 || pipe2(ends, O_CLOEXEC) != 0 ||
      (ends[1] = descriptor_above_streams(ends[1])) < 0)
    fail(ERROR_SYSTEM, "cannot run %s: %s", process.name, strerror(errno));
  int problem = spawn(&process, arguments, environment, ends[0]);
  close(ends[0]);
  process.input = ends[1];
  if (problem)
    fail(ERROR_SYSTEM, "cannot run %s: %s. Install it, or name another with HEDDLE_CLANG (for CUDA) or -ccbin",
         process.name, strerror(problem));
  return process;
}

static Text collect(Job *job, int descriptor) {
  off_t size = lseek(descriptor, 0, SEEK_END);
  INVARIANT(size >= 0);
  Text text = {arena_allocate(&job->arena, size + 1, 1), size};
  if (pread(descriptor, text.at, size, 0) != size) fail(ERROR_SYSTEM, "cannot read a compiler's output");
  close(descriptor);
  return text;
}

Outcome process_finish(Job *job, Process process, Text input) {
  if (job->dry_run) return (Outcome){true, {"", 0}, {"", 0}};
  descriptor_write(process.input, input); // It may have ended, with no need of this.
  close(process.input);
  int status;
  if (waitpid(process.id, &status, 0) < 0) fail(ERROR_SYSTEM, "lost %s: %s", process.name, strerror(errno));
  if (WIFSIGNALED(status) && WTERMSIG(status) != SIGINT)
    log_message("%s was stopped: %s", process.name, strsignal(WTERMSIG(status)));
  return (Outcome){status == 0, collect(job, process.output), collect(job, process.messages)};
}

Text process_run(Job *job, const Words *command, Text input) {
  Outcome outcome = process_finish(job, process_start(job, command), input);
  descriptor_write(STDERR_FILENO, outcome.messages);
  if (!outcome.succeeded) fail_as_explained();
  return outcome.output;
}
