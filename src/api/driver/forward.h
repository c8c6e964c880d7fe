// Entry points of the driver API that differ from one of the runtime's only in name.
#pragma once
#include "api/driver.h"

// Pushes `context`, unless it is NULL or current already. Where the thread has none, the runtime would give it one for
// good, so that one is pushed instead.
Status driver_borrow_context(Context *context, bool *pushed);

static inline void driver_return_context(const bool *pushed) {
  if (*pushed) context_pop();
}

// Until the function returns, that context is current. Then the thread's stack is as it was.
#define BORROW(context)                                                                                                \
  __attribute__((cleanup(driver_return_context))) bool pushed = false;                                                 \
  CHECK(driver_borrow_context(context, &pushed))

// `needs` is AFTER_INIT or IN_CONTEXT.
#define FORWARD(needs, name, parameters, call)                                                                         \
  EXPORT CUresult name parameters {                                                                                    \
    DRIVER_##needs;                                                                                                    \
    BORROW(NULL);                                                                                                      \
    return call;                                                                                                       \
  }

// A default stream is the current context's, and any other brings its own. It records its error.
unsigned driver_context_of_stream(CUstream handle, Context **context);

#define DRIVER_IN_STREAM(stream)                                                                                       \
  DRIVER_AFTER_INIT;                                                                                                   \
  Context *streams_context;                                                                                            \
  TRY(driver_context_of_stream(stream, &streams_context));                                                             \
  BORROW(streams_context)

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
