// Finds each value's shape and where lanes part and meet, which depend on each other. It does so twice over: for
// the lanes of a vector, and for all the threads of a block as if they were one vector.
#include "ir/flow.h"
#include "jit/plan/waiting.h"

typedef enum Scope { VECTOR, WHOLE_BLOCK, SCOPE_COUNT } Scope;

typedef struct Analysis {
  FunctionPlan *function;
  ShapeTable *table;
  Waiting *waiting[SCOPE_COUNT]; // By region id.
  bool changed;
} Analysis;

const Shape *shape_in(const FunctionPlan *function, const Region *region, const IrInst *value) {
  ShapeTable *table = &function->plan->table;
  if (value->op == IR_CONST) return shape_of_constant(table, value);
  if (function->region_of[value->block->id] == region) return function->shapes[value->id];
  return is_kept_by_lanes(function, value) ? shape_varying(table) : function->general->shapes[value->id];
}

static BlockSet others_at(const Analysis *analysis, Scope scope, const IrBlock *block) {
  const FunctionPlan *function = analysis->function;
  return waiting_at(&analysis->waiting[scope][function->region_of[block->id]->id], function->position_of[block->id])
      ->others;
}

// Whether lanes may come to the block by different edges, or at different times, and then run it together.
static bool joins_lanes(const Analysis *analysis, Scope scope, const IrBlock *block) {
  if (starts_region(analysis->function, block)) return analysis->function->region_of[block->id]->is_split;
  VEC_EACH (predecessor, &block->predecessors)
    if (set_contains(others_at(analysis, scope, predecessor), analysis->function->position_of[block->id])) return true;
  return false;
}

// A phi's shape only ever gets more general, which is what makes the analysis end.
static const Shape *phi_shape(const Analysis *analysis, const IrInst *phi, const bool *joins) {
  const FunctionPlan *function = analysis->function;
  if (function != function->general && starts_region(function, phi->block)) return function->general->shapes[phi->id];
  if (joins[VECTOR]) return shape_varying(analysis->table);
  const Shape *shape = function->shapes[phi->id];
  VEC_EACH (predecessor, &phi->block->predecessors)
    shape = shape_join(analysis->table, phi->type, shape,
                       shape_in(function, function->region_of[predecessor->id], phi->args[predecessor_index]));
  return joins[WHOLE_BLOCK] ? shape_per_warp(analysis->table, shape) : shape;
}

static const Shape *operation_shape(const Analysis *analysis, const IrInst *inst) {
  const FunctionPlan *function = analysis->function;
  if (is_kept_by_lanes(function, inst) && suspends(function->plan, inst)) return shape_varying(analysis->table);
  Hope hope = hope_for(function, inst);
  if (hope.kind) return hope.shape;
  const Shape *operands[3] = {0};
  for (uint32_t i = 0; i < inst->arg_count && i < COUNT_OF(operands); i++)
    operands[i] = shape_in(function, function->region_of[inst->block->id], inst->args[i]);
  return shape_of_result(analysis->table, inst, operands);
}

static void visit(Analysis *analysis, const IrBlock *block) {
  FunctionPlan *function = analysis->function;
  const Region *region = function->region_of[block->id];
  bool has_phis = block->first->op == IR_PHI;
  bool joins[] = {has_phis && joins_lanes(analysis, VECTOR, block),
                  has_phis && joins_lanes(analysis, WHOLE_BLOCK, block)};
  IR_EACH_INST (inst, block) {
    if (inst->type == IR_VOID) continue;
    const Shape *shape = inst->op == IR_PHI ? phi_shape(analysis, inst, joins) : operation_shape(analysis, inst);
    if (function->must_vary && function->must_vary[inst->id]) shape = shape_varying(analysis->table);
    analysis->changed |= shape != function->shapes[inst->id];
    function->shapes[inst->id] = shape;
  }
  const Shape *condition = block->last->op == IR_BRANCH ? shape_in(function, region, block->last->args[0]) : NULL;
  bool hoped_uniform = condition && function != function->general && !shape_is_known(condition) &&
                       !function->is_data_dependent[block->last->args[0]->id];
  for (Scope scope = VECTOR; scope < SCOPE_COUNT; scope++) {
    Waiting *waiting = &analysis->waiting[scope][region->id];
    waiting->changed = false;
    waiting_step(waiting, function->position_of[block->id],
                 condition && !(scope == VECTOR ? hoped_uniform || shape_is_uniform(condition) : condition->per_block));
    analysis->changed |= waiting->changed;
  }
}

// Whether, of the lanes that enter a region together, all that do not exit go on to one and the same region.
static bool stays_together(const Analysis *analysis, Scope scope, const Region *region) {
  const FunctionPlan *function = analysis->function;
  bool *may_leave = NEW_ARRAY(function->plan->arena, bool, region->blocks.count + 1);
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t position = region->blocks.count; position-- > 0;) {
      const IrBlock *block = region->blocks.at[position];
      bool leaves = leaves_region(function, block);
      for (unsigned side = 0; side < block->successor_count; side++)
        leaves |= may_leave[successor_position(function, block, side)];
      changed |= leaves != may_leave[position];
      may_leave[position] = leaves;
    }
  }
  bool loses_threads = false;
  VEC_EACH (block, &region->blocks) {
    if (!leaves_region(function, block)) continue;
    BlockSet others = others_at(analysis, scope, block);
    loses_threads |= others != NULL;
    for (; others; others = others->rest)
      if (may_leave[others->position]) return false;
  }
  function->plan->loses_threads |= loses_threads;
  function->plan->loses_lanes |= loses_threads && scope == VECTOR;
  return true;
}

