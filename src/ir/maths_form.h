// The form of IR_BUILTIN_MATHS. Its operands and its result are the bits of all floats or of all doubles.
#pragma once
#include <stdint.h>

// X(name, operands). Most are CUDA's functions of that name. jn and yn take their order as a float, quotient is what
// remquo stores, and rnorm is rnorm4d.
// clang-format off
#define MATHS_FUNCTIONS(X)                                                                                             \
  X(exp, 1) X(exp2, 1) X(exp10, 1) X(expm1, 1) X(log, 1) X(log2, 1) X(log10, 1) X(log1p, 1) X(pow, 2)                  \
  X(cbrt, 1) X(rcbrt, 1) X(hypot, 2) X(rnorm, 4) X(fmod, 2) X(remainder, 2) X(quotient, 2)                             \
  X(sin, 1) X(cos, 1) X(tan, 1) X(sinpi, 1) X(cospi, 1) X(asin, 1) X(acos, 1) X(atan, 1) X(atan2, 2)                   \
  X(sinh, 1) X(cosh, 1) X(tanh, 1) X(asinh, 1) X(acosh, 1) X(atanh, 1) X(lgamma, 1) X(tgamma, 1)                       \
  X(erf, 1) X(erfc, 1) X(erfcx, 1) X(erfinv, 1) X(erfcinv, 1) X(normcdf, 1) X(normcdfinv, 1)                           \
  X(j0, 1) X(j1, 1) X(jn, 2) X(y0, 1) X(y1, 1) X(yn, 2) X(cyl_bessel_i0, 1) X(cyl_bessel_i1, 1)
// clang-format on

#define MATHS_ENUMERATOR(name, operands) MATHS_##name,
typedef enum MathsFunction { MATHS_FUNCTIONS(MATHS_ENUMERATOR) MATHS_FUNCTION_COUNT } MathsFunction;

enum { MATHS_MAX_OPERANDS = 4 };

// A form is a MathsFunction, plus this for floats.
enum { MATHS_SINGLE = 0x100 };

static inline MathsFunction maths_function(uint64_t form) { return (MathsFunction)(form % MATHS_SINGLE); }

static inline unsigned maths_operands(MathsFunction function) {
#define MATHS_OPERANDS(name, operands) operands,
  static const uint8_t counts[] = {MATHS_FUNCTIONS(MATHS_OPERANDS)};
  return counts[function];
}
