// Names for objects that a program creates and destroys. A stale or made-up handle is recognised, never followed.
// Objects are reused but never freed, so a pointer to one stays safe to read. Any thread may call.
#pragma once
#include "device/host.h"

typedef uint64_t Handle; // At least 2^32.

// The first member of each object.
typedef struct Handled {
  _Atomic Handle handle; // Zero while it is destroyed.
  uint32_t index;
  struct Handled *next_free;
} Handled;

enum { MAX_HANDLES = 1 << 22 };

typedef struct HandleTable {
  pthread_mutex_t lock;
  size_t object_bytes;
  bool (*reusable)(const Handled *object); // NULL if a destroyed object always is.
  Handled **objects;
  atomic_uint count; // Of objects, destroyed ones included.
  Handled *free;
} HandleTable;

// A new object is zeroed and aligned to a cache line; a reused one is as it was left. NULL if there is no room.
Handled *handle_create(HandleTable *table);
Handled *handle_find(HandleTable *table, Handle handle);
void handle_destroy(HandleTable *table, Handled *object);
