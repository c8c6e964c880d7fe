#include "device/memory.h"

#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/lock.h"
#include "device/device.h"
#include "device/layout.h"
#include "device/meter.h"
#include "device/pool.h"
#include "device/shared_file.h"
#include "device/tool.h"

enum { POOL_DEVICE, POOL_HEAP, POOL_OTHER, POOL_COUNT };
_Static_assert(MEMORY_ALIGNMENT / POOL_TRAILER_SHARE == sizeof(uint64_t), "a trailer has a token for each buffer");

typedef struct Entry {
  MemoryObject object;
  Pool *source;      // NULL if it is only listed.
  uint64_t *account; // What its capacity counts in.
  bool apart;        // A tool placed it, and not its pool.
  uint64_t *notes;
  PoolFile file;              // Once it has been shared.
  uint64_t token;             // While it is.
  struct Entry *next, **link; // The list of all entries.
} Entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static Entry *entries;
static uint64_t last_id, buffer_bytes[HOST_ORDINAL + 1], heap_bytes[MAX_DEVICES];
static atomic_bool huge_buffers, kept_low;

#define POOLS(is_low)                                                                                                  \
  {                                                                                                                    \
    [POOL_DEVICE] = {MEMORY_ALIGNMENT, is_low, .shareable = true}, [POOL_HEAP] = {HEAP_ALIGNMENT, .low = (is_low)},    \
    [POOL_OTHER] = {                                                                                                   \
      MEMORY_ALIGNMENT,                                                                                                \
      .low = (is_low)                                                                                                  \
    }                                                                                                                  \
  }
static Pool pools[2][POOL_COUNT] = {POOLS(false), POOLS(true)};

static int compare(const void *left, const void *right) {
  const MemoryObject *a = left, *b = right;
  return compare_ranges((uintptr_t)a->start, a->size, (uintptr_t)b->start, b->size);
}

static Entry *find(const void *start, size_t size) {
  Entry **found = tfind(&(MemoryObject){.start = (char *)start, .size = size}, &tree, compare);
  return found ? *found : NULL;
}

static Entry *find_start(const void *start, MemoryKind kinds) {
  Entry *entry = find(start, 1);
  return entry && entry->object.start == start && (entry->object.kind & kinds) ? entry : NULL;
}

static const MemoryObject *find_mapping(const char *address) {
  Entry *entry = find(address, 1);
  return entry && entry->object.kind == MEMORY_MAPPED ? &entry->object : NULL;
}

static void note_size(const MemoryObject *object) {
  const char *start = object->start, *end = start + object->size;
  if (object->kind == MEMORY_MAPPED && !huge_buffers) {
    for (const MemoryObject *before; (before = find_mapping(start - 1));) start = before->start;
    for (const MemoryObject *after; (after = find_mapping(end));) end += after->size;
  }
  if ((size_t)(end - start) >= JIT_HUGE_BUFFER_BYTES) huge_buffers = true;
}

static Status insert(MemoryObject *object, Pool *source, uint64_t *account, bool apart) {
  Entry *entry = malloc(sizeof *entry);
  if (!entry) return STATUS_NO_MEMORY;
  object->id = ++last_id;
  if (meter) object->laid_at = layout_add(object);
  *entry = (Entry){*object, source, .next = entries, .link = &entries};
  entry->account = account;
  entry->apart = apart;
  Entry **node = tsearch(entry, &tree, compare);
  if (!node || *node != entry) {
    free(entry);
    return node ? STATUS_ALREADY_REGISTERED : STATUS_NO_MEMORY;
  }
  if (entries) entries->link = &entry->next;
  entries = entry;
  note_size(object);
  if (tool) entry->object.watched = tool->added(object);
  return STATUS_OK;
}

static uint64_t token_offset(const Entry *entry) {
  return entry->file.size + (size_t)(entry->object.start - entry->file.start) / POOL_TRAILER_SHARE;
}

