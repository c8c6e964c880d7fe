#include "base/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

ReadableName readable_name(const char *mangled) {
  char *demangled = strncmp(mangled, "_Z", 2) ? NULL : __cxa_demangle(mangled, NULL, NULL, NULL);
  ReadableName name;
  snprintf(name.text, sizeof name.text, "%s", demangled ? demangled : mangled);
  free(demangled);
  return name;
}
