#include "ir/build.h"

#include <string.h>

#include "ir/edit.h"

IrInst *ir_emit(IrBuilder *builder, IrOp op, IrType type, uint32_t arg_count, IrInst *const *args) {
  Arena *arena = &builder->function->module->arena;
  IrInst *inst = NEW(arena, IrInst);
  *inst = (IrInst){
      .op = op, .type = type, .id = builder->function->inst_count++, .arg_count = arg_count, .place = builder->place};
  if (arg_count) inst->args = NEW_ARRAY(arena, IrInst *, arg_count);
  for (uint32_t i = 0; args && i < arg_count; i++) inst->args[i] = args[i];
  ir_insert(inst, builder->block, builder->before);
  return inst;
}

IrInst *ir_int(IrBuilder *builder, IrType type, uint64_t value) { return ir_const(builder->function, type, value); }

IrInst *ir_float(IrBuilder *builder, IrType type, double value) {
  uint64_t bits = 0;
  if (type == IR_F32) memcpy(&bits, &(float){(float)value}, sizeof(float));
  else memcpy(&bits, &value, sizeof value);
  return ir_const(builder->function, type, bits);
}

IrInst *ir_unary(IrBuilder *builder, IrOp op, IrInst *a) { return ir_emit(builder, op, a->type, 1, &a); }

IrInst *ir_binary(IrBuilder *builder, IrOp op, IrInst *a, IrInst *b) {
  return ir_emit(builder, op, a->type, 2, (IrInst *[]){a, b});
}

IrInst *ir_binary_int(IrBuilder *builder, IrOp op, IrInst *a, uint64_t b) {
  return ir_binary(builder, op, a, ir_int(builder, a->type, b));
}

IrInst *ir_fma(IrBuilder *builder, IrInst *a, IrInst *b, IrInst *c) {
  return ir_emit(builder, IR_FMA, a->type, 3, (IrInst *[]){a, b, c});
}

IrInst *ir_not(IrBuilder *builder, IrInst *a) { return ir_binary_int(builder, IR_XOR, a, UINT64_MAX); }

IrInst *ir_icmp(IrBuilder *builder, IrIntCondition condition, IrInst *a, IrInst *b) {
  return ir_with_mode(ir_emit(builder, IR_ICMP, IR_I1, 2, (IrInst *[]){a, b}), condition);
}

IrInst *ir_fcmp(IrBuilder *builder, unsigned outcomes, IrInst *a, IrInst *b) {
  return ir_with_mode(ir_emit(builder, IR_FCMP, IR_I1, 2, (IrInst *[]){a, b}), outcomes);
}

IrInst *ir_select(IrBuilder *builder, IrInst *condition, IrInst *if_true, IrInst *if_false) {
  return ir_emit(builder, IR_SELECT, if_true->type, 3, (IrInst *[]){condition, if_true, if_false});
}

IrInst *ir_convert(IrBuilder *builder, IrOp op, IrType type, IrInst *value) {
  return value->type == type ? value : ir_emit(builder, op, type, 1, &value);
}

IrInst *ir_resize(IrBuilder *builder, IrType type, IrInst *value, bool is_signed) {
  return ir_convert(builder,
                    ir_bits(type) < ir_bits(value->type) ? IR_TRUNC
                    : is_signed                          ? IR_SEXT
                                                         : IR_ZEXT,
                    type, value);
}

IrInst *ir_special(IrBuilder *builder, IrSpecial special) {
  return ir_with_mode(ir_emit(builder, IR_SPECIAL, IR_I32, 0, NULL), special);
}

IrInst *ir_object(IrBuilder *builder, IrObject *object) {
  IrInst *inst = ir_emit(builder, IR_OBJECT, IR_I32, 0, NULL);
  inst->object = object;
  return inst;
}

static IrInst *in_space(IrInst *inst, IrSpace space) {
  inst->space = (uint8_t)space;
  return inst;
}

static IrInst *with_index(IrInst *inst, uint32_t index) {
  inst->index = index;
  return inst;
}

