// Reads floats that are narrower than f32, without branches, so that a loop over lanes becomes vector code.
#pragma once
#include "ir/evaluate_scalar.h"

// `top` has the number in its highest bits. Magnitudes from `special` up are infinite or NaN.
SIMD_INLINE float widen_float(uint32_t top, unsigned exponent_bits, uint32_t special) {
  uint32_t magnitude = top & INT32_MAX, least_normal = 1U << (31 - exponent_bits);
  uint32_t rebias = (128 - (1U << (exponent_bits - 1))) << 23, moved = (magnitude >> (8 - exponent_bits)) + rebias;
  uint32_t tiny = -(uint32_t)((int32_t)magnitude < (int32_t)least_normal),
           huge = -(uint32_t)((int32_t)magnitude >= (int32_t)special);
  // A subnormal is read as if it were in the lowest binade, whose start is then taken away.
  float value = from_bits_F32(moved + (tiny & 1U << 23)) - from_bits_F32(tiny & (rebias + (1U << 23)));
  return from_bits_F32(bits_of_F32(value) | (huge & 0x7f800000) | (top & ~INT32_MAX));
}

SIMD_INLINE float widen_half(uint32_t top) { return widen_float(top, 5, 0x7c000000); }