static bool may_match(const IrInst *a, const IrInst *b) {
  if (a->op != b->op || a->mode != b->mode) return false;
  return a->args[0] == b->args[0] || a->args[0]->op != IR_CONST || b->args[0]->op != IR_CONST;
}

bool is_block_barrier(const Plan *plan, const IrInst *inst) {
  return inst->op == IR_BARRIER && inst->mode != IR_BARRIER_ARRIVE && inst->args[0]->op == IR_CONST &&
         inst->args[0]->bits < 16 &&
         (ir_is_const(inst->args[1], 0) ||
          (ir_is_const(inst->args[1], plan->threads) && plan->threads % WARP_SIZE == 0));
}

// A collective can run at once, for the lanes that are at it, unless some that wait elsewhere may yet come to a
// matching one. They cannot do so through a barrier, which would wait for the lanes at the collective.
static bool may_wait_for_lanes(const Analysis *analysis, const IrInst *collective) {
  const FunctionPlan *function = analysis->function;
  const Region *region = function->region_of[collective->block->id];
  BlockSet others = others_at(analysis, VECTOR, collective->block);
  if (!others || (collective->args[0]->op == IR_ACTIVEMASK && collective->args[0]->block == collective->block))
    return false;
  Arena *scratch = &function->plan->module->scratch;
  bool *seen = NEW_ARRAY(scratch, bool, function->function->blocks.count);
  IrBlocks work = {0};
  for (; others && others->position < region->blocks.count; others = others->rest)
    VEC_PUSH(scratch, &work, region->blocks.at[others->position]);
  // Lanes at the region's end may have exited, or gone on to another region.
  for (uint32_t position = 0; others && position < function->position_of[collective->block->id]; position++)
    if (leaves_region(function, region->blocks.at[position])) VEC_PUSH(scratch, &work, region->blocks.at[position]);
  while (work.count) {
    const IrBlock *block = VEC_POP(&work);
    if (seen[block->id] || is_block_barrier(function->plan, block->first)) continue;
    seen[block->id] = true;
    IR_EACH_INST (inst, block)
      if (may_match(collective, inst)) return true;
    for (unsigned side = 0; side < block->successor_count; side++) VEC_PUSH(scratch, &work, block->successors[side]);
  }
  return false;
}

// The first warp operation from `inst` to the end of its block that cannot run at once, or NULL.
static const IrInst *first_waiting(const Analysis *analysis, const IrInst *inst) {
  for (const IrInst *cleared = NULL; inst; inst = inst->next) {
    if (!ir_has(inst, IR_COLLECTIVE) || suspends(analysis->function->plan, inst) ||
        (cleared && may_match(cleared, inst) && cleared->args[0] == inst->args[0]))
      continue;
    if (is_kept_by_lanes(analysis->function, inst) || may_wait_for_lanes(analysis, inst)) return inst;
    cleared = inst;
  }
  return NULL;
}

static void find_waiting(const Analysis *analysis) {
  Plan *plan = analysis->function->plan;
  IR_EACH_BLOCK (block, analysis->function->function)
    for (const IrInst *inst = block->first; (inst = first_waiting(analysis, inst)); inst = inst->next)
      VEC_PUSH(plan->arena, &plan->unsettled, inst);
}

// Returns whether any more regions were found to be split.
static bool find_splits(const Analysis *analysis) {
  FunctionPlan *function = analysis->function;
  bool changed = false;
  VEC_EACH (region, &function->regions) {
    bool returns = region->blocks.at[0]->first->op == IR_CALL; // Lanes come back from a call one group at a time.
    if (region->is_split || (!returns && stays_together(analysis, VECTOR, region))) continue;
    region->is_split = returns;
    bool some_exit = false;
    VEC_EACH (block, &region->blocks) some_exit |= block->last->op == IR_EXIT && others_at(analysis, VECTOR, block);
    changed |= split_after(function, region, some_exit) || returns;
  }
  return changed;
}

static Form fastest_form(const Analysis *analysis) {
  const FunctionPlan *function = analysis->function;
  Form form = FORM_STRUCTURED;
  VEC_EACH (region, &function->regions) {
    const IrInst *first = region->blocks.at[0]->first;
    if (!stays_together(analysis, VECTOR, region)) return FORM_LANES;
    bool only_ends_loop = first->op == IR_CUT || first->op == IR_ABREAST || is_block_barrier(function->plan, first);
    if (!stays_together(analysis, WHOLE_BLOCK, region) || (suspends(function->plan, first) && !only_ends_loop))
      form = FORM_WARPS;
    VEC_EACH (block, &region->blocks)
      if (first_waiting(analysis, block->first)) return FORM_LANES;
  }
  return form;
}

