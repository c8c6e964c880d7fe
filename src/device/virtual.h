// Virtual memory: reserved addresses, backing that has none, and mappings of one at the other. Each mapping is an
// object of the kind MEMORY_MAPPED. All of them outlive contexts. Any thread may call.
#pragma once
#include "device/memory.h"

enum { VIRTUAL_GRANULE_BYTES = HUGE_PAGE_BYTES };

// It is stored in exported files.
typedef struct Backing {
  uint64_t size;
  uint32_t ordinal; // Or HOST_ORDINAL.
  uint32_t exportable;
  uint32_t place, hints; // The API's.
} Backing;

typedef struct VirtualAddress {
  char *reservation;
  size_t reserved_bytes; // Zero if it is not reserved.
  Backing backing;       // Its size is zero if the address is not mapped.
  Handle handle;
  Grants grants;
} VirtualAddress;

// Sizes are whole pages, and `alignment` is zero or a power of two.
Status virtual_reserve(size_t size, size_t alignment, char *hint, char **start);
Status virtual_unreserve(char *start, size_t size);

// Backing lasts while it is mapped or held. Each of these but `release` and `describe` holds it once more.
Status virtual_create(Backing backing, Handle *handle);
Status virtual_import(int file, Handle *handle);
Status virtual_retain(const void *address, Handle *handle);
Status virtual_release(Handle handle);
Status virtual_describe(Handle handle, Backing *backing);

// The caller owns the new descriptor.
Status virtual_export(Handle handle, int *file);

// A new mapping is inaccessible. The other two take a range that whole mappings cover. Pages have one protection for
// the whole process, so every device gets the most that any was granted.
Status virtual_map(char *start, size_t size, Handle handle);
Status virtual_unmap(char *start, size_t size);
Status virtual_grant(char *start, size_t size, Grants mask, Grants grants);

VirtualAddress virtual_find(const void *address);
