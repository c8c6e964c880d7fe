// The functions that CUDA has and the C library lacks, in plain C. They serve both programs' host code and Heddle's own
// builtins. Long double supplies the guard digits.
#pragma once
#include <math.h>

#define __HEDDLE_PI 3.14159265358979323846264338327950288L
#define __HEDDLE_ROOT_PI 1.77245385090551602729816748334114518L
#define __HEDDLE_ROOT_TWO 1.41421356237309504880168872420969808L

static inline double __heddle_scalar_rsqrt(double __x) { return (double)(1 / sqrtl(__x)); }
static inline double __heddle_scalar_rcbrt(double __x) { return (double)(1 / cbrtl(__x)); }
static inline double __heddle_scalar_normcdf(double __x) { return (double)(erfcl(-__x / __HEDDLE_ROOT_TWO) / 2); }

static inline double __heddle_scalar_sinpi(double __x) {
  double __turn = remainder(__x, 2.0), __folded = fmin(fabs(__turn), 1 - fabs(__turn));
  return copysign((double)sinl(__HEDDLE_PI * __folded), __folded == 0 ? __x : __turn);
}

static inline double __heddle_scalar_cospi(double __x) {
  return (double)sinl(__HEDDLE_PI * (0.5L - fabs(remainder(__x, 2.0))));
}

static inline double __heddle_scalar_erfcx(double __x) {
  if (__x < -27) return HUGE_VAL;
  long double __square = (long double)__x * __x, __sum = 1;
  if (__x < 25) return (double)(expl(__square) * erfcl(__x));
  for (int __odd = 19; __odd > 0; __odd -= 2) __sum = 1 - __sum * __odd / (2 * __square);
  return (double)(__sum / (__HEDDLE_ROOT_PI * __x));
}

// The x at which erf is `__y` and erfc is `__rest`. Only the smaller of the two need be exact. Winitzki's formula
// is right to 1 part in 200, and Halley's method goes on from there.
static inline long double __heddle_invert_erf(double __y, double __rest) {
  if (!(__rest > 0)) return __rest == 0 ? HUGE_VAL : NAN;
  int __central = __y < 0.5;
  double __depth = -(__central ? log1p(-__y * __y) : log(__rest * (1 + __y))) / 0.147,
         __mean = 4.3307 - 0.0735 * __depth;
  long double __x = __y < 1e-4 ? __y * __HEDDLE_ROOT_PI / 2 : sqrt(sqrt(__mean * __mean + __depth) - __mean);
  for (int __i = 0; __i < 10; __i++) {
    long double __step = (__central ? erfl(__x) - __y : __rest - erfcl(__x)) * expl(__x * __x) * (__HEDDLE_ROOT_PI / 2);
    __x -= __step / (1 + __x * __step);
    if (fabsl(__step) <= 1e-8 * __x) break;
  }
  return __x;
}

static inline long double __heddle_invert_erfc(double __x) {
  return __x > 1 ? -__heddle_invert_erf(__x - 1, 2 - __x) : __heddle_invert_erf(1 - __x, __x);
}

static inline double __heddle_scalar_erfinv(double __x) {
  return copysign((double)__heddle_invert_erf(fabs(__x), 1 - fabs(__x)), __x);
}
static inline double __heddle_scalar_erfcinv(double __x) { return (double)__heddle_invert_erfc(__x); }
static inline double __heddle_scalar_normcdfinv(double __x) {
  return (double)(0 - __HEDDLE_ROOT_TWO * __heddle_invert_erfc(2 * __x));
}

// The power series has no negative terms, so it is accurate until the result overflows.
static inline double __heddle_bessel_i(int __order, double __x) {
  if (fabs(__x) > 720) return __order ? __x * HUGE_VAL : HUGE_VAL;
  long double __half = __x / 2.0L, __term = __order ? __half : 1, __sum = __term;
  for (int __k = 1; fabsl(__term) > 1e-20 * fabsl(__sum); __k++)
    __sum += __term *= __half * __half / (__k * (__k + __order));
  return __x == __x ? (double)__sum : __x;
}

static inline double __heddle_scalar_cyl_bessel_i0(double __x) { return __heddle_bessel_i(0, __x); }
static inline double __heddle_scalar_cyl_bessel_i1(double __x) { return __heddle_bessel_i(1, __x); }

#undef __HEDDLE_PI
#undef __HEDDLE_ROOT_PI
#undef __HEDDLE_ROOT_TWO
