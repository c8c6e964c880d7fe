// cvt, between integers and floats of each width.
#include "ptx/instructions/half.h"
#include "ptx/lower/lowering.h"

enum {
  TYPES_WHOLE = TYPES_INTEGER | TYPE_U8 | TYPE_S8,
  TYPES_HALF_PAIR = TYPE_F16X2 | TYPE_BF16X2,
  TYPES_CONVERTIBLE = TYPES_WHOLE | TYPES_FLOAT | TYPES_HALF,
};

typedef struct Conversion {
  PtxType to, from;
  int rounding, whole_rounding; // Each is an IrRounding, or -1 if the instruction has no such modifier.
  bool flush, saturate, relu, finite;
} Conversion;

static uint64_t greatest(unsigned bits, bool is_signed) { return low_bits(bits - is_signed); }

// Limits x to the range of an integer of `bits` bits.
static IrInst *clamp(IrBuilder *b, IrInst *x, bool x_signed, unsigned bits, bool is_signed) {
  if (x_signed && (!is_signed || bits < ir_bits(x->type)))
    x = ir_binary_int(b, IR_SMAX, x, is_signed ? ~greatest(bits, true) : 0);
  if (greatest(bits, is_signed) < greatest(ir_bits(x->type), x_signed))
    x = ir_binary_int(b, x_signed ? IR_SMIN : IR_UMIN, x, greatest(bits, is_signed));
  return x;
}

static IrInst *integer_to_integer(IrBuilder *b, IrInst *x, const Conversion *c) {
  if (c->saturate) x = clamp(b, x, ptx_is_signed(c->from), ptx_types[c->to].bits, ptx_is_signed(c->to));
  return ir_resize(b, ptx_types[c->to].ir, x, ptx_is_signed(c->from));
}

static IrInst *float_to_integer(IrBuilder *b, IrInst *x, const Conversion *c) {
  unsigned bits = ptx_types[c->to].bits;
  bool is_signed = ptx_is_signed(c->to);
  IrInst *whole = ir_convert(b, is_signed ? IR_FTOS : IR_FTOU, bits == 64 ? IR_I64 : IR_I32, x);
  whole = ir_resize(b, ptx_types[c->to].ir, clamp(b, whole, is_signed, bits, is_signed), is_signed);
  if (c->from != PTX_F64 && bits != 64) return whole;
  // Where either side has 64 bits, the ISA turns a NaN into the top bit alone.
  return ir_select(b, ir_fcmp(b, IR_UNORDERED, x, x), ir_int(b, whole->type, UINT64_C(1) << (bits - 1)), whole);
}

// On the way to a half, this must not round a number that the half's range holds.
static IrInst *integer_to_float(Lowering *l, IrInst *x, const Conversion *c) {
  IrBuilder *b = l->builder;
  if (c->to == PTX_BF16 && x->type == IR_I64) ptx_refuse_instruction(l);
  IrType type = c->to == PTX_F64 || (c->to == PTX_BF16 && x->type == IR_I32) ? IR_F64 : IR_F32;
  if (ir_bits(x->type) < 32) x = ir_resize(b, IR_I32, x, ptx_is_signed(c->from));
  return ir_with_mode(ir_convert(b, ptx_is_signed(c->from) ? IR_STOF : IR_UTOF, type, x), (unsigned)c->rounding);
}

static IrInst *to_float(IrBuilder *b, IrInst *x, const Conversion *c) {
  IrRounding rounding = c->rounding < 0 ? IR_NEAREST : (IrRounding)c->rounding;
  if (c->to == PTX_F64) x = ir_convert(b, IR_FEXT, IR_F64, x);
  if (c->to == PTX_F32 && x->type == IR_F64) {
    x = ir_with_mode(ir_convert(b, IR_FTRUNC, IR_F32, x), rounding);
    if (c->flush) x = ir_unary(b, IR_FLUSH, x);
  }
  if (c->saturate) x = ir_unary(b, IR_SATURATE, x);
  if (!ptx_type_in(c->to, TYPES_HALF)) return x;
  x = ptx_round_to_half(b, x, c->to, rounding, c->finite);
  return c->relu ? ir_binary_int(b, IR_SMAX, x, 0) : x;
}

static IrInst *convert(Lowering *l, uint32_t index, const Conversion *c) {
  IrBuilder *b = l->builder;
  IrInst *x = ptx_source_as(l, index, c->from);
  bool to_whole = ptx_type_in(c->to, TYPES_WHOLE);
  if (ptx_type_in(c->from, TYPES_WHOLE))
    return to_whole ? integer_to_integer(b, x, c) : to_float(b, integer_to_float(l, x, c), c);
  if (ptx_type_in(c->from, TYPES_HALF)) x = ptx_widen_half(b, x, c->from);
  if (c->flush && x->type == IR_F32) x = ir_unary(b, IR_FLUSH, x);
  if (c->whole_rounding >= 0 && !(to_whole && c->whole_rounding == IR_TOWARD_ZERO))
    x = ir_with_mode(ir_unary(b, IR_FROUND, x), (unsigned)c->whole_rounding);
  return to_whole ? float_to_integer(b, x, c) : to_float(b, x, c);
}

static Conversion take_conversion(Lowering *l, PtxType to) {
  Conversion c = {.to = to, .from = ptx_need_type(l, TYPES_CONVERTIBLE), .rounding = -1, .whole_rounding = -1};
  bool to_whole = ptx_type_in(to, TYPES_WHOLE), from_whole = ptx_type_in(c.from, TYPES_WHOLE);
  if (!to_whole) c.rounding = (from_whole ? ptx_need_choice : ptx_take_choice)(l, ".rn .rz .rm .rp");
  if (!from_whole) c.whole_rounding = (to_whole ? ptx_need_choice : ptx_take_choice)(l, ".rni .rzi .rmi .rpi");
  c.flush = ptx_take(l, ".ftz");
  c.saturate = ptx_take(l, ".sat");
  c.relu = ptx_type_in(to, TYPES_HALF) && ptx_take(l, ".relu");
  c.finite = ptx_type_in(to, TYPES_HALF) && ptx_take(l, ".satfinite");
  if (l->modifier_count) ptx_refuse_instruction(l);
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
    IrInst *part = ir_binary_int(b, IR_AND, clamp(b, ptx_source(l, i), true, bits, format % 2), low_bits(bits));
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
  l->type = ptx_need_type(l, TYPES_CONVERTIBLE);
  Conversion conversion = take_conversion(l, l->type);
  ptx_result(l, convert(l, 1, &conversion));
}

static void lower_cvt_pair(Lowering *l) {
  IrBuilder *b = l->builder;
  Conversion conversion = take_conversion(l, l->type == PTX_F16X2 ? PTX_F16 : PTX_BF16);
  IrInst *high = ir_binary_int(b, IR_SHL, ir_resize(b, IR_I32, convert(l, 1, &conversion), false), 16);
  ptx_result(l, ir_binary(b, IR_OR, high, ir_resize(b, IR_I32, convert(l, 2, &conversion), false)));
}

const PtxOpcode ptx_convert_opcodes[] = {
    {"cvt", lower_cvt_pair, TYPES_HALF_PAIR, 0},
    {"cvt", lower_cvt, 0, 0},
    {0},
};
