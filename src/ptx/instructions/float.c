// Arithmetic on f32 and f64.
#include "ptx/instructions/float.h"

#include <math.h>

#include "ptx/instructions/approximate.h"
#include "ptx/instructions/half.h"

#define CANONICAL_NAN 0x7fffffff

bool ptx_take_flush(Lowering *l, PtxType type) {
  if (ptx_element_type(type) == PTX_F16) return ptx_take(l, ".ftz");
  return type == PTX_F32 && (ptx_take(l, ".ftz") || l->module->target < 20);
}

static bool take_flush(Lowering *l) { return ptx_take_flush(l, l->type); }

// Before PTX 1.4, what could be approximate was, and did not say so.
static bool take_approximate(Lowering *l) { return ptx_take(l, ".approx") || l->module->version < 14; }

static IrRounding take_rounding(Lowering *l) {
  int rounding = ptx_take_choice(l, ".rn .rz .rm .rp");
  return rounding < 0 ? IR_NEAREST : (IrRounding)rounding;
}

static IrInst *flushed(Lowering *l, IrInst *x, bool flush) { return flush ? ir_unary(l->builder, IR_FLUSH, x) : x; }

IrInst *ptx_float_source(Lowering *l, uint32_t index, PtxType type, unsigned element, bool flush) {
  IrBuilder *b = l->builder;
  IrInst *x = ptx_source_as(l, index, type);
  if (ir_is_float(x->type)) return flushed(l, x, flush);
  if (ptx_type_in(type, TYPES_HALF_PAIR | TYPES_FP8_PAIR)) x = ptx_unpack(b, x, element);
  return ptx_widen_half(b, flush ? ptx_flush_half(b, x) : x, ptx_element_type(type));
}

static IrInst *source(Lowering *l, uint32_t index, bool flush) { return ptx_float_source(l, index, l->type, 0, flush); }

static IrInst *reciprocal(IrBuilder *b, IrInst *x) { return ir_binary(b, IR_FDIV, ir_float(b, x->type, 1), x); }

static IrInst *sign_bit(IrBuilder *b, IrInst *x) {
  return ir_binary_int(b, IR_AND, ptx_as_bits(b, x), UINT64_C(1) << (ir_bits(x->type) - 1));
}

static IrInst *with_sign(IrBuilder *b, IrInst *magnitude, IrInst *sign) {
  return ptx_as_type(b, magnitude->type, ir_binary(b, IR_OR, ptx_as_bits(b, magnitude), sign));
}

// With mixed precision, all the sources but the last are halves.
static void lower_arithmetic(Lowering *l) {
  IrOp op = (IrOp)l->variant;
  bool flush = take_flush(l);
  IrInst *operands[3];
  uint32_t count = (uint32_t)ir_ops[op].operands;
  int half = l->type == PTX_F32 && op != IR_FMUL && !flush ? ptx_take_choice(l, ".f16 .bf16") : -1;
  for (uint32_t i = 0; i < count; i++)
    operands[i] = ptx_float_source(l, 1 + i,
                                   half < 0 || i + 1 == count ? l->type
                                   : half                     ? PTX_BF16
                                                              : PTX_F16,
                                   0, flush);
  IrInst *result = ir_emit(l->builder, op, ptx_types[l->type].ir, count, operands);
  result = flushed(l, ir_with_mode(result, take_rounding(l)), flush);
  ptx_result(l, l->type == PTX_F32 && ptx_take(l, ".sat") ? ir_unary(l->builder, IR_SATURATE, result) : result);
}

static void lower_div(Lowering *l) {
  IrBuilder *b = l->builder;
  bool flush = take_flush(l);
  IrInst *x = source(l, 1, flush), *y = source(l, 2, flush);
  if (l->type == PTX_F32 && !ptx_take(l, ".full") && take_approximate(l)) {
    // The ISA has a divisor beyond 2^126 act as an infinite one.
    IrInst *huge = ir_fcmp(b, IR_GREATER, ir_unary(b, IR_FABS, y), ir_float(b, IR_F32, 0x1p126));
    y = ir_select(b, huge, ir_binary(b, IR_FMUL, y, ir_float(b, IR_F32, INFINITY)), y);
  }
  ptx_result(l, flushed(l, ir_with_mode(ir_binary(b, IR_FDIV, x, y), take_rounding(l)), flush));
}

