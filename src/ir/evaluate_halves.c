#include "ir/evaluate_halves.h"

#include "ir/evaluate_lanes.h"
#include "ir/narrow_floats.h"

enum { DROPPED_BITS = 13, REBIAS = (127 - 15) << 23, HALF_INFINITY = 0x7c00 };

static void from_half(HALF_OPERANDS) {
  ALL_LANES (lane) ((LaneF32 *)out)[lane] = widen_half((uint32_t)((const LaneI16 *)in)[lane] << 16);
}

// The last place of 0.5 is the least subnormal half, so adding that rounds a small number to a count of them.
static void to_half(HALF_OPERANDS) {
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
#include "ir/evaluate_halves_x86_64.h"
#else
#define FASTER_LEVELS(name)
#endif

IrEvaluator *const ir_from_half_evaluators[] = {from_half, FASTER_LEVELS(from_half)};
IrEvaluator *const ir_to_half_evaluators[] = {to_half, FASTER_LEVELS(to_half)};
