#include "libs/common/handles.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

// From its lowest bit, a handle is its slot's index, how often that slot has been used, and its kind.
enum { INDEX_BITS = 24, USES_BITS = 32, KIND_SHIFT = INDEX_BITS + USES_BITS, SMALL_BITS = 31 };

// Each chunk is twice the one before.
enum { FIRST_CHUNK_BITS = 4, CHUNKS = INDEX_BITS - FIRST_CHUNK_BITS };

// An address has no room for a count of uses, and a small handle little. So a slot rests behind this many others.
enum { RESTING_SLOTS = 1024 };

typedef struct Slot {
  _Alignas(max_align_t) char object[OBJECT_BYTES];
  _Atomic uint64_t handle; // Its kind is HANDLE_NONE while it is destroyed.
  struct Slot *next_free;
} Slot;

static Slot *_Atomic chunks[CHUNKS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Slot *oldest_free, *newest_free;
static uint32_t slot_count, free_count;

static void hold(void) { pthread_mutex_lock(&lock); }
static void let_go(void) { pthread_mutex_unlock(&lock); }
__attribute__((constructor)) static void guard_forks(void) { pthread_atfork(hold, let_go, let_go); }

static uint64_t low_bits(unsigned count) { return (UINT64_C(1) << count) - 1; }
static size_t slots_in(unsigned chunk) { return (size_t)1 << (FIRST_CHUNK_BITS + chunk); }
static unsigned chunk_of(uint64_t index) { return 63 - __builtin_clzll(index + slots_in(0)) - FIRST_CHUNK_BITS; }

static Slot *slot_of(uint64_t handle) {
  uint64_t index = handle & low_bits(INDEX_BITS);
  unsigned chunk = chunk_of(index);
  Slot *first = chunk < CHUNKS ? chunks[chunk] : NULL;
  return first ? first + (index + slots_in(0) - slots_in(chunk)) : NULL;
}

static Slot *add_slot(void) {
  unsigned chunk = chunk_of(slot_count);
  if (chunk == CHUNKS || (!chunks[chunk] && !(chunks[chunk] = calloc(slots_in(chunk), sizeof(Slot))))) return NULL;
  Slot *slot = chunks[chunk] + (slot_count + slots_in(0) - slots_in(chunk));
  slot->handle = slot_count++;
  return slot;
}

static Slot *reuse_slot(void) {
  Slot *slot = oldest_free;
  if (!slot) return NULL;
  oldest_free = slot->next_free;
  free_count--;
  return slot;
}

static void *create(HandleKind kind) {
  Slot *slot = free_count > RESTING_SLOTS ? NULL : add_slot();
  if (!slot && !(slot = reuse_slot())) return NULL;
  // No small handle is as low as the numbers that a program might use for none.
  uint64_t handle = slot->handle;
  do handle += UINT64_C(1) << INDEX_BITS;
  while (!((handle & low_bits(SMALL_BITS)) >> INDEX_BITS));
  slot->handle = (uint64_t)kind << KIND_SHIFT | (handle & low_bits(KIND_SHIFT));
  return slot->object;
}

void *object_create(HandleKind kind) {
  hold();
  void *object = create(kind);
  let_go();
  return object;
}

bool object_is_ours(const void *address) {
  for (unsigned chunk = 0; chunk < CHUNKS && chunks[chunk]; chunk++) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)chunks[chunk];
    if (offset < slots_in(chunk) * sizeof(Slot)) return offset % sizeof(Slot) == 0;
  }
  return false;
}

// A variable that was never set may point anywhere, so the system does the reading, unless it is forbidden to.
bool object_read(const void *address, void *start, size_t size) {
  if (!address) return false;
  if (!object_is_ours(address)) {
    ssize_t got =
        process_vm_readv(getpid(), &(struct iovec){start, size}, 1, &(struct iovec){(void *)address, size}, 1, 0);
    if (got >= 0 || errno == EFAULT) return got == (ssize_t)size;
  }
  memcpy(start, address, size);
  return true;
}

static void release(Slot *slot) {
  slot->handle &= low_bits(KIND_SHIFT);
  memset(slot->object, 0, sizeof slot->object);
  slot->next_free = NULL;
  *(oldest_free ? &newest_free->next_free : &oldest_free) = slot;
  newest_free = slot;
  free_count++;
}

bool object_destroy(HandleKind kind, void *address) {
  Slot *slot = address;
  hold();
  bool is_live = object_is_ours(address) && slot->handle >> KIND_SHIFT == kind;
  if (is_live) release(slot);
  let_go();
  return is_live;
}

void *handle_of(const void *object) { return (void *)(uintptr_t)((const Slot *)object)->handle; }
HandleKind handle_kind(const void *handle) { return (HandleKind)((uintptr_t)handle >> KIND_SHIFT); }

void *handle_find(HandleKind kind, const void *handle) {
  Slot *slot = handle_kind(handle) == kind ? slot_of((uintptr_t)handle) : NULL;
  return slot && slot->handle == (uintptr_t)handle ? slot->object : NULL;
}

int small_handle_of(const void *object) { return (int)(((const Slot *)object)->handle & low_bits(SMALL_BITS)); }

void *small_handle_find(HandleKind kind, int handle) {
  Slot *slot = slot_of((uint32_t)handle);
  return slot && slot->handle >> KIND_SHIFT == kind && small_handle_of(slot) == handle ? slot->object : NULL;
}
