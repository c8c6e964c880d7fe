// Compiled once for each library. Gives every name in its list an entry, so that any program that links it loads.
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "heddle/library_work.h"
#include "libs/common/library.h"

#if defined(__x86_64__)
#include "libs/common/each/x86_64.h"
#else
#define WEAK_ENTRY(name, target)                                                                                       \
  __attribute__((weak)) int name(void) { return target(#name); }
#endif

// A loop must not flood the terminal. Names that share a slot may be said again.
static bool is_first_mention(const char *name) {
  enum { SLOTS = 251 };
  static const char *_Atomic said[SLOTS];
  return atomic_exchange(&said[(uintptr_t)name % SLOTS], name) != name;
}

int library_lacks(const char *name) {
  if (is_first_mention(name))
    heddleExplain("%s is not implemented in Heddle's %s, and NVIDIA's own needs a real GPU. The call fails as "
                  "\"not supported\"",
                  name, library_soname);
  return UNSUPPORTED_STATUS;
}

// For a copy of NVIDIA's library that is redirected here, and has more names.
int heddle_library_lacks(const char *name) __attribute__((alias("library_lacks")));

#define NAME(name) WEAK_ENTRY(name, library_lacks)
#include "names.inc"
