// Loop-invariant code motion.
#include "ir/cost.h"
#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/passes.h"

enum { CHEAP = 3 };

static bool is_invariant(const IrInst *inst, const IrLoop *loop) {
  for (uint32_t i = 0; i < inst->arg_count; i++)
    if (inst->args[i]->block && ir_loop_contains(loop, inst->args[i]->block)) return false;
  return ir_cost(inst) <= CHEAP || ir_dominates(inst->block, loop->last);
}

void ir_hoist_invariants(IrFunction *function) {
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block)
      while (inst->block->loop && ir_can_speculate(inst) && is_invariant(inst, inst->block->loop)) {
        IrBlock *preheader = inst->block->loop->header->dominator;
        ir_move(inst, preheader, preheader->last);
      }
}
