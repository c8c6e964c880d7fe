#include "ir/device_calls.h"

#include <string.h>

const DeviceCallShape device_call_shapes[DEVICE_CALL_COUNT] = {
#define X(NAME, stem, words) {stem, words},
    DEVICE_CALLS(X)
#undef X
};

// Returns what follows the prefix, or NULL if the text does not start with it.
static const char *after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) != 0 ? NULL : text + strlen(prefix);
}

bool device_call_named(const char *symbol, DeviceCall *call) {
  const char *stem = after(symbol, "__cudaCDP2");
  if (!stem) stem = after(symbol, *symbol == '_' ? "__cuda" : "cuda");
  for (*call = 0; stem && *call < DEVICE_CALL_COUNT; ++*call) {
    const char *suffix = after(stem, device_call_shapes[*call].stem);
    if (suffix && (!*suffix || !strcmp(suffix, "_ptsz"))) return true;
  }
  return false;
}
