// Arithmetic on f16 and bf16, and on pairs of them. An f32 has over twice their precision, so a sum or a product
// that is rounded to f32 first still rounds correctly.
#include "ptx/instructions/approximate.h"
#include "ptx/instructions/float.h"
#include "ptx/instructions/half.h"

enum { OUT_OF_BOUNDS_NAN = 0x7ff7 }; // What a tensor copy fills with.

typedef struct Halves {
  PtxType type; // Of one element.
  unsigned count;
  bool flush, saturate, relu;
} Halves;

static Halves take_halves(Lowering *l) {
  PtxType type = ptx_element_type(l->type);
  return (Halves){.type = type, .count = type == l->type ? 1 : 2, .flush = ptx_take_flush(l, type)};
}

static IrInst *source(Lowering *l, Halves form, uint32_t index, unsigned element) {
  return ptx_float_source(l, index, l->type, element, form.flush);
}

static IrInst *source_bits(Lowering *l, Halves form, uint32_t index, unsigned element) {
  return form.count == 1 ? ptx_source(l, index) : ptx_unpack(l->builder, ptx_source(l, index), element);
}

static void write_bits(Lowering *l, Halves form, IrInst *const *halves) {
  ptx_result(l, form.count == 1 ? halves[0] : ptx_pack(l->builder, halves[0], halves[1]));
}

static void write_rounded(Lowering *l, Halves form, IrInst **values) {
  IrBuilder *b = l->builder;
  for (unsigned i = 0; i < form.count; i++) {
    IrInst *x = form.saturate ? ir_unary(b, IR_SATURATE, values[i]) : values[i];
    x = ptx_round_to_half(b, x, form.type, IR_NEAREST, false);
    if (form.flush) x = ptx_flush_half(b, x);
    values[i] = form.relu ? ir_binary_int(b, IR_SMAX, x, 0) : x;
  }
  write_bits(l, form, values);
}

static void lower_arithmetic(Lowering *l) {
  Halves form = take_halves(l);
  form.saturate = form.type == PTX_F16 && ptx_take(l, ".sat");
  ptx_take(l, ".rn");
  IrInst *results[2] = {0};
  for (unsigned i = 0; i < form.count; i++) {
    IrInst *x = source(l, form, 1, i), *y = source(l, form, 2, i);
    results[i] = ir_binary(l->builder, (IrOp)l->variant, x, y);
  }
  write_rounded(l, form, results);
}

// x * y + z, cut short and made odd if it is inexact, so that a second rounding cannot mistake it for a tie.
// The error comes from Knuth's two-sum. Where a product of bf16 underflows the sum is far from any tie, and where it
// overflows the sum is exact or infinite.
static IrInst *fma_to_odd(IrBuilder *b, PtxType type, IrInst *x, IrInst *y, IrInst *z) {
  IrInst *product = ir_binary(b, IR_FMUL, x, y);
  IrInst *sum = type == PTX_F16 ? ir_binary(b, IR_FADD, product, z) : ir_fma(b, x, y, z);
  IrInst *share = ir_binary(b, IR_FSUB, sum, product);
  IrInst *lost = ir_binary(b, IR_FSUB, product, ir_binary(b, IR_FSUB, sum, share));
  IrInst *error = ir_binary(b, IR_FADD, lost, ir_binary(b, IR_FSUB, z, share)), *bits = ptx_as_bits(b, sum);
  IrInst *overshot = ir_binary_int(b, IR_ASHR, ir_binary(b, IR_XOR, bits, ptx_as_bits(b, error)), 31);
  IrInst *odd = ptx_as_type(b, IR_F32, ir_binary_int(b, IR_OR, ir_binary(b, IR_ADD, bits, overshot), 1));
  return ir_select(b, ir_fcmp(b, IR_LESS | IR_GREATER, error, ir_float(b, IR_F32, 0)), odd, sum);
}

