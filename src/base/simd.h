// Builds plain C loops once for each level of vector unit, to be picked at run time. A processor without a file of
// its own has just the first level.
#pragma once

// SIMD_EACH(X, ...) expands to X(level, attributes, ...) for each level in order.
#if defined(__x86_64__)
#include "base/simd_x86_64.h"
#else
typedef enum SimdLevel { SIMD_BASELINE, SIMD_LEVEL_COUNT } SimdLevel;
#define SIMD_EACH(X, ...) X(baseline, , __VA_ARGS__)
static inline SimdLevel simd_level(void) { return SIMD_BASELINE; }
#define SIMD_SWAPS_QUADWORDS
#endif

// The functions name_LEVEL, as the initialiser of an array that a SimdLevel indexes.
#define SIMD_VARIANT(level, attributes, name) name##_##level,
#define SIMD_VARIANTS(name) {SIMD_EACH(SIMD_VARIANT, name)}

// A function that is built at the level of each function that calls it.
#define SIMD_INLINE static inline __attribute__((always_inline))

// A volatile access to one of these is a single instruction, which recent processors never divide.
typedef unsigned char SimdQuadword __attribute__((vector_size(16), may_alias));
