#include "device/compiler.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device/build_id.h"
#include "device/host.h"

static _Atomic(JitCompile *) compile;
static _Atomic(void *) inside_llvm;
static _Thread_local bool in_compiler;
static atomic_bool disowned, exiting;
static atomic_int compilations;
static _Atomic pid_t compiling_process; // A forked child inherits the count without the threads.

__attribute__((no_sanitize_thread)) bool compiler_disowns_destructor(void) {
  if (in_compiler) disowned = true;
  return in_compiler;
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

bool compiler_find(char path[PATH_MAX]) {
  if (find_from(host_file_at(&compile), "", path)) return true;
  char executable[PATH_MAX] = "";
  return readlink("/proc/self/exe", executable, sizeof executable - 1) > 0 &&
         find_from(executable, "../lib/heddle/", path);
}

static JitCompile *load(Error *error) {
  char path[PATH_MAX];
  if (!compiler_find(path)) {
    error_set(error, ERROR_SYSTEM, JIT_LIBRARY " is missing; rebuild Heddle, or run with --engine interp");
    return NULL;
  }
  in_compiler = true;
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  in_compiler = false;
  if (library) inside_llvm = dlsym(library, "LLVMGetVersion");
  JitCompile *entry = library ? (JitCompile *)dlsym(library, JIT_ENTRY) : NULL;
  if (!entry) error_set(error, ERROR_SYSTEM, "cannot load the JIT (%s); run with --engine interp", dlerror());
  return entry;
}

// Threads that race here each load the library. A lock of ours around the loader's could deadlock with it.
bool compiler_load(Error *error) {
  if (compile) return true;
  JitCompile *entry = load(error);
  // Registered after LLVM's destructors, so it runs before them.
  if (entry && !atomic_exchange(&compile, entry)) atexit(compiler_settle);
  return entry;
}

bool compiler_is_loaded(void) { return compile; }
bool compiler_build_id(Digest *id) { return build_id_at((void *)compile, id); }
const char *compiler_llvm_path(void) { return host_file_at(inside_llvm); }

typedef struct Call {
  const JitRequest *request;
  void *result;
  size_t size;
  Error *error;
} Call;

typedef struct Share {
  void (*work)(void *argument, unsigned number);
  void *argument;
  unsigned number;
} Share;

// Each share starts the next before it does its own.
static void *do_shares(void *argument) {
  const Share *own = argument;
  Share next = {own->work, own->argument, own->number - 1};
  pthread_t thread;
  in_compiler = true;
  bool started = own->number && host_start_thread(&thread, JIT_STACK_BYTES, do_shares, &next);
  own->work(own->argument, own->number);
  if (started) pthread_join(thread, NULL);
  else if (own->number) do_shares(&next);
  return NULL;
}

static void fan_out(void (*work)(void *, unsigned), void *argument, unsigned count) {
  do_shares(&(Share){work, argument, count - 1});
}

static void *call_compiler(void *argument) {
  Call *call = argument;
  JitCompile *entry = compile;
  in_compiler = true;
  JitRequest request = *call->request;
  request.fan_out = fan_out;
  call->result = entry(&request, &call->size, call->error);
  return NULL;
}

void *compiler_run(const JitRequest *request, size_t *size, Error *error) {
  Call call = {.request = request, .error = error};
  compiling_process = getpid();
  compilations++;
  if (exiting && compile && !disowned) error_set(error, ERROR_SYSTEM, "the process is exiting");
  else if (compiler_load(error) && !host_call_on_stack(JIT_STACK_BYTES, call_compiler, &call))
    error_set(error, ERROR_NO_MEMORY, "cannot start the compiler's thread; raise the limit on memory or processes");
  compilations--;
  *size = call.size;
  return call.result;
}