// Notes what follows if a block's vectors go different ways in the region. Returns false if the structured form
// could not cope, although the program is right: only a barrier obliges them to go the same way.
static bool allow_for_parting(const FunctionPlan *function, const Region *region, bool has_cuts) {
  unsigned exits = 0, leaves = 0;
  VEC_EACH (block, &region->blocks) {
    exits += block->last->op == IR_EXIT;
    leaves += leaves_region(function, block);
  }
  function->plan->loses_threads |= exits && leaves;
  return leaves < 2 || !has_cuts;
}

// What a block's vectors load from one address is the same unless there is a race, which is ground enough to
// expect them at the same barriers. But races on a flag are common and harmless, so each vector keeps what it
// saw, and some may exit on it while others go on.
static bool allow_for_races(FunctionPlan *function) {
  bool *loaded = NEW_ARRAY(function->plan->arena, bool, function->function->inst_count);
  bool *steered = NEW_ARRAY(function->plan->arena, bool, function->regions.count);
  for (bool changed = true; changed;) {
    changed = false;
    IR_EACH_BLOCK (block, function->function)
      IR_EACH_INST (inst, block) {
        const Region *region = function->region_of[block->id];
        if (loaded[inst->id] ||
            (inst->op != IR_BRANCH && (inst->type == IR_VOID || !function->shapes[inst->id]->per_block)))
          continue;
        bool depends = inst->op == IR_LOAD
                           ? !ir_is_invariant_load(inst)
                           : inst->op == IR_PHI && !starts_region(function, block) && steered[region->id];
        for (uint32_t i = 0; i < inst->arg_count; i++) depends |= loaded[inst->args[i]->id];
        changed |= loaded[inst->id] = depends;
        if (!depends) continue;
        if (inst->op == IR_BRANCH) steered[region->id] = true;
        else function->shapes[inst->id] = shape_per_warp(&function->plan->table, function->shapes[inst->id]);
      }
  }
  bool has_cuts = false, copes = true;
  VEC_EACH (region, &function->regions) has_cuts |= region->blocks.at[0]->first->op == IR_CUT;
  VEC_EACH (region, &function->regions) copes &= !steered[region->id] || allow_for_parting(function, region, has_cuts);
  return copes;
}

// Lanes that only wait to exit are in nobody's way.
static void find_converged(const Analysis *analysis, Form form) {
  FunctionPlan *function = analysis->function;
  function->is_converged = NEW_ARRAY(function->plan->arena, bool, function->function->blocks.count);
  IR_EACH_BLOCK (block, function->function) {
    const Region *region = function->region_of[block->id];
    BlockSet others =
        region->is_split ? NULL : others_at(analysis, form == FORM_STRUCTURED ? WHOLE_BLOCK : VECTOR, block);
    while (others && others->position < region->blocks.count &&
           region->blocks.at[others->position]->last->op == IR_EXIT)
      others = others->rest;
    function->is_converged[block->id] = !others || others->position == region->blocks.count;
  }
}

static void count_waiting(const Analysis *analysis) {
  Plan *plan = analysis->function->plan;
  IR_EACH_BLOCK (block, analysis->function->function) {
    uint32_t count = 0;
    for (BlockSet others = others_at(analysis, VECTOR, block); others && count < 4 * DEEP_NEST; others = others->rest)
      count++;
    plan->most_waiting = (uint32_t)max_u64(plan->most_waiting, count);
  }
}

static Analysis find_shapes(FunctionPlan *function) {
  Arena *arena = function->plan->arena;
  Analysis analysis = {.function = function, .table = &function->plan->table, .changed = true};
  function->shapes = NEW_ARRAY(arena, const Shape *, function->function->inst_count);
  for (Scope scope = VECTOR; scope < SCOPE_COUNT; scope++) {
    analysis.waiting[scope] = NEW_ARRAY(arena, Waiting, function->regions.count);
    VEC_EACH (region, &function->regions) {
      analysis.waiting[scope][region->id] = waiting_create(function, region, 0, region->blocks.count);
      waiting_enter(&analysis.waiting[scope][region->id], 0);
    }
  }
  while (analysis.changed) {
    analysis.changed = false;
    IR_EACH_BLOCK (block, function->function) visit(&analysis, block);
  }
  return analysis;
}

Form analyse_divergence(FunctionPlan *function) {
  const Plan *plan = function->plan;
  bool by_lanes = plan->form == FORM_LANES && function == function->general;
  if (by_lanes && (function->function->id || !ir_enabled(plan->options, IR_OPT_WHOLE_WARPS)))
    VEC_EACH (region, &function->regions) region->is_split = true;
  Analysis analysis = find_shapes(function);
  if (function != function->general) return plan->form;
  while (by_lanes && find_splits(&analysis)) analysis = find_shapes(function);
  if (by_lanes) find_waiting(&analysis);
  Form form = by_lanes ? FORM_LANES : fastest_form(&analysis);
  find_converged(&analysis, form);
  count_waiting(&analysis);
  return allow_for_races(function) || form != FORM_STRUCTURED ? form : FORM_WARPS;
}
