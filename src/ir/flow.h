// Dominators, loops and the order of blocks.
#pragma once
#include "ir/ir.h"

// Sets each block's dominator, and nothing else. Returns the reachable blocks in reverse post-order.
// Unreachable blocks dominate nothing and have a `dominance_in` of 0.
IrBlocks ir_find_dominators(IrFunction *function);

// Removes unreachable blocks, finds dominators and loops, and sorts the blocks into scheduling order:
// a reverse post-order in which each loop is contiguous. The flow must be reducible.
void ir_analyse_flow(IrFunction *function);

// Each level of a nest costs time and memory for all that it holds, so this fails beyond LIMIT_LOOP_NESTING.
void ir_limit_nesting(const IrFunction *function, uint32_t depth);

// The blocks in a walk of the dominator tree, parents first.
IrBlock **ir_dominator_preorder(IrFunction *function);

static inline bool ir_dominates(const IrBlock *a, const IrBlock *b) {
  return a->dominance_in <= b->dominance_in && b->dominance_in < a->dominance_out;
}

IrBlock *ir_common_dominator(IrBlock *a, const IrBlock *b);

// A NULL loop stands for the whole function.
static inline bool ir_loop_contains(const IrLoop *loop, const IrBlock *block) {
  return !loop || (loop->header->id <= block->id && block->id <= loop->last->id);
}

static inline bool ir_is_header(const IrBlock *block) { return block->loop && block->loop->header == block; }
static inline bool ir_is_latch(const IrBlock *block) { return block->loop && block->loop->last == block; }

// For each loop, by id, the blocks outside it that it branches to. A block may be listed more than once.
IrBlocks *ir_loop_exits(IrFunction *function);
