// Finds where the rest of a block's vectors have nothing to do in a region, as in the later steps of a tree
// reduction. The loop over the vectors can then stop.
#include "ir/edit.h"
#include "ir/fold.h"
#include "ir/range.h"
#include "jit/plan/plan.h"

static bool is_per_block(const FunctionPlan *function, const IrInst *value) {
  return value->op == IR_CONST || function->shapes[value->id]->per_block;
}

// Whether running the block for one vector does all that running it for the others would.
static bool serves_all(const FunctionPlan *function, const IrBlock *block) {
  for (const IrInst *inst = block->first; inst != block->last; inst = inst->next) {
    bool at_home = inst->op == IR_PHI && starts_region(function, block);
    if (ir_has_effect(inst) && !suspends(function->plan, inst)) return false;
    if (function->outlives_region[inst->id] && !at_home && !is_per_block(function, inst)) return false;
  }
  if (!leaves_region(function, block)) return block->last->op != IR_TRAP;
  const IrBlock *target = block->successors[0];
  IR_EACH_PHI (phi, target) {
    const IrInst *source = phi->args[ir_predecessor_index(target, block)];
    if (!is_per_block(function, phi) && (!source->block || function->home[source->id] != phi)) return false;
  }
  return target->first->op != IR_BARRIER || target->first->mode == IR_BARRIER_WAIT;
}

// The side that, once a whole vector takes it, every later one takes too. -1 if there is none.
static int lasting_side(const FunctionPlan *function, const IrInst *condition) {
  if (condition->op != IR_ICMP) return -1;
  bool mirrored = is_per_block(function, condition->args[0]);
  const IrInst *rank = condition->args[mirrored], *bound = condition->args[!mirrored];
  IrIntCondition test = mirrored ? ir_mirror(condition->mode) : condition->mode;
  if (!is_per_block(function, bound) || !ir_is_nonnegative(function->plan->module, rank)) return -1;
  while ((rank->op == IR_SHL || rank->op == IR_MUL || rank->op == IR_ADD || rank->op == IR_LSHR) &&
         rank->args[1]->op == IR_CONST && ir_is_nonnegative(function->plan->module, rank->args[0]))
    rank = rank->args[0];
  if (rank->op != IR_SPECIAL || rank->mode != IR_THREAD_RANK) return -1;
  if (test == IR_EQ || test == IR_NE) return ir_is_const(bound, 0) ? test == IR_EQ : -1;
  return test == IR_SLT || test == IR_SLE || test == IR_ULT || test == IR_ULE;
}

Idling find_idling(const FunctionPlan *function, const Region *region) {
  Idling idling = {0};
  if (function->plan->loses_threads || !ir_enabled(function->plan->options, IR_OPT_IDLE)) return idling;
  // By position: whether all that can follow serves all vectors. A back edge finds false here.
  bool *quiet = NEW_ARRAY(function->plan->arena, bool, region->blocks.count);
  for (uint32_t position = region->blocks.count; position-- > 0;) {
    const IrBlock *block = region->blocks.at[position];
    quiet[position] =
        serves_all(function, block) && (block->last->op != IR_BRANCH || is_per_block(function, block->last->args[0]));
    for (uint32_t side = 0; side < block->successor_count && !leaves_region(function, block); side++)
      quiet[position] &= function->position_of[block->successors[side]->id] > position &&
                         quiet[function->position_of[block->successors[side]->id]];
  }
  const IrBlock *entry = region->blocks.at[0];
  int side =
      entry->last->op == IR_BRANCH && serves_all(function, entry) ? lasting_side(function, entry->last->args[0]) : -1;
  idling.throughout = quiet[0];
  if (side >= 0 && quiet[function->position_of[entry->successors[side]->id]]) idling.after = entry->successors[side];
  return idling;
}

uint32_t lanes_taking_branch(const FunctionPlan *function, const IrInst *condition) {
  unsigned width = function->plan->width;
  if (condition->op == IR_CONST) return 0;
  const Shape *shape = shape_in(function, function->region_of[condition->block->id], condition);
  bool tests_rank = condition->op == IR_ICMP && condition->args[0]->op == IR_SPECIAL &&
                    condition->args[0]->mode == IR_THREAD_RANK && condition->args[1]->op == IR_CONST &&
                    shape->kind == SHAPE_SUMMARY;
  uint32_t lanes = 0;
  for (unsigned lane = 0; (tests_rank || shape_is_known(shape)) && lane < width; lane++) {
    uint64_t bound = tests_rank ? condition->args[1]->bits : 0;
    lanes |=
        (uint32_t)(tests_rank ? ir_evaluate_scalar(condition, (uint64_t[]){(bound & -(uint64_t)width) + lane, bound, 0})
                              : shape->offsets[lane])
        << lane;
  }
  return lanes == low_bits(width) ? 0 : lanes;
}
