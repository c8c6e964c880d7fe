// Logic, shifts and bit fields. Much here relies on the IR's shifts, which move every bit out beyond the width.
#include "ptx/instructions/integer.h"
#include "ptx/lower/lowering.h"

static IrInst *subtract_from(IrBuilder *b, uint64_t from, IrInst *x) {
  return ir_binary(b, IR_SUB, ir_int(b, x->type, from), x);
}

static IrInst *compare_with(IrBuilder *b, IrIntCondition condition, IrInst *x, uint64_t constant) {
  return ir_icmp(b, condition, x, ir_int(b, x->type, constant));
}

static IrInst *low_mask(IrBuilder *b, IrInst *count) {
  return ir_not(b, ir_binary(b, IR_SHL, ir_int(b, count->type, UINT64_MAX), count));
}

// Takes the bits of `inside` where `mask` is set, and those of `outside` elsewhere.
static IrInst *blend(IrBuilder *b, IrInst *mask, IrInst *inside, IrInst *outside) {
  return ir_binary(b, IR_XOR, outside, ir_binary(b, IR_AND, mask, ir_binary(b, IR_XOR, inside, outside)));
}

static IrOp right_shift(const Lowering *l) { return ptx_is_signed(l->type) ? IR_ASHR : IR_LSHR; }

static void lower_logic(Lowering *l) {
  IrInst *x = ptx_source(l, 1), *y = ptx_source(l, 2);
  ptx_result(l, ir_binary(l->builder, (IrOp)l->variant, x, y));
}

static void lower_not(Lowering *l) { ptx_result(l, ir_not(l->builder, ptx_source(l, 1))); }

static void lower_cnot(Lowering *l) {
  IrInst *x = ptx_source(l, 1);
  ptx_result(l, ir_resize(l->builder, x->type, compare_with(l->builder, IR_EQ, x, 0), false));
}

// Returns the function of `count` inputs that has the truth table `table`, splitting on the first input.
static IrInst *truth_table(IrBuilder *b, unsigned table, IrInst *const *inputs, unsigned count) {
  unsigned ones = (unsigned)low_bits(1U << count);
  if (!count || !table || table == ones) return ir_int(b, IR_I32, table ? UINT64_MAX : 0);
  unsigned half = 1U << (count - 1), all = ones >> half, if_set = table >> half, if_clear = table & all;
  IrInst *x = inputs[0];
  if (if_set == if_clear) return truth_table(b, if_set, inputs + 1, count - 1);
  if (if_set == all && !if_clear) return x;
  if (!if_clear) return ir_binary(b, IR_AND, x, truth_table(b, if_set, inputs + 1, count - 1));
  IrInst *clear = truth_table(b, if_clear, inputs + 1, count - 1);
  if (if_set == (if_clear ^ all)) return ir_binary(b, IR_XOR, x, clear);
  if (if_set == all) return ir_binary(b, IR_OR, x, clear);
  if (!if_set) return ir_binary(b, IR_AND, ir_not(b, x), clear);
  return blend(b, x, truth_table(b, if_set, inputs + 1, count - 1), clear);
}

static void lower_lop3(Lowering *l) {
  IrBuilder *b = l->builder;
  IrInst *inputs[3];
  for (uint32_t i = 0; i < 3; i++) inputs[i] = ptx_source(l, 1 + i);
  IrInst *value = truth_table(b, ptx_immediate(l, 4) & UINT8_MAX, inputs, 3);
  int joiner = ptx_take_choice(l, ".and .or");
  if (joiner < 0) {
    ptx_result(l, value);
    return;
  }
  IrInst *nonzero = compare_with(b, IR_NE, value, 0);
  ptx_result_pair(l, value, ir_binary(b, joiner ? IR_OR : IR_AND, nonzero, ptx_source_as(l, 5, PTX_PRED)));
}

