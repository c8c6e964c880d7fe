// cvt, between integers and floats of each width.
#include "ptx/instructions/float.h"
#include "ptx/instructions/half.h"
#include "ptx/instructions/integer.h"

enum {
  TYPES_WHOLE = TYPES_INTEGER | TYPE_U8 | TYPE_S8,
  TYPES_NARROW = TYPES_HALF | TYPE_TF32 | TYPES_FP8_PAIR,
  TYPES_CONVERTIBLE = TYPES_WHOLE | TYPES_FLOAT | TYPES_HALF,
};

typedef struct Conversion {
  PtxType to, from;
  int rounding, whole_rounding; // Each is an IrRounding, or -1 if the instruction has no such modifier.
  bool flush, saturate, relu, finite;
} Conversion;

static IrInst *integer_to_integer(IrBuilder *b, IrInst *x, const Conversion *c) {
  if (c->saturate) x = ptx_clamp(b, x, ptx_is_signed(c->from), ptx_types[c->to].bits, ptx_is_signed(c->to));
  return ir_resize(b, ptx_types[c->to].ir, x, ptx_is_signed(c->from));
}

static IrInst *float_to_integer(IrBuilder *b, IrInst *x, const Conversion *c) {
  unsigned bits = ptx_types[c->to].bits;
  bool is_signed = ptx_is_signed(c->to);
  IrInst *whole = ir_convert(b, is_signed ? IR_FTOS : IR_FTOU, bits == 64 ? IR_I64 : IR_I32, x);
  whole = ir_resize(b, ptx_types[c->to].ir, ptx_clamp(b, whole, is_signed, bits, is_signed), is_signed);
  if (c->from != PTX_F64 && bits != 64) return whole;
  // Where either side has 64 bits, the ISA turns a NaN into the top bit alone.
  return ir_select(b, ir_fcmp(b, IR_UNORDERED, x, x), ir_int(b, whole->type, UINT64_C(1) << (bits - 1)), whole);
}

// Gathers the lowest bits of a large i64 into one, so that an f64 holds it and it still rounds the same way.
static IrInst *with_sticky_bit(IrBuilder *b, IrInst *x, bool is_signed) {
  uint64_t low = low_bits(11), limit = UINT64_C(1) << 52;
  IrInst *carry = ir_binary_int(b, IR_ADD, ir_binary_int(b, IR_AND, x, low), low);
  IrInst *gathered = ir_binary_int(b, IR_AND, ir_binary(b, IR_OR, x, carry), ~low);
  IrInst *small = ir_icmp(b, IR_ULT, is_signed ? ir_binary_int(b, IR_ADD, x, limit) : x, ir_int(b, IR_I64, 2 * limit));
  return ir_select(b, small, x, gathered);
}

// On the way to a half, this must not round a number that the half's range holds.
static IrInst *integer_to_float(IrBuilder *b, IrInst *x, const Conversion *c) {
  bool is_signed = ptx_is_signed(c->from), narrow = ir_bits(x->type) < 32;
  IrType type = c->to == PTX_F64 || (c->to == PTX_BF16 && !narrow) ? IR_F64 : IR_F32;
  bool rounds = !narrow && ptx_type_in(c->to, TYPES_FLOAT) && ir_bits(x->type) >= ir_bits(type);
  if (c->to == PTX_BF16 && x->type == IR_I64) x = with_sticky_bit(b, x, is_signed);
  if (narrow) x = ir_resize(b, IR_I32, x, is_signed);
  return ir_with_mode(ir_convert(b, is_signed || narrow ? IR_STOF : IR_UTOF, type, x),
                      rounds ? (unsigned)c->rounding : IR_NEAREST);
}

static IrInst *to_float(IrBuilder *b, IrInst *x, const Conversion *c) {
  IrRounding rounding = c->rounding < 0 ? IR_NEAREST : (IrRounding)c->rounding;
  if (c->to == PTX_F64) x = ir_convert(b, IR_FEXT, IR_F64, x);
  if (c->to == PTX_F32 && x->type == IR_F64) {
    x = ir_with_mode(ir_convert(b, IR_FTRUNC, IR_F32, x), rounding);
    if (c->flush) x = ir_unary(b, IR_FLUSH, x);
  }
  if (c->saturate) x = ir_unary(b, IR_SATURATE, x);
  if (!ptx_type_in(c->to, TYPES_NARROW)) return x;
  x = ptx_round_to_half(b, x, c->to, rounding, c->finite);
  return c->relu ? ir_binary_int(b, IR_SMAX, x, 0) : x;
}

