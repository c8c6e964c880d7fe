// Finds and calls the JIT. It is loaded on first use, so that a program that needs none never maps LLVM.
#pragma once
#include "jit/jit.h"

// Runs a request on a stack that is big enough for it, and waits. Any thread may call.
// Returns `*size` bytes for the caller to free, or NULL on an error.
void *compiler_run(const JitRequest *request, size_t *size, Error *error);
