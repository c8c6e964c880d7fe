// What the driver's entry points share. They have the runtime's handles, so most of them translate their arguments and
// call the runtime's entry point. Each begins with one of the macros below, after which api.h serves it too.
#pragma once
#include "api/api.h"
#include "cuda.h"

int api_enter_driver(void);
void api_leave_driver(const int *depth);

// Whether the program has called cuInit, or used the runtime.
bool driver_is_initialised(void);

// Records why a call cannot work in `context`. NULL stands for the calling thread's, when that is missing or destroyed.
unsigned driver_check_context(const Context *context);

// Until the function returns, errors have the driver's codes and are not the runtime's last error.
#define DRIVER_ALWAYS __attribute__((cleanup(api_leave_driver), unused)) const int outer_depth = api_enter_driver()
#define DRIVER_AFTER_INIT                                                                                              \
  DRIVER_ALWAYS;                                                                                                       \
  REQUIRE(driver_is_initialised(), CUDA_ERROR_NOT_INITIALIZED);                                                        \
  CHECK(device_check_process())
#define DRIVER_IN_CONTEXT                                                                                              \
  DRIVER_AFTER_INIT;                                                                                                   \
  TRY(driver_check_context(context_current()))

// Exports the function `name`, which this file defines, under another name too.
#define DRIVER_ALIAS(other, name) EXPORT extern __typeof__(name) other __attribute__((alias(#name)))