static IrInst *upper_word(IrBuilder *b, IrInst *x) {
  return ptx_as_type(b, IR_F64, ir_binary_int(b, IR_AND, ptx_as_bits(b, x), ~low_bits(32)));
}

// The forms .approx.ftz.f64 read and write only the upper word.
static void coarse_reciprocal(Lowering *l, bool of_root) {
  IrBuilder *b = l->builder;
  IrInst *x = ir_unary(b, IR_FLUSH, upper_word(b, ptx_source(l, 1)));
  x = upper_word(b, ir_unary(b, IR_FLUSH, reciprocal(b, of_root ? ir_unary(b, IR_FSQRT, x) : x)));
  ptx_result(l, ir_select(b, ir_fcmp(b, IR_UNORDERED, x, x), ir_int(b, IR_F64, (uint64_t)CANONICAL_NAN << 32), x));
}

static void lower_rcp(Lowering *l) {
  if (ptx_take(l, ".approx") && l->type == PTX_F64) {
    ptx_need_choice(l, ".ftz");
    coarse_reciprocal(l, false);
    return;
  }
  bool flush = take_flush(l);
  ptx_result(l, flushed(l, ir_with_mode(reciprocal(l->builder, source(l, 1, flush)), take_rounding(l)), flush));
}

// No root is subnormal, nor is its reciprocal.
static void lower_sqrt(Lowering *l) {
  if (l->type == PTX_F32) ptx_take(l, ".approx");
  ptx_result(l, ir_with_mode(ir_unary(l->builder, IR_FSQRT, source(l, 1, take_flush(l))), take_rounding(l)));
}

static void lower_rsqrt(Lowering *l) {
  if (!take_approximate(l)) ptx_refuse_instruction(l);
  bool flush = take_flush(l);
  if (l->type == PTX_F64 && ptx_take(l, ".ftz")) coarse_reciprocal(l, true);
  else ptx_result(l, reciprocal(l->builder, ir_unary(l->builder, IR_FSQRT, source(l, 1, flush))));
}

static void approximate(Lowering *l, PtxApproximation *function) {
  if (!take_approximate(l)) ptx_refuse_instruction(l);
  ptx_result(l, function(l->builder, ptx_source(l, 1), take_flush(l)));
}

static void lower_ex2(Lowering *l) { approximate(l, ptx_approximate_ex2); }
static void lower_lg2(Lowering *l) { approximate(l, ptx_approximate_lg2); }
static void lower_sin(Lowering *l) { approximate(l, ptx_approximate_sin); }
static void lower_cos(Lowering *l) { approximate(l, ptx_approximate_cos); }
static void lower_tanh(Lowering *l) { approximate(l, ptx_approximate_tanh); }

static void lower_sign(Lowering *l) {
  ptx_result(l, ir_unary(l->builder, (IrOp)l->variant, source(l, 1, take_flush(l))));
}

static void lower_copysign(Lowering *l) {
  IrInst *sign = sign_bit(l->builder, ptx_source(l, 1));
  ptx_result(l, with_sign(l->builder, ir_unary(l->builder, IR_FABS, ptx_source(l, 2)), sign));
}

PtxExtreme ptx_take_extreme(Lowering *l) {
  PtxExtreme form = {.op = (IrOp)l->variant};
  if (l->type == PTX_F64) return form;
  form.keeps_nan = ptx_take(l, ".NaN");
  form.absolute = ptx_take(l, ".abs");
  form.xor_sign = form.absolute && !ptx_has_operand(l, 3) && ptx_take(l, ".xorsign");
  return form;
}

