#include "device/pool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/bits.h"
#include "device/host.h"
#include "device/shared_file.h"
#include "exec/displacement.h"

enum {
  SLAB_BYTES = 16 << 20,
  MOST_SPARE_BYTES = 64 << 20,
  MARGIN_BYTES = 64 << 10,
  // Successive large buffers start this much further into their first huge page. Otherwise their equal indices
  // would compete for one set of every cache.
  STAGGER_BYTES = 2 * PAGE_BYTES + 768,
  STAGGER_STEPS = 15,
  LOW_START = 256 << 20, // Leaves room for a program that is not position-independent.
};

static char *reserve_low(size_t size, size_t alignment) {
  size_t step = max_u64(alignment, max_u64(HUGE_PAGE_BYTES, align_up(size / 16, alignment)));
  for (uintptr_t at = align_up(LOW_START, alignment); at + size <= UINT32_MAX; at += step) {
    char *bytes = mmap((void *)at, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (bytes == (char *)at) return bytes;
    if (bytes != MAP_FAILED) munmap(bytes, size);
  }
  return NULL;
}

char *pool_reserve(size_t size, size_t alignment, bool low) {
  if (size > PTRDIFF_MAX || alignment > PTRDIFF_MAX) return NULL;
  if (low) return reserve_low(size, alignment);
  char *mapping = mmap(NULL, size + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return NULL;
  size_t lead = -(uintptr_t)mapping % alignment;
  if (lead) munmap(mapping, lead);
  munmap(mapping + lead + size, alignment - lead);
  return mapping + lead;
}

// With a negative `file`, the memory is private.
static char *map(const Pool *pool, size_t size, size_t alignment, int file) {
  char *bytes = pool_reserve(size, alignment, pool->low);
  int flags = MAP_FIXED | (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
  if (!bytes || mmap(bytes, size, PROT_READ | PROT_WRITE, flags, file, 0) == bytes) return bytes;
  munmap(bytes, size);
  return NULL;
}

static int create_file(size_t size) { return shared_file_create(size + size / POOL_TRAILER_SHARE); }

static bool map_slab(Pool *pool, struct Slab *record) {
  size_t size = (size_t)SLAB_BYTES << pool->file_count;
  int file = pool->shareable && pool->file_count < POOL_FILE_COUNT ? create_file(size) : -1;
  char *slab = file < 0 ? NULL : map(pool, size, PAGE_BYTES, file);
  if (slab) pool->files[pool->file_count++] = (PoolFile){slab, size, file};
  else if (file >= 0) close(file);
  if (!slab && !(slab = map(pool, size = SLAB_BYTES, PAGE_BYTES, -1))) return false;
  *record = (struct Slab){slab, size, pool->slabs};
  return true;
}

static bool add_slab(Pool *pool) {
  struct Slab *slab = malloc(sizeof *slab);
  if (!slab || !map_slab(pool, slab)) {
    free(slab);
    return false;
  }
  pool->slabs = slab;
  pool->next = slab->start + MARGIN_BYTES;
  pool->end = slab->start + slab->size - MARGIN_BYTES;
  return true;
}

static size_t large_mapping_bytes(size_t offset, size_t size) {
  return align_up(offset + size + MARGIN_BYTES, PAGE_BYTES);
}

// Cuts a large buffer down from `size` to `kept` bytes. With none, all of its mapping goes.
static void shrink_large(char *bytes, size_t size, size_t kept) {
  size_t offset = (uintptr_t)bytes % HUGE_PAGE_BYTES;
  size_t from = kept ? large_mapping_bytes(offset, kept) : 0, to = large_mapping_bytes(offset, size);
  if (from < to) munmap(bytes - offset + from, to - from);
}

// Takes a spare off the list, keeping `kept` bytes of it.
static void *cut_spare(Pool *pool, uint32_t index, size_t kept) {
  struct Spare spare = pool->spares[index];
  memmove(pool->spares + index, pool->spares + index + 1, (--pool->spare_count - index) * sizeof spare);
  pool->spare_bytes -= spare.size;
  shrink_large(spare.bytes, spare.size, kept);
  return spare.bytes;
}

void pool_drop_spares(Pool *pool) {
  while (pool->spare_count) cut_spare(pool, 0, 0);
}

static void give_large(Pool *pool, char *bytes, size_t size) {
  if (size > MOST_SPARE_BYTES) {
    shrink_large(bytes, size, 0);
    return;
  }
  while (pool->spare_count == POOL_SPARE_COUNT || pool->spare_bytes + size > MOST_SPARE_BYTES) cut_spare(pool, 0, 0);
  pool->spares[pool->spare_count++] = (struct Spare){bytes, size};
  pool->spare_bytes += size;
}

static void *take_large(Pool *pool, size_t size) {
  for (uint32_t i = pool->spare_count; i--;)
    if (pool->spares[i].size >= size && pool->spares[i].size - size <= size / 8) return cut_spare(pool, i, size);
  // Spares make way for new pages, so they never add to the most that the program's buffers have needed at once.
  for (size_t left = pool->spare_bytes - min_u64(pool->spare_bytes, size); pool->spare_bytes > left;)
    cut_spare(pool, 0, 0);
  size_t offset = (size_t)(pool->large_count++ % STAGGER_STEPS + 1) * STAGGER_BYTES;
  size_t length = large_mapping_bytes(offset, size);
  char *mapping = map(pool, length, HUGE_PAGE_BYTES, -1);
  if (!mapping) return NULL;
  madvise(mapping, length, MADV_HUGEPAGE);
  return mapping + offset;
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
  if ((uintptr_t)pool->end - (uintptr_t)pool->next < size && !add_slab(pool)) return NULL;
  pool->next += size;
  return pool->next - size;
}

void pool_give(Pool *pool, void *bytes, size_t size) {
  if (size >= POOL_LARGE_BYTES) {
    give_large(pool, bytes, size);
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

static bool lies_in(const void *address, const char *start, size_t size) {
  return (uintptr_t)address - (uintptr_t)start < size;
}

bool pool_holds(const Pool *pool, const void *address) {
  for (const struct Slab *slab = pool->slabs; slab; slab = slab->older)
    if (lies_in(address, slab->start, slab->size)) return true;
  for (uint32_t i = 0; i < pool->spare_count; i++)
    if (lies_in(address, pool->spares[i].bytes, pool->spares[i].size)) return true;
  return false;
}

PoolFile pool_file_of(const Pool *pool, const void *bytes) {
  for (uint32_t i = 0; i < pool->file_count; i++)
    if (lies_in(bytes, pool->files[i].start, pool->files[i].size)) return pool->files[i];
  return (PoolFile){0};
}

PoolFile pool_move_pages(char *pages, size_t size) {
  PoolFile moved = {pages, size, create_file(size)};
  if (moved.file < 0) return (PoolFile){0};
  if (shared_file_adopt(moved.file, displaced(pages), size)) return moved;
  close(moved.file);
  return (PoolFile){0};
}

PoolFile pool_move_to_file(void *bytes, size_t size) {
  size_t offset = (uintptr_t)bytes % HUGE_PAGE_BYTES;
  return pool_move_pages((char *)bytes - offset, large_mapping_bytes(offset, size));
}

void pool_drop_file(PoolFile file) {
  munmap(file.start, file.size);
  close(file.file);
}
