// Loads and runs what the JIT compiled, without LLVM.
#pragma once
#include "exec/launch.h"

// Maps an object from the JIT, which is not kept. Returns NULL on an error.
// Running the program needs a stack of NATIVE_STACK_BYTES.
Program *native_load(const void *object, size_t size, Error *error);

enum { NATIVE_STACK_BYTES = 64 << 20 };
