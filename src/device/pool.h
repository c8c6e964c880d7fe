// Hands out the memory that kernels use. It keeps no bookkeeping there and leaves a margin around it, since on
// a GPU a small overrun harms only a neighbouring buffer. The caller locks.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A large buffer has a mapping to itself. A few that were given back are kept as spares, since new pages are slow.
enum { POOL_LARGE_BYTES = 1 << 20, POOL_SPARE_COUNT = 16, POOL_CLASS_COUNT = 4 * 18 };

enum { POOL_FILE_COUNT = 24 };

// The `size` bytes at `start` are the first of a shared file, which is a POOL_TRAILER_SHARE longer, for its owner's
// use.
enum { POOL_TRAILER_SHARE = 32 };
typedef struct PoolFile {
  char *start;
  size_t size;
  int file;
} PoolFile;

typedef struct Pool {
  size_t alignment;
  bool low; // Its addresses fit in 32 bits.
  // Its slabs are shared files from the start, since a page that holds several buffers is never safe to move. Each is
  // twice the last, so they take few descriptors.
  bool shareable;
  PoolFile files[POOL_FILE_COUNT];
  uint32_t file_count;
  struct Slab {
    char *start;
    size_t size;
    struct Slab *older;
  } *slabs;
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

// Whether the address is in a slab or a spare.
bool pool_holds(const Pool *pool, const void *address);

// The slab that holds a small buffer. Its `start` is NULL if that is not a shared file.
PoolFile pool_file_of(const Pool *pool, const void *bytes);

// Moves whole pages into a file of their own, in place. Its `start` is NULL if that fails.
PoolFile pool_move_pages(char *pages, size_t size);

// Moves a large buffer into a file of its own, in place. Then it must go to `pool_drop_file`, and not back to its pool.
PoolFile pool_move_to_file(void *bytes, size_t size);
void pool_drop_file(PoolFile file);

// Reserves inaccessible addresses. `alignment` is a power of two, and at least a page. NULL if there are none.
char *pool_reserve(size_t size, size_t alignment, bool low);
