// What this processor can do.
#pragma once
#include "jit/jit.h"

enum { PROCESSOR_NAME_BYTES = 128 };

// Returns the maker's name for it, or else its architecture's. That lies within `buffer`.
const char *processor_name(char buffer[PROCESSOR_NAME_BYTES]);

// Fails unless it runs `cpu`.
bool processor_check(JitCpu cpu, Error *error);
