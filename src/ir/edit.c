#include "ir/edit.h"

void ir_insert(IrInst *inst, IrBlock *block, IrInst *before) {
  inst->block = block;
  inst->next = before;
  inst->previous = before ? before->previous : block->last;
  *(inst->previous ? &inst->previous->next : &block->first) = inst;
  *(before ? &before->previous : &block->last) = inst;
}

void ir_remove(IrInst *inst) {
  *(inst->previous ? &inst->previous->next : &inst->block->first) = inst->next;
  *(inst->next ? &inst->next->previous : &inst->block->last) = inst->previous;
  inst->block = NULL;
}

void ir_move(IrInst *inst, IrBlock *block, IrInst *before) {
  ir_remove(inst);
  ir_insert(inst, block, before);
}

IrInst *ir_copy(IrBuilder *builder, const IrInst *inst) {
  IrInst *copy = ir_emit(builder, inst->op, inst->type, inst->arg_count, inst->args);
  copy->mode = inst->mode;
  copy->space = inst->space;
  copy->order = inst->order;
  copy->scope = inst->scope;
  copy->elements = inst->elements;
  copy->bits = inst->bits;
  copy->place = inst->place;
  return copy;
}

void ir_replace(IrInst *inst, IrInst *value) {
  inst->replacement = value;
  ir_remove(inst);
}

IrInst *ir_resolve(IrInst *value) {
  IrInst *final = value;
  while (final->replacement) final = final->replacement;
  for (IrInst *next; (next = value->replacement); value = next) value->replacement = final;
  return final;
}

void ir_apply_replacements(IrFunction *function) {
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block)
      for (uint32_t i = 0; i < inst->arg_count; i++) inst->args[i] = ir_resolve(inst->args[i]);
}

void ir_reserve_operands(IrFunction *function, IrInst *phi) {
  IrInst **args = NEW_ARRAY(&function->module->arena, IrInst *, phi->block->predecessors.capacity);
  for (uint32_t i = 0; i < phi->arg_count; i++) args[i] = phi->args[i];
  phi->args = args;
}

IrInst *ir_add_phi(IrFunction *function, IrBlock *block, IrType type) {
  IrInst *phi = ir_emit(&(IrBuilder){function, block, block->first, NULL}, IR_PHI, type, 0, NULL);
  ir_reserve_operands(function, phi);
  phi->arg_count = block->predecessors.count;
  return phi;
}

IrInst *ir_first_after_phis(const IrBlock *block) {
  IrInst *inst = block->first;
  while (inst && inst->op == IR_PHI) inst = inst->next;
  return inst;
}

IrBuilder ir_builder_at_entry(IrFunction *function) {
  IrBuilder builder = {function, function->blocks.at[0], function->blocks.at[0]->first, NULL};
  while (builder.before && builder.before->op == IR_ARGUMENT) builder.before = builder.before->next;
  return builder;
}

uint32_t ir_predecessor_index(const IrBlock *block, const IrBlock *predecessor) {
  uint32_t index = 0;
  while (block->predecessors.at[index] != predecessor) index++;
  return index;
}

static void add_predecessor(IrFunction *function, IrBlock *block, IrBlock *predecessor) {
  bool grows = block->predecessors.count == block->predecessors.capacity;
  VEC_PUSH(&function->module->arena, &block->predecessors, predecessor);
  IR_EACH_PHI (phi, block) {
    if (grows) ir_reserve_operands(function, phi);
    phi->args[phi->arg_count++] = NULL;
  }
}

static void remove_predecessor(IrBlock *block, const IrBlock *predecessor) {
  uint32_t index = ir_predecessor_index(block, predecessor);
  block->predecessors.at[index] = VEC_POP(&block->predecessors);
  IR_EACH_PHI (phi, block) phi->args[index] = phi->args[--phi->arg_count];
}

void ir_add_edge(IrFunction *function, IrBlock *from, IrBlock *to) {
  from->successors[from->successor_count++] = to;
  add_predecessor(function, to, from);
}

void ir_remove_edge(IrBlock *from, IrBlock *to) {
  remove_predecessor(to, from);
  if (from->successors[0] == to) from->successors[0] = from->successors[1];
  from->successor_count--;
}

IrBuilder ir_reopen(IrFunction *function, IrBlock *block) {
  IrBuilder builder = {function, block, NULL, block->last->place};
  while (block->successor_count) ir_remove_edge(block, block->successors[0]);
  ir_remove(block->last);
  return builder;
}

void ir_move_successors(IrBlock *from, IrBlock *to) {
  for (uint32_t i = 0; i < from->successor_count; i++) {
    IrBlock *successor = to->successors[i] = from->successors[i];
    successor->predecessors.at[ir_predecessor_index(successor, from)] = to;
  }
  to->successor_count = from->successor_count;
  from->successor_count = 0;
}

IrBlock *ir_split_block(IrFunction *function, IrInst *first) {
  IrBlock *head = first->block, *tail = ir_add_block(function);
  while (first->block == head) ir_move(head->last, tail, tail->first);
  ir_move_successors(head, tail);
  ir_jump(&(IrBuilder){function, head, NULL, NULL}, tail);
  return tail;
}

IrBlock *ir_funnel(IrFunction *function, IrBlock *target, IrBlock *const *sources, uint32_t count) {
  IrBlock *funnel = ir_add_block(function);
  for (uint32_t i = 0; i < count; i++) VEC_PUSH(&function->module->arena, &funnel->predecessors, sources[i]);
  const IrInst *branch = count ? sources[count - 1]->last : NULL; // An empty loop has no other place.
  ir_jump(&(IrBuilder){function, funnel, NULL, branch ? branch->place : NULL}, target);
  IR_EACH_PHI (phi, target) {
    IrInst *merged = ir_add_phi(function, funnel, phi->type);
    bool differ = false;
    for (uint32_t i = 0; i < count; i++) {
      merged->args[i] = phi->args[ir_predecessor_index(target, funnel->predecessors.at[i])];
      differ |= merged->args[i] != merged->args[0];
    }
    phi->args[phi->arg_count - 1] = differ ? merged : merged->args[0];
    if (!differ) ir_remove(merged);
  }
  VEC_EACH (source, &funnel->predecessors) {
    remove_predecessor(target, source);
    source->successors[source->successors[0] != target] = funnel;
  }
  return funnel;
}

void ir_renumber(IrFunction *function) {
  function->inst_count = 1;
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block) inst->id = function->inst_count++;
}
