// The compiler driver: takes nvcc's command line, and builds with clang and Heddle's own headers. `folder` holds
// Heddle's libraries, and the headers are found from it. Compilers' messages go to standard error. Call from one
// thread.
#pragma once
#include "device/cache.h"

// Does what the arguments say. They end with NULL. An error with an empty message is one that a compiler has explained.
bool cc_run(char *const *arguments, const char *folder, Error *error);

bool cc_is_source(const char *path);

typedef struct CcProgram {
  const char *source;
  const char *const *tool_flags; // What the calling tool needs, ending with NULL. May be NULL.
  const char *user_flags;        // Words as a shell would split them. They come later, and so prevail. May be NULL.
  unsigned capability;           // To compile for, unless a flag names another.
  bool device_only;              // Gives PTX, so the source needs no `main`.
} CcProgram;

// Builds the program, unless the cache has it. `path` then names it in this process, up to and including an exec.
bool cc_build_cached(const CcProgram *program, const Cache *cache, const char *folder, char path[PATH_MAX],
                     Error *error);
