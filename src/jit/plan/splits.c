// In the form by lanes, finds the regions that part of a warp may run while the rest is elsewhere. A warp that has
// split is whole again after a barrier, if that is the only one that its lanes can come to.
#include "jit/plan/plan.h"

enum { MAX_PHASES = 8 };

typedef VEC(Region *) Regions;

typedef struct Walk {
  FunctionPlan *function;
  bool changed, exits, calls;
  bool past_barriers;
} Walk;

static void split(Walk *walk, Region *region) {
  walk->changed |= !region->is_split;
  region->is_split = true;
}

// Splits the regions that follow these, up to the barriers, which it returns.
static Regions spread(Walk *walk, Regions from) {
  const FunctionPlan *function = walk->function;
  Arena *scratch = &function->plan->module->scratch;
  bool *seen = NEW_ARRAY(scratch, bool, function->regions.count);
  Regions barriers = {0};
  VEC_EACH (region, &from)
    VEC_EACH (block, &region->blocks) {
      walk->exits |= block->last->op == IR_EXIT && region->is_split;
      Region *next = leaves_region(function, block) ? function->region_of[block->successors[0]->id] : NULL;
      if (!next || seen[next->id]) continue;
      seen[next->id] = true;
      IrOp first = next->blocks.at[0]->first->op;
      walk->calls |= first == IR_CALL;
      bool stops = first == IR_BARRIER && !walk->past_barriers;
      if (!stops) split(walk, next);
      VEC_PUSH(scratch, stops ? &barriers : &from, next);
    }
  return barriers;
}

static bool callees_have_barriers(const IrModule *module) {
  for (uint32_t i = 1; i < module->functions.count; i++)
    IR_EACH_BLOCK (block, module->functions.at[i])
      if (block->first->op == IR_BARRIER) return true;
  return false;
}

bool split_after(FunctionPlan *function, Region *region, bool some_exit) {
  Plan *plan = function->plan;
  Walk walk = {.function = function, .exits = some_exit};
  Regions phase = {0};
  VEC_PUSH(&plan->module->scratch, &phase, region);
  walk.calls = region->blocks.at[0]->first->op == IR_CALL;
  for (unsigned phases = 1;; phases++) {
    phase = spread(&walk, phase);
    if (!phase.count) break;
    walk.past_barriers = phases == MAX_PHASES || (walk.calls && callees_have_barriers(plan->module));
    if (!walk.past_barriers && phase.count == 1 && is_block_barrier(plan, phase.at[0]->blocks.at[0]->first)) {
      plan->loses_lanes |= walk.exits || walk.calls;
      break;
    }
    VEC_EACH (barrier, &phase) split(&walk, barrier);
  }
  return walk.changed;
}
