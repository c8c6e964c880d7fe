// Part of maths.h: the functions that are one instruction, or that take a number apart.
#pragma once
#pragma clang system_header

__HEDDLE_MATHS double __heddle_power_of_two(int __n) {
  return __builtin_bit_cast(double, (long long)(__n + 1023) << 52);
}
__HEDDLE_MATHS int __heddle_clamp(long __n, int __limit) {
  return __n < -__limit ? -__limit : __n > __limit ? __limit : (int)__n;
}

__HEDDLE_MATHS float scalblnf(float __x, long __n) {
  return (float)(__x * __heddle_power_of_two(__heddle_clamp(__n, 300)));
}

// The small step comes first. If it rounds, the large ones leave nothing, so no result is rounded twice.
__HEDDLE_MATHS double scalbln(double __x, long __n) {
  int __all = __heddle_clamp(__n, 2200), __last = __heddle_clamp(__all, 1022),
      __middle = __heddle_clamp(__all - __last, 1022);
  return __x * __heddle_power_of_two(__all - __last - __middle) * __heddle_power_of_two(__middle) *
         __heddle_power_of_two(__last);
}

#define __HEDDLE_EXACT(T, f, Bits, fraction, bias, to_integer)                                                         \
  __HEDDLE_MATHS T fabs##f(T __x) { return __builtin_fabs##f(__x); }                                                   \
  __HEDDLE_MATHS T sqrt##f(T __x) { return __builtin_sqrt##f(__x); }                                                   \
  __HEDDLE_MATHS T ceil##f(T __x) { return __builtin_ceil##f(__x); }                                                   \
  __HEDDLE_MATHS T floor##f(T __x) { return __builtin_floor##f(__x); }                                                 \
  __HEDDLE_MATHS T trunc##f(T __x) { return __builtin_trunc##f(__x); }                                                 \
  __HEDDLE_MATHS T rint##f(T __x) { return __builtin_rint##f(__x); }                                                   \
  __HEDDLE_MATHS T nearbyint##f(T __x) { return __builtin_rint##f(__x); }                                              \
  __HEDDLE_MATHS T fmin##f(T __x, T __y) { return __builtin_fmin##f(__x, __y); }                                       \
  __HEDDLE_MATHS T fmax##f(T __x, T __y) { return __builtin_fmax##f(__x, __y); }                                       \
  __HEDDLE_MATHS T copysign##f(T __x, T __y) { return __builtin_copysign##f(__x, __y); }                               \
  __HEDDLE_MATHS T fma##f(T __x, T __y, T __z) { return __builtin_fma##f(__x, __y, __z); }                             \
  __HEDDLE_MATHS T fdim##f(T __x, T __y) { return __x <= __y ? 0 : __x - __y; }                                        \
  __HEDDLE_MATHS T nan##f(const char *) { return __builtin_nan##f(""); }                                               \
  __HEDDLE_MATHS T round##f(T __x) {                                                                                   \
    const T __below_half = __builtin_bit_cast(T, __builtin_bit_cast(Bits, (T)0.5) - 1);                                \
    return trunc##f(__x + copysign##f(__below_half, __x));                                                             \
  }                                                                                                                    \
  __HEDDLE_MATHS long long llrint##f(T __x) { return to_integer(__x); }                                                \
  __HEDDLE_MATHS long long llround##f(T __x) { return to_integer(round##f(__x)); }                                     \
  __HEDDLE_MATHS long lrint##f(T __x) { return llrint##f(__x); }                                                       \
  __HEDDLE_MATHS long lround##f(T __x) { return llround##f(__x); }                                                     \
  __HEDDLE_MATHS T scalbn##f(T __x, int __n) { return scalbln##f(__x, __n); }                                          \
  __HEDDLE_MATHS T ldexp##f(T __x, int __n) { return scalbln##f(__x, __n); }                                           \
  __HEDDLE_MATHS int __isnan##f(T __x) { return __builtin_isnan(__x); }                                                \
  __HEDDLE_MATHS int __isinf##f(T __x) { return __builtin_isinf(__x); }                                                \
  __HEDDLE_MATHS int __finite##f(T __x) { return __builtin_isfinite(__x); }                                            \
  __HEDDLE_MATHS int __signbit##f(T __x) { return __builtin_bit_cast(Bits, __x) < 0; }                                 \
  __HEDDLE_MATHS T modf##f(T __x, T *__whole) {                                                                        \
    *__whole = trunc##f(__x);                                                                                          \
    return copysign##f(__builtin_isinf(__x) ? 0 : __x - trunc##f(__x), __x);                                           \
  }                                                                                                                    \
  __HEDDLE_MATHS T frexp##f(T __x, int *__exponent) {                                                                  \
    const Bits __field = (Bits)(2 * bias + 1) << fraction;                                                             \
    int __lift = __builtin_bit_cast(Bits, __x) & __field ? 0 : fraction;                                               \
    Bits __bits = __builtin_bit_cast(Bits, __lift ? __x * (T)((Bits)1 << fraction) : __x);                             \
    bool __special = __x == 0 || !__builtin_isfinite(__x);                                                             \
    *__exponent = __special ? 0 : (int)((__bits & __field) >> fraction) - (bias - 1) - __lift;                         \
    return __special ? __x : __builtin_bit_cast(T, (__bits & ~__field) | (Bits)(bias - 1) << fraction);                \
  }                                                                                                                    \
  __HEDDLE_MATHS int ilogb##f(T __x) {                                                                                 \
    int __exponent;                                                                                                    \
    frexp##f(__x, &__exponent);                                                                                        \
    return __builtin_isinf(__x) ? __INT_MAX__ : fabs##f(__x) > 0 ? __exponent - 1 : -__INT_MAX__ - 1;                  \
  }                                                                                                                    \
  __HEDDLE_MATHS T logb##f(T __x) {                                                                                    \
    return __x == 0 ? -__builtin_inf##f() : __builtin_isfinite(__x) ? (T)ilogb##f(__x) : fabs##f(__x);                 \
  }                                                                                                                    \
  __HEDDLE_MATHS T nextafter##f(T __x, T __y) {                                                                        \
    if (!__builtin_islessgreater(__x, __y)) return __x == __y ? __y : __x + __y;                                       \
    if (__x == 0) return copysign##f(__builtin_bit_cast(T, (Bits)1), __y);                                             \
    return __builtin_bit_cast(T, __builtin_bit_cast(Bits, __x) + ((__x < __y) == (__x > 0) ? 1 : -1));                 \
  }

__HEDDLE_EXACT(float, f, int, 23, 127, __float2ll_rn)
__HEDDLE_EXACT(double, , long long, 52, 1023, __double2ll_rn)
#undef __HEDDLE_EXACT
