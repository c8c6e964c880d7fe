// libcuda.so.1. Heddle has no driver API yet; this says so, and keeps programs from reaching NVIDIA's.
#include <stdatomic.h>

#include "base/log.h"
#include "driver_types.h"

// The driver's codes for these two errors are the runtime's.
static int refuse(const char *name) {
  static atomic_flag told = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&told))
    log_message("the program calls %s, but the CUDA driver API is not implemented yet; use the runtime API", name);
  return cudaErrorNotSupported;
}

// Programs print these without checking that they were set.
static int describe(int error, const char **result, const char *text) {
  if (!result) return cudaErrorInvalidValue;
  *result = error == cudaErrorNotSupported ? text : NULL;
  return *result ? cudaSuccess : cudaErrorInvalidValue;
}

#pragma GCC visibility push(default)

int cuGetErrorName(int error, const char **name) { return describe(error, name, "CUDA_ERROR_NOT_SUPPORTED"); }
int cuGetErrorString(int error, const char **text) { return describe(error, text, "operation not supported"); }

#define NAME(name)                                                                                                     \
  int name(void) { return refuse(#name); }
#include NAMES
