#include "api/versions.h"

#include <dlfcn.h>
#include <stdio.h>

#include "cuda_runtime_api.h"

// The version in exports.map tells our entry points from a shim's.
static void *find(const char *name) {
  void *entry = dlvsym(RTLD_DEFAULT, name, "HEDDLE");
  if (!entry) dlerror(); // The program must not find this error pending.
  return entry;
}

void *heddle_find_entry(const char *name, int major_version) {
  void *current = find(name);
  for (int version = major_version; current && version < CUDART_VERSION / 1000; version++) {
    char older_name[128];
    snprintf(older_name, sizeof older_name, "%s_until%d", name, version);
    void *older = find(older_name);
    if (older) return older;
  }
  return current;
}