static void lower_fma(Lowering *l) {
  IrBuilder *b = l->builder;
  Halves form = take_halves(l);
  form.saturate = form.type == PTX_F16 && ptx_take(l, ".sat");
  form.relu = !form.saturate && ptx_take(l, ".relu");
  bool tests_bounds = ptx_take(l, ".oob");
  ptx_need_choice(l, ".rn");
  IrInst *results[2] = {0};
  for (unsigned i = 0; i < form.count; i++) {
    IrInst *x = source(l, form, 1, i), *y = source(l, form, 2, i);
    results[i] = fma_to_odd(b, form.type, x, y, source(l, form, 3, i));
    for (uint32_t factor = 1; tests_bounds && factor <= 2; factor++) {
      IrInst *outside = ir_icmp(b, IR_EQ, source_bits(l, form, factor, i), ir_int(b, IR_I16, OUT_OF_BOUNDS_NAN));
      results[i] = ir_select(b, outside, ir_float(b, IR_F32, 0), results[i]);
    }
  }
  write_rounded(l, form, results);
}

// The variant is what to do with the sign bits.
static void lower_sign(Lowering *l) {
  IrBuilder *b = l->builder;
  Halves form = take_halves(l);
  IrInst *x = ptx_source(l, 1);
  if (form.flush && form.count == 1) x = ptx_flush_half(b, x);
  if (form.flush && form.count == 2) {
    IrInst *low = ptx_flush_half(b, ptx_unpack(b, x, 0));
    x = ptx_pack(b, low, ptx_flush_half(b, ptx_unpack(b, x, 1)));
  }
  ptx_result(l, ir_binary_int(b, (IrOp)l->variant, x, l->variant == IR_XOR ? 0x80008000 : 0x7fff7fff));
}

static void lower_extreme(Lowering *l) {
  Halves form = take_halves(l);
  PtxExtreme extreme = ptx_take_extreme(l);
  IrInst *results[2] = {0};
  for (unsigned i = 0; i < form.count; i++) {
    IrInst *x = source(l, form, 1, i), *y = source(l, form, 2, i);
    results[i] = ptx_extreme(l->builder, extreme, x, y);
  }
  write_rounded(l, form, results);
}

// `flush` is that of the f32 function.
static void approximate(Lowering *l, PtxApproximation *function, bool flush) {
  Halves form = take_halves(l);
  ptx_need_choice(l, ".approx");
  IrInst *results[2] = {0};
  for (unsigned i = 0; i < form.count; i++) results[i] = function(l->builder, source(l, form, 1, i), flush);
  write_rounded(l, form, results);
}

static void lower_tanh(Lowering *l) { approximate(l, ptx_approximate_tanh, false); }

// A bf16 is always flushed, and an f16 has no use for a subnormal f32.
static void lower_ex2(Lowering *l) {
  if (ptx_element_type(l->type) == PTX_BF16) ptx_need_choice(l, ".ftz");
  approximate(l, ptx_approximate_ex2, true);
}

const PtxOpcode ptx_half_arithmetic_opcodes[] = {
    {"add", lower_arithmetic, TYPES_ANY_HALF, IR_FADD},
    {"sub", lower_arithmetic, TYPES_ANY_HALF, IR_FSUB},
    {"mul", lower_arithmetic, TYPES_ANY_HALF, IR_FMUL},
    {"fma", lower_fma, TYPES_ANY_HALF, 0},
    {"neg", lower_sign, TYPES_ANY_HALF, IR_XOR},
    {"abs", lower_sign, TYPES_ANY_HALF, IR_AND},
    {"min", lower_extreme, TYPES_ANY_HALF, IR_FMIN},
    {"max", lower_extreme, TYPES_ANY_HALF, IR_FMAX},
    {"tanh", lower_tanh, TYPES_ANY_HALF, 0},
    {"ex2", lower_ex2, TYPES_ANY_HALF, 0},
    {0},
};
