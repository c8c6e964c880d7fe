// If-conversion. A branch costs a warp more than a few operations do, whichever engine runs it.
#include "ir/cost.h"
#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/passes.h"

enum { MAX_COST = 10, MAX_ROUNDS = 2 * MAX_COST }; // Each round flattens one level of nesting.

// Whether `arm` is a side of a branch that only computes, and what that adds to `cost`.
static bool is_arm(const IrBlock *arm, unsigned *cost) {
  if (arm->predecessors.count != 1 || arm->successor_count != 1) return false;
  unsigned own = 0;
  for (const IrInst *inst = arm->first; inst != arm->last; inst = inst->next) {
    if (!ir_can_speculate(inst)) return false;
    own += ir_cost(inst);
  }
  *cost += own;
  return true;
}

static bool flatten(IrFunction *function, IrBlock *block) {
  if (!block->last || block->last->op != IR_BRANCH) return false;
  IrBlock *sides[2], *joins[2];
  unsigned cost = 0;
  for (int i = 0; i < 2; i++) {
    IrBlock *successor = block->successors[i];
    sides[i] = is_arm(successor, &cost) ? successor : block;
    joins[i] = sides[i] == block ? successor : successor->successors[0];
  }
  IrBlock *join = joins[0];
  if (join != joins[1] || cost > MAX_COST) return false;

  IrInsts merged = {0};
  IrBuilder builder = ir_builder_before(function, block->last);
  for (int i = 0; i < 2; i++)
    while (sides[i] != block && sides[i]->first != sides[i]->last) ir_move(sides[i]->first, block, block->last);
  uint32_t if_true = ir_predecessor_index(join, sides[0]), if_false = ir_predecessor_index(join, sides[1]);
  IR_EACH_PHI (phi, join)
    VEC_PUSH(&function->module->scratch, &merged,
             ir_select(&builder, block->last->args[0], phi->args[if_true], phi->args[if_false]));
  for (int i = 0; i < 2; i++)
    if (sides[i] != block) ir_reopen(function, sides[i]);
  builder = ir_reopen(function, block);
  ir_jump(&builder, join);
  IrInst *phi = join->first;
  VEC_EACH (value, &merged) {
    phi->args[phi->arg_count - 1] = value;
    phi = phi->next;
  }
  return true;
}

void ir_flatten_branches(IrFunction *function) {
  for (int round = 0; round < MAX_ROUNDS; round++) {
    bool changed = false;
    for (uint32_t i = function->blocks.count; i-- > 0;) changed |= flatten(function, function->blocks.at[i]);
    if (!changed) break;
    ir_analyse_flow(function);
    ir_tidy_flow(function);
  }
}
