// Changes to a function's operations and edges, for passes. Any change to edges outdates `ir_analyse_flow`.
#pragma once
#include "ir/build.h"

// Puts `inst` before `before`, or at the end of `block` if that is NULL.
void ir_insert(IrInst *inst, IrBlock *block, IrInst *before);
void ir_remove(IrInst *inst);
void ir_move(IrInst *inst, IrBlock *block, IrInst *before);

// Adds a copy of `inst` with the same operands.
IrInst *ir_copy(IrBuilder *builder, const IrInst *inst);

// Removes `inst` and notes that its uses are to become uses of `value`. There are no use lists: until
// `ir_apply_replacements`, read operands through `ir_resolve`.
void ir_replace(IrInst *inst, IrInst *value);
IrInst *ir_resolve(IrInst *value);
void ir_apply_replacements(IrFunction *function);

// Adds a phi whose operands the caller fills in.
IrInst *ir_add_phi(IrFunction *function, IrBlock *block, IrType type);
IrInst *ir_first_after_phis(const IrBlock *block);

// Every phi has room for as many operands as its block has for predecessors. This gives a copied one that room.
void ir_reserve_operands(IrFunction *function, IrInst *phi);

// A builder for the start of the function, after its arguments.
IrBuilder ir_builder_at_entry(IrFunction *function);

// Where operand `index` of `inst` is needed: a phi needs its operands at the ends of its predecessors.
static inline IrBlock *ir_use_block(const IrInst *inst, uint32_t index) {
  return inst->op == IR_PHI ? inst->block->predecessors.at[index] : inst->block;
}

uint32_t ir_predecessor_index(const IrBlock *block, const IrBlock *predecessor);

// Each phi of `to` gets a NULL operand, for the caller to fill in.
void ir_add_edge(IrFunction *function, IrBlock *from, IrBlock *to);
void ir_remove_edge(IrBlock *from, IrBlock *to);

// Removes a block's terminator and its edges, and returns a builder to add another with.
IrBuilder ir_reopen(IrFunction *function, IrBlock *block);

// Gives the edges that leave `from` to `to`, which has none.
void ir_move_successors(IrBlock *from, IrBlock *to);

// Moves `first` and all after it to a new block, which the old one jumps to.
IrBlock *ir_split_block(IrFunction *function, IrInst *first);

// Leads the edges from `sources` to `target` through one new block, and returns it.
IrBlock *ir_funnel(IrFunction *function, IrBlock *target, IrBlock *const *sources, uint32_t count);

// Makes the ids of operations dense, in the order of the blocks.
void ir_renumber(IrFunction *function);
