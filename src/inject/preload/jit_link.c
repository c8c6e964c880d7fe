#include "inject/preload/jit_link.h"

#include <string.h>

#include "base/log.h"
#include "ptx/container.h"
#include "ptx/fatbin.h"

enum { INPUT_PTX = 2, INPUT_LTOIR }; // nvJitLink's own values.

typedef int Create(void **handle, uint32_t count, const char *const *options);
typedef int AddData(void *handle, int type, const void *bytes, size_t size, const char *name);
typedef int AddFile(void *handle, int type, const char *path);

// With line information a cubin keeps its PTX, even what the optimiser made of LTO-IR. The option -ptx would give that
// too, but only where every input is LTO-IR.
int linker_create(void **handle, uint32_t count, const char *const *options, const Linker *linker) {
  Create *create = (Create *)linker->original[LINKER_CREATE];
  const char *extended[count + 1];
  for (uint32_t i = 0; i < count; i++) {
    const char *option = extended[i] = options ? options[i] : NULL;
    if (!option || !strcmp(option, "-lineinfo") || !strcmp(option, "-g") || !strcmp(option, "-ptx"))
      return create(handle, count, options);
  }
  extended[count] = "-lineinfo";
  return create(handle, count + 1, extended);
}

// Gives nvJitLink an input's PTX in its place: it would prefer a fatbin's machine code, and a "cubin" that came from
// NVRTC is PTX here. Returns false if the input should go as it is, like a cubin that keeps its own. Destroys `code`.
static bool substitute(DeviceCode *code, const char *name, void *handle, const Linker *linker, int *result) {
  bool substitutes = code->texts.count && !code->lto_entries && !code->has_kept_text;
  for (uint32_t i = 0; substitutes && i < code->texts.count && !*result; i++) {
    PtxText text = code->texts.at[i];
    *result = ((AddData *)linker->original[LINKER_ADD_DATA])(handle, INPUT_PTX, text.at, text.size + 1, text.origin);
  }
  Error remedy;
  if (!code->texts.count && !code->lto_entries && code->lacking && !fatbin_lacks_ptx(&remedy, code->lacking))
    log_message("nvJitLink was given %s, whose functions will be missing: %s", name, remedy.message);
  container_destroy(code);
  return substitutes;
}

int linker_add_data(void *handle, int type, const void *bytes, size_t size, const char *name, const Linker *linker) {
  DeviceCode code = {0};
  Error left_to_linker;
  int result = 0;
  const char *origin = name ? name : "an input";
  if (bytes && type != INPUT_LTOIR) container_add(&code, bytes, size, origin, &left_to_linker);
  if (substitute(&code, origin, handle, linker, &result)) return result;
  return ((AddData *)linker->original[LINKER_ADD_DATA])(handle, type, bytes, size, name);
}

int linker_add_file(void *handle, int type, const char *path, const Linker *linker) {
  DeviceCode code = {0};
  Error left_to_linker;
  int result = 0;
  if (path && type != INPUT_LTOIR) container_add_file(&code, path, &left_to_linker);
  if (substitute(&code, path, handle, linker, &result)) return result;
  return ((AddFile *)linker->original[LINKER_ADD_FILE])(handle, type, path);
}
