// From an LLVM module to an object or a listing.
#pragma once
#include <llvm-c/Core.h>

#include "jit/target.h"

typedef struct Bytes {
  char *at; // For the caller to free. Text ends with a NUL, which `size` leaves out.
  size_t size;
} Bytes;

// The module is changed, and stays the caller's.
bool backend_run(LLVMModuleRef module, Target target, JitOutput kind, Bytes *output, Error *error);

// The same for an object, shared among the request's threads if the module is large enough to gain by that.
bool backend_run_shared(LLVMModuleRef module, Target target, const JitRequest *request, Bytes *output, Error *error);
