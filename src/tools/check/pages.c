#include "tools/check/pages.h"

#include <sys/mman.h>

#include "base/bits.h"
#include "base/lock.h"
#include "tools/check/findings/finding.h"

enum { LEAVES_PER_RESERVATION = 1024 };

static size_t leaf_bytes(const PageTable *table) {
  return align_up(table->entry_bytes * (PAGE_LEAF_BYTES / PAGE_BYTES), PAGE_BYTES);
}

char *pages_add_leaf(PageTable *table, uint64_t address) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static char *next;
  static size_t left;
  LOCK_UNTIL_RETURN(&lock);
  if (!table->leaves) table->leaves = check_reserve(sizeof(char *) << (ADDRESS_BITS - PAGE_LEAF_BITS));
  _Atomic(char *) *leaf = &table->leaves[(address & low_bits(ADDRESS_BITS)) >> PAGE_LEAF_BITS];
  if (!*leaf) {
    size_t size = leaf_bytes(table);
    if (left < size) next = check_reserve(left = size * LEAVES_PER_RESERVATION);
    *leaf = next;
    next += size;
    left -= size;
  }
  return pages_find(table, table->entry_bytes, address);
}

void pages_release(PageTable *table, uint64_t start, uint64_t size) {
  for (uint64_t at = align_up(start, PAGE_LEAF_BYTES); at + PAGE_LEAF_BYTES <= start + size; at += PAGE_LEAF_BYTES) {
    void *leaf = pages_find(table, table->entry_bytes, at);
    if (leaf) madvise(leaf, leaf_bytes(table), MADV_DONTNEED);
  }
}
