// What the fuzz targets share.
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

// Each target defines this, and returns 0.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Reports a finding that no sanitiser would see.
#define FUZZ_REQUIRE(holds)                                                                                            \
  ((holds) ? (void)0 : (fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #holds), abort()))

// An input may be refused, but with a message, and never as a bug of ours. FUZZ_VERBOSE=1 shows why each one is.
void fuzz_check_refusal(const Error *error);
