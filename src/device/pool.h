// Hands out the memory that kernels use. It keeps no bookkeeping there and leaves a margin around it, since on
// a GPU a small overrun harms only a neighbouring buffer. The caller locks.
#pragma once
#include <stddef.h>
#include <stdint.h>

// A large buffer has a mapping to itself. A few that were given back are kept as spares, since new pages are slow.
enum { POOL_LARGE_BYTES = 1 << 20, POOL_SPARE_COUNT = 16, POOL_CLASS_COUNT = 4 * 18 };

typedef struct Pool {
  size_t alignment;
  char *next, *end; // What is left of the newest slab.
  struct FreeList {
    void **at;
    size_t count, capacity;
  } free[POOL_CLASS_COUNT];
  struct Spare {
    char *bytes;
    size_t size;
  } spares[POOL_SPARE_COUNT]; // Oldest first.
  size_t spare_bytes;
  uint32_t spare_count, large_count;
} Pool;

// Returns NULL if the system has no more. The bytes may be stale, unless the buffer is large and there are no spares.
void *pool_take(Pool *pool, size_t size);
void pool_give(Pool *pool, void *bytes, size_t size);
void pool_drop_spares(Pool *pool);
