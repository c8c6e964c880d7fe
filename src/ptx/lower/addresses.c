// The addresses of variables, and address operands.
#include "ptx/lower/lowering.h"

IrObject *ptx_object(Lowering *l, const PtxSymbol *variable) {
  bool shared = variable->space == IR_SPACE_SHARED;
  uintptr_t key = (uintptr_t)variable;
  void **object = map_slot(&l->scratch, shared ? &l->shared : &l->objects, &key, sizeof key);
  if (*object) return *object;
  if (!shared && (variable->unsized || !variable->scope->outer)) ptx_unsupported(l, variable->name);
  if (variable->size >= IR_WINDOW_BYTES)
    ptx_malformed(l, variable->name, "'%.*s' is too large for its state space", TEXT_ARGUMENTS(variable->name));
  IrObject described = {.name = arena_copy(&l->scratch, variable->name.at, variable->name.size),
                        .space = variable->space,
                        .size = (uint32_t)variable->size,
                        .alignment = variable->alignment,
                        .dynamic = variable->external && !variable->size};
  if (variable->external && !described.dynamic) ptx_undefined(l, variable->name, described.name);
  if (variable->space == IR_SPACE_CALL_PARAM) { // Calls copy these in whole words.
    described.size = (uint32_t)align_up(described.size, 4);
    described.alignment = (uint32_t)max_u64(described.alignment, 4);
  }
  return *object = ir_add_object(l->builder->function, described);
}

PtxAddress ptx_variable_address(Lowering *l, const PtxSymbol *variable, const PtxOperand *operand) {
  uint64_t scale = operand->indexed ? ptx_types[variable->type].bits / 8 * variable->elements : 1;
  PtxAddress address = {variable->space, NULL, (int64_t)(operand->constant.bits * scale)};
  if (operand->component) ptx_unsupported(l, operand->text);
  if (variable->space == IR_SPACE_PARAM) {
    address.base = ir_int(l->builder, IR_I32, variable->position);
  } else if (ir_address_type(variable->space) == IR_I32) {
    address.base = ir_object(l->builder, ptx_object(l, variable));
  } else {
    if (variable->external) ptx_undefined(l, operand->text, l->module->variables.at[variable->position].name);
    address.base = ir_emit(l->builder, IR_SYMBOL, IR_I64, 0, NULL);
    address.base->index = variable->position;
  }
  return address;
}

IrInst *ptx_address_value(Lowering *l, PtxAddress address) {
  return address.offset ? ir_binary_int(l->builder, IR_ADD, address.base, (uint64_t)address.offset) : address.base;
}

PtxAddress ptx_generic_address(Lowering *l, PtxAddress address) {
  if (ir_address_type(address.space) == IR_I32)
    address.base = ir_to_generic(l->builder, ir_is_local(address.space) ? IR_SPACE_LOCAL : address.space, address.base);
  address.space = IR_SPACE_GENERIC;
  return address;
}

IrSpace ptx_take_space(Lowering *l) {
  static const IrSpace spaces[] = {IR_SPACE_GENERIC, IR_SPACE_GLOBAL, IR_SPACE_CONSTANT, IR_SPACE_SHARED,
                                   IR_SPACE_SHARED,  IR_SPACE_LOCAL,  IR_SPACE_PARAM,    IR_SPACE_CALL_PARAM};
  if (ptx_take(l, ".param")) return l->function->kernel ? IR_SPACE_PARAM : IR_SPACE_CALL_PARAM;
  return spaces[1 + ptx_take_choice(l, ".global .const .shared .shared::cta .local .param::entry .param::func")];
}

static bool is_parameter_space(IrSpace space) { return space == IR_SPACE_PARAM || space == IR_SPACE_CALL_PARAM; }

static PtxAddress named_address(Lowering *l, const PtxSymbol *variable, const PtxOperand *operand, IrSpace space) {
  PtxAddress address = ptx_variable_address(l, variable, operand);
  if (space == IR_SPACE_GENERIC) return ptx_generic_address(l, address);
  if (space != address.space && !(is_parameter_space(space) && is_parameter_space(address.space)) &&
      !(ir_is_local(space) && ir_is_local(address.space)))
    ptx_malformed(l, operand->text, "'%.*s' is in another state space", TEXT_ARGUMENTS(operand->text));
  return address;
}

PtxAddress ptx_address(Lowering *l, uint32_t index, IrSpace space) {
  const PtxOperand *operand = ptx_operand(l, index);
  if (operand->kind == OPERAND_ADDRESS && operand->count == 1) operand = operand->elements;
  else if (!operand->indexed) ptx_malformed(l, operand->text, "expected an address in brackets");
  const PtxSymbol *symbol = ptx_symbol(l, operand);
  if (symbol && symbol->kind == SYMBOL_VARIABLE) return named_address(l, symbol, operand, space);

  PtxOperand base = *operand;
  int64_t offset = symbol ? (int64_t)base.constant.bits : 0;
  if (symbol) base.constant.bits = 0;
  IrInst *value = ptx_read(l, &base, symbol && ptx_types[symbol->type].bits == 32 ? PTX_U32 : PTX_U64);
  if (value->type == IR_I32 && ir_address_type(space) == IR_I64)
    ptx_malformed(l, operand->text, "an address in this state space needs a 64-bit register");
  return (PtxAddress){space, ir_resize(l->builder, ir_address_type(space), value, false), offset};
}
