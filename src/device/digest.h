// 128-bit hashes, for naming and checking what is cached.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Digest {
  uint64_t high, low;
} Digest;

Digest digest_of(const void *bytes, size_t size);

static inline bool digest_equals(Digest a, Digest b) { return a.high == b.high && a.low == b.low; }
