// The vector types and dim3.
#pragma once
#define __VECTOR_TYPES_H__
#include "host_defines.h"

// Each family of vectors: the stem of its names, and its element.
#define HEDDLE_NARROW_VECTORS(family)                                                                                  \
  family(char, signed char) family(uchar, unsigned char) family(short, short) family(ushort, unsigned short)           \
      family(int, int) family(uint, unsigned) family(float, float)
#define HEDDLE_WIDE_VECTORS(family)                                                                                    \
  family(long, long) family(ulong, unsigned long) family(longlong, long long) family(ulonglong, unsigned long long)    \
      family(double, double)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define HEDDLE_VECTOR(name, element, alignment, ...)                                                                   \
  typedef struct __attribute__((aligned(alignment))) name {                                                            \
    element __VA_ARGS__;                                                                                               \
  } name;
#define HEDDLE_UP_TO_THREE(stem, element)                                                                              \
  HEDDLE_VECTOR(stem##1, element, sizeof(element), x)                                                                  \
  HEDDLE_VECTOR(stem##2, element, 2 * sizeof(element), x, y)                                                           \
  HEDDLE_VECTOR(stem##3, element, sizeof(element), x, y, z)
#define HEDDLE_NARROW(stem, element)                                                                                   \
  HEDDLE_UP_TO_THREE(stem, element) HEDDLE_VECTOR(stem##4, element, 4 * sizeof(element), x, y, z, w)
#define HEDDLE_WIDE(stem, element)                                                                                     \
  HEDDLE_UP_TO_THREE(stem, element)                                                                                    \
  HEDDLE_VECTOR(stem##4, element, 16, x, y, z, w)                                                                      \
  HEDDLE_VECTOR(stem##4_16a, element, 16, x, y, z, w)                                                                  \
  HEDDLE_VECTOR(stem##4_32a, element, 32, x, y, z, w)
// NOLINTEND(bugprone-macro-parentheses)
HEDDLE_NARROW_VECTORS(HEDDLE_NARROW)
HEDDLE_WIDE_VECTORS(HEDDLE_WIDE)
#undef HEDDLE_VECTOR
#undef HEDDLE_UP_TO_THREE
#undef HEDDLE_NARROW
#undef HEDDLE_WIDE

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  __host__ __device__ HEDDLE_INLINE constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  __host__ __device__ HEDDLE_INLINE constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  __host__ __device__ HEDDLE_INLINE constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;