static void lower_shift(Lowering *l) {
  IrBuilder *b = l->builder;
  IrInst *x = ptx_source(l, 1), *amount = ptx_source_as(l, 2, PTX_U32);
  if (x->type == IR_I16) amount = ir_binary_int(b, IR_UMIN, amount, 16);
  ptx_result(l, ir_binary(b, (IrOp)l->variant, x, ir_resize(b, x->type, amount, false)));
}

static bool need_wrap(Lowering *l) { return ptx_need_choice(l, ".clamp .wrap"); }

static IrInst *bit_count(Lowering *l, uint32_t index, bool wrap) {
  return ir_binary_int(l->builder, wrap ? IR_AND : IR_UMIN, ptx_source_as(l, index, PTX_U32), wrap ? 31 : 32);
}

static void lower_shf(Lowering *l) {
  IrBuilder *b = l->builder;
  bool right = ptx_need_choice(l, ".l .r");
  IrInst *amount = bit_count(l, 3, need_wrap(l)), *rest = subtract_from(b, 32, amount);
  IrInst *low = ir_binary(b, IR_LSHR, ptx_source(l, 1), right ? amount : rest);
  ptx_result(l, ir_binary(b, IR_OR, ir_binary(b, IR_SHL, ptx_source(l, 2), right ? rest : amount), low));
}

static void lower_count(Lowering *l) {
  IrInst *count = ir_unary(l->builder, (IrOp)l->variant, ptx_source(l, 1));
  ptx_result_as(l, PTX_U32, ir_resize(l->builder, IR_I32, count, false));
}

static void lower_brev(Lowering *l) { ptx_result(l, ir_unary(l->builder, IR_BITREVERSE, ptx_source(l, 1))); }

static void lower_bfind(Lowering *l) {
  IrBuilder *b = l->builder;
  IrInst *x = ptx_source(l, 1);
  unsigned top = ir_bits(x->type) - 1;
  if (ptx_is_signed(l->type)) x = ir_binary(b, IR_XOR, x, ir_binary_int(b, IR_ASHR, x, top));
  IrInst *zeros = ir_resize(b, IR_I32, ir_unary(b, IR_CLZ, x), false);
  ptx_result_as(l, PTX_U32,
                ptx_take(l, ".shiftamt")
                    ? ir_select(b, compare_with(b, IR_EQ, x, 0), ir_int(b, IR_I32, UINT32_MAX), zeros)
                    : subtract_from(b, top, zeros));
}

// Searching downward is searching upward in the reversed mask. Each step then halves the part that holds the bit.
static void lower_fns(Lowering *l) {
  IrBuilder *b = l->builder;
  IrInst *mask = ptx_source(l, 1), *base = ptx_source(l, 2), *offset = ptx_source(l, 3);
  IrInst *downward = compare_with(b, IR_SLT, offset, 0),
         *flip = ir_binary_int(b, IR_LSHR, ir_binary_int(b, IR_ASHR, offset, 31), 27);
  IrInst *position = ir_binary(b, IR_XOR, base, flip);
  mask = ir_binary(b, IR_LSHR, ir_select(b, downward, ir_unary(b, IR_BITREVERSE, mask), mask), position);
  mask = ir_select(b, compare_with(b, IR_EQ, offset, 0), ir_binary_int(b, IR_AND, mask, 1), mask);
  IrInst *wanted = ir_binary_int(b, IR_UMAX, ir_select(b, downward, subtract_from(b, 0, offset), offset), 1);
  IrInst *exists = ir_icmp(b, IR_UGE, ir_unary(b, IR_POPCOUNT, mask), wanted), *skipped = ir_int(b, IR_I32, 0);
  for (unsigned step = 16; step; step /= 2) {
    IrInst *further = ir_binary_int(b, IR_OR, skipped, step);
    IrInst *passed = ir_unary(b, IR_POPCOUNT, ir_binary(b, IR_AND, mask, low_mask(b, further)));
    skipped = ir_select(b, ir_icmp(b, IR_ULT, passed, wanted), further, skipped);
  }
  position = ir_binary(b, IR_XOR, ir_binary(b, IR_ADD, position, skipped), flip);
  ptx_result(l, ir_select(b, exists, position, ir_int(b, IR_I32, UINT32_MAX)));
}

