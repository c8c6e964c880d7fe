// The code for a full vector has shapes of its own, which hold as long as things go as they usually do: a branch
// on the thread's position goes the same way in all lanes, an index needs no clamping, a vector lies within one
// row. That code tests each hope where it arises. If one fails, it leaves for masked code, which assumes nothing.
#include "ir/edit.h"
#include "ir/flow.h"
#include "jit/plan/plan.h"

enum { MAX_GUARDS = 48, MAX_ROUNDS = 4 };

static bool is_extreme(const IrInst *inst) { return inst->op >= IR_SMIN && inst->op <= IR_UMAX; }
static bool is_division(const IrInst *inst) { return inst->op >= IR_SDIV && inst->op <= IR_UREM; }

static bool takes_sign(const IrInst *inst) {
  return (inst->op == IR_ASHR || inst->op == IR_LSHR) && ir_is_const(inst->args[1], ir_bits(inst->type) - 1);
}

static bool is_stepped(const Shape *shape) { return shape->kind == SHAPE_RUNS && !shape_steady_run(shape); }

// By operation id: whether an address follows from the value.
static bool *find_address_parts(const FunctionPlan *function) {
  Arena *arena = function->plan->arena;
  bool *is_part = NEW_ARRAY(arena, bool, function->function->inst_count);
  IrInsts work = {0};
  IR_EACH_BLOCK (block, function->function)
    IR_EACH_INST (inst, block)
      if (ir_has(inst, IR_ACCESSES)) VEC_PUSH(arena, &work, inst->args[0]);
  while (work.count) {
    const IrInst *inst = VEC_POP(&work);
    if (is_part[inst->id] || (inst->op != IR_PHI && !ir_has(inst, IR_EVALUATES))) continue;
    is_part[inst->id] = true;
    for (uint32_t i = inst->op == IR_SELECT; i < inst->arg_count; i++) VEC_PUSH(arena, &work, inst->args[i]);
  }
  return is_part;
}

bool *find_data_dependent(const FunctionPlan *function) {
  bool *dependent = NEW_ARRAY(function->plan->arena, bool, function->function->inst_count);
  for (bool changed = true; changed;) {
    changed = false;
    IR_EACH_BLOCK (block, function->function)
      IR_EACH_INST (inst, block) {
        if (dependent[inst->id] || inst->type == IR_VOID || function->shapes[inst->id]->kind == SHAPE_RUNS) continue;
        bool is_data = ir_is_float(inst->type) || (inst->op != IR_PHI && !ir_has(inst, IR_PURE));
        for (uint32_t i = 0; i < inst->arg_count; i++) is_data |= dependent[inst->args[i]->id];
        changed |= dependent[inst->id] = is_data;
      }
  }
  return dependent;
}

// Starts a block at each operation that may be given a hope, for masked code to take over at.
static void split_at_guards(FunctionPlan *function) {
  const bool *is_address_part = find_address_parts(function), *dependent = find_data_dependent(function);
  IrInsts guards = {0};
  IR_EACH_BLOCK (block, function->function)
    IR_EACH_INST (inst, block) {
      if (!is_address_part[inst->id] || dependent[inst->id] || guards.count == MAX_GUARDS) continue;
      bool may_gain = takes_sign(inst)
                          ? !shape_steady_run(shape_in(function, function->region_of[block->id], inst->args[0]))
                          : (is_extreme(inst) || is_division(inst) || inst->op == IR_SELECT) &&
                                function->shapes[inst->id]->kind != SHAPE_RUNS;
      if (may_gain) VEC_PUSH(function->plan->arena, &guards, inst);
    }
  for (uint32_t i = guards.count; i-- > 0;) start_block_at(function->function, guards.at[i]);
  if (guards.count) renumber_regions(function);
  function->is_guarded = NEW_ARRAY(function->plan->arena, bool, function->function->inst_count);
  VEC_EACH (guard, &guards) function->is_guarded[guard->id] = true;
}

static Hope hope_for_division(ShapeTable *table, const IrInst *inst, const Shape *const *operands) {
  unsigned run = (unsigned)min_u64(operands[0]->run, shape_steady_run(operands[1]));
  uint64_t spread = is_stepped(operands[0]) && run ? shape_spread(operands[0], run) : UINT64_MAX;
  if (spread > 4ULL * WARP_SIZE || (inst->args[1]->op == IR_CONST && inst->args[1]->bits < 2 * spread))
    return (Hope){0};
  return (Hope){
      HOPE_ONE_QUOTIENT, 0,
      shape_with_steps(table, inst->type, run, inst->op == IR_SREM || inst->op == IR_UREM ? operands[0] : NULL)};
}

