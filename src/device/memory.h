// The table of every object that the device knows. A device address is a host address. Any thread may call.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "device/context.h"

typedef enum MemoryKind {
  MEMORY_DEVICE = 1 << 0,
  MEMORY_MANAGED = 1 << 1,
  MEMORY_PINNED = 1 << 2,
  MEMORY_REGISTERED = 1 << 3, // The program's own.
  MEMORY_VARIABLE = 1 << 4,
  MEMORY_MANAGED_VARIABLE = 1 << 5,
  MEMORY_HEAP = 1 << 6,   // From malloc in a kernel. It counts against LIMIT_HEAP.
  MEMORY_DOOMED = 1 << 7, // Device memory whose release is queued.
  MEMORY_GRAPH = 1 << 8,  // A graph's, which decides when it is live.
  MEMORY_ARRAY = 1 << 9,  // The texels of an array.
  MEMORY_ANY_MANAGED = MEMORY_MANAGED | MEMORY_MANAGED_VARIABLE,
  MEMORY_ANY_HOST = MEMORY_PINNED | MEMORY_REGISTERED,
  MEMORY_ANY_VARIABLE = MEMORY_VARIABLE | MEMORY_MANAGED_VARIABLE,
  MEMORY_DEVICE_ONLY = MEMORY_DEVICE | MEMORY_VARIABLE | MEMORY_HEAP | MEMORY_DOOMED | MEMORY_GRAPH | MEMORY_ARRAY,
} MemoryKind;

enum { MEMORY_ALIGNMENT = 256, MEMORY_PITCH_ALIGNMENT = 512 };

typedef struct MemoryObject {
  char *start;
  size_t size;
  MemoryKind kind;
  unsigned flags; // The API's.
  Context *context;
} MemoryObject;

// `size` is not zero. A variable of POOL_LARGE_BYTES or more starts as zeros.
Status memory_allocate(Context *context, MemoryKind kind, size_t size, unsigned flags, void **start);
Status memory_register(Context *context, void *start, size_t size, unsigned flags);

// Removes the object that starts there, if it is of one of those kinds. No queued work may still use it.
bool memory_release(void *start, MemoryKind kinds);

// Marks the device allocation that starts there as doomed, so that it cannot be released twice.
bool memory_doom(void *start);

// Returns the object that holds the address, or one whose kind is 0.
MemoryObject memory_find(const void *address);

static inline bool memory_holds(MemoryObject object, const void *address, size_t size) {
  return object.kind && size <= object.size - ((uintptr_t)address - (uintptr_t)object.start);
}

uint64_t memory_free_bytes(uint32_t ordinal);

// Whether any object has ever reached JIT_HUGE_BUFFER_BYTES.
bool memory_has_huge_buffers(void);

// Removes all that the context owns, but for variables.
void memory_reset(const Context *context);
