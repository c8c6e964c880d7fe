// Complex numbers as pairs of floats or doubles, for C and C++.
#pragma once
#include "heddle/wrappers.h"
#include "vector_types.h"
#include <math.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

// Dividing by the larger parts first keeps squares from overflowing.
#define __HEDDLE_COMPLEX_TYPE(Z, Real, f)                                                                              \
  static __HEDDLE_ANYWHERE Z make_##Z(Real real, Real imaginary) {                                                     \
    Z z = {real, imaginary};                                                                                           \
    return z;                                                                                                          \
  }                                                                                                                    \
  static __HEDDLE_ANYWHERE Real cuCreal##f(Z a) { return a.x; }                                                        \
  static __HEDDLE_ANYWHERE Real cuCimag##f(Z a) { return a.y; }                                                        \
  static __HEDDLE_ANYWHERE Real cuCabs##f(Z a) { return hypot##f(a.x, a.y); }                                          \
  static __HEDDLE_ANYWHERE Z cuConj##f(Z a) { return make_##Z(a.x, -a.y); }                                            \
  static __HEDDLE_ANYWHERE Z cuCadd##f(Z a, Z b) { return make_##Z(a.x + b.x, a.y + b.y); }                            \
  static __HEDDLE_ANYWHERE Z cuCsub##f(Z a, Z b) { return make_##Z(a.x - b.x, a.y - b.y); }                            \
  static __HEDDLE_ANYWHERE Z cuCmul##f(Z a, Z b) { return make_##Z(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }    \
  static __HEDDLE_ANYWHERE Z cuCfma##f(Z a, Z b, Z c) {                                                                \
    return make_##Z(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);                                         \
  }                                                                                                                    \
  static __HEDDLE_ANYWHERE Z cuCdiv##f(Z a, Z b) {                                                                     \
    Real scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                                                                    \
    Z divisor = make_##Z(b.x * scale, -b.y * scale), z = cuCmul##f(make_##Z(a.x * scale, a.y * scale), divisor);       \
    scale = 1 / (divisor.x * divisor.x + divisor.y * divisor.y);                                                       \
    return make_##Z(z.x * scale, z.y * scale);                                                                         \
  }
__HEDDLE_COMPLEX_TYPE(cuFloatComplex, float, f)
__HEDDLE_COMPLEX_TYPE(cuDoubleComplex, double, )
#undef __HEDDLE_COMPLEX_TYPE

static __HEDDLE_ANYWHERE cuComplex make_cuComplex(float x, float y) { return make_cuFloatComplex(x, y); }
static __HEDDLE_ANYWHERE cuDoubleComplex cuComplexFloatToDouble(cuComplex a) { return make_cuDoubleComplex(a.x, a.y); }
static __HEDDLE_ANYWHERE cuComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return make_cuComplex((float)a.x, (float)a.y);
}
