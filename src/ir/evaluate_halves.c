#include "ir/evaluate_halves.h"

#include "ir/evaluate_lanes.h"
#include "ir/evaluate_scalar.h"

#define EVALUATOR(name)                                                                                                \
  static void name(void *restrict out, const void *in, const void *b __attribute__((unused)),                          \
                   const void *c __attribute__((unused)))

enum { DROPPED_BITS = 13, REBIAS = (127 - 15) << 23, HALF_INFINITY = 0x7c00, HALF_LEAST_NORMAL = 0x400 };

EVALUATOR(from_half) {
  ALL_LANES (lane) {
    uint32_t half = ((const LaneI16 *)in)[lane], magnitude = half & 0x7fff;
    uint32_t normal = (magnitude << DROPPED_BITS) + (magnitude >= HALF_INFINITY ? 2 * REBIAS : REBIAS);
    uint32_t subnormal = bits_of_F32((float)(int32_t)magnitude * 0x1p-24F);
    ((BitsF32 *)out)[lane] = (magnitude < HALF_LEAST_NORMAL ? subnormal : normal) | (half ^ magnitude) << 16;
  }
}

// The last place of 0.5 is the least subnormal half, so adding that rounds a small number to a count of them.
EVALUATOR(to_half) {
  ALL_LANES (lane) {
    float x = ((const LaneF32 *)in)[lane], size = fabsf(x);
    uint32_t bits = bits_of_F32(size), odd = bits >> DROPPED_BITS & 1;
    uint32_t normal = (bits - REBIAS + (1 << (DROPPED_BITS - 1)) - 1 + odd) >> DROPPED_BITS;
    uint32_t subnormal = bits_of_F32(size + 0.5F) - bits_of_F32(0.5F);
    uint32_t magnitude = size < 0x1p-14F ? subnormal : size < 0x1p16F ? normal : HALF_INFINITY;
    ((LaneI16 *)out)[lane] = (uint16_t)(isnan(x) ? 0x7fff : magnitude | (bits_of_F32(x) ^ bits) >> 16);
  }
}

#if defined(__x86_64__)
// Every processor with AVX2 has F16C. Both compilers have these builtins, which spare us a very large header.
#define F16C __attribute__((target("avx2,f16c")))
typedef short Halves __attribute__((vector_size(16), aligned(2), may_alias));
typedef float Singles __attribute__((vector_size(32), aligned(4), may_alias));
typedef int Words __attribute__((vector_size(32)));

F16C EVALUATOR(from_half_f16c) {
  for (int i = 0; i < WARP_SIZE / 8; i++) ((Singles *)out)[i] = __builtin_ia32_vcvtph2ps256(((const Halves *)in)[i]);
}

F16C EVALUATOR(to_half_f16c) {
  for (int i = 0; i < WARP_SIZE / 8; i++) {
    Words bits = (Words)((const Singles *)in)[i], is_nan = (bits & INT32_MAX) > 0x7f800000;
    ((Halves *)out)[i] = __builtin_ia32_vcvtps2ph256((Singles)((bits | is_nan) ^ (is_nan & INT32_MIN)), 0);
  }
}

IrEvaluator *const ir_from_half_evaluators[] = {from_half, from_half_f16c, from_half_f16c};
IrEvaluator *const ir_to_half_evaluators[] = {to_half, to_half_f16c, to_half_f16c};
#else
IrEvaluator *const ir_from_half_evaluators[] = {from_half};
IrEvaluator *const ir_to_half_evaluators[] = {to_half};
#endif
