// tanh, and the error function and its kin.
#include "ptx/maths/formula.h"

// An odd function that is the odd polynomial `near` below `border`, and `far` from there on.
static IrInst *odd_function(IrBuilder *b, IrInst *x, IrInst *size, double border, Terms near, IrInst *far) {
  IrInst *value = ir_select(b, compares(b, size, IR_LESS, border), odd_polynomial(b, size, near), far);
  return flipped(b, value, ptx_as_bits(b, x));
}

IrInst *formula_tanh(IrBuilder *b, MathsFunction function, IrInst *const *x) {
  (void)function;
  IrInst *size = magnitude(b, *x), *grown = formula_power(b, times(b, size, 2), M_El, true);
  IrInst *far = plus(b, ir_binary(b, IR_FDIV, like(b, size, -2), plus(b, grown, 1)), 1);
  return odd_function(b, *x, size, 0.625,
                      TERMS(0, -0.333333289, 0.133327697, -0.0538509096, 0.020997179, -0.00609671417), far);
}

IrInst *formula_erf(IrBuilder *b, MathsFunction function, IrInst *const *x) {
  (void)function;
  Terms near =
      TERMS(0.128379166, -0.376126267, 0.112835947, -0.026854212, 0.00518908742, -0.000801686429, 7.87587506e-05);
  Terms log_erfc = TERMS(-1.84960584, -2.63895347, -0.843204155, -0.0413113347, 0.00973253801, -0.00180944884,
                         0.00022403049, -1.32723618e-05);
  IrInst *size = magnitude(b, *x), *beyond = plus(b, limited(b, size, IR_GREATER, 4), -1);
  IrInst *rest = formula_power(b, polynomial(b, beyond, log_erfc), M_El, true);
  return odd_function(b, *x, size, 1, near, ir_binary(b, IR_FSUB, like(b, size, 1), rest));
}

// Of a double, as accurately as a float needs. erfc(x) is t * exp(terms(t) - x^2), where t is 2 / (2 + x).
static IrInst *brief_erfc(IrBuilder *b, IrInst *x) {
  Terms terms = TERMS(-1.26557205446, 1.00169411605, 0.35428809712, 0.227630274191, -0.720251022392, 1.68992639298,
                      -3.59190506999, 4.28472479297, -2.82284578828, 0.987009876938, -0.14469961422);
  IrInst *size = limited(b, magnitude(b, x), IR_GREATER, 11),
         *t = ir_binary(b, IR_FDIV, like(b, x, 2), plus(b, size, 2));
  IrInst *exponent = ir_fma(b, ir_unary(b, IR_FNEG, size), size, polynomial(b, t, terms));
  IrInst *value = ir_binary(b, IR_FMUL, t, formula_power(b, exponent, M_El, true));
  return ir_select(b, compares(b, x, IR_LESS, 0), ir_binary(b, IR_FSUB, like(b, x, 2), value), value);
}

IrInst *formula_erfc(IrBuilder *b, MathsFunction function, IrInst *const *x) {
  (void)function;
  return ir_convert(b, IR_FTRUNC, IR_F32, brief_erfc(b, widened(b, *x)));
}

// In the tail, erfc magnifies the rounding error in its argument z by about 2z, which is put right afterwards.
IrInst *formula_normcdf(IrBuilder *b, MathsFunction function, IrInst *const *operands) {
  (void)function;
  IrInst *x = within(b, widened(b, *operands), 40), *z = times(b, x, -M_SQRT1_2);
  if (is_single(*operands)) return ir_convert(b, IR_FTRUNC, IR_F32, times(b, brief_erfc(b, z), 0.5));
  IrInst *lost = times_plus(b, x, -low_part(x, M_SQRT1_2l), times_plus(b, x, -M_SQRT1_2, ir_unary(b, IR_FNEG, z)));
  IrInst *change = ir_binary(b, IR_FMUL, lost, times(b, limited(b, z, IR_LESS, 0), -2));
  IrInst *value = formula_general(b, MATHS_erfc, &z);
  return times(b, ir_fma(b, value, change, value), 0.5);
}

// After Giles: erfinv(y) / y is smooth in w = -log(1 - y^2), and further out in its root. Doubles keep 1 - y exact.
IrInst *formula_inverse_erf(IrBuilder *b, MathsFunction function, IrInst *const *operands) {
  Terms central = TERMS(1.62354201132, 0.241630413311, -0.00573817228379, -0.000836200889039, 0.000195107589357,
                        -1.27061456669e-05, -1.76933115433e-06, 4.48224677835e-07, -1.91881781217e-08,
                        -5.49539848151e-09, 6.6443600669e-10, 2.35752833347e-12);
  Terms outer = TERMS(3.08388563888, 1.00525865879, 0.00536941902755, -0.00374423889338, 0.00250255274215,
                      -0.00173116605316, 0.000934810992238, -0.000257716734539, 4.64643224683e-06);
  IrInst *x = widened(b, *operands), *y = x;
  if (function != MATHS_erfinv)
    y = times_plus(b, x, function == MATHS_erfcinv ? -1 : 2, like(b, x, function == MATHS_erfcinv ? 1 : -1));
  IrInst *gap = ir_fma(b, ir_unary(b, IR_FNEG, y), y, like(b, x, 1)),
         *w = ir_unary(b, IR_FNEG, formula_brief_log(b, gap));
  IrInst *near = polynomial(b, plus(b, w, -3), central);
  IrInst *far = polynomial(b, plus(b, ir_unary(b, IR_FSQRT, w), -3.25), outer);
  IrInst *value = ir_binary(b, IR_FMUL, y, ir_select(b, compares(b, w, IR_LESS, 6.25), near, far));
  if (function == MATHS_normcdfinv) value = times(b, value, M_SQRT2);
  IrInst *rare = compares(b, gap, IR_LESS | IR_UNORDERED, 0x1p-24);
  return formula_unless(b, rare, ir_convert(b, IR_FTRUNC, IR_F32, value), function, operands);
}
