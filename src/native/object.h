// Maps one or more ELF objects, end to end, as LLVM writes them: a few read-only sections that refer to each other and
// to `native_symbol`'s functions. Doing this here is what lets compiled code run in a process without LLVM.
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct MappedObject {
  void *start;
  size_t size;
  const void *entry; // The address of the symbol that was asked for.
} MappedObject;

// `bytes` is aligned to 8. Damage gives an error rather than a wild access, but the code itself is taken on trust.
bool object_map(const void *bytes, size_t size, const char *entry, MappedObject *mapped, Error *error);

// The same for a single object whose undefined names `find` gives, or else 0. The object becomes an image for a
// debugger: its sections get their addresses, and those that are not mapped are relocated where they are.
typedef uintptr_t ObjectFinder(const char *name, const void *context);
bool object_map_with_image(void *bytes, size_t size, const char *entry, ObjectFinder *find, const void *context,
                           MappedObject *mapped, Error *error);

void object_unmap(MappedObject mapped);
