// Small integer helpers.
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline uint64_t min_u64(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t max_u64(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline bool is_power_of_two(uint64_t value) { return value && !(value & (value - 1)); }

// `alignment` is a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t alignment) { return (value + alignment - 1) & -alignment; }

// A mask of the lowest `count` bits, for any count from 0 up.
static inline uint64_t low_bits(unsigned count) { return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1; }

// Reads the lowest `bits` bits (1 to 64) of `value` as a signed number.
static inline int64_t sign_extend(uint64_t value, unsigned bits) {
  uint64_t sign = UINT64_C(1) << (bits - 1);
  return (int64_t)(((value & low_bits(bits)) ^ sign) - sign);
}

static inline unsigned trailing_zeros(uint64_t value) { return value ? (unsigned)__builtin_ctzll(value) : 64; }

// How many bits it takes to write `value`.
static inline unsigned bit_length(uint64_t value) { return value ? 64 - (unsigned)__builtin_clzll(value) : 0; }
