// A cycle with several entries gets a new header, which passes control to the entry that a variable names.
#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/passes.h"

// Marks what `start` reaches, forwards or backwards, among the blocks that `top` strictly dominates.
static bool *reach(IrFunction *function, IrBlock *start, const IrBlock *top, bool forwards) {
  Arena *scratch = &function->module->scratch;
  bool *reached = NEW_ARRAY(scratch, bool, function->blocks.count);
  IrBlocks work = {0};
  VEC_PUSH(scratch, &work, start);
  while (work.count) {
    IrBlock *block = VEC_POP(&work);
    if (reached[block->id] || block == top || !ir_dominates(top, block)) continue;
    reached[block->id] = true;
    IrBlocks next = forwards ? (IrBlocks){block->successors, block->successor_count, 0} : block->predecessors;
    VEC_EACH (neighbour, &next) VEC_PUSH(scratch, &work, neighbour);
  }
  return reached;
}

static IrBlocks entries_of_cycle(IrFunction *function, IrBlock *member, const IrBlock *top) {
  bool *inside = reach(function, member, top, true);
  const bool *reaches_member = reach(function, member, top, false);
  IR_EACH_BLOCK (block, function) inside[block->id] &= reaches_member[block->id];
  IrBlocks entries = {0};
  IR_EACH_BLOCK (block, function)
    VEC_EACH (predecessor, &block->predecessors) {
      if (!inside[block->id] || inside[predecessor->id] || !predecessor->dominance_in) continue;
      VEC_PUSH(&function->module->scratch, &entries, block);
      break;
    }
  return entries;
}

static void add_header(IrFunction *function, const IrBlocks *entries) {
  INVARIANT(entries->count > 1);
  uint32_t choice = ir_add_variable(function, IR_I32);
  IrBlock *header = ir_add_block(function);
  VEC_EACH (entry, entries)
    while (entry->predecessors.count) {
      IrBuilder builder = ir_reopen(function, ir_funnel(function, entry, entry->predecessors.at, 1));
      ir_set(&builder, choice, ir_int(&builder, IR_I32, entry_index));
      ir_jump(&builder, header);
    }
  IrBuilder builder = {function, header, NULL, NULL};
  for (uint32_t i = 0; i + 1 < entries->count; i++) {
    IrBlock *rest = ir_add_block(function);
    IrInst *chosen = ir_icmp(&builder, IR_EQ, ir_get(&builder, choice), ir_int(&builder, IR_I32, i));
    ir_branch(&builder, chosen, entries->at[i], rest);
    builder.block = rest;
  }
  ir_jump(&builder, VEC_LAST(entries));
}

static bool mend_one_cycle(IrFunction *function) {
  IrBlocks order = ir_find_dominators(function);
  bool *seen = NEW_ARRAY(&function->module->scratch, bool, function->blocks.count);
  VEC_EACH (block, &order) {
    seen[block->id] = true;
    for (uint32_t i = 0; i < block->successor_count; i++) {
      IrBlock *target = block->successors[i];
      if (!seen[target->id] || ir_dominates(target, block)) continue;
      IrBlocks entries = entries_of_cycle(function, target, ir_common_dominator(target, block));
      add_header(function, &entries);
      return true;
    }
  }
  return false;
}

void ir_make_reducible(IrFunction *function) {
  while (mend_one_cycle(function)) {
  }
  ir_analyse_flow(function);
}
