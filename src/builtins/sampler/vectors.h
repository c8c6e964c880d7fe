// A fetch works on a group of lanes at a time, so that its values stay in registers and idle groups cost nothing.
// Every operation here is exact or correctly rounded, and so gives the same bits at each level of vector unit.
#pragma once
#include "builtins/texture.h"

enum { GROUP = 8 };

// A comparison gives Ints that are -1 where it holds. A cast between these types keeps the bits.
typedef int32_t Ints __attribute__((vector_size(4 * GROUP)));
typedef uint32_t Words __attribute__((vector_size(4 * GROUP)));
typedef float Floats __attribute__((vector_size(4 * GROUP)));

// Ints as they lie in memory, among words of any type.
typedef int32_t StoredInts __attribute__((vector_size(4 * GROUP), aligned(4), may_alias));

// A loop up to `count` that is unrolled `most` times, so that the arrays which it indexes can be registers.
#define UNROLLED(i, most, count) _Pragma("GCC unroll 4") for (unsigned i = 0; i < (most); i++) if (i < (count))

#define EACH_OF_GROUP(F) {F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7)}

SIMD_INLINE Ints all_ints(uint32_t value) { return (Ints)((Words){0} + value); }
SIMD_INLINE Floats all_floats(float value) { return value - (Floats){0}; }
SIMD_INLINE Floats to_floats(Ints a) { return __builtin_convertvector(a, Floats); }
SIMD_INLINE Ints truncated(Floats a) { return __builtin_convertvector(a, Ints); }

SIMD_INLINE Ints choose(Ints condition, Ints a, Ints b) { return (a & condition) | (b & ~condition); }
SIMD_INLINE Floats choose_floats(Ints condition, Floats a, Floats b) {
  return (Floats)choose(condition, (Ints)a, (Ints)b);
}
SIMD_INLINE Floats negate_if(Ints condition, Floats a) { return (Floats)((Ints)a ^ (condition & INT32_MIN)); }
SIMD_INLINE Floats magnitude(Floats a) { return (Floats)((Ints)a & INT32_MAX); }

SIMD_INLINE bool all_zero(Words a) {
  typedef uint64_t Pairs __attribute__((vector_size(sizeof a)));
  Pairs pairs = (Pairs)a;
  pairs |= (Pairs){pairs[2], pairs[3], pairs[0], pairs[1]};
  return !(pairs[0] | pairs[1]);
}

// Into [0, size).
SIMD_INLINE Ints clamp_index(Ints index, Ints size) { return choose(size > index, index & ~(index >> 31), size - 1); }

// Into [-limit, limit]. NaN becomes 0.
SIMD_INLINE Floats bounded(Floats a, float limit) {
  Floats size = magnitude(a);
  Ints edge = ((Ints)a & INT32_MIN) | (Ints)all_floats(limit);
  return (Floats)(((Ints)a & (size <= limit)) | (edge & (size > limit)));
}

// `a` fits an int32_t.
SIMD_INLINE Ints floored(Floats a) {
  Ints whole = truncated(a);
  return whole + (to_floats(whole) > a);
}

// Rounds to the 8 fractional bits with which a GPU filters.
enum { FRACTION_BITS = 8, FIXED_ONE = 1 << FRACTION_BITS };
SIMD_INLINE Ints to_fixed(Floats a) { return (floored(bounded(a, 0x1p21F) * (float)(2 * FIXED_ONE)) + 1) >> 1; }
SIMD_INLINE Floats fraction_of(Ints fixed) { return to_floats(fixed & (FIXED_ONE - 1)) * (1.0F / FIXED_ONE); }
