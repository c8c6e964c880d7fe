#include "ir/ir.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

const IrOpInfo ir_ops[IR_OP_COUNT] = {
#define OP(NAME, name, operands, traits) {name, operands, traits},
#include "ir/ops.h"
#undef OP
};

IrModule *ir_module_create(void) { return calloc(1, sizeof(IrModule)); }

void ir_module_destroy(IrModule *module) {
  if (!module) return;
  arena_release(&module->arena);
  arena_release(&module->scratch);
  free(module);
}

IrFunction *ir_add_function(IrModule *module, const char *name) {
  IrFunction *function = NEW(&module->arena, IrFunction);
  function->module = module;
  function->name = arena_copy(&module->arena, name, strlen(name));
  function->id = module->functions.count;
  function->inst_count = 1;
  VEC_PUSH(&module->arena, &module->functions, function);
  ir_add_block(function);
  return function;
}

IrBlock *ir_add_block(IrFunction *function) {
  IrBlock *block = NEW(&function->module->arena, IrBlock);
  block->id = function->blocks.count;
  VEC_PUSH(&function->module->arena, &function->blocks, block);
  return block;
}

uint32_t ir_add_variable(IrFunction *function, IrType type) {
  VEC_PUSH(&function->module->arena, &function->variables, type);
  return function->variables.count - 1;
}

IrObject *ir_add_object(IrFunction *function, IrObject object) {
  Arena *arena = &function->module->arena;
  IrObjects *owner = object.space == IR_SPACE_SHARED ? &function->module->shared : &function->objects;
  object.name = arena_copy(arena, object.name, strlen(object.name));
  object.id = owner->count;
  VEC_PUSH(arena, owner, arena_copy(arena, &object, sizeof object));
  return VEC_LAST(owner);
}

IrInst *ir_const(IrFunction *function, IrType type, uint64_t bits) {
  Arena *arena = &function->module->arena;
  uint64_t key[] = {type, bits & low_bits(ir_bits(type))};
  void **known = map_slot(arena, &function->constants, key, sizeof key);
  if (!*known) {
    IrInst *constant = NEW(arena, IrInst);
    *constant = (IrInst){.op = IR_CONST, .type = type, .bits = key[1]};
    *known = constant;
  }
  return *known;
}
