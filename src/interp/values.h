// Reading and writing 32-lane values of any type.
#pragma once
#include "interp/code.h"
#include "ir/evaluate_lanes.h"
#include "ir/evaluate_scalar.h"

// Runs the statement with `Element` as the unsigned type of `bytes` bytes.
#define WITH_ELEMENT(bytes, ...)                                                                                       \
  do {                                                                                                                 \
    if ((bytes) == 4) {                                                                                                \
      typedef BitsI32 Element;                                                                                         \
      __VA_ARGS__;                                                                                                     \
    } else if ((bytes) == 8) {                                                                                         \
      typedef BitsI64 Element;                                                                                         \
      __VA_ARGS__;                                                                                                     \
    } else if ((bytes) == 2) {                                                                                         \
      typedef BitsI16 Element;                                                                                         \
      __VA_ARGS__;                                                                                                     \
    } else {                                                                                                           \
      typedef BitsI8 Element;                                                                                          \
      __VA_ARGS__;                                                                                                     \
    }                                                                                                                  \
  } while (0)

// Plain bit operations, because masked stores are slow on many processors.
#define BLEND(old, fresh, chosen) ((old) ^ (((old) ^ (fresh)) & (chosen)))

// These two do not take i1. Reading zero-extends.
SIMD_INLINE uint64_t value_lane(const void *value, unsigned bytes, uint32_t lane) {
  WITH_ELEMENT(bytes, return ((const Element *)value)[lane]);
}
SIMD_INLINE void value_set_lane(void *value, unsigned bytes, uint32_t lane, uint64_t bits) {
  WITH_ELEMENT(bytes, ((Element *)value)[lane] = (Element)bits);
}

// Gives every lane the same bits. Not for i1.
SIMD_INLINE void value_fill(void *value, unsigned bytes, uint64_t bits) {
  WITH_ELEMENT(bytes, ALL_LANES (lane)((Element *)value)[lane] = (Element)bits);
}

// Copies the lanes in `mask`, and leaves the rest.
SIMD_INLINE void value_copy(void *restrict to, const void *restrict from, IrType type, uint32_t mask) {
  unsigned bytes = ir_bytes(type);
  if (type == IR_I1) {
    *(BitsI32 *)to = BLEND(*(BitsI32 *)to, *(const BitsI32 *)from, mask);
  } else if (mask == UINT32_MAX) {
    WITH_ELEMENT(bytes, ALL_LANES (lane)((Element *)to)[lane] = ((const Element *)from)[lane]);
  } else {
    WITH_ELEMENT(bytes, {
      Element *out = to;
      const Element *in = from;
      ALL_LANES (lane) out[lane] = (Element)BLEND(out[lane], in[lane], (Element)lane_fill(lane, mask));
    });
  }
}
