// Moves between registers, and conversions and tests of addresses.
#include "ptx/lower/lowering.h"

static PtxType part_type(Lowering *l, const PtxOperand *vector, uint32_t count) {
  if ((count != 2 && count != 4) || !ptx_type_in(l->type, TYPES_BITS | TYPE_B128) ||
      ptx_types[l->type].bits < 8 * count)
    ptx_malformed(l, vector->text, "a %s cannot be split into %u parts", ptx_types[l->type].name, count);
  return PTX_B8 + trailing_zeros(ptx_types[l->type].bits / count / 8);
}

// Regroups `count` values, lowest first, into values of another width.
static void regroup(IrBuilder *b, IrInst *const *from, uint32_t count, IrType type, IrInst **to) {
  unsigned from_bits = ir_bits(from[0]->type), to_bits = ir_bits(type);
  for (unsigned bit = 0; bit < count * from_bits; bit += (unsigned)min_u64(from_bits, to_bits)) {
    IrInst *part = from[bit / from_bits], **whole = &to[bit / to_bits];
    if (bit % from_bits) part = ir_binary_int(b, IR_LSHR, part, bit % from_bits);
    part = ir_resize(b, type, part, false);
    *whole = bit % to_bits ? ir_binary(b, IR_OR, *whole, ir_binary_int(b, IR_SHL, part, bit % to_bits)) : part;
  }
}

static void lower_mov(Lowering *l) {
  const PtxOperand *to = ptx_operand(l, 0), *from = ptx_operand(l, 1);
  IrInst *values[IR_MAX_ELEMENTS], *regrouped[IR_MAX_ELEMENTS];
  int vector = ptx_take_choice(l, ".v2 .v4");
  if (vector >= 0) {
    if (l->type == PTX_B128) ptx_refuse_instruction(l);
    ptx_read_vector(l, from, l->type, 2U << vector, values);
    ptx_write_vector(l, to, l->type, 2U << vector, values);
    return;
  }
  uint32_t from_count = ptx_element_count(l, from), to_count = ptx_element_count(l, to);
  bool wide = l->type == PTX_B128;
  PtxType from_type = from_count == 1 && !wide ? l->type : part_type(l, from, from_count);
  PtxType to_type = to_count == 1 && !wide ? l->type : part_type(l, to, to_count);
  ptx_read_vector(l, from, from_type, from_count, values);
  regroup(l->builder, values, from_count, ptx_types[to_type].ir, regrouped);
  ptx_write_vector(l, to, to_type, to_count, regrouped);
}

// For cvta and isspacep, .param always means the kernel's parameters.
static IrSpace need_space(Lowering *l) {
  IrSpace space = ptx_take_space(l);
  if (space == IR_SPACE_GENERIC) ptx_refuse_instruction(l);
  return space == IR_SPACE_CALL_PARAM ? IR_SPACE_PARAM : space;
}

static void lower_cvta(Lowering *l) {
  IrBuilder *b = l->builder;
  IrSpace space = need_space(l);
  bool to_space = ptx_take(l, ".to");
  const PtxSymbol *symbol = ptx_symbol(l, ptx_operand(l, 1));
  if (symbol && symbol->kind == SYMBOL_VARIABLE && symbol->space == IR_SPACE_CALL_PARAM) space = IR_SPACE_LOCAL;
  IrInst *address = ir_resize(b, IR_I64, ptx_source(l, 1), false);
  if (ir_address_type(space) == IR_I32)
    address = to_space ? ir_resize(b, IR_I64, ir_from_generic(b, space, address), false)
                       : ir_to_generic(b, space, ir_resize(b, IR_I32, address, false));
  ptx_result(l, address);
}

static IrInst *lies_within(IrBuilder *b, IrInst *address, IrInst *start, uint64_t size) {
  return ir_icmp(b, IR_ULT, ir_binary(b, IR_SUB, address, start), ir_int(b, IR_I64, size));
}

static IrInst *in_window(IrBuilder *b, IrInst *address, uint64_t window) {
  return lies_within(b, address, ir_int(b, IR_I64, window), IR_WINDOW_BYTES);
}

// Constant memory has no window: it is wherever its variables are.
static IrInst *in_constant_variable(Lowering *l, IrInst *address) {
  IrBuilder *b = l->builder;
  IrInst *found = ir_int(b, IR_I1, 0);
  VEC_EACH (variable, &l->module->variables) {
    if (variable.space != IR_SPACE_CONSTANT || variable.external) continue;
    ptx_expand(l, 1);
    IrInst *start = ir_emit(b, IR_SYMBOL, IR_I64, 0, NULL);
    start->index = l->first_symbol + variable_index;
    found = ir_binary(b, IR_OR, found, lies_within(b, address, start, variable.size));
  }
  return found;
}

static IrInst *in_space(Lowering *l, IrSpace space, IrInst *address) {
  IrBuilder *b = l->builder;
  switch (space) {
  case IR_SPACE_SHARED: return in_window(b, address, IR_SHARED_WINDOW);
  case IR_SPACE_LOCAL: return in_window(b, address, IR_LOCAL_WINDOW);
  case IR_SPACE_CONSTANT: return in_constant_variable(l, address);
  case IR_SPACE_PARAM:
    return lies_within(b, address, ir_to_generic(b, space, ir_int(b, IR_I32, 0)), l->kernel->parameter_bytes);
  default: {
    IrInst *shared = in_space(l, IR_SPACE_SHARED, address);
    return ir_not(b, ir_binary(b, IR_OR, shared, in_space(l, IR_SPACE_LOCAL, address)));
  }
  }
}

static void lower_isspacep(Lowering *l) {
  IrSpace space = need_space(l);
  ptx_result_as(l, PTX_PRED, in_space(l, space, ptx_pointer(l, ptx_operand(l, 1))));
}

const PtxOpcode ptx_move_opcodes[] = {
    {"mov", lower_mov, TYPES_SCALAR | TYPE_PRED | TYPE_B128, 0},
    {"cvta", lower_cvta, TYPE_U32 | TYPE_U64, 0},
    {"isspacep", lower_isspacep, 0, 0},
    {0},
};
