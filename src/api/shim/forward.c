// libcuda, or libcudart for major version MAJOR_VERSION. It has every name that NVIDIA's has, so any program loads;
// each leads to libheddle.so's entry point, or to a message that there is none.
#include "api/versions.h"

#if defined(__x86_64__) && !defined(PORTABLE_SHIM)
#include "api/shim/x86_64.h"
#else
#include "api/shim/portable.h"
#endif

#define FORWARD(name, missing) FORWARDING_ENTRY(name, target_of_##name, missing)
#define NAME(name)                                                                                                     \
  void *target_of_##name;                                                                                              \
  FORWARD(name, MISSING_CALL)
#include NAMES
#undef NAME

__attribute__((constructor)) static void find_targets(void) {
  static const struct {
    const char *name;
    void **target;
  } entries[] = {
#define NAME(name) {#name, &target_of_##name},
#include NAMES
#undef NAME
  };
  for (unsigned i = 0; i < sizeof entries / sizeof *entries; i++)
    *entries[i].target = heddle_find_entry(entries[i].name, MAJOR_VERSION);
}
