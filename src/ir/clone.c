#include "ir/clone.h"

#include <string.h>

#include "ir/edit.h"
#include "ir/flow.h"

static IrInst *copy_of(IrFunction *into, IrCopies copies, IrInst *value) {
  if (value->op == IR_CONST) return ir_const(into, value->type, value->bits);
  return copies.values[value->id] ? copies.values[value->id] : value;
}

static void copy_edges(IrFunction *into, IrCopies copies, const IrBlock *block) {
  IrBlock *copy = copies.blocks[block->id];
  VEC_EACH (predecessor, &block->predecessors)
    if (copies.blocks[predecessor->id])
      VEC_PUSH(&into->module->arena, &copy->predecessors, copies.blocks[predecessor->id]);
  for (uint32_t i = 0; i < block->successor_count; i++) {
    IrBlock *target = block->successors[i];
    if (copies.blocks[target->id]) {
      copy->successors[copy->successor_count++] = copies.blocks[target->id];
      continue;
    }
    uint32_t edge = ir_predecessor_index(target, block);
    ir_add_edge(into, copy, target);
    IR_EACH_PHI (phi, target) phi->args[phi->arg_count - 1] = copy_of(into, copies, phi->args[edge]);
  }
}

IrCopies ir_clone_blocks(IrFunction *into, const IrFunction *from, const IrBlocks *blocks) {
  Arena *scratch = &into->module->scratch;
  IrCopies copies = {NEW_ARRAY(scratch, IrInst *, from->inst_count), NEW_ARRAY(scratch, IrBlock *, from->blocks.count)};
  VEC_EACH (block, blocks) {
    IrBuilder builder = {into, copies.blocks[block->id] = ir_add_block(into), NULL, NULL};
    IR_EACH_INST (inst, block) copies.values[inst->id] = ir_copy(&builder, inst);
  }
  VEC_EACH (block, blocks) {
    copy_edges(into, copies, block);
    IR_EACH_INST (inst, block) {
      IrInst *copy = copies.values[inst->id];
      copy->arg_count = 0;
      if (inst->op == IR_PHI) ir_reserve_operands(into, copy);
      for (uint32_t i = 0; i < inst->arg_count; i++)
        if (copies.blocks[ir_use_block(inst, i)->id])
          copy->args[copy->arg_count++] = copy_of(into, copies, inst->args[i]);
    }
  }
  return copies;
}

void ir_clone_objects(IrFunction *into, const IrFunction *from, IrCopies copies) {
  IrObject **objects = NEW_ARRAY(&into->module->scratch, IrObject *, from->objects.count);
  IR_EACH_BLOCK (block, from)
    IR_EACH_INST (inst, copies.blocks[block->id]) {
      if (inst->op != IR_OBJECT || inst->object->space == IR_SPACE_SHARED) continue;
      IrObject **copy = &objects[inst->object->id];
      inst->object = *copy = *copy ? *copy : ir_add_object(into, *inst->object);
    }
}

static void clone_function(IrFunction *into, const IrFunction *from) {
  IrModule *module = into->module;
  VEC_EACH (type, &from->parameters) VEC_PUSH(&module->arena, &into->parameters, type);
  VEC_EACH (type, &from->results) VEC_PUSH(&module->arena, &into->results, type);
  into->frame_bytes = from->frame_bytes;
  into->blocks.count = 0;
  ir_clone_objects(into, from, ir_clone_blocks(into, from, &from->blocks));
  IR_EACH_BLOCK (block, into)
    IR_EACH_INST (inst, block) {
      if (inst->op == IR_CALL) inst->callee = module->functions.at[inst->callee->id];
      if (inst->op == IR_OBJECT && inst->object->space == IR_SPACE_SHARED)
        inst->object = module->shared.at[inst->object->id];
    }
  ir_analyse_flow(into);
}

void ir_clone_module(IrModule *into, const IrModule *from) {
  memcpy(into->block_size, from->block_size, sizeof into->block_size);
  into->shared_bytes = from->shared_bytes;
  into->declared_shared_bytes = from->declared_shared_bytes;
  into->stack_bytes = from->stack_bytes;
  into->frame_alignment = from->frame_alignment;
  into->recursive = from->recursive;
  VEC_EACH (function, &from->functions) ir_add_function(into, function->name);
  VEC_EACH (object, &from->shared) ir_add_object(ir_kernel(into), *object);
  VEC_EACH (function, &from->functions) clone_function(into->functions.at[function->id], function);
}
