#include "ptx/instructions/half.h"

#include "ptx/lower/lowering.h"

enum { HALF_SIGN = 0x8000, HALF_EXPONENT = 0x7c00, HALF_NAN = 0x7fff };

typedef struct Format {
  unsigned bits, fraction_bits, bias;
  uint64_t overflow; // One more than the largest number: infinity, or for e4m3, which has none, NaN.
} Format;

static const Format formats[PTX_TYPE_COUNT] = {
    [PTX_F64] = {64, 52, 1023, UINT64_C(0x7ff) << 52},
    [PTX_F32] = {32, 23, 127, 0x7f800000},
    [PTX_TF32] = {19, 10, 127, 0x3fc00},
    [PTX_F16] = {16, 10, 15, 0x7c00},
    [PTX_BF16] = {16, 7, 127, 0x7f80},
    [PTX_E5M2X2] = {8, 2, 15, 0x7c},
    [PTX_E4M3X2] = {8, 3, 7, 0x7f},
};

static IrInst *compare_with(IrBuilder *b, IrIntCondition condition, IrInst *x, uint64_t constant) {
  return ir_icmp(b, condition, x, ir_int(b, x->type, constant));
}

IrInst *ptx_unpack(IrBuilder *b, IrInst *pair, unsigned index) {
  unsigned bits = ir_bits(pair->type) / 2;
  return ir_resize(b, ir_int_type(bits), index ? ir_binary_int(b, IR_LSHR, pair, bits) : pair, false);
}

IrInst *ptx_pack(IrBuilder *b, IrInst *low, IrInst *high) {
  unsigned bits = ir_bits(low->type);
  IrInst *above = ir_binary_int(b, IR_SHL, ir_resize(b, ir_int_type(2 * bits), high, false), bits);
  return ir_binary(b, IR_OR, ir_resize(b, above->type, low, false), above);
}

IrInst *ptx_flush_half(IrBuilder *b, IrInst *half) {
  IrInst *tiny = compare_with(b, IR_EQ, ir_binary_int(b, IR_AND, half, HALF_EXPONENT), 0);
  return ir_select(b, tiny, ir_binary_int(b, IR_AND, half, HALF_SIGN), half);
}

// With one more bit of exponent, an e4m3 is the f16 of 1/256 of its value.
static IrInst *widen_e4m3(IrBuilder *b, IrInst *byte) {
  IrInst *half = ir_binary_int(b, IR_AND, ir_binary_int(b, IR_SHL, ir_resize(b, IR_I16, byte, true), 7), ~0x4000U);
  IrInst *is_nan = compare_with(b, IR_EQ, ir_binary_int(b, IR_AND, byte, 0x7f), 0x7f);
  half = ir_select(b, is_nan, ir_int(b, IR_I16, HALF_NAN), half);
  return ir_binary(b, IR_FMUL, ir_convert(b, IR_FROM_HALF, IR_F32, half), ir_float(b, IR_F32, 256));
}

IrInst *ptx_widen_half(IrBuilder *b, IrInst *half, PtxType type) {
  if (type == PTX_BF16) return ptx_as_type(b, IR_F32, ir_binary_int(b, IR_SHL, ir_resize(b, IR_I32, half, false), 16));
  if (type == PTX_E4M3X2) return widen_e4m3(b, half);
  if (type == PTX_E5M2X2) half = ir_binary_int(b, IR_SHL, ir_resize(b, IR_I16, half, false), 8);
  return ir_convert(b, IR_FROM_HALF, IR_F32, half);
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

// Any rounding to any format, in integers of x's width.
static IrInst *round_bits(IrBuilder *b, IrInst *x, Format to, IrRounding rounding, bool finite) {
  Format from = formats[x->type == IR_F32 ? PTX_F32 : PTX_F64];
  IrInst *bits = ptx_as_bits(b, x), *zero = ir_int(b, bits->type, 0);
  IrInst *magnitude = ir_binary_int(b, IR_AND, bits, low_bits(from.bits - 1)), *result = magnitude;
  IrInst *shift = rebias(b, &result, from, to);
  IrInst *dropped = ir_not(b, ir_binary(b, IR_SHL, ir_not(b, zero), shift)), *increment;
  IrInst *limit = ir_int(b, bits->type, to.overflow - finite);
  if (rounding == IR_NEAREST || rounding == PTX_TIES_AWAY) {
    IrInst *tie_rises = ir_int(b, bits->type, 1);
    if (rounding == IR_NEAREST) tie_rises = ir_binary(b, IR_AND, ir_binary(b, IR_LSHR, result, shift), tie_rises);
    increment = ir_binary(b, IR_ADD, ir_binary_int(b, IR_LSHR, dropped, 1), tie_rises);
  } else {
    IrInst *outward = rounding == IR_TOWARD_ZERO ? ir_int(b, IR_I1, 0)
                                                 : ir_icmp(b, rounding == IR_DOWNWARD ? IR_SLT : IR_SGE, bits, zero);
    increment = ir_select(b, outward, dropped, zero);
    IrInst *may_be_infinite = ir_binary(b, IR_OR, outward, compare_with(b, IR_EQ, magnitude, from.overflow));
    limit = ir_select(b, may_be_infinite, limit, ir_int(b, bits->type, to.overflow - 1));
  }
  result = ir_binary(b, IR_UMIN, ir_binary(b, IR_LSHR, ir_binary(b, IR_ADD, result, increment), shift), limit);
  IrInst *sign = ir_binary_int(b, IR_LSHR, ir_binary(b, IR_XOR, bits, magnitude), from.bits - to.bits);
  IrInst *is_nan = compare_with(b, IR_UGT, magnitude, from.overflow);
  return ir_select(b, is_nan, ir_int(b, bits->type, low_bits(to.bits - 1)), ir_binary(b, IR_OR, result, sign));
}

// A bf16 is the upper half of an f32, so a carry out of the lower half rounds it, up to infinity.
static IrInst *nearest_bf16(IrBuilder *b, IrInst *x) {
  IrInst *bits = ptx_as_bits(b, x), *odd = ir_binary_int(b, IR_AND, ir_binary_int(b, IR_LSHR, bits, 16), 1);
  bits = ir_binary(b, IR_ADD, ir_binary_int(b, IR_ADD, bits, 0x7fff), odd);
  return ptx_unpack(b, ir_select(b, ir_fcmp(b, IR_UNORDERED, x, x), ir_int(b, IR_I32, INT32_MAX), bits), 1);
}

IrInst *ptx_round_to_half(IrBuilder *b, IrInst *x, PtxType type, IrRounding rounding, bool finite) {
  if (x->type == IR_F32 && rounding == IR_NEAREST && !finite && ptx_type_in(type, TYPES_HALF))
    return type == PTX_F16 ? ir_convert(b, IR_TO_HALF, IR_I16, x) : nearest_bf16(b, x);
  Format to = formats[type];
  IrInst *bits = round_bits(b, x, to, rounding, finite);
  return type == PTX_TF32 ? ir_binary_int(b, IR_SHL, bits, 32 - to.bits)
                          : ir_resize(b, ir_int_type(to.bits), bits, false);
}
