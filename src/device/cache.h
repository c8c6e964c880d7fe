// A folder of byte strings, each named by a digest, that processes share without locks. An entry appears whole or
// not at all. One that is damaged is absent, and so is whatever another user owns or could have written.
// Nothing here fails a program: a cache that cannot be used only misses. Any thread may call.
#pragma once
#include <limits.h>

#include "base/error.h"
#include "device/digest.h"

typedef struct Cache {
  bool enabled;
  uint64_t limit_bytes;
  char folder[PATH_MAX]; // Empty if the user has no home.
} Cache;

// Returns `*size` bytes for the caller to free, or NULL. The entry counts as just used.
void *cache_read(const Cache *cache, Digest key, size_t *size);

// Whether writing an entry of that size is likely to succeed. Makes the folder.
bool cache_has_room(const Cache *cache, size_t size);

// Evicts the least recently used entries, to stay within the limit, and removes what dead writers have left.
void cache_write(const Cache *cache, Digest key, const void *bytes, size_t size);
void cache_remove(const Cache *cache, Digest key);

typedef struct CacheUsage {
  uint64_t entries, bytes;
} CacheUsage;

// These two work even if the cache is not enabled, and give what it held. They say why a folder cannot be used.
// Clearing leaves alone any file that is not an entry.
bool cache_measure(const Cache *cache, CacheUsage *usage, Error *error);
bool cache_clear(const Cache *cache, CacheUsage *usage, Error *error);
