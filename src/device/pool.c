#include "device/pool.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/bits.h"
#include "device/host.h"

enum {
  SLAB_BYTES = 16 << 20,
  MARGIN_BYTES = 64 << 10,
  // Successive large buffers start this much further into their first huge page. Otherwise their equal indices
  // would compete for one set of every cache.
  STAGGER_BYTES = 2 * PAGE_BYTES + 768,
  STAGGER_STEPS = 15,
};

static char *map(size_t size) {
  void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return bytes == MAP_FAILED ? NULL : bytes;
}

static size_t large_mapping_bytes(size_t offset, size_t size) {
  return align_up(offset + size + MARGIN_BYTES, PAGE_BYTES);
}

static void *take_large(Pool *pool, size_t size) {
  size_t offset = (size_t)(pool->large_count++ % STAGGER_STEPS + 1) * STAGGER_BYTES;
  size_t length = large_mapping_bytes(offset, size);
  char *mapping = map(length + HUGE_PAGE_BYTES);
  if (!mapping) return NULL;
  size_t lead = -(uintptr_t)mapping % HUGE_PAGE_BYTES;
  if (lead) munmap(mapping, lead);
  munmap(mapping + lead + length, HUGE_PAGE_BYTES - lead);
  madvise(mapping + lead, length, MADV_HUGEPAGE);
  return mapping + lead + offset;
}

// Rounds `*size` up to one of four steps between powers of two, and returns that step's number.
static unsigned size_class(const Pool *pool, size_t *size) {
  size_t last = max_u64(align_up(*size, pool->alignment), 8) - 1;
  unsigned shift = bit_length(last) - 3;
  *size = ((last >> shift) + 1) << shift;
  return shift * 4 + (last >> shift & 3);
}

void *pool_take(Pool *pool, size_t size) {
  if (size >= POOL_LARGE_BYTES) return take_large(pool, size);
  struct FreeList *list = &pool->free[size_class(pool, &size)];
  if (list->count) return list->at[--list->count];
  if (size >= PAGE_BYTES) size += 3 * pool->alignment; // Staggers these too.
  if ((uintptr_t)pool->end - (uintptr_t)pool->next < size) {
    char *slab = map(SLAB_BYTES);
    if (!slab) return NULL;
    pool->next = slab + MARGIN_BYTES;
    pool->end = slab + SLAB_BYTES - MARGIN_BYTES;
  }
  pool->next += size;
  return pool->next - size;
}

void pool_give(Pool *pool, void *bytes, size_t size) {
  if (size >= POOL_LARGE_BYTES) {
    size_t offset = (uintptr_t)bytes % HUGE_PAGE_BYTES;
    munmap((char *)bytes - offset, large_mapping_bytes(offset, size));
    return;
  }
  struct FreeList *list = &pool->free[size_class(pool, &size)];
  if (list->count == list->capacity) {
    size_t capacity = list->capacity * 2 + 16;
    void **grown = realloc(list->at, capacity * sizeof *grown);
    if (!grown) return; // The buffer is lost, which beats failing a free.
    list->at = grown;
    list->capacity = capacity;
  }
  list->at[list->count++] = bytes;
}
