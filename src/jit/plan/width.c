// How many lanes run as one vector.
#include <stdlib.h>

#include "jit/plan/plan.h"

// Old code relies on a warp's lanes running in step, and marks the memory through which they talk as volatile.
static bool needs_whole_warps(const IrInst *inst) {
  return ir_has(inst, IR_COLLECTIVE) || inst->op == IR_ACTIVEMASK || (inst->op == IR_LOAD && inst->order != IR_PLAIN);
}

unsigned choose_width(const Plan *plan) {
  if (!ir_enabled(plan->options, IR_OPT_WIDTH)) return WARP_SIZE;
  IR_EACH_BLOCK (block, ir_kernel(plan->module))
    IR_EACH_INST (inst, block)
      if (needs_whole_warps(inst)) return WARP_SIZE;
  unsigned width = getenv("W") ? atoi(getenv("W")) : WARP_SIZE;
  while (width / 2 >= plan->threads) width /= 2;
  return width;
}
