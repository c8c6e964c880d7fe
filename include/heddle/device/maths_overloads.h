// Part of maths.h: C++'s overloads. The library's own templates promote mixed arguments and then call these, and its
// classifications, such as isnan, serve the device as they are.
#pragma once
#pragma clang system_header

template <class _T, class _Result, bool = __is_integral(_T)> struct __heddle_if_integer {};
template <class _T, class _Result> struct __heddle_if_integer<_T, _Result, true> {
  typedef _Result __type;
};

#define __HEDDLE_STANDARD(name)                                                                                        \
  namespace std {                                                                                                      \
  using ::name;                                                                                                        \
  }
#define __HEDDLE_FOR_INTEGERS(Result)                                                                                  \
  template <class _T> __HEDDLE_MATHS typename __heddle_if_integer<_T, Result>::__type
#define __HEDDLE_GIVING(Result, Promoted, name)                                                                        \
  __HEDDLE_MATHS Result name(float __x) { return name##f(__x); }                                                       \
  __HEDDLE_FOR_INTEGERS(Promoted) name(_T __x) { return name((double)__x); }
#define __HEDDLE_EXTRA(name) __HEDDLE_GIVING(float, double, name)
#define __HEDDLE_UNARY(name) __HEDDLE_EXTRA(name) __HEDDLE_STANDARD(name)
#define __HEDDLE_WHOLE(Result, name) __HEDDLE_GIVING(Result, Result, name) __HEDDLE_STANDARD(name)
#define __HEDDLE_BINARY(name, Second)                                                                                  \
  __HEDDLE_MATHS float name(float __x, Second __y) { return name##f(__x, __y); }                                       \
  __HEDDLE_STANDARD(name)
#define __HEDDLE_SCALING(name, Second)                                                                                 \
  __HEDDLE_FOR_INTEGERS(double) name(_T __x, Second __y) { return name((double)__x, __y); }                            \
  __HEDDLE_BINARY(name, Second)

__HEDDLE_MATHS float fma(float __x, float __y, float __z) { return fmaf(__x, __y, __z); }
__HEDDLE_MATHS float remquo(float __x, float __y, int *__quotient) { return remquof(__x, __y, __quotient); }
template <class _X, class _Y> __HEDDLE_MATHS double remquo(_X __x, _Y __y, int *__quotient) {
  return remquo((double)__x, (double)__y, __quotient);
}
__HEDDLE_MATHS float jn(int __order, float __x) { return jnf(__order, __x); }
__HEDDLE_MATHS float yn(int __order, float __x) { return ynf(__order, __x); }
__HEDDLE_MATHS void sincos(float __x, float *__sine, float *__cosine) { sincosf(__x, __sine, __cosine); }
__HEDDLE_MATHS void sincospi(float __x, float *__sine, float *__cosine) { sincospif(__x, __sine, __cosine); }

// clang-format off
__HEDDLE_UNARY(acos) __HEDDLE_UNARY(acosh) __HEDDLE_UNARY(asin) __HEDDLE_UNARY(asinh) __HEDDLE_UNARY(atan)
__HEDDLE_UNARY(atanh) __HEDDLE_UNARY(cbrt) __HEDDLE_UNARY(ceil) __HEDDLE_UNARY(cos) __HEDDLE_UNARY(cosh)
__HEDDLE_UNARY(erf) __HEDDLE_UNARY(erfc) __HEDDLE_UNARY(exp) __HEDDLE_UNARY(exp2) __HEDDLE_UNARY(expm1)
__HEDDLE_UNARY(fabs) __HEDDLE_UNARY(floor) __HEDDLE_UNARY(lgamma) __HEDDLE_UNARY(log) __HEDDLE_UNARY(log10)
__HEDDLE_UNARY(log1p) __HEDDLE_UNARY(log2) __HEDDLE_UNARY(logb) __HEDDLE_UNARY(nearbyint) __HEDDLE_UNARY(rint)
__HEDDLE_UNARY(round) __HEDDLE_UNARY(sin) __HEDDLE_UNARY(sinh) __HEDDLE_UNARY(sqrt) __HEDDLE_UNARY(tan)
__HEDDLE_UNARY(tanh) __HEDDLE_UNARY(tgamma) __HEDDLE_UNARY(trunc)
__HEDDLE_WHOLE(int, ilogb) __HEDDLE_WHOLE(long, lrint) __HEDDLE_WHOLE(long, lround)
__HEDDLE_WHOLE(long long, llrint) __HEDDLE_WHOLE(long long, llround)
__HEDDLE_BINARY(atan2, float) __HEDDLE_BINARY(copysign, float) __HEDDLE_BINARY(fdim, float) __HEDDLE_BINARY(fmax, float)
__HEDDLE_BINARY(fmin, float) __HEDDLE_BINARY(fmod, float) __HEDDLE_BINARY(hypot, float) __HEDDLE_BINARY(pow, float)
__HEDDLE_BINARY(nextafter, float) __HEDDLE_BINARY(remainder, float) __HEDDLE_BINARY(modf, float *)
__HEDDLE_SCALING(frexp, int *) __HEDDLE_SCALING(ldexp, int) __HEDDLE_SCALING(scalbn, int) __HEDDLE_SCALING(scalbln, long)
__HEDDLE_STANDARD(fma) __HEDDLE_STANDARD(remquo) __HEDDLE_STANDARD(nan)
__HEDDLE_EXTRA(exp10) __HEDDLE_EXTRA(rsqrt) __HEDDLE_EXTRA(rcbrt) __HEDDLE_EXTRA(sinpi) __HEDDLE_EXTRA(cospi)
__HEDDLE_EXTRA(erfinv) __HEDDLE_EXTRA(erfcinv) __HEDDLE_EXTRA(erfcx) __HEDDLE_EXTRA(normcdf) __HEDDLE_EXTRA(normcdfinv)
__HEDDLE_EXTRA(j0) __HEDDLE_EXTRA(j1) __HEDDLE_EXTRA(y0) __HEDDLE_EXTRA(y1)
__HEDDLE_EXTRA(cyl_bessel_i0) __HEDDLE_EXTRA(cyl_bessel_i1)

// These are templates so that a program's own min and max win.
#define __HEDDLE_EXTREMES(Result, f, First, Second)                                                                    \
  template <int = 0> __HEDDLE_MATHS_BOTH Result min(First __x, Second __y) { return __builtin_fmin##f(__x, __y); }                        \
  template <int = 0> __HEDDLE_MATHS_BOTH Result max(First __x, Second __y) { return __builtin_fmax##f(__x, __y); }
__HEDDLE_EXTREMES(float, f, float, float) __HEDDLE_EXTREMES(double, , double, double)
__HEDDLE_EXTREMES(double, , float, double) __HEDDLE_EXTREMES(double, , double, float)
// clang-format on

#undef __HEDDLE_STANDARD
#undef __HEDDLE_FOR_INTEGERS
#undef __HEDDLE_GIVING
#undef __HEDDLE_EXTRA
#undef __HEDDLE_UNARY
#undef __HEDDLE_WHOLE
#undef __HEDDLE_BINARY
#undef __HEDDLE_SCALING
#undef __HEDDLE_EXTREMES