IrInst *ir_to_generic(IrBuilder *builder, IrSpace space, IrInst *address) {
  return in_space(ir_emit(builder, IR_TO_GENERIC, IR_I64, 1, &address), space);
}

IrInst *ir_from_generic(IrBuilder *builder, IrSpace space, IrInst *address) {
  return in_space(ir_emit(builder, IR_FROM_GENERIC, IR_I32, 1, &address), space);
}

IrInst *ir_get(IrBuilder *builder, uint32_t variable) {
  return with_index(ir_emit(builder, IR_GET, builder->function->variables.at[variable], 0, NULL), variable);
}

void ir_set(IrBuilder *builder, uint32_t variable, IrInst *value) {
  with_index(ir_emit(builder, IR_SET, IR_VOID, 1, &value), variable);
}

IrInst *ir_argument(IrBuilder *builder, IrType type) {
  IrFunction *function = builder->function;
  VEC_PUSH(&function->module->arena, &function->parameters, type);
  return with_index(ir_emit(builder, IR_ARGUMENT, type, 0, NULL), function->parameters.count - 1);
}

static IrInst *as_access(IrInst *inst, IrSpace space, int64_t offset, unsigned elements) {
  inst->offset = offset;
  inst->elements = (uint8_t)elements;
  return in_space(inst, space);
}

IrInst *ir_load(IrBuilder *builder, IrSpace space, IrInst *address, int64_t offset, IrType type, unsigned elements,
                IrInst **values) {
  IrInst *load = as_access(ir_emit(builder, IR_LOAD, type, 1, &address), space, offset, elements);
  for (unsigned i = 0; i < elements; i++)
    values[i] = elements == 1 ? load : with_index(ir_emit(builder, IR_RESULT, type, 1, &load), i);
  return load;
}

IrInst *ir_store(IrBuilder *builder, IrSpace space, IrInst *address, int64_t offset, unsigned elements,
                 IrInst *const *values) {
  IrInst *store = as_access(ir_emit(builder, IR_STORE, IR_VOID, 1 + elements, NULL), space, offset, elements);
  store->args[0] = address;
  for (unsigned i = 0; i < elements; i++) store->args[1 + i] = values[i];
  return store;
}

IrInst *ir_call(IrBuilder *builder, IrFunction *callee, uint32_t arg_count, IrInst *const *args, IrInst **results) {
  IrInst *call = ir_emit(builder, IR_CALL, IR_VOID, arg_count, args);
  call->callee = callee;
  for (uint32_t i = 0; i < callee->results.count; i++)
    results[i] = with_index(ir_emit(builder, IR_RESULT, callee->results.at[i], 1, &call), i);
  return call;
}

IrInst *ir_builtin(IrBuilder *builder, IrBuiltin builtin, uint64_t form, uint32_t arg_count, IrInst *const *args,
                   IrType type, uint32_t result_count, IrInst **results) {
  INVARIANT(arg_count + result_count <= IR_MAX_BUILTIN_VALUES);
  IrInst *call = ir_with_mode(ir_emit(builder, IR_BUILTIN, IR_VOID, arg_count, args), builtin);
  call->bits = form;
  call->elements = (uint8_t)result_count;
  for (uint32_t i = 0; i < result_count; i++) results[i] = with_index(ir_emit(builder, IR_RESULT, type, 1, &call), i);
  return call;
}

void ir_jump(IrBuilder *builder, IrBlock *target) {
  ir_emit(builder, IR_JUMP, IR_VOID, 0, NULL);
  ir_add_edge(builder->function, builder->block, target);
}

void ir_branch(IrBuilder *builder, IrInst *condition, IrBlock *if_true, IrBlock *if_false) {
  if (if_true == if_false) {
    ir_jump(builder, if_true);
    return;
  }
  ir_emit(builder, IR_BRANCH, IR_VOID, 1, &condition);
  ir_add_edge(builder->function, builder->block, if_true);
  ir_add_edge(builder->function, builder->block, if_false);
}
