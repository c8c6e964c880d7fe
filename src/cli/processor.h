// What this x86-64 processor can do.
#pragma once
#include "jit/jit.h"

enum { PROCESSOR_NAME_BYTES = 49 };

// Returns the maker's name for it, which lies within `buffer`.
const char *processor_name(char buffer[PROCESSOR_NAME_BYTES]);

// Fails unless it runs `cpu`.
bool processor_check(JitCpu cpu, Error *error);
