// Integer arithmetic, with saturation and carries.
#include "ptx/instructions/integer.h"

#include "ptx/lower/lowering.h"

enum { PRODUCT_LOW, PRODUCT_HIGH, PRODUCT_WIDE };
enum { TYPES_PAIR = TYPE_U16X2 | TYPE_S16X2 };

static IrOp for_sign(const Lowering *l, IrOp signed_op, IrOp unsigned_op) {
  return ptx_is_signed(l->type) ? signed_op : unsigned_op;
}

IrInst *ptx_field(IrBuilder *b, IrInst *word, unsigned position, unsigned width, bool is_signed) {
  unsigned above = 32 - position - width;
  if (is_signed && above) return ir_binary_int(b, IR_ASHR, ir_binary_int(b, IR_SHL, word, above), 32 - width);
  if (position) word = ir_binary_int(b, is_signed ? IR_ASHR : IR_LSHR, word, position);
  return above ? ir_binary_int(b, IR_AND, word, low_bits(width)) : word;
}

IrInst *ptx_clamp(IrBuilder *b, IrInst *x, bool x_signed, unsigned bits, bool is_signed) {
  uint64_t greatest = low_bits(bits - is_signed);
  if (x_signed && (!is_signed || bits < ir_bits(x->type))) x = ir_binary_int(b, IR_SMAX, x, is_signed ? ~greatest : 0);
  if (greatest < low_bits(ir_bits(x->type) - x_signed)) x = ir_binary_int(b, x_signed ? IR_SMIN : IR_UMIN, x, greatest);
  return x;
}

// Applies `op` to the whole values, or for a packed type to each half.
static IrInst *apply(Lowering *l, IrOp op, IrInst *x, IrInst *y) {
  IrBuilder *b = l->builder;
  if (!ptx_type_in(l->type, TYPES_PAIR)) return ir_binary(b, op, x, y);
  IrInst *halves[2];
  for (unsigned i = 0; i < 2; i++) {
    IrInst *left = ptx_field(b, x, 16 * i, 16, ptx_is_signed(l->type));
    halves[i] = ir_binary(b, op, left, ptx_field(b, y, 16 * i, 16, ptx_is_signed(l->type)));
  }
  IrInst *low = ir_binary_int(b, IR_AND, halves[0], UINT16_MAX);
  return ir_binary(b, IR_OR, low, ir_binary_int(b, IR_SHL, halves[1], 16));
}

static IrInst *saturating(IrBuilder *b, IrOp op, IrInst *x, IrInst *y) {
  x = ir_resize(b, IR_I64, x, true);
  IrInst *exact = ir_binary(b, op, x, ir_resize(b, IR_I64, y, true));
  return ir_resize(b, IR_I32, ptx_clamp(b, exact, true, 32, true), true);
}

// Adds or subtracts, honouring .sat and .cc. The flag holds a carry after a sum, and a borrow after a difference.
static IrInst *accumulate(Lowering *l, IrOp op, IrInst *x, IrInst *y, bool carry_in) {
  IrBuilder *b = l->builder;
  if (l->type == PTX_S32 && !carry_in && ptx_take(l, ".sat")) return saturating(b, op, x, y);
  IrInst *partial = apply(l, op, x, y), *total = partial;
  if (carry_in) total = ir_binary(b, op, partial, ir_resize(b, x->type, ir_get(b, ptx_register(l, NULL, 0, 0)), false));
  if (ptx_type_in(l->type, TYPES_INTEGER_32_64) && ptx_take(l, ".cc")) {
    IrIntCondition wrapped = op == IR_ADD ? IR_ULT : IR_UGT;
    IrInst *carry = ir_icmp(b, wrapped, partial, x);
    if (carry_in) carry = ir_binary(b, IR_OR, carry, ir_icmp(b, wrapped, total, partial));
    ir_set(b, ptx_register(l, NULL, 0, 0), carry);
  }
  return total;
}

static void add_or_subtract(Lowering *l, bool carry_in) {
  IrInst *x = ptx_source(l, 1), *y = ptx_source(l, 2);
  ptx_result(l, accumulate(l, (IrOp)l->variant, x, y, carry_in));
}

static void lower_add(Lowering *l) { add_or_subtract(l, false); }
static void lower_addc(Lowering *l) { add_or_subtract(l, true); }

// For .wide, it doubles the instruction's type.
static IrInst *product(Lowering *l) {
  IrBuilder *b = l->builder;
  int part = ptx_need_choice(l, ptx_types[l->type].bits == 64 ? ".lo .hi" : ".lo .hi .wide");
  IrInst *x = ptx_source(l, 1), *y = ptx_source(l, 2);
  if (part == PRODUCT_WIDE) {
    l->type++;
    x = ir_resize(b, ptx_types[l->type].ir, x, ptx_is_signed(l->type));
    y = ir_resize(b, x->type, y, ptx_is_signed(l->type));
  }
  return ir_binary(b, part == PRODUCT_HIGH ? for_sign(l, IR_SMULHI, IR_UMULHI) : IR_MUL, x, y);
}