IrInst *ptx_extreme(IrBuilder *b, PtxExtreme form, IrInst *x, IrInst *y) {
  IrInst *first = form.absolute ? ir_unary(b, IR_FABS, x) : x;
  IrInst *result = ir_binary(b, form.op, first, form.absolute ? ir_unary(b, IR_FABS, y) : y);
  if (form.xor_sign) {
    IrInst *sign = sign_bit(b, x);
    IrInst *with_xor = with_sign(b, result, ir_binary(b, IR_XOR, sign, sign_bit(b, y)));
    result = ir_select(b, ir_fcmp(b, IR_UNORDERED, result, result), result, with_xor);
  }
  return form.keeps_nan ? ir_select(b, ir_fcmp(b, IR_UNORDERED, x, y), ir_int(b, IR_F32, CANONICAL_NAN), result)
                        : result;
}

static void lower_extreme(Lowering *l) {
  bool flush = take_flush(l);
  PtxExtreme form = ptx_take_extreme(l);
  IrInst *result = source(l, 1, flush);
  result = ptx_extreme(l->builder, form, result, source(l, 2, flush));
  if (l->type == PTX_F32 && ptx_has_operand(l, 3)) result = ptx_extreme(l->builder, form, result, source(l, 3, flush));
  ptx_result(l, result);
}

static void lower_testp(Lowering *l) {
  enum { FINITE, INFINITE, NUMBER, NOT_A_NUMBER, NORMAL, SUBNORMAL };
  static const unsigned against_infinity[] = {IR_LESS, IR_EQUAL, IR_LESS | IR_EQUAL, IR_UNORDERED, IR_LESS, IR_LESS};
  IrBuilder *b = l->builder;
  int test = ptx_need_choice(l, ".finite .infinite .number .notanumber .normal .subnormal");
  IrInst *x = ir_unary(b, IR_FABS, ptx_source(l, 1));
  IrInst *result = ir_fcmp(b, against_infinity[test], x, ir_float(b, x->type, INFINITY));
  // The ISA counts zero as normal.
  if (test >= NORMAL)
    result = ir_binary(b, IR_AND, result, ir_fcmp(b, test == NORMAL ? IR_EQUAL : IR_LESS, ir_unary(b, IR_FLUSH, x), x));
  ptx_result_as(l, PTX_PRED, result);
}

const PtxOpcode ptx_float_opcodes[] = {
    {"add", lower_arithmetic, TYPES_FLOAT, IR_FADD},
    {"sub", lower_arithmetic, TYPES_FLOAT, IR_FSUB},
    {"mul", lower_arithmetic, TYPES_FLOAT, IR_FMUL},
    {"fma", lower_arithmetic, TYPES_FLOAT, IR_FMA},
    {"mad", lower_arithmetic, TYPES_FLOAT, IR_FMA},
    {"div", lower_div, TYPES_FLOAT, 0},
    {"rcp", lower_rcp, TYPES_FLOAT, 0},
    {"sqrt", lower_sqrt, TYPES_FLOAT, 0},
    {"rsqrt", lower_rsqrt, TYPES_FLOAT, 0},
    {"ex2", lower_ex2, TYPE_F32, 0},
    {"lg2", lower_lg2, TYPE_F32, 0},
    {"sin", lower_sin, TYPE_F32, 0},
    {"cos", lower_cos, TYPE_F32, 0},
    {"tanh", lower_tanh, TYPE_F32, 0},
    {"neg", lower_sign, TYPES_FLOAT, IR_FNEG},
    {"abs", lower_sign, TYPES_FLOAT, IR_FABS},
    {"copysign", lower_copysign, TYPES_FLOAT, 0},
    {"min", lower_extreme, TYPES_FLOAT, IR_FMIN},
    {"max", lower_extreme, TYPES_FLOAT, IR_FMAX},
    {"testp", lower_testp, TYPES_FLOAT, 0},
    {0},
};
