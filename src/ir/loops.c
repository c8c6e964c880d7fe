// The shapes of loops and edges that the engines rely on.
#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/passes.h"

// Leaves the header with one predecessor inside or outside its loop, which only jumps and is in no other loop.
static void funnel_side(IrFunction *function, IrLoop *loop, const IrBlocks *sources, const IrLoop *around) {
  INVARIANT(sources->count);
  const IrBlock *first = sources->at[0];
  if (sources->count > 1 || first->successor_count > 1 || first->loop != around || first == loop->header)
    ir_funnel(function, loop->header, sources->at, sources->count);
}

void ir_normalise_loops(IrFunction *function) {
  VEC_EACH (loop, &function->loops) {
    IrBlocks inside = {0}, outside = {0};
    VEC_EACH (predecessor, &loop->header->predecessors) {
      IrBlocks *side = ir_loop_contains(loop, predecessor) ? &inside : &outside;
      VEC_PUSH(&function->module->scratch, side, predecessor);
    }
    funnel_side(function, loop, &outside, loop->parent);
    funnel_side(function, loop, &inside, loop);
  }
  ir_analyse_flow(function);
}

void ir_split_critical_edges(IrFunction *function) {
  IR_EACH_BLOCK (block, function)
    for (uint32_t i = 0; block->successor_count > 1 && i < 2; i++)
      if (block->successors[i]->first->op == IR_PHI) ir_funnel(function, block->successors[i], &block, 1);
  ir_analyse_flow(function);
}
