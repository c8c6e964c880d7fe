// bfloat16, which is the upper half of a float.
#pragma once
#include <math.h>
#include <stdint.h>

typedef union Single {
  float value;
  uint32_t bits;
} Single;

static inline float from_bfloat(uint16_t bits) { return (Single){.bits = (uint32_t)bits << 16}.value; }

// Rounds to nearest, and ties to even.
static inline uint16_t to_bfloat(float value) {
  uint32_t bits = (Single){value}.bits;
  return isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