static IrInst *convert(Lowering *l, uint32_t index, unsigned element, const Conversion *c) {
  IrBuilder *b = l->builder;
  bool to_whole = ptx_type_in(c->to, TYPES_WHOLE);
  if (ptx_type_in(c->from, TYPES_WHOLE)) {
    IrInst *x = ptx_source_as(l, index, c->from);
    return to_whole ? integer_to_integer(b, x, c) : to_float(b, integer_to_float(b, x, c), c);
  }
  IrInst *x = ptx_float_source(l, index, c->from, element, false);
  if (c->flush && x->type == IR_F32) x = ir_unary(b, IR_FLUSH, x);
  if (c->whole_rounding >= 0 && !(to_whole && c->whole_rounding == IR_TOWARD_ZERO))
    x = ir_with_mode(ir_unary(b, IR_FROUND, x), (unsigned)c->whole_rounding);
  return to_whole ? float_to_integer(b, x, c) : to_float(b, x, c);
}

// The first GPUs flushed every f32, though until PTX 1.5 not on its way to or from 64 bits.
static bool flushes_unasked(const PtxModule *module, PtxType to, PtxType from) {
  bool wide = ptx_types[to].bits == 64 || from == PTX_F64;
  return module->target < 20 && (!wide || module->version > 14);
}

static Conversion take_conversion(Lowering *l, PtxType to, unsigned sources) {
  Conversion c = {.to = to, .from = ptx_need_type(l, sources), .rounding = -1, .whole_rounding = -1};
  bool to_whole = ptx_type_in(to, TYPES_WHOLE), from_whole = ptx_type_in(c.from, TYPES_WHOLE);
  if (to == PTX_TF32) c.rounding = ptx_take(l, ".rna") ? (int)PTX_TIES_AWAY : ptx_need_choice(l, ".rn .rz");
  else if (!to_whole) c.rounding = (from_whole ? ptx_need_choice : ptx_take_choice)(l, ".rn .rz .rm .rp");
  if (!from_whole) c.whole_rounding = (to_whole ? ptx_need_choice : ptx_take_choice)(l, ".rni .rzi .rmi .rpi");
  c.flush = ptx_take(l, ".ftz") || flushes_unasked(l->module, to, c.from);
  c.saturate = ptx_take(l, ".sat");
  c.relu = ptx_type_in(to, TYPES_NARROW) && ptx_take(l, ".relu");
  c.finite = ptx_type_in(to, TYPES_NARROW) && ptx_take(l, ".satfinite");
  if (l->modifier_count || (ptx_type_in(to, TYPES_FP8_PAIR) && !c.finite)) ptx_refuse_instruction(l);
  return c;
}

// cvt.pack: the first source goes above the second, and an optional third fills the rest.
static void pack_saturated(Lowering *l) {
  IrBuilder *b = l->builder;
  int format = ptx_need_choice(l, ".u2 .s2 .u4 .s4 .u8 .s8 .u16 .s16");
  unsigned bits = 2U << format / 2;
  ptx_need_choice(l, ".sat");
  l->type = ptx_need_type(l, TYPE_S32);
  IrInst *result = bits < 16 ? ptx_source_as(l, 3, ptx_need_type(l, TYPE_B32)) : ir_int(b, IR_I32, 0);
  for (uint32_t i = 1; i <= 2; i++) {
    IrInst *part = ir_binary_int(b, IR_AND, ptx_clamp(b, ptx_source(l, i), true, bits, format % 2), low_bits(bits));
    result = ir_binary(b, IR_OR, ir_binary_int(b, IR_SHL, result, bits), part);
  }
  ptx_result(l, result);
}

static void lower_cvt(Lowering *l) {
  if (ptx_take(l, ".pack")) {
    pack_saturated(l);
    return;
  }
  l->wide_registers = true;
  l->type = ptx_need_type(l, TYPES_CONVERTIBLE | TYPE_TF32);
  Conversion conversion = take_conversion(l, l->type, l->type == PTX_TF32 ? TYPE_F32 : TYPES_CONVERTIBLE);
  ptx_result(l, convert(l, 1, 0, &conversion));
}

// The source is another pair, or two f32 of which the first is the upper. The variant is the types that it may have.
static void lower_cvt_pair(Lowering *l) {
  l->wide_registers = true;
  Conversion conversion = take_conversion(l, ptx_element_type(l->type), (unsigned)l->variant);
  IrInst *high = convert(l, 1, 1, &conversion);
  ptx_result(l, ptx_pack(l->builder, convert(l, conversion.from == PTX_F32 ? 2 : 1, 0, &conversion), high));
}

const PtxOpcode ptx_convert_opcodes[] = {
    {"cvt", lower_cvt_pair, TYPE_F16X2, TYPE_F32 | TYPES_FP8_PAIR},
    {"cvt", lower_cvt_pair, TYPE_BF16X2, TYPE_F32},
    {"cvt", lower_cvt_pair, TYPES_FP8_PAIR, TYPE_F32 | TYPES_HALF_PAIR},
    {"cvt", lower_cvt, 0, 0},
    {0},
};
