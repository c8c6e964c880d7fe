// The conversions of halves that x86-64 has instructions for.
#pragma once
#include "ir/evaluate_halves.h"

// Every processor with AVX2 has F16C. Both compilers have these builtins, which spare us a very large header.
#define F16C __attribute__((target("avx2,f16c")))
typedef short Halves __attribute__((vector_size(16), aligned(2), may_alias));
typedef float Singles __attribute__((vector_size(32), aligned(4), may_alias));
typedef int Words __attribute__((vector_size(32)));

F16C static inline void from_half_f16c(HALF_OPERANDS) {
  for (int i = 0; i < WARP_SIZE / 8; i++) ((Singles *)out)[i] = __builtin_ia32_vcvtph2ps256(((const Halves *)in)[i]);
}

F16C static inline void to_half_f16c(HALF_OPERANDS) {
  for (int i = 0; i < WARP_SIZE / 8; i++) {
    Words bits = (Words)((const Singles *)in)[i], is_nan = (bits & INT32_MAX) > 0x7f800000;
    ((Halves *)out)[i] = __builtin_ia32_vcvtps2ph256((Singles)((bits | is_nan) ^ (is_nan & INT32_MIN)), 0);
  }
}

#define FASTER_LEVELS(name) name##_f16c, name##_f16c
