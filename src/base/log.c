#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

void log_message(const char *format, ...) {
  char text[4096];
  va_list values;
  va_start(values, format);
  vsnprintf(text, sizeof text, format, values);
  va_end(values);
  fprintf(stderr, "heddle: %s\n", text);
}
