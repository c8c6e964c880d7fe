// The levels of vector unit on x86-64. Include base/simd.h, not this.
#pragma once

typedef enum SimdLevel { SIMD_BASELINE, SIMD_AVX2, SIMD_AVX512, SIMD_LEVEL_COUNT } SimdLevel;

#define SIMD_AVX2_FEATURES "avx2,fma,bmi,bmi2,popcnt"
#define SIMD_AVX512_FEATURES SIMD_AVX2_FEATURES ",avx512f,avx512vl,avx512bw,avx512dq,avx512cd"
#define SIMD_EACH(X, ...)                                                                                              \
  X(baseline, , __VA_ARGS__)                                                                                           \
  X(avx2, __attribute__((target(SIMD_AVX2_FEATURES))), __VA_ARGS__)                                                    \
  X(avx512, __attribute__((target(SIMD_AVX512_FEATURES))), __VA_ARGS__)

// The best level that this processor runs.
static inline SimdLevel simd_level(void) {
  __builtin_cpu_init();
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")))
    return SIMD_BASELINE;
  if (!(__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd")))
    return SIMD_AVX2;
  return SIMD_AVX512;
}

// Marks a function that compares and swaps 16 bytes, which the first of these processors could not.
#define SIMD_SWAPS_QUADWORDS __attribute__((target("cx16")))
