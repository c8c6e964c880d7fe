// Finds the PTX in a file: a program, a shared library, an object, a fatbin, or PTX itself.
#pragma once
#include <stddef.h>

#include "base/error.h"

// `text` lasts only for the call. `origin` is a name for messages.
typedef void PtxVisitor(const char *text, size_t size, const char *origin, void *context);

// Visits each module's PTX for a device of that compute capability. Fails if the file is damaged or has none.
bool device_code_visit(const char *path, unsigned capability, PtxVisitor *visit, void *context, Error *error);
