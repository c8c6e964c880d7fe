// make_float4() and its kin.
#pragma once
#define __VECTOR_FUNCTIONS_H__
#include "vector_types.h"

#define HEDDLE_MAKE(name, parameters, ...)                                                                             \
  HEDDLE_HOST_DEVICE name make_##name parameters {                                                                     \
    name vector = {__VA_ARGS__};                                                                                       \
    return vector;                                                                                                     \
  }
#define HEDDLE_MAKE_FOUR(name, T) HEDDLE_MAKE(name, (T x, T y, T z, T w), x, y, z, w)
#define HEDDLE_MAKE_NARROW(stem, T)                                                                                    \
  HEDDLE_MAKE(stem##1, (T x), x)                                                                                       \
  HEDDLE_MAKE(stem##2, (T x, T y), x, y)                                                                               \
  HEDDLE_MAKE(stem##3, (T x, T y, T z), x, y, z)                                                                       \
  HEDDLE_MAKE_FOUR(stem##4, T)
#define HEDDLE_MAKE_WIDE(stem, T)                                                                                      \
  HEDDLE_MAKE_NARROW(stem, T) HEDDLE_MAKE_FOUR(stem##4_16a, T) HEDDLE_MAKE_FOUR(stem##4_32a, T)
HEDDLE_NARROW_VECTORS(HEDDLE_MAKE_NARROW)
HEDDLE_WIDE_VECTORS(HEDDLE_MAKE_WIDE)
#undef HEDDLE_MAKE
#undef HEDDLE_MAKE_FOUR
#undef HEDDLE_MAKE_NARROW
#undef HEDDLE_MAKE_WIDE