static bool write_token(Entry *entry, uint64_t token) {
  bool written = shared_file_write(entry->file.file, token_offset(entry), &token, sizeof token);
  entry->token = written ? token : 0;
  return written;
}

static void forget_use(Entry *entry) {
  if (entry->token) write_token(entry, 0);
  free(entry->notes);
  entry->notes = NULL;
}

static void erase(Entry *entry) {
  const MemoryObject *object = &entry->object;
  forget_use(entry);
  if (meter) layout_note_change();
  tdelete(entry, &tree, compare);
  *entry->link = entry->next;
  if (entry->next) entry->next->link = entry->link;
  if (object->watched) latest_tool->removed(object);
  if (entry->source) {
    if (entry->apart) {
      if (entry->file.start) close(entry->file.file);
    } else if (entry->file.start && object->capacity >= POOL_LARGE_BYTES) pool_drop_file(entry->file);
    else pool_give(entry->source, object->start, object->capacity);
    *entry->account -= align_up(object->capacity, entry->source->alignment);
  }
  free(entry);
}

static uint64_t limit_of(uint32_t ordinal) {
  static uint64_t host_bytes;
  if (ordinal != HOST_ORDINAL) return device.model.memory_bytes;
  if (!host_bytes) host_bytes = max_u64(host_memory_bytes(), device.model.memory_bytes);
  return host_bytes;
}

// Large buffers have pages to themselves, so all kinds can share one list of spares.
static Pool *source_of(MemoryKind kind, size_t size) {
  if (kind == MEMORY_HEAP) return &pools[kept_low][POOL_HEAP];
  return &pools[kept_low][kind == MEMORY_DEVICE && size < POOL_LARGE_BYTES ? POOL_DEVICE : POOL_OTHER];
}

Status memory_place(MemoryObject *object) {
  LOCK_UNTIL_RETURN(&lock);
  MemoryKind kind = object->kind;
  size_t size = object->capacity;
  Pool *pool = source_of(kind, size);
  uint32_t ordinal = kind & (MEMORY_PINNED | MEMORY_MANAGED) ? HOST_ORDINAL : object->context->ordinal;
  uint64_t limit = limit_of(ordinal), *account = (kind == MEMORY_HEAP ? heap_bytes : buffer_bytes) + ordinal;
  if (kind == MEMORY_HEAP) limit = min_u64(limit, object->context->limits[LIMIT_HEAP]);
  if (size > limit || *account + align_up(size, pool->alignment) > limit) return STATUS_NO_MEMORY;
  if ((kind & MEMORY_ANY_VARIABLE) && size >= POOL_LARGE_BYTES) pool_drop_spares(pool);
  char *apart = tool ? tool->place(object) : NULL;
  if (!(object->start = apart ? apart : pool_take(pool, size))) return STATUS_NO_MEMORY;
  if (insert(object, pool, account, apart)) {
    if (!apart) pool_give(pool, object->start, size);
    return STATUS_NO_MEMORY;
  }
  *account += align_up(size, pool->alignment);
  return STATUS_OK;
}

Status memory_allocate(Context *context, MemoryKind kind, size_t size, unsigned flags, void **start) {
  MemoryObject object = {NULL, size, kind, flags, context, .capacity = size};
  TRY(memory_place(&object));
  *start = object.start;
  return STATUS_OK;
}

Status memory_list(MemoryObject object) {
  LOCK_UNTIL_RETURN(&lock);
  Entry *taken = find(object.start, object.size);
  if (!taken) return insert(&object, NULL, NULL, false);
  return taken->object.kind == MEMORY_REGISTERED ? STATUS_ALREADY_REGISTERED : STATUS_INVALID_VALUE;
}

bool memory_release(void *start, MemoryKind kinds) {
  LOCK_UNTIL_RETURN(&lock);
  Entry *entry = find_start(start, kinds);
  if (!entry) return false;
  erase(entry);
  return true;
}

