#include "ptx/instructions/half.h"

#include "ptx/lower/lowering.h"

enum { HALF_SIGN = 0x8000, HALF_NAN = 0x7fff };

typedef struct Format {
  unsigned fraction_bits, bias;
} Format;

static const Format f16 = {10, 15}, bf16 = {7, 127}, f32 = {23, 127}, f64 = {52, 1023};

static uint64_t infinity(Format format) { return (uint64_t)(2 * format.bias + 1) << format.fraction_bits; }

static IrInst *compare_with(IrBuilder *b, IrIntCondition condition, IrInst *x, uint64_t constant) {
  return ir_icmp(b, condition, x, ir_int(b, x->type, constant));
}

IrInst *ptx_widen_half(IrBuilder *b, IrInst *half, PtxType type) {
  IrInst *bits = ir_resize(b, IR_I32, half, false);
  if (type == PTX_BF16) return ptx_as_type(b, IR_F32, ir_binary_int(b, IR_SHL, bits, 16));
  IrInst *magnitude = ir_binary_int(b, IR_AND, bits, HALF_SIGN - 1);
  IrInst *moved = ir_binary_int(b, IR_SHL, magnitude, f32.fraction_bits - f16.fraction_bits);
  IrInst *result = ir_binary_int(b, IR_ADD, moved, (f32.bias - f16.bias) << f32.fraction_bits);
  IrInst *special = ir_binary_int(b, IR_OR, moved, infinity(f32));
  result = ir_select(b, compare_with(b, IR_UGE, magnitude, infinity(f16)), special, result);
  IrInst *units = ir_convert(b, IR_STOF, IR_F32, magnitude);
  IrInst *subnormal = ptx_as_bits(b, ir_binary(b, IR_FMUL, units, ir_float(b, IR_F32, 0x1p-24)));
  result = ir_select(b, compare_with(b, IR_ULT, magnitude, 1U << f16.fraction_bits), subnormal, result);
  IrInst *sign = ir_binary_int(b, IR_SHL, ir_binary_int(b, IR_AND, bits, HALF_SIGN), 16);
  return ptx_as_type(b, IR_F32, ir_binary(b, IR_OR, result, sign));
}

// Rebiases the exponent and returns how many bits rounding must drop: more where the result is subnormal.
static IrInst *rebias(IrBuilder *b, IrInst **magnitude, Format from, Format to) {
  unsigned dropped = from.fraction_bits - to.fraction_bits, difference = from.bias - to.bias;
  if (!difference) return ir_int(b, (*magnitude)->type, dropped);
  IrInst *exponent = ir_binary_int(b, IR_UMAX, ir_binary_int(b, IR_LSHR, *magnitude, from.fraction_bits), 1);
  IrInst *removed = ir_binary_int(b, IR_UMIN, ir_binary_int(b, IR_SUB, exponent, 1), difference);
  *magnitude = ir_binary(b, IR_SUB, *magnitude, ir_binary_int(b, IR_SHL, removed, from.fraction_bits));
  IrInst *shift = ir_binary(b, IR_SUB, ir_int(b, removed->type, dropped + difference), removed);
  return ir_binary_int(b, IR_UMIN, shift, from.fraction_bits + 2);
}

IrInst *ptx_round_to_half(IrBuilder *b, IrInst *x, PtxType type, IrRounding rounding, bool finite) {
  Format from = x->type == IR_F32 ? f32 : f64, to = type == PTX_F16 ? f16 : bf16;
  IrInst *bits = ptx_as_bits(b, x), *zero = ir_int(b, bits->type, 0);
  IrInst *magnitude = ir_binary_int(b, IR_AND, bits, low_bits(ir_bits(x->type) - 1)), *result = magnitude;
  IrInst *shift = rebias(b, &result, from, to);
  IrInst *dropped = ir_not(b, ir_binary(b, IR_SHL, ir_not(b, zero), shift)), *increment;
  IrInst *limit = ir_int(b, bits->type, infinity(to) - finite);
  if (rounding == IR_NEAREST) {
    IrInst *odd = ir_binary_int(b, IR_AND, ir_binary(b, IR_LSHR, result, shift), 1);
    increment = ir_binary(b, IR_ADD, ir_binary_int(b, IR_LSHR, dropped, 1), odd);
  } else {
    IrInst *outward = rounding == IR_TOWARD_ZERO ? ir_int(b, IR_I1, 0)
                                                 : ir_icmp(b, rounding == IR_DOWNWARD ? IR_SLT : IR_SGE, bits, zero);
    increment = ir_select(b, outward, dropped, zero);
    IrInst *may_be_infinite = ir_binary(b, IR_OR, outward, compare_with(b, IR_EQ, magnitude, infinity(from)));
    limit = ir_select(b, may_be_infinite, limit, ir_int(b, bits->type, infinity(to) - 1));
  }
  result = ir_binary(b, IR_UMIN, ir_binary(b, IR_LSHR, ir_binary(b, IR_ADD, result, increment), shift), limit);
  IrInst *sign = ir_binary_int(b, IR_AND, ir_binary_int(b, IR_LSHR, bits, ir_bits(x->type) - 16), HALF_SIGN);
  result = ir_resize(b, IR_I16, ir_binary(b, IR_OR, result, sign), false);
  return ir_select(b, compare_with(b, IR_UGT, magnitude, infinity(from)), ir_int(b, IR_I16, HALF_NAN), result);
}
