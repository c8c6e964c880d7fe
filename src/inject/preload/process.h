// What the preloaded library knows of the process that it is in. Usable before any constructor has run.
#pragma once
#include "base/error.h"

#define EXPORTED __attribute__((visibility("default")))

// The folder of Heddle's libraries.
const char *process_library_folder(void);

// The HEDDLE_* variables that the process started with, ending with NULL.
char *const *process_settings(void);

// Reports that the process cannot go on under Heddle, and ends it.
_Noreturn void process_refuse(const Error *error);