static IrInst *byte_operand(Lowering *l, uint32_t index) {
  IrInst *byte = ir_binary_int(l->builder, IR_AND, ptx_source_as(l, index, PTX_U32), UINT8_MAX);
  return ir_resize(l->builder, ptx_types[l->type].ir, byte, false);
}

// Keeps the lowest `count` bits, and extends them as the instruction's type says.
static IrInst *extend(Lowering *l, IrInst *x, IrInst *count) {
  IrBuilder *b = l->builder;
  if (!ptx_is_signed(l->type)) return ir_binary(b, IR_AND, x, low_mask(b, count));
  IrInst *spare = subtract_from(b, ir_bits(x->type), ir_binary_int(b, IR_UMIN, count, ir_bits(x->type)));
  return ir_binary(b, IR_ASHR, ir_binary(b, IR_SHL, x, spare), spare);
}

static void lower_bfe(Lowering *l) {
  IrInst *x = ptx_source(l, 1), *position = byte_operand(l, 2), *length = byte_operand(l, 3);
  ptx_result(l, extend(l, ir_binary(l->builder, right_shift(l), x, position), length));
}

static void lower_szext(Lowering *l) {
  IrInst *x = ptx_source(l, 1);
  ptx_result(l, extend(l, x, bit_count(l, 2, need_wrap(l))));
}

static void lower_bfi(Lowering *l) {
  IrBuilder *b = l->builder;
  IrInst *position = byte_operand(l, 3), *mask = ir_binary(b, IR_SHL, low_mask(b, byte_operand(l, 4)), position);
  IrInst *inserted = ir_binary(b, IR_SHL, ptx_source(l, 1), position);
  ptx_result(l, blend(b, mask, inserted, ptx_source(l, 2)));
}

static void lower_bmsk(Lowering *l) {
  bool wrap = need_wrap(l);
  IrInst *mask = low_mask(l->builder, bit_count(l, 2, wrap));
  ptx_result(l, ir_binary(l->builder, IR_SHL, mask, bit_count(l, 1, wrap)));
}

// A mode stands for four selectors of the default kind, of which the control's lowest two bits pick one.
static IrInst *byte_selectors(Lowering *l) {
  static const uint64_t modes[] = {0x6543543243213210, 0x0123701267015670, 0x3333222211110000,
                                   0x3333322232113210, 0x3210221011100000, 0x3232101032321010};
  IrBuilder *b = l->builder;
  IrInst *control = ptx_source(l, 3);
  int mode = ptx_take_choice(l, ".f4e .b4e .rc8 .ecl .ecr .rc16");
  if (mode < 0) return control;
  if (control->op == IR_CONST) return ir_int(b, IR_I32, modes[mode] >> 16 * (control->bits & 3));
  IrInst *shift = ir_resize(b, IR_I64, ir_binary_int(b, IR_SHL, ir_binary_int(b, IR_AND, control, 3), 4), false);
  return ir_resize(b, IR_I32, ir_binary(b, IR_LSHR, ir_int(b, IR_I64, modes[mode]), shift), false);
}

