// A hash map from byte strings to pointers, in an arena. A zeroed one is empty. It copies its keys.
#pragma once
#include <stdint.h>

#include "base/arena.h"

typedef struct Map {
  struct MapEntry *entries;
  uint32_t count, capacity;
} Map;

// Returns the key's value, or NULL.
void *map_get(const Map *map, const void *key, size_t size);

// Returns where the key's value is kept, adding NULL for a new key. The next addition may move it.
void **map_slot(Arena *arena, Map *map, const void *key, size_t size);
