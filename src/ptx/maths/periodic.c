// The functions that take a whole number of periods off their argument. Where that number is huge, the builtin does it.
#include "ptx/maths/formula.h"

// Every part of the quarter turn is positive, which keeps the sign of a zero.
IrInst *formula_sinusoid(IrBuilder *b, MathsFunction function, IrInst *const *operands) {
  IrInst *x = *operands;
  bool single = is_single(x);
  Terms quarter = single ? TERMS(0x1.921fb4p0, 0x1.4442dp-24, 0x1.84698ap-48)
                         : TERMS(0x1.921fb54442d18p0, 0x1.1a62633145c06p-54, 0x1.c1cd129024e09p-107);
  Terms odd = single ? TERMS(-0.166666645, 0.00833272461, -0.000195828307)
                     : TERMS(-0.16666666666666666, 0.0083333333333306999, -0.00019841269836385435, 2.7557315910939e-06,
                             -2.5051092308431311e-08, 1.5915309183057724e-10);
  Terms even = single ? TERMS(1, -0.5, 0.0416666497, -0.00138875366, 2.4457043e-05)
                      : TERMS(1, -0.5, 0.04166666666666663, -0.0013888888888879927, 2.4801587293040553e-05,
                              -2.7557315341818559e-07, 2.0875851505773203e-09, -1.1365942454032155e-11);
  IrInst *rounded = times_plus(b, x, M_2_PI, like(b, x, rounder(x))), *whole = plus(b, rounded, -rounder(x));
  IrInst *angle = x;
  for (size_t i = 0; i < quarter.count; i++) angle = times_plus(b, whole, -quarter.at[i], angle);
  IrInst *z = square(b, angle), *cosine = polynomial(b, z, even);
  IrInst *sine = ir_fma(b, ir_fma(b, polynomial(b, z, odd), z, like(b, x, 0)), angle, angle);

  IrInst *quadrant = ir_binary_int(b, IR_ADD, ptx_as_bits(b, rounded), function == MATHS_cos);
  IrInst *upright = ir_icmp(b, IR_EQ, ir_binary_int(b, IR_AND, quadrant, 1), ir_int(b, quadrant->type, 0));
  IrInst *value = ir_select(b, upright, sine, cosine);
  bool tangent = function == MATHS_tan;
  if (tangent) value = ir_binary(b, IR_FDIV, value, ir_select(b, upright, cosine, sine));
  value = flipped(b, value, ir_binary_int(b, IR_SHL, quadrant, ir_bits(x->type) - (tangent ? 1 : 2)));
  return formula_unless(b, compares(b, magnitude(b, x), IR_GREATER, single ? 0x1p16 : 0x1p30), value, function,
                        operands);
}

// The rounded quotient is at most one too large, and the remainder is exact either way.
IrInst *formula_fmod(IrBuilder *b, MathsFunction function, IrInst *const *x) {
  IrInst *dividend = magnitude(b, x[0]), *divisor = magnitude(b, x[1]);
  IrInst *whole = ir_with_mode(ir_unary(b, IR_FROUND, ir_binary(b, IR_FDIV, dividend, divisor)), IR_DOWNWARD);
  IrInst *rest = ir_fma(b, ir_unary(b, IR_FNEG, whole), divisor, dividend);
  IrInst *huge = compares(b, whole, IR_GREATER, rounder(whole));
  IrInst *rare = ir_binary(b, IR_OR, huge, ir_fcmp(b, IR_UNORDERED, rest, rest));
  rest = ir_select(b, compares(b, rest, IR_LESS, 0), ir_binary(b, IR_FADD, rest, divisor), rest);
  return formula_unless(b, rare, flipped(b, rest, ptx_as_bits(b, x[0])), function, x);
}
