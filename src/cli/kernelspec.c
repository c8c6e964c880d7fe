#include "cli/kernelspec.h"

#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"

enum { SPEC_VERSION = 1 };

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

const char *kernelspec_home(Arena *arena, const char *prefix) {
  const char *folder;
  if (prefix) return arena_format(arena, "%s/share/jupyter/kernels", prefix);
  if ((folder = variable("JUPYTER_DATA_DIR"))) return arena_format(arena, "%s/kernels", folder);
  if ((folder = variable("XDG_DATA_HOME"))) return arena_format(arena, "%s/jupyter/kernels", folder);
  if ((folder = variable("HOME"))) return arena_format(arena, "%s/.local/share/jupyter/kernels", folder);
  fail(ERROR_NOT_FOUND, "HOME is not set. Set it or JUPYTER_DATA_DIR, or give --prefix");
}

static const char *own_file(Arena *arena, const char *folder) {
  const char *path = arena_format(arena, "%s/kernel.json", folder);
  json_t *spec = json_load_file(path, 0, NULL);
  bool is_ours = json_object_get(json_object_get(spec, "metadata"), "heddle");
  json_decref(spec);
  if (!is_ours && access(path, F_OK) == 0)
    fail(ERROR_UNSUPPORTED, "%s is not Heddle's, so it stays as it is. Give another --name, or remove it yourself",
         path);
  return path;
}

// NULL if some text is not UTF-8.
static json_t *describe(const char *heddle, const char *title, char *const *flags) {
  json_t *words = json_pack("[ssss]", heddle, "jupyter", "kernel", "{connection_file}");
  bool is_text = true;
  for (; *flags; flags++) is_text &= json_array_append_new(words, json_string(*flags)) == 0;
  json_array_append_new(words, json_string("--")); // Some clients add words of their own.
  // A signal would go to the whole process group, and so also to whatever a cell has started in the background.
  json_t *spec = json_pack("{so ss ss ss s{s{si}}}", "argv", words, "display_name", title, "language", "cuda",
                           "interrupt_mode", "message", "metadata", "heddle", "version", SPEC_VERSION);
  if (is_text) return spec;
  json_decref(spec);
  return NULL;
}

void kernelspec_write(Arena *arena, const char *folder, const char *title, char *const *flags) {
  char heddle[PATH_MAX];
  if (!realpath("/proc/self/exe", heddle)) fail(ERROR_SYSTEM, "cannot find Heddle's own executable. Mount /proc");
  const char *path = own_file(arena, folder), *draft = arena_format(arena, "%s.%d", path, getpid());
  make_folders(arena, folder);
  json_t *spec = describe(heddle, title, flags);
  bool is_text = spec, is_written = is_text && !json_dump_file(spec, draft, JSON_INDENT(2)) && !rename(draft, path);
  int reason = errno;
  json_decref(spec);
  if (is_written) return;
  unlink(draft);
  rmdir(folder);
  if (!is_text) fail(ERROR_MALFORMED, "Jupyter needs the flags, the title and the path %s to be UTF-8", heddle);
  fail(ERROR_SYSTEM, "cannot write %s: %s", path, strerror(reason));
}

void kernelspec_remove(Arena *arena, const char *folder) {
  const char *path = own_file(arena, folder);
  if (access(path, F_OK) != 0)
    fail(ERROR_NOT_FOUND, "there is no kernel in %s. Give the --name and --prefix that it was installed with", folder);
  if (unlink(path) != 0) fail(ERROR_SYSTEM, "cannot remove %s: %s", path, strerror(errno));
  rmdir(folder); // It stays if the user has added to it.
}
