#include "base/map.h"

#include <string.h>

#include "base/bits.h"

typedef struct MapEntry {
  const void *key;
  size_t size;
  uint64_t hash;
  void *value;
} MapEntry;

static uint64_t hash_bytes(const unsigned char *bytes, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += 8) {
    uint64_t word = 0;
    memcpy(&word, bytes + at, min_u64(8, size - at));
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    hash ^= hash >> 32;
  }
  return hash * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static MapEntry *probe(const Map *map, const void *key, size_t size, uint64_t hash) {
  for (uint64_t at = hash;; at++) {
    MapEntry *entry = &map->entries[at & (map->capacity - 1)];
    if (!entry->key || (entry->hash == hash && entry->size == size && !memcmp(entry->key, key, size))) return entry;
  }
}

static void grow(Arena *arena, Map *map) {
  if (map->capacity > UINT32_MAX / 2) fail(ERROR_NO_MEMORY, "out of memory");
  Map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 8};
  larger.entries = NEW_ARRAY(arena, MapEntry, larger.capacity);
  for (uint32_t i = 0; i < map->capacity; i++) {
    const MapEntry *entry = &map->entries[i];
    if (entry->key) *probe(&larger, entry->key, entry->size, entry->hash) = *entry;
  }
  *map = larger;
}

void *map_get(const Map *map, const void *key, size_t size) {
  return map->count ? probe(map, key, size, hash_bytes(key, size))->value : NULL;
}

void **map_slot(Arena *arena, Map *map, const void *key, size_t size) {
  if (map->count >= map->capacity / 2) grow(arena, map);
  uint64_t hash = hash_bytes(key, size);
  MapEntry *entry = probe(map, key, size, hash);
  if (!entry->key) {
    *entry = (MapEntry){.key = arena_copy(arena, key, size), .size = size, .hash = hash};
    map->count++;
  }
  return &entry->value;
}
