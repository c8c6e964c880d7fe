// Part of maths.h: CUDA's own functions, for host code.
#pragma once
#pragma clang system_header
#include "maths_scalar.h"

#define __HEDDLE_OVERLOAD(name)                                                                                        \
  static inline float name(float __x) { return name##f(__x); }                                                         \
  template <class _T> static inline typename __heddle_if_integer<_T, double>::__type name(_T __x) {                    \
    return name((double)__x);                                                                                          \
  }
#define __HEDDLE_HOST(name)                                                                                            \
  static inline double name(double __x) { return __heddle_scalar_##name(__x); }                                        \
  static inline float name##f(float __x) { return (float)__heddle_scalar_##name(__x); }                                \
  __HEDDLE_OVERLOAD(name)

// clang-format off
// C23 took up some of them.
#if __GLIBC__ == 2 && __GLIBC_MINOR__ >= 41
__HEDDLE_OVERLOAD(sinpi) __HEDDLE_OVERLOAD(cospi)
#else
__HEDDLE_HOST(sinpi) __HEDDLE_HOST(cospi)
#endif
#if __GLIBC__ == 2 && __GLIBC_MINOR__ >= 42
__HEDDLE_OVERLOAD(rsqrt)
#else
__HEDDLE_HOST(rsqrt)
#endif
__HEDDLE_HOST(rcbrt) __HEDDLE_HOST(erfinv) __HEDDLE_HOST(erfcinv) __HEDDLE_HOST(erfcx) __HEDDLE_HOST(normcdf)
__HEDDLE_HOST(normcdfinv) __HEDDLE_HOST(cyl_bessel_i0) __HEDDLE_HOST(cyl_bessel_i1) __HEDDLE_OVERLOAD(exp10)

static inline void sincospi(double __x, double *__sine, double *__cosine) { *__sine = sinpi(__x), *__cosine = cospi(__x); }
// clang-format on
static inline void sincospif(float __x, float *__sine, float *__cosine) {
  *__sine = sinpif(__x), *__cosine = cospif(__x);
}
static inline void sincospi(float __x, float *__sine, float *__cosine) { sincospif(__x, __sine, __cosine); }
static inline void sincos(float __x, float *__sine, float *__cosine) { sincosf(__x, __sine, __cosine); }

#undef __HEDDLE_OVERLOAD
#undef __HEDDLE_HOST
