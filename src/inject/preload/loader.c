// Meets each file that the dynamic loader brings in, after it is relocated and before its constructors run.
//
// LD_AUDIT would offer that moment too, but it makes the loader lay out thread-local storage early, and then
// ThreadSanitizer, jemalloc and other libraries with much of it fail to load.
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>

#include "base/log.h"
#include "inject/preload/compilers.h"
#include "inject/preload/patch.h"
#include "inject/preload/process.h"
#include "inject/program.h"
#include "inject/x86_64.h"

typedef bool RuntimeAction(const Runtime *runtime, uintptr_t bias, const char *name, Error *error);

// A file that cannot be read holds no runtime, as far as anyone can tell.
static bool with_runtime(const char *path, const char *name, uintptr_t bias, RuntimeAction *action, Error *error) {
  Binary binary;
  Runtime runtime;
  int saved_errno = errno;
  bool done = true;
  if (binary_open(&binary, path, error)) {
    done = runtime_find(&binary, name, &runtime, error) &&
           (!action || !runtime.symbols.count || action(&runtime, bias, name, error));
    if (action == patch_runtime) compilers_patch(&binary, bias);
    binary_close(&binary);
  }
  errno = saved_errno;
  return done;
}

static bool is_executable(const struct link_map *object) { return !*object->l_name; }

static void visit(const struct link_map *object, RuntimeAction *action) {
  const char *name = is_executable(object) ? program_invocation_name : object->l_name;
  // AT_BASE is zero when the user ran the loader by name, and then the kernel's idea of the executable is the loader.
  const char *path = is_executable(object) && getauxval(AT_BASE) ? "/proc/self/exe" : name;
  Error error;
  if (!with_runtime(path, name, object->l_addr, action, &error)) process_refuse(&error);
}

static const struct link_map *object_at(void *address) {
  struct dl_find_object found;
  return _dl_find_object(address, &found) == 0 ? found.dlfo_link_map : NULL;
}

__attribute__((constructor)) static void patch_executable(void) {
  const struct link_map *object = object_at((void *)getauxval(AT_ENTRY));
  if (object) visit(object, patch_runtime);
}

// The C library's start files give every shared library an `_init` that calls this function, if anyone defines it.
// It is too late to fail a dlopen here, so a library that cannot be patched ends the process.
EXPORTED void __gmon_start__(void);
__attribute__((no_sanitize_address)) void __gmon_start__(void) {
#ifdef __SANITIZE_ADDRESS__
  extern void __asan_init(void);
  __asan_init(); // The sanitiser's own dependencies come here before it has started.
#endif
  const struct link_map *object = object_at(__builtin_return_address(0));
  if (object && !is_executable(object)) visit(object, patch_runtime);
}

static bool require_patched(const Runtime *runtime, uintptr_t bias, const char *name, Error *error) {
  return patch_is_applied(runtime, bias) ||
         error_set(error, ERROR_UNSUPPORTED,
                   "%s started its static CUDA runtime before Heddle could take its place. "
                   "Relink it with `-cudart shared`, or link without `-pg` and `-nostartfiles`",
                   name);
}

static bool is_version_of(const char *file, const char *library) {
  size_t length = strlen(library);
  return strncmp(file, library, length) == 0 && (file[length] == '\0' || file[length] == '.');
}

// Returns the name of our library that stands for NVIDIA's `file`, or NULL.
static const char *stand_in(const char *file) {
  if (is_version_of(file, "libcuda.so")) return "libcuda.so.1";
  if (is_version_of(file, "libcudart.so.11")) return "libcudart.so.11.0";
  if (is_version_of(file, "libcudart.so.12")) return "libcudart.so.12";
  if (is_version_of(file, "libcudart.so.13") || strcmp(file, "libcudart.so") == 0) return "libcudart.so.13";
  return NULL;
}

Detour choose_library(const char *path, int mode, void *caller);
__attribute__((used)) Detour choose_library(const char *path, int mode, void *caller) {
  static _Thread_local char substitute[PATH_MAX];
  Detour detour = {path, dlsym(RTLD_NEXT, "dlopen")};
  if (!path) return detour;
  const char *slash = strrchr(path, '/'), *ours = stand_in(slash ? slash + 1 : path);
  Error error;
  if (ours) {
    // Loading the driver is the first thing that NVIDIA's runtime does, so one that slipped past is caught here.
    const struct link_map *object = object_at(caller);
    if (object && strcmp(ours, "libcuda.so.1") == 0) visit(object, require_patched);
    snprintf(substitute, sizeof substitute, "%s/%s", process_library_folder(), ours);
    detour.argument = substitute;
  } else if (slash && !(mode & RTLD_NOLOAD) && !with_runtime(path, path, 0, NULL, &error)) {
    // Only a real failure sets dlerror, so the loader gets a path that cannot exist.
    log_message("%s", error.message);
    snprintf(substitute, sizeof substitute, "%s/(refused by Heddle)", path);
    detour.argument = substitute;
  }
  return detour;
}

// dlopen searches the RUNPATH of whoever called it, so it cannot be wrapped by an ordinary function.
DEFINE_DETOUR(dlopen, choose_library);
