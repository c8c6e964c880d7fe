// The polynomials are minimax fits, with the constant terms fixed so that exact cases come out exact.
#include "ptx/instructions/approximate.h"

#include <float.h>
#include <math.h>

#include "ptx/lower/lowering.h"

enum { FRACTION_BITS = 23, BIAS = 127 };

// Adding this to a small float rounds it to a whole number, and leaves that in the lowest bits.
#define ROUNDER 0x1.8p23

static IrInst *number(IrBuilder *b, double value) { return ir_float(b, IR_F32, value); }

static IrInst *choose(IrBuilder *b, IrInst *condition, double if_true, double if_false) {
  return ir_select(b, condition, number(b, if_true), number(b, if_false));
}

// A NaN stays one.
static IrInst *clamp(IrBuilder *b, IrInst *x, double low, double high) {
  x = ir_select(b, ir_fcmp(b, IR_LESS, x, number(b, low)), number(b, low), x);
  return ir_select(b, ir_fcmp(b, IR_GREATER, x, number(b, high)), number(b, high), x);
}

// The constant term comes first.
static IrInst *polynomial(IrBuilder *b, IrInst *x, const float *terms, size_t count) {
  IrInst *sum = number(b, terms[--count]);
  while (count--) sum = ir_fma(b, sum, x, number(b, terms[count]));
  return sum;
}

// The scale is made from the exponent's bits, so it is zero below the least normal number, and infinite at 128.
IrInst *ptx_approximate_ex2(IrBuilder *b, IrInst *x, bool flush) {
  static const float terms[] = {1, 0.693152964F, 0.240147129F, 0.0558552966F, 0.00894775148F, 0.00189684937F};
  enum { LIFT = 64 };
  x = clamp(b, x, flush ? -BIAS : -BIAS - LIFT, BIAS + 1);
  IrInst *whole = ir_with_mode(ir_unary(b, IR_FROUND, x), IR_DOWNWARD);
  IrInst *power = polynomial(b, ir_binary(b, IR_FSUB, x, whole), terms, COUNT_OF(terms));
  IrInst *tiny = flush ? NULL : ir_fcmp(b, IR_LESS, x, number(b, 1 - BIAS));
  IrInst *bias = tiny ? choose(b, tiny, ROUNDER + BIAS + LIFT, ROUNDER + BIAS) : number(b, ROUNDER + BIAS);
  IrInst *scale = ir_binary_int(b, IR_SHL, ptx_as_bits(b, ir_binary(b, IR_FADD, whole, bias)), FRACTION_BITS);
  power = ir_binary(b, IR_FMUL, power, ptx_as_type(b, IR_F32, scale));
  return tiny ? ir_binary(b, IR_FMUL, power, choose(b, tiny, ldexp(1, -LIFT), 1)) : power;
}

// x is 2^exponent * (1 + fraction), with 1 + fraction within a factor of the square root of 2 from 1.
IrInst *ptx_approximate_lg2(IrBuilder *b, IrInst *x, bool flush) {
  static const float terms[] = {1.44269478F, -0.721357167F, 0.480939448F, -0.360087186F,
                                0.28670755F, -0.25006932F,  0.23688975F,  -0.145742878F};
  IrInst *tiny = ir_fcmp(b, IR_LESS, ir_unary(b, IR_FABS, x), number(b, FLT_MIN)), *zero = tiny;
  if (!flush) {
    zero = ir_fcmp(b, IR_EQUAL, x, number(b, 0));
    x = ir_binary(b, IR_FMUL, x, choose(b, tiny, 1 << FRACTION_BITS, 1));
  }
  IrInst *bits = ptx_as_bits(b, x), *above_root = ir_binary_int(b, IR_SUB, bits, number(b, M_SQRT1_2)->bits);
  IrInst *exponent = ir_convert(b, IR_STOF, IR_F32, ir_binary_int(b, IR_ASHR, above_root, FRACTION_BITS));
  if (!flush) exponent = ir_binary(b, IR_FSUB, exponent, choose(b, tiny, FRACTION_BITS, 0));
  IrInst *reduced = ir_binary(b, IR_SUB, bits, ir_binary_int(b, IR_AND, above_root, ~low_bits(FRACTION_BITS)));
  IrInst *fraction = ir_binary(b, IR_FSUB, ptx_as_type(b, IR_F32, reduced), number(b, 1));
  IrInst *result = ir_fma(b, polynomial(b, fraction, terms, COUNT_OF(terms)), fraction, exponent);

  IrInst *special = choose(b, ir_fcmp(b, IR_GREATER, x, number(b, 0)), INFINITY, NAN);
  result = ir_select(b, ir_icmp(b, IR_ULT, bits, ir_int(b, IR_I32, number(b, INFINITY)->bits)), result, special);
  return ir_select(b, zero, number(b, -INFINITY), result);
}

// Takes whole half turns off x, each of which flips the sign. The clamp matters once x is too large to reduce.
static IrInst *sinusoid(IrBuilder *b, IrInst *x, const float *terms, size_t count, bool odd) {
  IrInst *rounded = ir_fma(b, x, number(b, M_1_PI), number(b, ROUNDER));
  IrInst *angle = ir_fma(b, ir_binary(b, IR_FSUB, rounded, number(b, ROUNDER)), number(b, -M_PI), x);
  IrInst *value = polynomial(b, ir_binary(b, IR_FMUL, angle, angle), terms, count);
  IrInst *bits = ptx_as_bits(b, clamp(b, odd ? ir_binary(b, IR_FMUL, value, angle) : value, -1, 1));
  return ptx_as_type(b, IR_F32, ir_binary(b, IR_XOR, bits, ir_binary_int(b, IR_SHL, ptx_as_bits(b, rounded), 31)));
}

IrInst *ptx_approximate_sin(IrBuilder *b, IrInst *x, bool flush) {
  static const float terms[] = {1, -0.166666567F, 0.00833301712F, -0.000198065973F, 2.6000157e-06F};
  return sinusoid(b, flush ? ir_unary(b, IR_FLUSH, x) : x, terms, COUNT_OF(terms), true);
}

IrInst *ptx_approximate_cos(IrBuilder *b, IrInst *x, bool flush) {
  static const float terms[] = {1, -0.499999315F, 0.0416639857F, -0.00138559111F, 2.31939866e-05F};
  (void)flush; // The cosine of a subnormal is that of zero.
  return sinusoid(b, x, terms, COUNT_OF(terms), false);
}

// The quotient passes 1 before x reaches 6.
IrInst *ptx_approximate_tanh(IrBuilder *b, IrInst *x, bool flush) {
  static const float above[] = {1, 0.101235725F, 0.000631806266F}, below[] = {1, 0.434224039F, 0.0124429017F};
  x = clamp(b, flush ? ir_unary(b, IR_FLUSH, x) : x, -6, 6);
  IrInst *square = ir_binary(b, IR_FMUL, x, x);
  IrInst *numerator = ir_binary(b, IR_FMUL, x, polynomial(b, square, above, COUNT_OF(above)));
  return clamp(b, ir_binary(b, IR_FDIV, numerator, polynomial(b, square, below, COUNT_OF(below))), -1, 1);
}
