// Finds a copy of NVIDIA's runtime inside an executable or a shared library.
#pragma once
#include "inject/binary.h"

typedef struct Runtime {
  Symbols symbols;      // The table that names its entry points. Empty if the file holds no runtime.
  uint64_t first, last; // The addresses, as linked, of the lowest and the highest of them.
  unsigned major;       // 13 for CUDA 13.
} Runtime;

// Whether the file holds the runtime's code, with or without its symbols.
bool runtime_is_inside(const Binary *binary);

// For a dynamically linked file. Fails if it holds a runtime whose entry points have lost their names.
// Messages call the file `name`.
bool runtime_find(const Binary *binary, const char *name, Runtime *runtime, Error *error);

// Whether that symbol of `runtime->symbols` is one of the runtime's entry points.
bool runtime_is_entry(const Runtime *runtime, size_t index);
