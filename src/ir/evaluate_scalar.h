// What the less obvious operations do to one lane. Nothing here traps or is undefined, whatever the operands,
// since lanes that are not active hold stale bits.
#pragma once
#include <math.h>
#include <string.h>

#include "base/simd.h"
#include "ir/ir.h"

__extension__ typedef __int128 Int128;
__extension__ typedef unsigned __int128 Uint128;

// Each IR type as C holds it: plain, signed, unsigned, and wide enough for a product. Storage for a value
// holds one type after another, so the types that address it may alias.
#define LANE_TYPE(name, Type) typedef Type __attribute__((may_alias)) name;
#define INTEGER_TYPES(T, bits, SignedProduct, Product)                                                                 \
  LANE_TYPE(Lane##T, uint##bits##_t)                                                                                   \
  LANE_TYPE(Bits##T, uint##bits##_t)                                                                                   \
  typedef int##bits##_t Signed##T;                                                                                     \
  typedef SignedProduct SignedWide##T;                                                                                 \
  typedef Product Wide##T;                                                                                             \
  enum { WIDTH_##T = (bits) };
INTEGER_TYPES(I8, 8, int32_t, uint32_t)
INTEGER_TYPES(I16, 16, int32_t, uint32_t)
INTEGER_TYPES(I32, 32, int64_t, uint64_t)
INTEGER_TYPES(I64, 64, Int128, Uint128)
LANE_TYPE(LaneF32, float)
LANE_TYPE(LaneF64, double)
LANE_TYPE(BitsF32, uint32_t)
LANE_TYPE(BitsF64, uint64_t)

// Up to 32 bits, a quotient of doubles truncates to the exact one, and vector units can divide doubles.
#define NARROW_DIVISION(T)                                                                                             \
  SIMD_INLINE Lane##T sdiv_##T(Lane##T a, Lane##T b) {                                                                 \
    bool special = (b == 0) | ((Signed##T)b == -1);                                                                    \
    Lane##T quotient = (Lane##T)(int32_t)((double)(Signed##T)a / (double)(special ? 1 : (Signed##T)b));                \
    return b == 0 ? (Lane##T) ~0U : special ? (Lane##T)(0U - a) : quotient;                                            \
  }                                                                                                                    \
  SIMD_INLINE Lane##T udiv_##T(Lane##T a, Lane##T b) {                                                                 \
    Lane##T quotient = (Lane##T)(int32_t)((double)a / (double)(b < 2 ? 2U : b));                                       \
    return b == 0 ? (Lane##T) ~0U : b == 1 ? a : quotient;                                                             \
  }
NARROW_DIVISION(I8)
NARROW_DIVISION(I16)
NARROW_DIVISION(I32)

SIMD_INLINE uint64_t udiv_I64(uint64_t a, uint64_t b) { return b ? a / b : UINT64_MAX; }
SIMD_INLINE uint64_t sdiv_I64(uint64_t a, uint64_t b) {
  return b == 0 ? UINT64_MAX : b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
}

SIMD_INLINE uint32_t reverse_32(uint32_t a) {
  a = (a >> 1 & 0x55555555) | (a & 0x55555555) << 1;
  a = (a >> 2 & 0x33333333) | (a & 0x33333333) << 2;
  a = (a >> 4 & 0x0f0f0f0f) | (a & 0x0f0f0f0f) << 4;
  return __builtin_bswap32(a);
}

SIMD_INLINE uint64_t reverse_bits(uint64_t a, unsigned width) {
  if (width <= 32) return reverse_32((uint32_t)a) >> (32 - width);
  return (uint64_t)reverse_32((uint32_t)a) << 32 | reverse_32((uint32_t)(a >> 32));
}

SIMD_INLINE unsigned leading_zeros(uint64_t a, unsigned width) {
  return a ? (unsigned)__builtin_clzll(a) - (64 - width) : width;
}

// Equal numbers differ at most in the sign of zero, so and-ing or or-ing their bits picks the right one.
#define FLOAT_FUNCTIONS(T, f, least_normal)                                                                            \
  SIMD_INLINE Bits##T bits_of_##T(Lane##T a) {                                                                         \
    Bits##T bits;                                                                                                      \
    memcpy(&bits, &a, sizeof a);                                                                                       \
    return bits;                                                                                                       \
  }                                                                                                                    \
  SIMD_INLINE Lane##T from_bits_##T(Bits##T bits) {                                                                    \
    Lane##T a;                                                                                                         \
    memcpy(&a, &bits, sizeof a);                                                                                       \
    return a;                                                                                                          \
  }                                                                                                                    \
  SIMD_INLINE Lane##T fmin_##T(Lane##T a, Lane##T b) {                                                                 \
    Lane##T tie = from_bits_##T(bits_of_##T(a) | bits_of_##T(b)), least = ((a < b) | (isnan(b) != 0)) ? a : b;         \
    return a == b ? tie : least;                                                                                       \
  }                                                                                                                    \
  SIMD_INLINE Lane##T fmax_##T(Lane##T a, Lane##T b) {                                                                 \
    Lane##T tie = from_bits_##T(bits_of_##T(a) & bits_of_##T(b)), most = ((a > b) | (isnan(b) != 0)) ? a : b;          \
    return a == b ? tie : most;                                                                                        \
  }                                                                                                                    \
  SIMD_INLINE Lane##T flush_##T(Lane##T a) { return fabs##f(a) < (least_normal) ? copysign##f(0, a) : a; }             \
  SIMD_INLINE Lane##T saturate_##T(Lane##T a) { return a > 0 ? (a < 1 ? a : 1) : 0; }                                  \
  SIMD_INLINE bool fcmp_##T(Lane##T a, Lane##T b, unsigned outcomes) {                                                 \
    unsigned ordered = outcomes & IR_UNORDERED ? ~outcomes : outcomes;                                                 \
    bool found =                                                                                                       \
        ((ordered & IR_EQUAL) && a == b) | ((ordered & IR_GREATER) && a > b) | ((ordered & IR_LESS) && a < b);         \
    return outcomes & IR_UNORDERED ? !found : found;                                                                   \
  }
FLOAT_FUNCTIONS(F32, f, 0x1p-126F)
FLOAT_FUNCTIONS(F64, , 0x1p-1022)

// `half` is 2 to the power of one less than the integer's width. Only numbers in range reach a cast.
#define FLOAT_TO_INTEGER(T, F, half)                                                                                   \
  SIMD_INLINE Lane##T ftos_##T##_##F(Lane##F a) {                                                                      \
    Lane##T least = (Lane##T)1 << (WIDTH_##T - 1);                                                                     \
    Lane##T whole = (Lane##T)(Signed##T)(((a > -(half)) & (a < (half))) ? a : 0);                                      \
    return a >= (half) ? least - 1 : a <= -(half) ? least : whole;                                                     \
  }                                                                                                                    \
  SIMD_INLINE Lane##T ftou_##T##_##F(Lane##F a) {                                                                      \
    Lane##T whole = (Lane##T)(((a > 0) & (a < 2 * (half))) ? a : 0);                                                   \
    return a >= 2 * (half) ? ~(Lane##T)0 : whole;                                                                      \
  }
FLOAT_TO_INTEGER(I32, F32, 0x1p31F)
FLOAT_TO_INTEGER(I32, F64, 0x1p31)
FLOAT_TO_INTEGER(I64, F32, 0x1p63F)
FLOAT_TO_INTEGER(I64, F64, 0x1p63)
