// Builds plain C loops once for each level of vector unit, to be picked at run time. All that such code needs
// to know about x86-64 is here; any other processor has just the first level.
#pragma once

// SIMD_EACH(X, ...) expands to X(level, attributes, ...) for each level in order.
#if defined(__x86_64__)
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
#else
typedef enum SimdLevel { SIMD_BASELINE, SIMD_LEVEL_COUNT } SimdLevel;
#define SIMD_EACH(X, ...) X(baseline, , __VA_ARGS__)
static inline SimdLevel simd_level(void) { return SIMD_BASELINE; }
#endif

// The functions name_LEVEL, as the initialiser of an array that a SimdLevel indexes.
#define SIMD_VARIANT(level, attributes, name) name##_##level,
#define SIMD_VARIANTS(name) {SIMD_EACH(SIMD_VARIANT, name)}

// A function that is built at the level of each function that calls it.
#define SIMD_INLINE static inline __attribute__((always_inline))

// A volatile access to one of these is a single instruction, which processors with AVX never divide.
typedef unsigned char SimdQuadword __attribute__((vector_size(16), may_alias));
