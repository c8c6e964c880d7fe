#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct Attempt {
  jmp_buf unwind;
  Error *error;
  struct Attempt *outer;
} Attempt;

static _Thread_local Attempt *innermost;

static void describe(Error *error, ErrorKind kind, const char *format, va_list values) {
  error->kind = kind;
  vsnprintf(error->message, sizeof error->message, format, values);
}

bool error_set(Error *error, ErrorKind kind, const char *format, ...) {
  va_list values;
  va_start(values, format);
  describe(error, kind, format, values);
  va_end(values);
  return false;
}

bool attempt(Error *error, void (*work)(void *), void *argument) {
  Attempt here = {.error = error, .outer = innermost};
  innermost = &here;
  if (setjmp(here.unwind)) {
    innermost = here.outer;
    return false;
  }
  work(argument);
  innermost = here.outer;
  return true;
}

void fail(ErrorKind kind, const char *format, ...) {
  va_list values;
  va_start(values, format);
  describe(innermost->error, kind, format, values);
  va_end(values);
  longjmp(innermost->unwind, 1);
}
