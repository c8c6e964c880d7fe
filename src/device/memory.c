#include "device/memory.h"

#include <search.h>
#include <stdlib.h>

#include "base/bits.h"
#include "device/device.h"
#include "device/pool.h"

enum { HEAP_ALIGNMENT = 16 };

typedef struct Entry {
  MemoryObject object;
  struct Entry *next, **link; // The list of all entries.
} Entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static Entry *entries;
static Pool buffers = {.alignment = MEMORY_ALIGNMENT}, heap = {.alignment = HEAP_ALIGNMENT};
static uint64_t buffer_bytes[MAX_DEVICES], heap_bytes[MAX_DEVICES];
static atomic_bool huge_buffers;

// Objects that overlap are equal.
static int compare(const void *left, const void *right) {
  const MemoryObject *a = left, *b = right;
  uintptr_t a_start = (uintptr_t)a->start, b_start = (uintptr_t)b->start;
  if (a_start < b_start) return b_start - a_start >= a->size ? -1 : 0;
  return a_start - b_start >= b->size;
}

static Entry *find(const void *start, size_t size) {
  Entry **found = tfind(&(MemoryObject){.start = (char *)start, .size = size}, &tree, compare);
  return found ? *found : NULL;
}

static Status insert(MemoryObject object) {
  Entry *entry = malloc(sizeof *entry);
  if (!entry) return STATUS_NO_MEMORY;
  *entry = (Entry){object, entries, &entries};
  Entry **node = tsearch(entry, &tree, compare);
  if (!node || *node != entry) {
    free(entry);
    return node ? STATUS_ALREADY_REGISTERED : STATUS_NO_MEMORY;
  }
  if (entries) entries->link = &entry->next;
  entries = entry;
  if (object.size >= JIT_HUGE_BUFFER_BYTES) huge_buffers = true;
  return STATUS_OK;
}

static Pool *pool_of(MemoryKind kind) { return kind == MEMORY_HEAP ? &heap : &buffers; }
static uint64_t *usage_of(const Context *context, MemoryKind kind) {
  return (kind == MEMORY_HEAP ? heap_bytes : buffer_bytes) + context->ordinal;
}

static void erase(Entry *entry) {
  MemoryObject object = entry->object;
  tdelete(entry, &tree, compare);
  *entry->link = entry->next;
  if (entry->next) entry->next->link = entry->link;
  free(entry);
  if (object.kind == MEMORY_REGISTERED) return;
  pool_give(pool_of(object.kind), object.start, object.size);
  *usage_of(object.context, object.kind) -= align_up(object.size, pool_of(object.kind)->alignment);
}

static Status allocate(Context *context, MemoryKind kind, size_t size, unsigned flags, void **start) {
  Pool *pool = pool_of(kind);
  uint64_t limit = device.model.memory_bytes;
  if (kind == MEMORY_HEAP) limit = min_u64(limit, context->limits[LIMIT_HEAP]);
  if (size > limit || *usage_of(context, kind) + align_up(size, pool->alignment) > limit) return STATUS_NO_MEMORY;
  if ((kind & MEMORY_ANY_VARIABLE) && size >= POOL_LARGE_BYTES) pool_drop_spares(pool);
  void *bytes = pool_take(pool, size);
  if (!bytes) return STATUS_NO_MEMORY;
  if (insert((MemoryObject){bytes, size, kind, flags, context})) {
    pool_give(pool, bytes, size);
    return STATUS_NO_MEMORY;
  }
  *usage_of(context, kind) += align_up(size, pool->alignment);
  *start = bytes;
  return STATUS_OK;
}

Status memory_allocate(Context *context, MemoryKind kind, size_t size, unsigned flags, void **start) {
  pthread_mutex_lock(&lock);
  Status status = allocate(context, kind, size, flags, start);
  pthread_mutex_unlock(&lock);
  return status;
}

Status memory_register(Context *context, void *start, size_t size, unsigned flags) {
  pthread_mutex_lock(&lock);
  Entry *taken = find(start, size);
  Status status = !taken ? insert((MemoryObject){start, size, MEMORY_REGISTERED, flags, context})
                  : taken->object.kind == MEMORY_REGISTERED ? STATUS_ALREADY_REGISTERED
                                                            : STATUS_INVALID_VALUE;
  pthread_mutex_unlock(&lock);
  return status;
}

static Entry *find_start(const void *start, MemoryKind kinds) {
  Entry *entry = find(start, 1);
  return entry && entry->object.start == start && (entry->object.kind & kinds) ? entry : NULL;
}

bool memory_release(void *start, MemoryKind kinds) {
  pthread_mutex_lock(&lock);
  Entry *entry = find_start(start, kinds);
  bool found = entry;
  if (found) erase(entry);
  pthread_mutex_unlock(&lock);
  return found;
}

bool memory_doom(void *start) {
  pthread_mutex_lock(&lock);
  Entry *entry = find_start(start, MEMORY_DEVICE);
  if (entry) entry->object.kind = MEMORY_DOOMED;
  pthread_mutex_unlock(&lock);
  return entry;
}

MemoryObject memory_find(const void *address) {
  pthread_mutex_lock(&lock);
  Entry *entry = find(address, 1);
  MemoryObject object = entry ? entry->object : (MemoryObject){0};
  pthread_mutex_unlock(&lock);
  return object;
}

uint64_t memory_free_bytes(uint32_t ordinal) {
  pthread_mutex_lock(&lock);
  uint64_t left = device.model.memory_bytes - buffer_bytes[ordinal];
  pthread_mutex_unlock(&lock);
  return left;
}

bool memory_has_huge_buffers(void) { return huge_buffers; }

void memory_reset(const Context *context) {
  pthread_mutex_lock(&lock);
  for (Entry *entry = entries, *next; entry; entry = next) {
    next = entry->next;
    if (entry->object.context == context && !(entry->object.kind & MEMORY_ANY_VARIABLE)) erase(entry);
  }
  pool_drop_spares(&buffers);
  pool_drop_spares(&heap);
  pthread_mutex_unlock(&lock);
}
