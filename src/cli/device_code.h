// Finds the PTX in a file: a program, a shared library, an object, an archive, a fatbin, a cubin, or PTX itself.
#pragma once
#include <stddef.h>

#include "ptx/ptx.h"

// A module has several texts if it was compiled as relocatable code. They last only for the call.
typedef void PtxVisitor(const PtxText *texts, size_t count, void *context);

// Visits each module's PTX for a device of that compute capability. Fails if the file is damaged or has none.
// Messages call it `name`.
bool device_code_visit(const char *path, const char *name, unsigned capability, PtxVisitor *visit, void *context,
                       Error *error);
