// Fat binaries: the containers in which nvcc and clang embed device code.
#pragma once
#include <stddef.h>

#include "base/error.h"

// Returns the size of the fatbin at `bytes`, header included, or 0 if no whole one lies within `available`
// bytes. Pass SIZE_MAX for a fatbin that a running program registered, whose extent only its header gives.
size_t fatbin_size(const void *bytes, size_t available);

// Returns the PTX that suits a device of compute capability `capability` (80 for 8.0): the newest that is not
// newer than the device, or else the oldest. It is decompressed and NUL-terminated, and the caller frees it.
// Returns NULL on an error; its kind is ERROR_NOT_FOUND, and it names the flag to add, if there is no PTX.
char *fatbin_extract_ptx(const void *bytes, size_t size, unsigned capability, size_t *text_size, Error *error);