// The bytes that come from one word and move the same distance share a shift and a mask.
static IrInst *permute_by_constant(IrBuilder *b, IrInst *const *words, uint64_t selectors) {
  uint32_t masks[2][7] = {{0}};
  IrInst *result = ir_int(b, IR_I32, 0);
  for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
    unsigned word = selectors >> 2 & 1, byte = selectors & 3;
    if (selectors & 8) {
      IrInst *sign = ptx_field(b, words[word], 8 * byte + 7, 1, true);
      result = ir_binary(b, IR_OR, result, ir_binary_int(b, IR_AND, sign, 0xffU << 8 * i));
    } else {
      masks[word][3 + i - byte] |= 0xffU << 8 * i;
    }
  }
  for (unsigned word = 0; word < 2; word++)
    for (unsigned i = 0; i < 7; i++) {
      if (!masks[word][i]) continue;
      unsigned distance = 8 * (i < 3 ? 3 - i : i - 3);
      IrInst *moved = ir_binary_int(b, i < 3 ? IR_LSHR : IR_SHL, words[word], distance);
      if (masks[word][i] != (i < 3 ? UINT32_MAX >> distance : UINT32_MAX << distance))
        moved = ir_binary_int(b, IR_AND, moved, masks[word][i]);
      result = ir_binary(b, IR_OR, result, moved);
    }
  return result;
}

static void lower_prmt(Lowering *l) {
  IrBuilder *b = l->builder;
  IrInst *low = ptx_source(l, 1), *high = ptx_source(l, 2), *selectors = byte_selectors(l), *result = NULL;
  if (selectors->op == IR_CONST) {
    ptx_result(l, permute_by_constant(b, (IrInst *[]){low, high}, selectors->bits));
    return;
  }
  for (unsigned i = 0; i < 4; i++) {
    IrInst *selector = ir_binary_int(b, IR_LSHR, selectors, 4 * i);
    IrInst *word = ir_select(b, compare_with(b, IR_NE, ir_binary_int(b, IR_AND, selector, 4), 0), high, low);
    IrInst *byte = ir_binary(b, IR_LSHR, word, ir_binary_int(b, IR_SHL, ir_binary_int(b, IR_AND, selector, 3), 3));
    IrInst *sign = ir_binary_int(b, IR_ASHR, ir_binary_int(b, IR_SHL, byte, 24), 31);
    byte = ir_select(b, compare_with(b, IR_NE, ir_binary_int(b, IR_AND, selector, 8), 0), sign, byte);
    byte = ir_binary_int(b, IR_AND, byte, UINT8_MAX);
    result = i ? ir_binary(b, IR_OR, result, ir_binary_int(b, IR_SHL, byte, 8 * i)) : byte;
  }
  ptx_result(l, result);
}

const PtxOpcode ptx_bit_opcodes[] = {
    {"and", lower_logic, TYPES_BITS | TYPE_PRED, IR_AND},
    {"or", lower_logic, TYPES_BITS | TYPE_PRED, IR_OR},
    {"xor", lower_logic, TYPES_BITS | TYPE_PRED, IR_XOR},
    {"not", lower_not, TYPES_BITS | TYPE_PRED, 0},
    {"cnot", lower_cnot, TYPES_BITS, 0},
    {"lop3", lower_lop3, TYPE_B32, 0},
    {"shl", lower_shift, TYPES_BITS, IR_SHL},
    {"shr", lower_shift, TYPES_BITS | TYPES_UNSIGNED, IR_LSHR},
    {"shr", lower_shift, TYPES_SIGNED, IR_ASHR},
    {"shf", lower_shf, TYPE_B32, 0},
    {"popc", lower_count, TYPE_B32 | TYPE_B64, IR_POPCOUNT},
    {"clz", lower_count, TYPE_B32 | TYPE_B64, IR_CLZ},
    {"brev", lower_brev, TYPE_B32 | TYPE_B64, 0},
    {"bfind", lower_bfind, TYPES_INTEGER_32_64, 0},
    {"fns", lower_fns, TYPE_B32, 0},
    {"bfe", lower_bfe, TYPES_INTEGER_32_64, 0},
    {"bfi", lower_bfi, TYPE_B32 | TYPE_B64, 0},
    {"szext", lower_szext, TYPES_INTEGER_32, 0},
    {"bmsk", lower_bmsk, TYPE_B32, 0},
    {"prmt", lower_prmt, TYPE_B32, 0},
    {0},
};