// The high part is bits 16 to 47 of the product.
static IrInst *product_24(Lowering *l) {
  IrBuilder *b = l->builder;
  int part = ptx_need_choice(l, ".lo .hi");
  IrInst *factors[2];
  for (uint32_t i = 0; i < 2; i++)
    factors[i] = part == PRODUCT_HIGH ? ir_binary_int(b, IR_SHL, ptx_source(l, 1 + i), 8)
                                      : ptx_field(b, ptx_source(l, 1 + i), 0, 24, ptx_is_signed(l->type));
  return ir_binary(b, part == PRODUCT_HIGH ? for_sign(l, IR_SMULHI, IR_UMULHI) : IR_MUL, factors[0], factors[1]);
}

static void add_to_product(Lowering *l, IrInst *value, bool carry_in) {
  ptx_result(l, accumulate(l, IR_ADD, value, ptx_source(l, 3), carry_in));
}

static void lower_mul(Lowering *l) { ptx_result(l, product(l)); }
static void lower_mul24(Lowering *l) { ptx_result(l, product_24(l)); }
static void lower_mad(Lowering *l) { add_to_product(l, product(l), false); }
static void lower_madc(Lowering *l) { add_to_product(l, product(l), true); }
static void lower_mad24(Lowering *l) { add_to_product(l, product_24(l), false); }

static void lower_binary(Lowering *l) {
  IrInst *x = ptx_source(l, 1), *y = ptx_source(l, 2);
  IrInst *result = apply(l, (IrOp)l->variant, x, y);
  bool is_extreme = l->variant == IR_SMIN || l->variant == IR_SMAX;
  if (is_extreme && ptx_take(l, ".relu")) result = apply(l, IR_SMAX, result, ir_int(l->builder, x->type, 0));
  ptx_result(l, result);
}

static IrInst *negative(IrBuilder *b, IrInst *x) { return ir_binary(b, IR_SUB, ir_int(b, x->type, 0), x); }

static void lower_neg(Lowering *l) { ptx_result(l, negative(l->builder, ptx_source(l, 1))); }

static void lower_abs(Lowering *l) {
  IrInst *x = ptx_source(l, 1);
  ptx_result(l, ir_binary(l->builder, IR_SMAX, x, negative(l->builder, x)));
}

static void lower_sad(Lowering *l) {
  IrBuilder *b = l->builder;
  IrInst *x = ptx_source(l, 1), *y = ptx_source(l, 2);
  IrInst *larger = ir_binary(b, for_sign(l, IR_SMAX, IR_UMAX), x, y);
  IrInst *distance = ir_binary(b, IR_SUB, larger, ir_binary(b, for_sign(l, IR_SMIN, IR_UMIN), x, y));
  ptx_result(l, ir_binary(b, IR_ADD, distance, ptx_source(l, 3)));
}

// The variant is the number of terms. The second factors are always bytes.
static void lower_dot_product(Lowering *l) {
  IrBuilder *b = l->builder;
  unsigned terms = (unsigned)l->variant, width = 32 / terms;
  bool bytes_signed = ptx_is_signed(ptx_need_type(l, TYPES_INTEGER_32));
  unsigned first_byte = terms == 2 ? 2 * (unsigned)ptx_need_choice(l, ".lo .hi") : 0;
  IrInst *x = ptx_source(l, 1), *y = ptx_source(l, 2), *sum = ptx_source(l, 3);
  for (unsigned i = 0; i < terms; i++) {
    IrInst *factor = ptx_field(b, x, i * width, width, ptx_is_signed(l->type));
    sum =
        ir_binary(b, IR_ADD, sum, ir_binary(b, IR_MUL, factor, ptx_field(b, y, 8 * (first_byte + i), 8, bytes_signed)));
  }
  ptx_result(l, sum);
}

const PtxOpcode ptx_integer_opcodes[] = {
    {"add", lower_add, TYPES_INTEGER | TYPES_PAIR, IR_ADD},
    {"sub", lower_add, TYPES_INTEGER, IR_SUB},
    {"addc", lower_addc, TYPES_INTEGER_32_64, IR_ADD},
    {"subc", lower_addc, TYPES_INTEGER_32_64, IR_SUB},
    {"mul", lower_mul, TYPES_INTEGER, 0},
    {"mad", lower_mad, TYPES_INTEGER, 0},
    {"madc", lower_madc, TYPES_INTEGER_32_64, 0},
    {"mul24", lower_mul24, TYPES_INTEGER_32, 0},
    {"mad24", lower_mad24, TYPES_INTEGER_32, 0},
    {"div", lower_binary, TYPES_SIGNED, IR_SDIV},
    {"div", lower_binary, TYPES_UNSIGNED, IR_UDIV},
    {"rem", lower_binary, TYPES_SIGNED, IR_SREM},
    {"rem", lower_binary, TYPES_UNSIGNED, IR_UREM},
    {"min", lower_binary, TYPES_SIGNED | TYPE_S16X2, IR_SMIN},
    {"min", lower_binary, TYPES_UNSIGNED | TYPE_U16X2, IR_UMIN},
    {"max", lower_binary, TYPES_SIGNED | TYPE_S16X2, IR_SMAX},
    {"max", lower_binary, TYPES_UNSIGNED | TYPE_U16X2, IR_UMAX},
    {"neg", lower_neg, TYPES_SIGNED, 0},
    {"abs", lower_abs, TYPES_SIGNED, 0},
    {"sad", lower_sad, TYPES_INTEGER, 0},
    {"dp4a", lower_dot_product, TYPES_INTEGER_32, 4},
    {"dp2a", lower_dot_product, TYPES_INTEGER_32, 2},
    {0},
};
