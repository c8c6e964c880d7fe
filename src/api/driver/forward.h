// Entry points of the driver API that differ from one of the runtime's only in name.
#pragma once
#include "api/driver.h"

// The runtime gives a thread that has no context one, and a call of the driver must not leave it with that.
static inline void restore_context(Context *const *context) { context_make_current(*context); }
#define KEEP_CONTEXT __attribute__((cleanup(restore_context))) Context *const callers_context = context_current()

// `needs` is AFTER_INIT or IN_CONTEXT.
#define FORWARD(needs, name, parameters, call)                                                                         \
  EXPORT CUresult name parameters {                                                                                    \
    DRIVER_##needs;                                                                                                    \
    KEEP_CONTEXT;                                                                                                      \
    return call;                                                                                                       \
  }

// A default stream is the current context's, and any other brings its own.
#define DRIVER_IN_STREAM(stream)                                                                                       \
  DRIVER_AFTER_INIT;                                                                                                   \
  KEEP_CONTEXT;                                                                                                        \
  REQUIRE((uintptr_t)(stream) > (uintptr_t)CU_STREAM_PER_THREAD || context_current(), CUDA_ERROR_INVALID_CONTEXT)

// Defines the call and its `_ptsz` twin. One of the parameters is named `stream`.
#define FORWARD_STREAM(name, parameters, call)                                                                         \
  EXPORT CUresult name parameters {                                                                                    \
    DRIVER_IN_STREAM(stream);                                                                                          \
    return call;                                                                                                       \
  }                                                                                                                    \
  EXPORT CUresult name##_ptsz parameters {                                                                             \
    stream = per_thread(stream);                                                                                       \
    DRIVER_IN_STREAM(stream);                                                                                          \
    return call;                                                                                                       \
  }