Hope hope_for(const FunctionPlan *function, const IrInst *inst) {
  ShapeTable *table = &function->plan->table;
  if (function == function->general || !function->is_guarded[inst->id]) return (Hope){0};
  const Region *region = function->region_of[inst->block->id];
  const Shape *operands[] = {shape_in(function, region, inst->args[0]), shape_in(function, region, inst->args[1]),
                             shape_in(function, region, inst->args[inst->arg_count - 1])};
  if (takes_sign(inst)) {
    if (operands[0]->kind != SHAPE_RUNS) return (Hope){0};
    return (Hope){HOPE_NONNEGATIVE, 0, shape_of_constant(table, ir_const(function->function, inst->type, 0))};
  }
  if (is_division(inst)) return hope_for_division(table, inst, operands);
  if (inst->op == IR_SELECT && operands[0]->kind != SHAPE_SUMMARY) return (Hope){0};
  for (unsigned first = inst->op == IR_SELECT, i = first; i < first + 2; i++) {
    const Shape *chosen = operands[i], *other = operands[2 * first + 1 - i];
    if (is_stepped(chosen) && shape_steady_run(other))
      return (Hope){HOPE_OPERAND, i, shape_without_wraps(table, chosen)};
    // Wrapping round an edge, as in `x < 0 ? x + n : x`.
    bool is_adjusted = first && inst->args[3 - i]->arg_count == 2 && inst->args[3 - i]->args[0] == inst->args[i];
    if (is_stepped(chosen) && is_adjusted) return (Hope){HOPE_OPERAND, i, shape_without_wraps(table, chosen)};
  }
  return (Hope){0};
}

typedef enum Agreement { AGREES, MUST_WIDEN, CONFLICTS } Agreement;

// Every value that can be live where full code leaves must convert to its general shape.
static Agreement compare_shapes(FunctionPlan *general, const FunctionPlan *hoped) {
  ShapeTable *table = &general->plan->table;
  Agreement agreement = AGREES;
  IR_EACH_BLOCK (block, general->function)
    IR_EACH_INST (inst, block) {
      const Shape *from = hoped->shapes[inst->id], *to = general->shapes[inst->id];
      if (!from || !to) continue;
      if (shape_per_warp(table, from) == shape_per_warp(table, to)) from = hoped->shapes[inst->id] = to;
      bool is_kept = inst->op == IR_PHI || general->outlives_block[inst->id] || general->outlives_region[inst->id];
      if (from == to || !is_kept || to->kind == SHAPE_VARYING ||
          (to->kind == SHAPE_SUMMARY && from->kind == SHAPE_RUNS))
        continue;
      if (to->kind != SHAPE_RUNS) {
        general->must_vary[inst->id] = true;
        agreement = MUST_WIDEN;
      } else if (shape_per_warp(table, shape_join(table, inst->type, to, from)) != shape_per_warp(table, to)) {
        return CONFLICTS;
      }
    }
  return agreement;
}

void find_hopes(FunctionPlan *function) {
  Plan *plan = function->plan;
  bool possible = ir_enabled(plan->options, IR_OPT_HOPE) && ir_enabled(plan->options, IR_OPT_FULL_MASK) &&
                  plan->table.track_offsets && plan->width > 1;
  function->full = function;
  if (!possible) return;
  split_at_guards(function);
  function->must_vary = NEW_ARRAY(plan->arena, bool, function->function->inst_count);
  FunctionPlan *hoped = NEW(plan->arena, FunctionPlan);
  Agreement agreement = MUST_WIDEN;
  for (int round = 0; agreement == MUST_WIDEN && round < MAX_ROUNDS; round++) {
    analyse_divergence(function);
    find_homes(function);
    *hoped = *function;
    hoped->must_vary = NULL;
    hoped->is_data_dependent = find_data_dependent(function);
    analyse_divergence(hoped);
    agreement = compare_shapes(function, hoped);
  }
  if (agreement == AGREES) function->full = hoped;
}

bool can_take_back(const FunctionPlan *function, const Region *region, uint32_t first, uint32_t meeting) {
  const FunctionPlan *general = function->general, *full = general->full;
  const IrBlock *target = region->blocks.at[meeting];
  IR_EACH_PHI (phi, target)
    if (general->shapes[phi->id] != full->shapes[phi->id]) return false;
  for (const IrBlock *block = target->dominator; general->position_of[block->id] >= first; block = block->dominator) {
    IR_EACH_INST (inst, block)
      if (general->shapes[inst->id] != full->shapes[inst->id] && general->outlives_block[inst->id] &&
          general->last_read[inst->id] >= target->first->id)
        return false;
    if (starts_region(general, block)) break;
  }
  return true;
}