MemoryObject memory_doom(void *start, MemoryKind kinds) {
  LOCK_UNTIL_RETURN(&lock);
  Entry *entry = find_start(start, kinds);
  if (!entry) return (MemoryObject){0};
  MemoryObject object = entry->object;
  entry->object.kind = MEMORY_DOOMED;
  forget_use(entry);
  return object;
}

void memory_revive(void *start, MemoryKind kind, size_t size) {
  LOCK_UNTIL_RETURN(&lock);
  Entry *entry = find_start(start, MEMORY_DOOMED);
  if (!entry) return;
  entry->object.kind = kind;
  entry->object.size = size;
  entry->object.id = ++last_id;
  entry->object.synchronous = false;
  note_size(&entry->object);
}

void memory_set_access(const void *address, Access access) {
  LOCK_UNTIL_RETURN(&lock);
  Entry *entry = find(address, 1);
  if (entry) entry->object.access = access;
}

void memory_set_synchronous(const void *address, bool synchronous) {
  LOCK_UNTIL_RETURN(&lock);
  Entry *entry = find(address, 1);
  if (entry) entry->object.synchronous = synchronous;
}

void memory_note_copier(const void *address, uint32_t ordinal) {
  LOCK_UNTIL_RETURN(&lock);
  Entry *entry = find(address, 1);
  if (entry) entry->object.copiers |= 1U << ordinal;
}

MemoryObject memory_find(const void *address) {
  LOCK_UNTIL_RETURN(&lock);
  Entry *entry = find(address, 1);
  return entry ? entry->object : (MemoryObject){0};
}

bool memory_is_vacant(const void *address) {
  LOCK_UNTIL_RETURN(&lock);
  for (int low = 0; low < 2; low++)
    for (int i = 0; i < POOL_COUNT; i++)
      if (pool_holds(&pools[low][i], address)) return true;
  return false;
}

bool memory_is_mapped(const void *address, size_t size, Access access) {
  LOCK_UNTIL_RETURN(&lock);
  for (const char *at = address; (size_t)(at - (const char *)address) < size;) {
    const MemoryObject *mapping = find_mapping(at);
    if (!mapping || mapping->access < access) return false;
    at = mapping->start + mapping->size;
  }
  return true;
}

static size_t pages_spanned(const void *start, size_t size) {
  return align_up((uintptr_t)start % PAGE_BYTES + size, PAGE_BYTES) / PAGE_BYTES;
}

static Status find_notes(const void *address, size_t size, uint64_t **notes) {
  Entry *entry = find(address, 1);
  if (!entry) return STATUS_INVALID_VALUE;
  const MemoryObject *object = &entry->object;
  size_t offset = (size_t)((const char *)address - object->start);
  if (size > object->size - offset) return STATUS_INVALID_VALUE;
  if (!entry->notes) entry->notes = calloc(pages_spanned(object->start, object->size), sizeof *entry->notes);
  if (!entry->notes) return STATUS_NO_MEMORY;
  *notes = entry->notes + pages_spanned(object->start, offset + 1) - 1;
  return STATUS_OK;
}

Status memory_write_notes(const void *address, size_t size, uint64_t mask, uint64_t bits) {
  LOCK_UNTIL_RETURN(&lock);
  uint64_t *notes;
  TRY(find_notes(address, size, &notes));
  for (size_t i = 0, count = pages_spanned(address, size); i < count; i++) notes[i] = (notes[i] & ~mask) | bits;
  return STATUS_OK;
}

Status memory_read_notes(const void *address, size_t size, uint64_t *all, uint64_t *any) {
  LOCK_UNTIL_RETURN(&lock);
  uint64_t *notes;
  TRY(find_notes(address, size, &notes));
  *all = *any = notes[0];
  for (size_t i = 1, count = pages_spanned(address, size); i < count; i++) *all &= notes[i], *any |= notes[i];
  return STATUS_OK;
}

