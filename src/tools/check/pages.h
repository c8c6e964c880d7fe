// A table with an entry for each page of the address space, which costs memory only where it is used. Entries start as
// zeros and never move. Any thread may call.
#pragma once
#include <sched.h>

#include "device/host.h"
#include "tools/processor.h"

enum { PAGE_LEAF_BITS = 21, PAGE_LEAF_BYTES = 1 << PAGE_LEAF_BITS };

typedef struct PageTable {
  size_t entry_bytes; // The owner sets this, and zeroes the rest.
  _Atomic(_Atomic(char *) *) leaves;
} PageTable;

char *pages_add_leaf(PageTable *table, uint64_t address);

// NULL if no entry near it has ever been asked for.
static inline void *pages_find(PageTable *table, size_t entry_bytes, uint64_t address) {
  _Atomic(char *) *leaves = atomic_load_explicit(&table->leaves, memory_order_acquire);
  size_t index = (address & ((UINT64_C(1) << ADDRESS_BITS) - 1)) >> PAGE_LEAF_BITS;
  char *leaf = leaves ? atomic_load_explicit(&leaves[index], memory_order_acquire) : NULL;
  return leaf ? leaf + address % PAGE_LEAF_BYTES / PAGE_BYTES * entry_bytes : NULL;
}

static inline void *pages_entry(PageTable *table, size_t entry_bytes, uint64_t address) {
  void *entry = pages_find(table, entry_bytes, address);
  return entry ? entry : pages_add_leaf(table, address);
}

// Gives back the memory of the leaves that lie wholly in the range. Their entries, which must be idle, become zeros.
void pages_release(PageTable *table, uint64_t start, uint64_t size);

// A lock for an entry. It is held for a few hundred instructions at a time.
static inline void page_lock(atomic_bool *lock) {
  for (unsigned tries = 0; atomic_exchange_explicit(lock, true, memory_order_acquire); tries++)
    if (tries < 256) host_relax();
    else sched_yield();
}

static inline void page_unlock(atomic_bool *lock) { atomic_store_explicit(lock, false, memory_order_release); }
