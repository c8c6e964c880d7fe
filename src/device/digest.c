#include "device/digest.h"

// Inlined, so that every process is spared another library, and none can clash with the program's.
#define XXH_INLINE_ALL
#include <xxhash.h>

Digest digest_of(const void *bytes, size_t size) {
  XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return (Digest){hash.high64, hash.low64};
}