static bool sharing_moves(const Entry *entry) {
  return (entry->apart || entry->object.capacity >= POOL_LARGE_BYTES) && !entry->file.start;
}

bool memory_sharing_moves(const void *start) {
  LOCK_UNTIL_RETURN(&lock);
  Entry *entry = find(start, 1);
  return entry && sharing_moves(entry);
}

Status memory_share(const void *start, MemoryShare *share) {
  LOCK_UNTIL_RETURN(&lock);
  Entry *entry = find_start(start, MEMORY_DEVICE);
  if (!entry || !entry->source) return STATUS_INVALID_VALUE;
  const MemoryObject *object = &entry->object;
  if (object->watched && !latest_tool->share(object)) return STATUS_NOT_SUPPORTED;
  if (sharing_moves(entry))
    entry->file = entry->apart ? pool_move_pages(object->start, align_up(object->capacity, PAGE_BYTES))
                               : pool_move_to_file(object->start, object->capacity);
  else if (!entry->file.start) entry->file = pool_file_of(entry->source, start);
  if (!entry->file.start || (!entry->token && !write_token(entry, shared_file_token()))) return STATUS_SYSTEM;
  *share = (MemoryShare){(size_t)(object->start - entry->file.start),
                         object->size,
                         token_offset(entry),
                         entry->token,
                         getpid(),
                         entry->file.file};
  return STATUS_OK;
}

Status memory_charge(uint32_t ordinal, uint64_t size) {
  LOCK_UNTIL_RETURN(&lock);
  if (size > limit_of(ordinal) - buffer_bytes[ordinal]) return STATUS_NO_MEMORY;
  buffer_bytes[ordinal] += size;
  return STATUS_OK;
}

void memory_refund(uint32_t ordinal, uint64_t size) {
  LOCK_UNTIL_RETURN(&lock);
  buffer_bytes[ordinal] -= size;
}

uint64_t memory_free_bytes(uint32_t ordinal) {
  LOCK_UNTIL_RETURN(&lock);
  return limit_of(ordinal) - buffer_bytes[ordinal];
}

static void drop_spares(void) {
  for (int low = 0; low < 2; low++)
    for (int i = 0; i < POOL_COUNT; i++) pool_drop_spares(&pools[low][i]);
}

bool memory_keep_low(void) {
  LOCK_UNTIL_RETURN(&lock);
  if (!atomic_exchange(&kept_low, true)) drop_spares();
  for (const Entry *entry = entries; entry; entry = entry->next)
    if ((entry->object.kind & (MEMORY_DEVICE | MEMORY_MANAGED)) && (uintptr_t)entry->object.start > UINT32_MAX)
      return false;
  return true;
}

bool memory_is_kept_low(void) { return kept_low; }
bool memory_has_huge_buffers(void) { return huge_buffers; }

void memory_adopt(void *(*adopt)(const MemoryObject *object)) {
  LOCK_UNTIL_RETURN(&lock);
  for (Entry *entry = entries; entry; entry = entry->next) entry->object.watched = adopt(&entry->object);
}

uint32_t memory_copiers(const Context *context) {
  LOCK_UNTIL_RETURN(&lock);
  uint32_t copiers = 0;
  for (const Entry *entry = entries; entry; entry = entry->next)
    if (entry->object.context == context) copiers |= entry->object.copiers;
  return copiers;
}

void memory_reset(const Context *context) {
  LOCK_UNTIL_RETURN(&lock);
  for (Entry *entry = entries, *next; entry; entry = next) {
    const MemoryObject *object = &entry->object;
    next = entry->next;
    if (object->context != context || object->pool || (object->kind & (MEMORY_ANY_VARIABLE | MEMORY_MAPPED))) continue;
    if (tool) tool->abandoned(object);
    erase(entry);
  }
  drop_spares();
}
