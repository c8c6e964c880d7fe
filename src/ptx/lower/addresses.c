// The addresses of variables, and address operands.
#include "ptx/lower/lowering.h"

static const PtxSymbol *definition_of(const PtxSymbol *variable) {
  return variable->prevailing && variable->prevailing->linkage != LINKAGE_EXTERN ? variable->prevailing : variable;
}

// A family's modules each declare a shared variable, and the first that the kernel meets stands for them all.
static const PtxSymbol *identity_of(Lowering *l, const PtxSymbol *variable) {
  variable = definition_of(variable);
  if (!l->module->family || variable->space != IR_SPACE_SHARED || !variable->linkage) return variable;
  void **first = map_slot(&l->scratch, &l->shared_names, variable->name.at, variable->name.size);
  if (!*first) *first = (void *)variable;
  return ((const PtxSymbol *)*first)->size == variable->size ? *first : variable;
}

IrObject *ptx_existing_object(Lowering *l, const PtxSymbol *variable) {
  uintptr_t key = (uintptr_t)identity_of(l, variable);
  return map_get(variable->space == IR_SPACE_SHARED ? &l->shared : &l->objects, &key, sizeof key);
}

IrObject *ptx_object(Lowering *l, const PtxSymbol *variable) {
  bool shared = variable->space == IR_SPACE_SHARED;
  variable = identity_of(l, variable);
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
                        .dynamic = variable->linkage == LINKAGE_EXTERN && !variable->size};
  if (variable->space == IR_SPACE_CALL_PARAM) { // Calls copy these in whole words.
    described.size = (uint32_t)align_up(described.size, 4);
    described.alignment = (uint32_t)max_u64(described.alignment, 4);
  }
  if (shared && l->for_checking) ptx_describe_shared(l, &described, variable);
  return *object = ir_add_object(l->builder->function, described);
}

// An offset stays so far from overflowing that later steps can add an element's place, or a size, without a test.
static PtxAddress with_offset(Lowering *l, const PtxOperand *operand, IrSpace space, IrInst *base, uint64_t offset) {
  const uint64_t reach = UINT64_C(1) << 40;
  if (offset + reach < 2 * reach) return (PtxAddress){space, base, (int64_t)offset};
  if (base->type == IR_I32) ptx_malformed(l, operand->text, "this offset is too large for its state space");
  return (PtxAddress){space, ir_binary_int(l->builder, IR_ADD, base, offset), 0};
}

PtxAddress ptx_variable_address(Lowering *l, const PtxSymbol *variable, const PtxOperand *operand) {
  uint64_t scale = operand->indexed ? ptx_types[variable->type].bits / 8 * variable->elements : 1;
  IrInst *base;
  if (operand->component) ptx_unsupported(l, operand->text);
  if (variable->space == IR_SPACE_PARAM) {
    base = ir_int(l->builder, IR_I32, variable->position);
  } else if (ir_address_type(variable->space) == IR_I32) {
    base = ir_object(l->builder, ptx_object(l, variable));
  } else {
    const char *missing = l->module->variables.at[variable->position].missing;
    if (missing) ptx_missing(l, operand->text, missing);
    base = ir_emit(l->builder, IR_SYMBOL, IR_I64, 0, NULL);
    base->index = l->first_symbol + variable->position;
  }
  return with_offset(l, operand, variable->space, base, operand->constant.bits * scale);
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

static PtxType pointer_type(const Lowering *l, const PtxOperand *operand) {
  const PtxSymbol *symbol = ptx_symbol(l, operand);
  return symbol && symbol->kind == SYMBOL_REGISTER && ptx_types[symbol->type].bits == 32 ? PTX_U32 : PTX_U64;
}

IrInst *ptx_pointer(Lowering *l, const PtxOperand *operand) {
  IrInst *value = ptx_read(l, operand, pointer_type(l, operand));
  if (value->type == IR_I32 && l->module->address_bits == 64)
    ptx_malformed(l, operand->text, "this address needs a 64-bit register");
  return ir_resize(l->builder, IR_I64, value, false);
}

IrSpace ptx_take_space(Lowering *l) {
  static const IrSpace spaces[] = {IR_SPACE_GENERIC, IR_SPACE_GLOBAL, IR_SPACE_CONSTANT, IR_SPACE_SHARED,
                                   IR_SPACE_SHARED,  IR_SPACE_LOCAL,  IR_SPACE_PARAM,    IR_SPACE_CALL_PARAM};
  if (ptx_take(l, ".param")) return l->function->kernel ? IR_SPACE_PARAM : IR_SPACE_CALL_PARAM;
  if (ptx_take(l, ".shared::cluster")) return IR_SPACE_SHARED; // A cluster is one block.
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

  // A 32-bit sum wraps before it is widened.
  PtxType type = pointer_type(l, operand);
  if (type == PTX_U32 && ir_address_type(space) == IR_I64) return (PtxAddress){space, ptx_pointer(l, operand), 0};
  PtxOperand base = *operand;
  uint64_t offset = symbol ? base.constant.bits : 0;
  if (symbol) base.constant.bits = 0;
  IrInst *start = ir_resize(l->builder, ir_address_type(space), ptx_read(l, &base, type), false);
  return with_offset(l, operand, space, start, offset);
}
