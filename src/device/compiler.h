// Finds and calls the JIT. It is loaded on first use, so that a program that needs none never maps LLVM.
#pragma once
#include <limits.h>

#include "device/digest.h"
#include "jit/jit.h"

// Where the JIT would be loaded from. Returns false if it is missing.
bool compiler_find(char path[PATH_MAX]);

// Loads the JIT on the calling thread. `compiler_run` does so too, but a thread that may be in a library's
// constructor holds the loader's lock, and must do this before it waits for another thread to compile.
bool compiler_load(Error *error);
bool compiler_is_loaded(void);

// These describe the JIT that has been loaded.
bool compiler_build_id(Digest *id);
const char *compiler_llvm_path(void);

// Runs a request on a stack that is big enough for it, and waits. Any thread may call.
// Returns `*size` bytes for the caller to free, or NULL on an error.
void *compiler_run(const JitRequest *request, size_t *size, Error *error);

// LLVM's destructors must not run under a compilation. So whoever intercepts __cxa_atexit drops each
// registration for which this returns true, which lets the process exit at any time.
bool compiler_disowns_destructor(void);

// For the start of an exit. If LLVM's destructors will run, waits for compilations and holds back new ones.
void compiler_settle(void);
bool compiler_is_exiting(void);
