#include "device/compiler.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device/host.h"

static JitCompile *compile;
static Error load_error;
static _Thread_local bool on_compiler_thread;
static atomic_bool disowned, exiting;
static atomic_int compilations;
static _Atomic pid_t compiling_process; // A forked child inherits the count without the threads.

bool compiler_disowns_destructor(void) {
  if (on_compiler_thread) disowned = true;
  return on_compiler_thread;
}

void compiler_settle(void) {
  exiting = true;
  while (compilations && !disowned && compiling_process == getpid()) usleep(1000);
}

bool compiler_is_exiting(void) { return exiting; }

// Looks for the JIT at `relative` from the folder that holds `file`.
static bool find_from(const char *file, const char *relative, char path[PATH_MAX]) {
  const char *slash = strrchr(file, '/');
  if (!slash) return false;
  snprintf(path, PATH_MAX, "%.*s/%s" JIT_LIBRARY, (int)(slash - file), file, relative);
  return !access(path, F_OK);
}

static bool find(char path[PATH_MAX]) {
  Dl_info self;
  if (dladdr(&load_error, &self) && find_from(self.dli_fname, "", path)) return true;
  char executable[PATH_MAX] = "";
  return readlink("/proc/self/exe", executable, sizeof executable - 1) > 0 &&
         find_from(executable, "../lib/heddle/", path);
}

static void load(void) {
  char path[PATH_MAX];
  if (!find(path)) {
    error_set(&load_error, ERROR_SYSTEM, JIT_LIBRARY " is missing; rebuild Heddle, or run with --engine interp");
    return;
  }
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (library) compile = (JitCompile *)dlsym(library, JIT_ENTRY);
  on_compiler_thread = false;
  atexit(compiler_settle); // Registered after LLVM's destructors, so it runs before them.
  on_compiler_thread = true;
  if (!compile) error_set(&load_error, ERROR_SYSTEM, "cannot load the JIT (%s); run with --engine interp", dlerror());
}

typedef struct Call {
  const JitRequest *request;
  void *result;
  size_t size;
  Error *error;
} Call;

static void *call_compiler(void *argument) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  Call *call = argument;
  on_compiler_thread = true;
  pthread_once(&once, load);
  if (compile) call->result = compile(call->request, &call->size, call->error);
  else *call->error = load_error;
  return NULL;
}

void *compiler_run(const JitRequest *request, size_t *size, Error *error) {
  Call call = {.request = request, .error = error};
  compiling_process = getpid();
  compilations++;
  if (exiting && compile && !disowned) error_set(error, ERROR_SYSTEM, "the process is exiting");
  else if (!host_call_on_stack(JIT_STACK_BYTES, call_compiler, &call))
    error_set(error, ERROR_NO_MEMORY, "cannot start the compiler's thread; raise the limit on memory or processes");
  compilations--;
  *size = call.size;
  return call.result;
}
