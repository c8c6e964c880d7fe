// Part of maths.h: what clang calls to divide complex numbers, and to multiply them when the plain product is NaN.
// As in Annex G of the C standard, a number with one infinite part is infinite, whatever the other is.
#pragma once
#pragma clang system_header

// If either part is infinite, leaves only the direction.
template <class _T> __HEDDLE_MATHS bool __heddle_direction(_T &__re, _T &__im) {
  if (!__builtin_isinf(__re) && !__builtin_isinf(__im)) return false;
  __re = copysign((_T)__builtin_isinf(__re), __re), __im = copysign((_T)__builtin_isinf(__im), __im);
  return true;
}

#define __HEDDLE_COMPLEX(T, multiply, divide)                                                                          \
  extern "C" inline __attribute__((device, nodebug)) _Complex T multiply(T __a, T __b, T __c, T __d) {                 \
    T __scale = (int)__heddle_direction(__a, __b) | (int)__heddle_direction(__c, __d) ? (T)__builtin_inf() : 1;        \
    return {__scale * (__a * __c - __b * __d), __scale * (__a * __d + __b * __c)};                                     \
  }                                                                                                                    \
  extern "C" inline __attribute__((device, nodebug)) _Complex T divide(T __a, T __b, T __c, T __d) {                   \
    if (__c == 0 && __d == 0) return {__a / __c, __b / __c};                                                           \
    T __scale = __heddle_direction(__a, __b) ? (T)__builtin_inf() : 1;                                                 \
    if (__heddle_direction(__c, __d)) __scale *= 0;                                                                    \
    int __shift;                                                                                                       \
    frexp(fmax(fabs(__c), fabs(__d)), &__shift);                                                                       \
    __c = ldexp(__c, -__shift), __d = ldexp(__d, -__shift);                                                            \
    T __norm = __c * __c + __d * __d;                                                                                  \
    return {__scale * ldexp((__a * __c + __b * __d) / __norm, -__shift),                                               \
            __scale * ldexp((__b * __c - __a * __d) / __norm, -__shift)};                                              \
  }
__HEDDLE_COMPLEX(float, __mulsc3, __divsc3)
__HEDDLE_COMPLEX(double, __muldc3, __divdc3)
#undef __HEDDLE_COMPLEX
