// What NVML's entry points share. Any thread may call.
#pragma once
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <stdbool.h>

#include "heddle/inventory.h"
#include "nvml.h"

// Each returns from the entry point unless all is well.
#define TRY(expression)                                                                                                \
  do {                                                                                                                 \
    nvmlReturn_t outcome = (expression);                                                                               \
    if (outcome) return outcome;                                                                                       \
  } while (0)
#define REQUIRE_VALID(condition) TRY((condition) ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT)

// Exports the function `name`, which this file defines, under an older version's name too.
#define ALIAS(older, name) extern __typeof__(name) older __attribute__((alias(#name)))

// Checks that NVML is initialised, then the caller's arguments and the handle, and finds what is known of its device.
nvmlReturn_t system_describe(nvmlDevice_t device, bool has_valid_arguments, heddleDeviceFacts *facts);

unsigned system_number_of(nvmlDevice_t device);

nvmlReturn_t system_give_text(const char *text, char *buffer, unsigned length);
