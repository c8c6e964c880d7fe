// What the tests of the PTX front end share.
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#undef fail // base/error.h has its own.

#include "ptx/ptx.h"

#define HEADER ".version 8.0 .target sm_80 .address_size 64\n"

#define complain(...) (print_error(__VA_ARGS__), _fail(__FILE__, __LINE__))

static inline void assert_error(const Error *error, ErrorKind kind, const char *part) {
  if (error->kind != kind || !strstr(error->message, part))
    complain("expected kind %d with \"%s\", but got %d: %s", kind, part, error->kind, error->message);
}

static inline PtxModule *parse(const char *text) {
  Error error;
  PtxModule *module = ptx_parse(text, strlen(text), "test.ptx", &error);
  if (!module) complain("%s", error.message);
  return module;
}
