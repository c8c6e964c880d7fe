// The table of every object that the device knows. A device address is a host address, but see exec/displacement.h.
// Any thread may call.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "device/context.h"

typedef enum MemoryKind {
  MEMORY_DEVICE = 1 << 0,
  MEMORY_MANAGED = 1 << 1,
  MEMORY_PINNED = 1 << 2,
  MEMORY_REGISTERED = 1 << 3, // The program's own.
  MEMORY_VARIABLE = 1 << 4,
  MEMORY_MANAGED_VARIABLE = 1 << 5,
  MEMORY_HEAP = 1 << 6,      // From malloc in a kernel. It counts against LIMIT_HEAP.
  MEMORY_DOOMED = 1 << 7,    // Freed in a stream's order. Work that was queued before may still use it.
  MEMORY_GRAPH = 1 << 8,     // A graph's, which decides when it is live.
  MEMORY_ARRAY = 1 << 9,     // The texels of an array.
  MEMORY_IMPORTED = 1 << 10, // Another process's.
  MEMORY_MAPPED = 1 << 11,   // One mapping of virtual memory.
  MEMORY_ANY_MANAGED = MEMORY_MANAGED | MEMORY_MANAGED_VARIABLE,
  MEMORY_ANY_HOST = MEMORY_PINNED | MEMORY_REGISTERED,
  MEMORY_ANY_VARIABLE = MEMORY_VARIABLE | MEMORY_MANAGED_VARIABLE,
  MEMORY_DEVICE_ONLY = MEMORY_DEVICE | MEMORY_VARIABLE | MEMORY_HEAP | MEMORY_DOOMED | MEMORY_GRAPH | MEMORY_ARRAY |
                       MEMORY_IMPORTED | MEMORY_MAPPED,
} MemoryKind;

enum { HEAP_ALIGNMENT = 16, MEMORY_ALIGNMENT = 256, MEMORY_PITCH_ALIGNMENT = 512, MEMORY_MAX_PITCH = INT32_MAX };

typedef enum Access { ACCESS_NONE = 0, ACCESS_READ = 1, ACCESS_ALL = 3 } Access;

// An Access for each device, in two bits by ordinal, and then the host's.
typedef uint64_t Grants;
enum { HOST_ORDINAL = MAX_DEVICES };
_Static_assert(HOST_ORDINAL < 4 * sizeof(Grants), "each device has two bits");

static inline Access grants_get(Grants grants, uint32_t ordinal) {
  return (Access)(grants >> 2 * ordinal & ACCESS_ALL);
}
static inline Grants grants_of(uint32_t ordinal, Access access) { return (Grants)access << 2 * ordinal; }

typedef struct MemoryObject {
  char *start;
  size_t size;
  MemoryKind kind;
  unsigned flags;   // The API's.
  Context *context; // For what outlives contexts, as a pool's memory and mappings do, it is the device's primary one.
  uint64_t id;      // No other object has had it.
  size_t capacity;  // What the table allocated for it. Zero if it is only listed.
  struct StreamPool *pool;
  Access access;    // The most that any device has to a mapping.
  bool synchronous; // The program has asked that copies to it never return early.
  uint32_t copiers; // A bit for each device on which another context has copied to or from it.
  bool constant;    // It is a variable in constant memory.
  const char *name; // A variable's.
  size_t padding;   // This much of its size only lets the rest be aligned, to the next power of two above it.
  void *watched;    // A tool's.
  uint64_t laid_at; // Under a meter. See layout.h.
} MemoryObject;

// An order in which ranges that overlap are equal.
static inline int compare_ranges(uintptr_t a, size_t a_size, uintptr_t b, size_t b_size) {
  if (a < b) return b - a >= a_size ? -1 : 0;
  return a - b >= b_size;
}

// `size` is not zero. A variable of POOL_LARGE_BYTES or more starts as zeros.
Status memory_allocate(Context *context, MemoryKind kind, size_t size, unsigned flags, void **start);

// The same for an object that is described in full, but for its `start` and `id`.
Status memory_place(MemoryObject *object);

// Adds memory that the caller owns, and that releasing it leaves alone.
Status memory_list(MemoryObject object);

// Removes the object that starts there, if it is of one of those kinds. No queued work may still use it.
bool memory_release(void *start, MemoryKind kinds);

// Marks the object that starts there as doomed, so that it cannot be freed twice. Returns it as it was, or one whose
// kind is 0. Reviving it makes it a new object, with any size within its capacity.
MemoryObject memory_doom(void *start, MemoryKind kinds);
void memory_revive(void *start, MemoryKind kind, size_t size);

void memory_set_access(const void *address, Access access);
void memory_set_synchronous(const void *address, bool synchronous);
void memory_note_copier(const void *address, uint32_t ordinal);
uint32_t memory_copiers(const Context *context); // Those of all its objects together.

// Returns the object that holds the address, or one whose kind is 0.
MemoryObject memory_find(const void *address);

// Whether an address that no object holds is kept for later ones, as that of a freed buffer may be.
bool memory_is_vacant(const void *address);

// Whether adjacent mappings cover the range, and all allow that access.
bool memory_is_mapped(const void *address, size_t size, Access access);

// Whether a range that starts in the object can be read, and whether it can be written.
static inline bool memory_holds(MemoryObject object, const void *address, size_t size) {
  if (object.kind == MEMORY_MAPPED) return memory_is_mapped(address, size, ACCESS_READ);
  return object.kind && size <= object.size - ((uintptr_t)address - (uintptr_t)object.start);
}
static inline bool memory_takes(MemoryObject object, const void *address, size_t size) {
  return object.kind == MEMORY_MAPPED ? memory_is_mapped(address, size, ACCESS_ALL)
                                      : memory_holds(object, address, size);
}

// Each page of an object has a note, which starts as zero. One call sets the bits of `mask` in a range's notes, and the
// other finds the bits that all of them have, and that any has. The range is not empty.
Status memory_write_notes(const void *address, size_t size, uint64_t mask, uint64_t bits);
Status memory_read_notes(const void *address, size_t size, uint64_t *all, uint64_t *any);

// Where another process finds an object. The file holds `token` at `token_offset` until the object is freed.
typedef struct MemoryShare {
  uint64_t offset, size, token_offset, token;
  int32_t process, file;
} MemoryShare;

// Whether sharing the object moves it to other pages, so that nothing may write to it meanwhile.
bool memory_sharing_moves(const void *start);
Status memory_share(const void *start, MemoryShare *share);

// Counts memory that is not an object's against a device, or against HOST_ORDINAL. Pinned and managed memory is the
// host's.
Status memory_charge(uint32_t ordinal, uint64_t size);
void memory_refund(uint32_t ordinal, uint64_t size);
uint64_t memory_free_bytes(uint32_t ordinal);

// From now on all that is allocated lies below 4 GB, for code with 32-bit addresses. Returns false if the program
// already has buffers that such code cannot reach.
bool memory_keep_low(void);
bool memory_is_kept_low(void);

// Whether any object, or run of adjacent mappings, has ever reached JIT_HUGE_BUFFER_BYTES.
bool memory_has_huge_buffers(void);

// Gives each object a new `watched`, for a tool that has been switched on. The table is locked meanwhile.
void memory_adopt(void *(*adopt)(const MemoryObject *object));

// Removes all that the context owns, but for variables and what outlives contexts.
void memory_reset(const Context *context);
