#include "cli/target.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/affixes.h"
#include "base/bits.h"
#include "base/files.h"
#include "base/log.h"
#include "cli/processor.h"
#include "device/model_file.h"
#include "inject/environment.h"
#include "inject/program.h"

// For a name that is no program. Sets the error, and returns true, if it is a source or has one beside it.
static bool explain_source(const char *name, Error *error) {
  char source[PATH_MAX];
  if (!file_is_regular(name)) {
    if (snprintf(source, sizeof source, "%s.cu", name) >= PATH_MAX || !file_is_regular(source)) return false;
    error_set(error, ERROR_NOT_FOUND, "there is no program %s. To build and run its source, write %s", name, source);
    return true;
  }
  if (!access(name, X_OK)) return false;
  ErrorKind kind = strchr(name, '/') ? ERROR_UNSUPPORTED : ERROR_NOT_FOUND;
  if (has_suffix(name, ".py")) error_set(error, kind, "%s is a Python script. Put `python` before it", name);
  else if (has_suffix(name, ".c") || has_suffix(name, ".cc") || has_suffix(name, ".cpp") || has_suffix(name, ".cxx"))
    error_set(error, kind, "%s is source, and only a .cu file is built for you. Build it with `heddle cc`", name);
  else return false;
  return true;
}

static bool locate(const char *name, char path[PATH_MAX], Error *error) {
  struct stat status;
  bool is_found = program_find(name, path);
  if ((!is_found || access(path, X_OK)) && explain_source(name, error)) return false;
  if (!is_found)
    return file_is_regular(name)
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
static void settle_device(const Command *command, const Settings *settings, const char *folder) {
  char path[PATH_MAX];
  if (!settings->device) return;
  command_model(command, settings, folder);
  if (model_file_is_path(settings->device) && realpath(settings->device, path))
    command_set_variable("HEDDLE_DEVICE", path);
}

bool target_prepare(Target *target, const Command *command, const Settings *settings, const char *const *source_flags,
                    Error *error) {
  char *name = *target->arguments;
  if (cc_is_source(name)) {
    if (!source_build(command, settings, (CcProgram){name, .tool_flags = source_flags}, target->path, error))
      return false;
    name[strlen(name) - strlen(".cu")] = '\0';
  } else if (!locate(name, target->path, error) || !program_check(target->path, false, error)) {
    return false;
  }
  if (!processor_check(settings->cpu, error) || !find_library_folder(target->folder, error) ||
      !check_libraries(target->folder, error))
    return false;
  settle_device(command, settings, target->folder);
  return true;
}

bool target_make_log(const char *variable, char path[PATH_MAX], Error *error) {
  const char *scratch = getenv("TMPDIR");
  snprintf(path, PATH_MAX, "%s/heddle-log-XXXXXX", scratch && *scratch == '/' ? scratch : "/tmp");
  int file = mkstemp(path);
  if (file < 0 || close(file))
    return error_set(error, ERROR_SYSTEM, "cannot make %s: %s. Set TMPDIR to a folder that you can write", path,
                     strerror(errno));
  command_set_variable(variable, path);
  return true;
}

void target_become(const Target *target, Error *error) {
  if (target->is_bare) execv(target->path, target->arguments);
  void *room = target->is_bare ? NULL : malloc(environment_room(environ, target->folder, NULL));
  if (room) execve(target->path, target->arguments, environment_cover(environ, target->folder, NULL, room));
  const char *remedy = errno == ENOEXEC  ? ". Name a built program, or a script that starts with #!"
                       : errno == ENOENT ? ". The interpreter or loader that it names is missing; install that"
                                         : "";
  error_set(error, ERROR_SYSTEM, "cannot run %s: %s%s", target->path, strerror(errno), remedy);
  free(room);
}

// The terminal's signals reach the child by themselves.
static int wait_for(pid_t child, const sigset_t *signals) {
  int status = 0;
  for (siginfo_t signal; !waitpid(child, &status, WNOHANG);)
    if (sigwaitinfo(signals, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code <= 0)
      kill(child, signal.si_signo);
  return status;
}

bool target_supervise(const Target *target, int *status, Error *error) {
  static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
  int refusal[2];
  if (pipe2(refusal, O_CLOEXEC)) return error_set(error, ERROR_SYSTEM, "cannot start a process: %s", strerror(errno));
  sigset_t signals, mask;
  sigemptyset(&signals);
  for (size_t i = 0; i < COUNT_OF(watched); i++) sigaddset(&signals, watched[i]);
  sigprocmask(SIG_BLOCK, &signals, &mask);
  sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
  pid_t child = fork();
  if (!child) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    target_become(target, error);
    _exit(write(refusal[1], error, sizeof *error) < 0 ? EXIT_FAILURE : STATUS_CANNOT_RUN);
  }
  if (child < 0) error_set(error, ERROR_SYSTEM, "cannot start a process: %s", strerror(errno));
  close(refusal[1]);
  bool started = child > 0 && read(refusal[0], error, sizeof *error) <= 0;
  close(refusal[0]);
  if (child > 0) *status = wait_for(child, &signals);
  // A reader of standard error that has gone must not keep the caller from writing its files.
  signal(SIGPIPE, SIG_IGN);
  return started;
}

void target_end_alike(int status) {
  if (!WIFSIGNALED(status)) exit(WEXITSTATUS(status));
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, WTERMSIG(status));
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  signal(WTERMSIG(status), SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &fatal, NULL);
  raise(WTERMSIG(status));
  exit(128 + WTERMSIG(status));
}

int target_refuse(const Error *error) {
  if (!*error->message) return EXIT_FAILURE;
  log_message("%s", error->message);
  return error->kind == ERROR_NOT_FOUND ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}
