#include "device/names.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef char *Demangle(const char *mangled, char *buffer, size_t *size, int *status);

ReadableName readable_name(const char *mangled) {
  void *library = strncmp(mangled, "_Z", 2) ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
  Demangle *demangle = library ? (Demangle *)dlsym(library, "__cxa_demangle") : NULL;
  char *demangled = demangle ? demangle(mangled, NULL, NULL, NULL) : NULL;
  ReadableName name;
  snprintf(name.text, sizeof name.text, "%s", demangled ? demangled : mangled);
  free(demangled);
  return name;
}
