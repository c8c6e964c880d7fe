// Hands out the memory that kernels use. It keeps no bookkeeping there and leaves a margin around it, since on
// a GPU a small overrun harms only a neighbouring buffer. The caller locks.
#pragma once
#include <stddef.h>
#include <stdint.h>

// A large buffer has a mapping to itself.
enum { POOL_LARGE_BYTES = 1 << 20, POOL_CLASS_COUNT = 4 * 18 };

typedef struct Pool {
  size_t alignment;
  char *next, *end; // What is left of the newest slab.
  struct FreeList {
    void **at;
    size_t count, capacity;
  } free[POOL_CLASS_COUNT];
  uint32_t large_count;
} Pool;

// Returns NULL if the system has no more. The bytes of a buffer that is not large may be stale.
void *pool_take(Pool *pool, size_t size);
void pool_give(Pool *pool, void *bytes, size_t size);
