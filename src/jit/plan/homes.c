// Finds which values must be kept beyond their block or their region, and which can share their storage.
#include "ir/edit.h"
#include "ir/flow.h"
#include "jit/plan/plan.h"

static bool has_split_region(const FunctionPlan *function, const IrLoop *loop) {
  for (uint32_t id = loop->header->id; function->plan->form == FORM_LANES && id <= loop->last->id; id++)
    if (function->region_of[id]->is_split) return true;
  return false;
}

// A value that only replaces a phi for the next iteration can take the phi's place as soon as the phi is dead.
// That spares copying every accumulator of a loop around a barrier.
static void share_with_phi(FunctionPlan *function, const IrInst *phi) {
  const IrLoop *loop = phi->block->loop;
  const IrInst *next = phi->args[ir_predecessor_index(phi->block, loop->last)];
  if (!next->block || next->block->loop != loop || !function->outlives_region[next->id] ||
      function->home[next->id] != next)
    return;
  if ((starts_region(function, next->block) && next->op == IR_PHI) || function->shapes[phi->id]->per_block) return;
  bool same_layout = is_kept_by_lanes(function, phi)
                         ? is_kept_by_lanes(function, next)
                         : !has_split_region(function, loop) && function->shapes[next->id] == function->shapes[phi->id];
  if (same_layout && function->last_read[phi->id] <= next->id) function->home[next->id] = phi;
}

void find_homes(FunctionPlan *function) {
  Arena *arena = function->plan->arena;
  uint32_t count = function->function->inst_count;
  function->last_read = NEW_ARRAY(arena, uint32_t, count);
  function->is_used = NEW_ARRAY(arena, bool, count);
  function->outlives_block = NEW_ARRAY(arena, bool, count);
  function->outlives_region = NEW_ARRAY(arena, bool, count);
  function->home = NEW_ARRAY(arena, const IrInst *, count);
  IR_EACH_BLOCK (block, function->function)
    IR_EACH_INST (inst, block) {
      function->home[inst->id] = inst;
      for (uint32_t i = 0; i < inst->arg_count; i++) {
        const IrInst *value = inst->args[i];
        if (value->op == IR_CONST || inst->op == IR_RESULT) continue;
        const IrBlock *reader = reading_block(function->plan, inst, i);
        bool on_edge = inst->op == IR_PHI || suspends(function->plan, inst) || inst->op == IR_BRANCH;
        function->is_used[value->id] = true;
        if (function->region_of[reader->id] != function->region_of[value->block->id])
          function->outlives_region[value->id] = true;
        else if (on_edge || reader != value->block) function->outlives_block[value->id] = true;
        uint32_t when = on_edge ? reader->last->id : inst->id;
        // It must last until the end of any loop that reads it and does not define it.
        for (const IrLoop *loop = reader->loop; !ir_loop_contains(loop, value->block); loop = loop->parent)
          when = loop->last->last->id;
        function->last_read[value->id] = (uint32_t)max_u64(function->last_read[value->id], when);
      }
    }
  VEC_EACH (loop, &function->function->loops)
    if (function->loop_is_cut[loop->id])
      IR_EACH_PHI (phi, loop->header) share_with_phi(function, phi);
}
