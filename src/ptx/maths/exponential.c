// Powers and logarithms.
#include "ptx/maths/formula.h"

static long double base_of(MathsFunction function) {
  if (function == MATHS_exp || function == MATHS_log) return M_El;
  return function == MATHS_exp2 || function == MATHS_log2 ? 2 : 10;
}

// The result is 2^whole * e^rest. The first factor is applied in halves, so that it overflows and underflows rightly.
IrInst *formula_power(IrBuilder *b, IrInst *x, long double base, bool brief) {
  Terms few = TERMS(1, 1, 0.5, 0.166665766, 0.0416665526, 0.00836323601, 0.00139264272);
  Terms many = TERMS(1, 1, 0.50000000000000011, 0.16666666666666669, 0.041666666666623803, 0.0083333333333298395,
                     0.0013888888917375855, 0.00019841269863868041, 2.4801521044260599e-05, 2.7557267393250242e-06,
                     2.7620208051312369e-07, 2.5100840196958599e-08);
  long double doubling = base == 2 ? 1 : base == 10 ? M_LN2l / M_LN10l : M_LN2l;
  double offset = rounder(x) + 2 * exponent_bias(x);
  x = within(b, x, (double)doubling * (exponent_bias(x) + 60));
  IrInst *rounded = times_plus(b, x, (double)(1 / doubling), like(b, x, offset)), *whole = plus(b, rounded, -offset);
  IrInst *rest = times_plus(b, whole, -high_part(x, doubling), x);
  // A long double has too few bits for the low part of a double's logarithm of 2.
  if (base != 2) rest = times_plus(b, whole, is_single(x) ? -low_part(x, doubling) : -2.3190468138462996e-17, rest);
  if (base != M_El) rest = times(b, rest, base == 2 ? M_LN2 : M_LN10);
  IrInst *power = polynomial(b, rest, brief ? few : many);
  IrInst *both = ptx_as_bits(b, rounded), *half = ir_binary_int(b, IR_LSHR, both, 1);
  IrInst *halves[] = {half, ir_binary(b, IR_SUB, both, half)};
  for (size_t i = 0; i < COUNT_OF(halves); i++)
    power =
        ir_binary(b, IR_FMUL, power, ptx_as_type(b, x->type, ir_binary_int(b, IR_SHL, halves[i], fraction_bits(x))));
  return power;
}

IrInst *formula_exp(IrBuilder *b, MathsFunction function, IrInst *const *x) {
  return formula_power(b, *x, base_of(function), is_single(*x));
}

// A number is 2^exponent * (1 + fraction), with 1 + fraction within a factor of the square root of 2 from 1.
typedef struct Split {
  IrInst *exponent, *fraction;
} Split;

// The exponent is converted by way of a rounder's bits, since few vector units convert 64-bit integers.
static Split split(IrBuilder *b, IrInst *x) {
  uint64_t root = like(b, x, M_SQRT1_2)->bits;
  IrInst *moved = ir_binary_int(b, IR_ADD, ptx_as_bits(b, x), like(b, x, 1)->bits - root);
  IrInst *biased = ir_binary_int(b, IR_LSHR, moved, fraction_bits(x));
  biased = ptx_as_type(b, x->type, ir_binary_int(b, IR_OR, biased, like(b, x, rounder(x))->bits));
  IrInst *reduced = ir_binary_int(b, IR_ADD, ir_binary_int(b, IR_AND, moved, low_bits(fraction_bits(x))), root);
  IrInst *exponent = plus(b, biased, -rounder(x) - exponent_bias(x));
  return (Split){exponent, plus(b, ptx_as_type(b, x->type, reduced), -1)};
}

// log(1 + f) is 2 atanh of this.
static IrInst *ratio(IrBuilder *b, IrInst *f) { return ir_binary(b, IR_FDIV, f, plus(b, f, 2)); }

// log(1 + f) - f
static IrInst *log_tail(IrBuilder *b, IrInst *f) {
  Terms few = TERMS(-0.5, 0.333333312, -0.24999997, 0.200007157, -0.166678023, 0.142490576, -0.124256873, 0.116854199,
                    -0.114797338, 0.0697161147);
  Terms many = TERMS(0.66666666666666696, 0.39999999999899505, 0.28571428625975487, 0.22222211134795078,
                     0.18182889125261881, 0.1533172160055169, 0.14616449685088906);
  IrInst *squared = square(b, f);
  if (is_single(f)) return ir_binary(b, IR_FMUL, squared, polynomial(b, f, few));
  IrInst *s = ratio(b, f), *z = square(b, s), *half = times(b, squared, 0.5);
  IrInst *sum = ir_fma(b, polynomial(b, z, many), z, half);
  return ir_fma(b, s, sum, ir_unary(b, IR_FNEG, half));
}

IrInst *formula_log(IrBuilder *b, MathsFunction function, IrInst *const *operands) {
  IrInst *x = *operands, *tiny = compares(b, x, IR_LESS, ldexp(1, 1 - exponent_bias(x)));
  Split parts = split(b, ir_select(b, tiny, times(b, x, ldexp(1, (int)fraction_bits(x))), x));
  IrInst *exponent = ir_select(b, tiny, plus(b, parts.exponent, -(double)fraction_bits(x)), parts.exponent);
  IrInst *f = parts.fraction, *result = log_tail(b, f);
  long double scale = function == MATHS_log ? 1 : function == MATHS_log2 ? M_LOG2El : M_LOG10El;
  if (function == MATHS_log) {
    result = ir_binary(b, IR_FADD, result, f);
  } else {
    result = times_plus(b, result, high_part(x, scale), times(b, f, low_part(x, scale)));
    result = times_plus(b, f, high_part(x, scale), result);
  }
  if (function == MATHS_log10 || (function == MATHS_log && !is_single(x)))
    result = times_plus(b, exponent, low_part(x, scale * M_LN2l), result);
  result = times_plus(b, exponent, high_part(x, scale * M_LN2l), result);

  IrInst *special = ir_select(b, compares(b, x, IR_EQUAL, 0), like(b, x, -INFINITY), like(b, x, NAN));
  result = ir_select(b, compares(b, x, IR_LESS, INFINITY), result, x);
  return ir_select(b, compares(b, x, IR_GREATER, 0), result, special);
}

IrInst *formula_brief_log(IrBuilder *b, IrInst *x) {
  Terms terms = TERMS(2, 0.66666666554497089, 0.40000121839806158, 0.28550820815958683, 0.23330467216342318);
  Split parts = split(b, x);
  IrInst *s = ratio(b, parts.fraction);
  return times_plus(b, parts.exponent, M_LN2, ir_binary(b, IR_FMUL, s, polynomial(b, square(b, s), terms)));
}

// The sum is not finite if an operand is not.
IrInst *formula_pow(IrBuilder *b, MathsFunction function, IrInst *const *x) {
  IrInst *base = widened(b, x[0]), *exponent = widened(b, x[1]);
  IrInst *power = formula_power(b, ir_binary(b, IR_FMUL, exponent, formula_brief_log(b, base)), M_El, true);
  IrInst *sum = ir_binary(b, IR_FADD, x[0], magnitude(b, x[1]));
  IrInst *wild = compares(b, sum, IR_EQUAL | IR_UNORDERED, INFINITY);
  IrInst *rare = ir_binary(b, IR_OR, wild, compares(b, x[0], IR_LESS | IR_EQUAL, 0));
  return formula_unless(b, rare, ir_convert(b, IR_FTRUNC, IR_F32, power), function, x);
}
