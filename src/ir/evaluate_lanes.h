// Loops over the lanes of a warp, in the forms that compilers turn into vector code.
#pragma once
#include "base/simd.h"
#include "ir/ir.h"

#define ALL_LANES(lane) for (uint32_t lane = 0; lane < WARP_SIZE; lane++)

// A table, since not every vector unit shifts each lane by its own amount.
SIMD_INLINE uint32_t lane_bit(uint32_t lane) {
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
  _Alignas(64) static const uint32_t bits[WARP_SIZE] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                                        FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};
#undef FOUR_BITS
  return bits[lane];
}

// The lane's bit if `condition` holds. Or these together to make a mask.
SIMD_INLINE uint32_t lane_vote(uint32_t lane, bool condition) { return lane_bit(lane) & -(uint32_t)condition; }

// Every bit set if the lane is in `mask`, and otherwise none.
SIMD_INLINE int32_t lane_fill(uint32_t lane, uint32_t mask) { return (mask & lane_bit(lane)) ? -1 : 0; }

// The lanes whose element is `value`.
SIMD_INLINE uint32_t lanes_equal(const uint32_t *elements, uint32_t value) {
  uint32_t mask = 0;
  ALL_LANES (lane) mask |= lane_vote(lane, elements[lane] == value);
  return mask;
}
