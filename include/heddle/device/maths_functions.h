// Part of maths.h: the transcendental functions. Heddle supplies each __heddle_NAME when it loads the PTX, which keeps
// builds short. They are const, so clang still shares and hoists the calls.
#pragma once
#pragma clang system_header

#define __HEDDLE_SUPPLIED extern "C" __attribute__((device, const, nothrow))
#define __HEDDLE_SUPPLIED_1(name)                                                                                      \
  __HEDDLE_SUPPLIED float __heddle_##name##f(float);                                                                   \
  __HEDDLE_SUPPLIED double __heddle_##name(double);                                                                    \
  __HEDDLE_MATHS double name(double __x) { return __heddle_##name(__x); }
#define __HEDDLE_SUPPLIED_2(name)                                                                                      \
  __HEDDLE_SUPPLIED float __heddle_##name##f(float, float);                                                            \
  __HEDDLE_SUPPLIED double __heddle_##name(double, double);
#define __HEDDLE_UNARY(name)                                                                                           \
  __HEDDLE_SUPPLIED_1(name)                                                                                            \
  __HEDDLE_MATHS float name##f(float __x) { return __heddle_##name##f(__x); }
#define __HEDDLE_BINARY(name)                                                                                          \
  __HEDDLE_SUPPLIED_2(name)                                                                                            \
  __HEDDLE_MATHS float name##f(float __x, float __y) { return __heddle_##name##f(__x, __y); }                          \
  __HEDDLE_MATHS double name(double __x, double __y) { return __heddle_##name(__x, __y); }
#ifdef __USE_FAST_MATH__
#define __HEDDLE_HASTY(name)                                                                                           \
  __HEDDLE_SUPPLIED_1(name)                                                                                            \
  __HEDDLE_MATHS float name##f(float __x) { return __##name##f(__x); }
#else
#define __HEDDLE_HASTY __HEDDLE_UNARY
#endif

// clang-format off
__HEDDLE_HASTY(exp) __HEDDLE_HASTY(exp10) __HEDDLE_HASTY(log) __HEDDLE_HASTY(log2) __HEDDLE_HASTY(log10)
__HEDDLE_HASTY(sin) __HEDDLE_HASTY(cos) __HEDDLE_HASTY(tan) __HEDDLE_HASTY(tanh)
__HEDDLE_UNARY(exp2) __HEDDLE_UNARY(expm1) __HEDDLE_UNARY(log1p) __HEDDLE_UNARY(cbrt) __HEDDLE_UNARY(rcbrt)
__HEDDLE_UNARY(sinpi) __HEDDLE_UNARY(cospi) __HEDDLE_UNARY(asin) __HEDDLE_UNARY(acos) __HEDDLE_UNARY(atan)
__HEDDLE_UNARY(sinh) __HEDDLE_UNARY(cosh) __HEDDLE_UNARY(asinh) __HEDDLE_UNARY(acosh) __HEDDLE_UNARY(atanh)
__HEDDLE_UNARY(erf) __HEDDLE_UNARY(erfc) __HEDDLE_UNARY(erfcx) __HEDDLE_UNARY(erfinv) __HEDDLE_UNARY(erfcinv)
__HEDDLE_UNARY(normcdf) __HEDDLE_UNARY(normcdfinv) __HEDDLE_UNARY(lgamma) __HEDDLE_UNARY(tgamma)
__HEDDLE_UNARY(j0) __HEDDLE_UNARY(j1) __HEDDLE_UNARY(y0) __HEDDLE_UNARY(y1)
__HEDDLE_UNARY(cyl_bessel_i0) __HEDDLE_UNARY(cyl_bessel_i1)
__HEDDLE_BINARY(atan2) __HEDDLE_BINARY(hypot) __HEDDLE_BINARY(fmod) __HEDDLE_BINARY(remainder)
__HEDDLE_SUPPLIED_2(pow) __HEDDLE_SUPPLIED_2(jn) __HEDDLE_SUPPLIED_2(yn) __HEDDLE_SUPPLIED_2(quotient)
__HEDDLE_SUPPLIED double __heddle_rnorm(double, double, double, double);
// clang-format on

__HEDDLE_MATHS float rsqrtf(float __x) { return __HEDDLE_APPROXIMATE(rsqrt)(__x); }
__HEDDLE_MATHS double rsqrt(double __x) { return __nvvm_rsqrt_approx_d(__x); }

// Programs often square with pow.
#define __HEDDLE_SQUARES(y) (__builtin_constant_p(y) && (y) == 2)
__HEDDLE_MATHS double pow(double __x, double __y) {
  return __HEDDLE_SQUARES(__y) ? __dmul_rn(__x, __x) : __heddle_pow(__x, __y);
}
#ifdef __USE_FAST_MATH__
__HEDDLE_MATHS float powf(float __x, float __y) { return __HEDDLE_SQUARES(__y) ? __x * __x : __powf(__x, __y); }
__HEDDLE_MATHS float fdividef(float __x, float __y) { return __fdividef(__x, __y); }
#else
__HEDDLE_MATHS float powf(float __x, float __y) {
  return __HEDDLE_SQUARES(__y) ? __fmul_rn(__x, __x) : __heddle_powf(__x, __y);
}
__HEDDLE_MATHS float fdividef(float __x, float __y) { return __x / __y; }
#endif
__HEDDLE_MATHS double fdivide(double __x, double __y) { return __x / __y; }

// No sum of the squares of floats overflows a double. An infinity wins over a NaN.
__HEDDLE_MATHS double __heddle_length(int __count, const float *__values) {
  double __sum = 0;
  bool __infinite = false;
  for (int __i = 0; __i < __count; __i++)
    __sum += (double)__values[__i] * __values[__i], __infinite |= __builtin_isinf(__values[__i]);
  return __infinite ? __builtin_inf() : sqrt(__sum);
}
__HEDDLE_MATHS double __heddle_length(int __count, const double *__values) {
  double __length = 0;
  for (int __i = 0; __i < __count; __i++) __length = hypot(__length, __values[__i]);
  return __length;
}
__HEDDLE_MATHS double norm3d(double __x, double __y, double __z) { return hypot(hypot(__x, __y), __z); }
__HEDDLE_MATHS double norm4d(double __x, double __y, double __z, double __w) {
  return hypot(hypot(__x, __y), hypot(__z, __w));
}
__HEDDLE_MATHS double rnorm4d(double __x, double __y, double __z, double __w) {
  return __heddle_rnorm(__x, __y, __z, __w);
}
__HEDDLE_MATHS float norm4df(float __x, float __y, float __z, float __w) {
  const float __values[] = {__x, __y, __z, __w};
  return (float)__heddle_length(4, __values);
}
__HEDDLE_MATHS float rnorm4df(float __x, float __y, float __z, float __w) {
  const float __values[] = {__x, __y, __z, __w};
  return (float)(1 / __heddle_length(4, __values));
}
__HEDDLE_MATHS float norm3df(float __x, float __y, float __z) { return norm4df(__x, __y, __z, 0); }

#define __HEDDLE_COMPOSED(T, f)                                                                                        \
  __HEDDLE_MATHS T norm##f(int __count, const T *__values) { return (T)__heddle_length(__count, __values); }           \
  __HEDDLE_MATHS T rnorm##f(int __count, const T *__values) { return (T)(1 / __heddle_length(__count, __values)); }    \
  __HEDDLE_MATHS T rnorm3d##f(T __x, T __y, T __z) { return rnorm4d##f(__x, __y, __z, 0); }                            \
  __HEDDLE_MATHS T rhypot##f(T __x, T __y) { return rnorm4d##f(__x, __y, 0, 0); }                                      \
  __HEDDLE_MATHS T jn##f(int __order, T __x) { return (T)__heddle_jn(__order, __x); }                                  \
  __HEDDLE_MATHS T yn##f(int __order, T __x) { return (T)__heddle_yn(__order, __x); }                                  \
  __HEDDLE_MATHS void sincos##f(T __x, T *__sine, T *__cosine) { *__sine = sin##f(__x), *__cosine = cos##f(__x); }     \
  __HEDDLE_MATHS void sincospi##f(T __x, T *__sine, T *__cosine) {                                                     \
    *__sine = sinpi##f(__x), *__cosine = cospi##f(__x);                                                                \
  }                                                                                                                    \
  __HEDDLE_MATHS T remquo##f(T __x, T __y, int *__quotient) {                                                          \
    *__quotient = (int)__heddle_quotient##f(__x, __y);                                                                 \
    return remainder##f(__x, __y);                                                                                     \
  }
__HEDDLE_COMPOSED(float, f)
__HEDDLE_COMPOSED(double, )

#undef __HEDDLE_APPROXIMATE
#undef __HEDDLE_SUPPLIED
#undef __HEDDLE_SUPPLIED_1
#undef __HEDDLE_SUPPLIED_2
#undef __HEDDLE_UNARY
#undef __HEDDLE_BINARY
#undef __HEDDLE_HASTY
#undef __HEDDLE_SQUARES
#undef __HEDDLE_COMPOSED
