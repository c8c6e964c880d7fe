// Removes needless branches and blocks. None of this changes which lanes run an operation together.
#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/passes.h"

enum { MANY_EDGES = 32 };

static bool resolve_branch(IrFunction *function, IrBlock *block) {
  IrInst *branch = block->last;
  if (branch->op != IR_BRANCH || branch->args[0]->op != IR_CONST) return false;
  ir_remove_edge(block, block->successors[branch->args[0]->bits]);
  ir_remove(branch);
  ir_emit(&(IrBuilder){function, block, NULL, branch->place}, IR_JUMP, IR_VOID, 0, NULL);
  return true;
}

static bool absorb_successor(IrBlock *block) {
  if (block->successor_count != 1 || block->successors[0]->predecessors.count != 1) return false;
  IrBlock *next = block->successors[0];
  IR_EACH_PHI (phi, next) ir_replace(phi, phi->args[0]);
  ir_reopen(NULL, block);
  IR_EACH_INST (inst, next) ir_move(inst, block, NULL);
  ir_move_successors(next, block);
  return true;
}

static bool only_jumps(const IrBlock *block) { return block->first && block->first->op == IR_JUMP; }

// Leads the edges into a block that only jumps straight to its target.
static bool bypass(IrFunction *function, IrBlock *block) {
  if (!only_jumps(block) || ir_is_header(block)) return false;
  IrBlock *target = block->successors[0];
  // Along a chain of such blocks, the edges that have gathered would move again at every link.
  if (block->predecessors.count > MANY_EDGES && only_jumps(target)) return false;
  bool changed = false;
  for (uint32_t i = block->predecessors.count; i-- > 0;) {
    IrBlock *source = block->predecessors.at[i];
    unsigned side = source->successors[0] != block;
    if (source->successor_count == 2 && source->successors[!side] == target) continue;
    IrBlock *other = source->successors[!side];
    ir_remove_edge(source, block);
    ir_add_edge(function, source, target);
    source->successors[side] = target;
    source->successors[!side] = other;
    uint32_t through = ir_predecessor_index(target, block);
    IR_EACH_PHI (phi, target) phi->args[phi->arg_count - 1] = phi->args[through];
    changed = true;
  }
  return changed;
}

bool ir_tidy_flow(IrFunction *function) {
  bool resolved = false, changed = false;
  IR_EACH_BLOCK (block, function) resolved |= resolve_branch(function, block);
  if (resolved) ir_analyse_flow(function);
  IR_EACH_BLOCK (block, function)
    while (absorb_successor(block)) changed = true;
  IR_EACH_BLOCK (block, function) changed |= bypass(function, block);
  if (changed) {
    ir_analyse_flow(function);
    ir_apply_replacements(function);
  }
  return resolved || changed;
}
