// Keeps Heddle in the programs that this one starts, even if it gives them an environment of its own making,
// and refuses those that Heddle cannot get into. Callers may be between vfork and exec, so memory is on the stack.
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "inject/environment.h"
#include "inject/preload/process.h"
#include "inject/program.h"

#define COVERED(environment)                                                                                           \
  environment_cover(environment, process_library_folder(), process_settings(),                                         \
                    alloca(environment_room(environment, process_library_folder(), process_settings())))

static struct {
  __typeof__(execve) *execve, *execvpe;
  __typeof__(fexecve) *fexecve;
  __typeof__(execveat) *execveat;
  __typeof__(posix_spawn) *posix_spawn, *posix_spawnp;
} next;

// Also called on each use, because another library's constructor may start a program before ours has run.
__attribute__((constructor)) static void find_next(void) {
  if (next.posix_spawnp) return;
#define FIND(name) next.name = (__typeof__(next.name))dlsym(RTLD_NEXT, #name)
  FIND(execve), FIND(execvpe), FIND(fexecve), FIND(execveat), FIND(posix_spawn), FIND(posix_spawnp);
#undef FIND
}

static bool admit(const char *name, bool search, Error *error) {
  char path[PATH_MAX];
  find_next();
  if (search && !program_find(name, path)) return true; // The exec will say so.
  return program_check(search ? path : name, true, error);
}

// The process was about to give way to the program, so it ends in the program's place.
static void admit_or_end(const char *name, bool search) {
  Error error;
  if (!admit(name, search, &error)) process_refuse(&error);
}

static int execute(const char *name, bool search, char *const *arguments, char *const *environment) {
  admit_or_end(name, search);
  return (search ? next.execvpe : next.execve)(name, arguments, COVERED(environment));
}

static int spawn(pid_t *child, const char *name, bool search, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const *arguments, char *const *environment) {
  Error error;
  if (admit(name, search, &error))
    return (search ? next.posix_spawnp : next.posix_spawn)(child, name, actions, attributes, arguments,
                                                           COVERED(environment));
  log_message("%s", error.message);
  return EPERM;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
EXPORTED int execve(const char *path, char *const arguments[], char *const environment[]) {
  return execute(path, false, arguments, environment);
}

EXPORTED int execvpe(const char *name, char *const arguments[], char *const environment[]) {
  return execute(name, true, arguments, environment);
}

EXPORTED int execv(const char *path, char *const arguments[]) { return execute(path, false, arguments, environ); }
EXPORTED int execvp(const char *name, char *const arguments[]) { return execute(name, true, arguments, environ); }

EXPORTED int fexecve(int descriptor, char *const arguments[], char *const environment[]) {
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
  admit_or_end(path, false);
  return next.fexecve(descriptor, arguments, COVERED(environment));
}

EXPORTED int execveat(int folder, const char *name, char *const arguments[], char *const environment[], int flags) {
  char path[PATH_MAX];
  bool is_in_folder = folder != AT_FDCWD && *name != '/';
  if (is_in_folder) snprintf(path, sizeof path, "/proc/self/fd/%d%s%s", folder, *name ? "/" : "", name);
  admit_or_end(is_in_folder ? path : name, false);
  return next.execveat(folder, name, arguments, COVERED(environment), flags);
}

#define DEFINE_EXEC_OF_LIST(NAME, search, environment)                                                                 \
  EXPORTED int NAME(const char *name, const char *first, ...) {                                                        \
    va_list rest;                                                                                                      \
    size_t count = 1;                                                                                                  \
    va_start(rest, first);                                                                                             \
    for (const char *argument = first; argument; count++) argument = va_arg(rest, const char *);                       \
    va_end(rest);                                                                                                      \
    char *arguments[count];                                                                                            \
    va_start(rest, first);                                                                                             \
    for (size_t i = 0; i < count; i++) arguments[i] = i ? va_arg(rest, char *) : (char *)first;                        \
    int result = execute(name, search, arguments, environment);                                                        \
    va_end(rest);                                                                                                      \
    return result;                                                                                                     \
  }

DEFINE_EXEC_OF_LIST(execl, false, environ)
DEFINE_EXEC_OF_LIST(execlp, true, environ)
DEFINE_EXEC_OF_LIST(execle, false, va_arg(rest, char **))

#define DEFINE_SPAWN(NAME, search)                                                                                     \
  EXPORTED int NAME(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,                         \
                    const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {         \
    return spawn(child, name, search, actions, attributes, arguments, environment);                                    \
  }

DEFINE_SPAWN(posix_spawn, false)
DEFINE_SPAWN(posix_spawnp, true)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
