// Maps one or more x86-64 ELF objects, end to end, as LLVM writes them: a few read-only sections that refer to each
// other and to `native_symbol`'s functions. Doing this here is what lets compiled code run in a process without LLVM.
#pragma once
#include <stddef.h>

#include "base/error.h"

typedef struct MappedObject {
  void *start;
  size_t size;
  const void *entry; // The address of the symbol that was asked for.
} MappedObject;

bool object_map(const void *bytes, size_t size, const char *entry, MappedObject *mapped, Error *error);
void object_unmap(MappedObject mapped);
