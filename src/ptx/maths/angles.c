// The inverse trigonometric functions of floats.
#include "ptx/maths/formula.h"

static IrInst *taken_from(IrBuilder *b, long double whole, IrInst *angle) {
  IrInst *rest = ir_binary(b, IR_FSUB, like(b, angle, high_part(angle, whole)), angle);
  return plus(b, rest, low_part(angle, whole));
}

// The angle is found in the first octant, and reflected from there.
IrInst *formula_atan(IrBuilder *b, MathsFunction function, IrInst *const *x) {
  Terms terms = TERMS(0, -0.333333317, 0.199997393, -0.142785687, 0.110337641, -0.0865688043, 0.0625016944,
                      -0.0358715389, 0.0135077714, -0.00238699731);
  IrInst *rise = magnitude(b, x[0]), *run = function == MATHS_atan2 ? magnitude(b, x[1]) : like(b, rise, 1);
  IrInst *steep = ir_fcmp(b, IR_GREATER, rise, run), *longer = ir_select(b, steep, rise, run);
  longer = ir_select(b, compares(b, longer, IR_EQUAL, 0), like(b, longer, 1), longer);
  IrInst *slope = ir_binary(b, IR_FDIV, ir_select(b, steep, run, rise), longer);
  IrInst *angle = odd_polynomial(b, slope, terms);
  angle = ir_select(b, steep, taken_from(b, M_PI_2l, angle), angle);
  if (function == MATHS_atan) return flipped(b, angle, ptx_as_bits(b, x[0]));
  IrInst *behind = ir_icmp(b, IR_SLT, ptx_as_bits(b, x[1]), ir_int(b, IR_I32, 0));
  angle = flipped(b, ir_select(b, behind, taken_from(b, M_PIl, angle), angle), ptx_as_bits(b, x[0]));
  return formula_unless(b, ir_fcmp(b, IR_UNORDERED, slope, slope), angle, function, x);
}

// Towards 1, acos(x) is twice asin(sqrt((1 - x) / 2)).
IrInst *formula_asin(IrBuilder *b, MathsFunction function, IrInst *const *x) {
  Terms terms = TERMS(0, 0.16666665, 0.0750037703, 0.0445064986, 0.0321486359, 0.0123913021, 0.0411774081);
  IrInst *size = magnitude(b, *x), *large = compares(b, size, IR_GREATER, 0.5625), *sign = ptx_as_bits(b, *x);
  IrInst *root = ir_unary(b, IR_FSQRT, times_plus(b, size, -0.5, like(b, size, 0.5)));
  IrInst *angle = odd_polynomial(b, ir_select(b, large, root, size), terms), *twice = times(b, angle, 2);
  if (function == MATHS_asin) return flipped(b, ir_select(b, large, taken_from(b, M_PI_2l, twice), angle), sign);
  IrInst *outer = ir_select(b, compares(b, *x, IR_LESS, 0), taken_from(b, M_PIl, twice), twice);
  return ir_select(b, large, outer, taken_from(b, M_PI_2l, flipped(b, angle, sign)));
}
