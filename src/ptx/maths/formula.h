// What the formulas are written with. Each serves floats and doubles, by the type of its first value.
// Polynomials are Chebyshev fits of what remains after the leading terms, so that exact cases come out exact.
#pragma once
#include <math.h>

#include "ir/maths_form.h"
#include "ptx/lower/lowering.h"

// `x` holds the operands.
typedef IrInst *Formula(IrBuilder *b, MathsFunction function, IrInst *const *x);

Formula formula_exp, formula_log, formula_pow, formula_tanh, formula_erf, formula_erfc, formula_atan, formula_asin,
    formula_normcdf, formula_inverse_erf, formula_sinusoid, formula_fmod;

// Calls the builtin.
Formula formula_general;

// `usual`, except in the threads where `rare` holds, which call the builtin.
IrInst *formula_unless(IrBuilder *b, IrInst *rare, IrInst *usual, MathsFunction function, IrInst *const *x);

// Of e, 2 or 10. With `brief`, a double is only as accurate as a float needs.
IrInst *formula_power(IrBuilder *b, IrInst *x, long double base, bool brief);

// Of a positive, normal, finite double, to 35 bits.
IrInst *formula_brief_log(IrBuilder *b, IrInst *x);

typedef struct Terms {
  const double *at; // The constant term comes first.
  size_t count;
} Terms;
#define TERMS(...) ((Terms){(const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)})

static inline bool is_single(const IrInst *x) { return x->type == IR_F32; }
static inline unsigned fraction_bits(const IrInst *x) { return is_single(x) ? 23 : 52; }
static inline int exponent_bias(const IrInst *x) { return is_single(x) ? 127 : 1023; }

// Adding this to a small number rounds it to a whole one, and leaves that in the lowest bits.
static inline double rounder(const IrInst *x) { return ldexp(1.5, (int)fraction_bits(x)); }

// A constant is the sum of these two.
static inline double high_part(const IrInst *x, long double value) {
  return is_single(x) ? (float)value : (double)value;
}
static inline double low_part(const IrInst *x, long double value) { return (double)(value - high_part(x, value)); }

static inline IrInst *like(IrBuilder *b, const IrInst *x, double value) { return ir_float(b, x->type, value); }
static inline IrInst *plus(IrBuilder *b, IrInst *x, double y) { return ir_binary(b, IR_FADD, x, like(b, x, y)); }
static inline IrInst *times(IrBuilder *b, IrInst *x, double y) { return ir_binary(b, IR_FMUL, x, like(b, x, y)); }
static inline IrInst *times_plus(IrBuilder *b, IrInst *x, double y, IrInst *z) {
  return ir_fma(b, x, like(b, x, y), z);
}
static inline IrInst *square(IrBuilder *b, IrInst *x) { return ir_binary(b, IR_FMUL, x, x); }
static inline IrInst *magnitude(IrBuilder *b, IrInst *x) { return ir_unary(b, IR_FABS, x); }
static inline IrInst *widened(IrBuilder *b, IrInst *x) { return ir_convert(b, IR_FEXT, IR_F64, x); }

static inline IrInst *compares(IrBuilder *b, IrInst *x, unsigned outcomes, double y) {
  return ir_fcmp(b, outcomes, x, like(b, x, y));
}

// A NaN stays one.
static inline IrInst *limited(IrBuilder *b, IrInst *x, unsigned beyond, double limit) {
  return ir_select(b, compares(b, x, beyond, limit), like(b, x, limit), x);
}

static inline IrInst *within(IrBuilder *b, IrInst *x, double limit) {
  return limited(b, limited(b, x, IR_LESS, -limit), IR_GREATER, limit);
}

// Negates `x` if the top bit of the integer `sign` is set.
static inline IrInst *flipped(IrBuilder *b, IrInst *x, IrInst *sign) {
  sign = ir_binary_int(b, IR_AND, sign, UINT64_C(1) << (ir_bits(x->type) - 1));
  return ptx_as_type(b, x->type, ir_binary(b, IR_XOR, ptx_as_bits(b, x), sign));
}

static inline IrInst *polynomial(IrBuilder *b, IrInst *x, Terms terms) {
  IrInst *sum = like(b, x, terms.at[--terms.count]);
  while (terms.count--) sum = ir_fma(b, sum, x, like(b, x, terms.at[terms.count]));
  return sum;
}

// x + x * terms(x^2)
static inline IrInst *odd_polynomial(IrBuilder *b, IrInst *x, Terms terms) {
  return ir_fma(b, polynomial(b, square(b, x), terms), x, x);
}
