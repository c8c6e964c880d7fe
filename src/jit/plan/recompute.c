// A value that follows cheaply from the thread's position and the kernel's parameters is computed again in
// each region that needs it. That saves storing it, and keeps its shape when lanes are rescheduled.
#include "ir/cost.h"
#include "ir/edit.h"
#include "ir/passes.h"
#include "jit/plan/plan.h"

enum { MAX_COST = 12, MAX_COST_FOR_LANES = 60, TOO_COSTLY = 1000 };

typedef struct Copy {
  const Region *region;
  IrInst *value;
} Copy;

typedef struct Recomputer {
  const Region *region;
  IrBuilder builder;
  Copy *copies;
} Recomputer;

static unsigned *find_costs(const IrFunction *function) {
  unsigned *costs = NEW_ARRAY(&function->module->scratch, unsigned, function->inst_count);
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block) {
      unsigned cost = ir_can_speculate(inst) ? ir_cost(inst) : TOO_COSTLY;
      for (uint32_t i = 0; i < inst->arg_count; i++) cost += costs[inst->args[i]->id];
      costs[inst->id] = (unsigned)min_u64(cost, TOO_COSTLY);
    }
  return costs;
}

static IrInst *recompute(Recomputer *recomputer, IrInst *value) {
  if (value->op == IR_CONST) return value;
  Copy *copy = &recomputer->copies[value->id];
  if (copy->region == recomputer->region) return copy->value;
  IrInst *operands[3] = {0};
  for (uint32_t i = 0; i < value->arg_count; i++) operands[i] = recompute(recomputer, value->args[i]);
  *copy = (Copy){recomputer->region, ir_copy(&recomputer->builder, value)};
  for (uint32_t i = 0; i < value->arg_count; i++) copy->value->args[i] = operands[i];
  return copy->value;
}

static IrInst *first_ordinary(const Plan *plan, const IrBlock *block) {
  IrInst *inst = block->first;
  while (inst->op == IR_PHI || inst->op == IR_RESULT || inst->op == IR_ARGUMENT || suspends(plan, inst))
    inst = inst->next;
  return inst;
}

typedef struct Use {
  IrInst **operand;
} Use;

void recompute_in_regions(FunctionPlan *plan) {
  IrFunction *function = plan->function;
  Arena *scratch = &function->module->scratch;
  const unsigned *costs = find_costs(function);
  unsigned limit = plan->plan->form == FORM_LANES ? MAX_COST_FOR_LANES : MAX_COST;
  typedef VEC(Use) Uses;
  Uses *uses = NEW_ARRAY(scratch, Uses, plan->regions.count);
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block)
      for (uint32_t i = 0; i < inst->arg_count; i++) {
        const IrInst *value = inst->args[i];
        const Region *reader = plan->region_of[reading_block(plan->plan, inst, i)->id];
        if (value->block && plan->region_of[value->block->id] != reader && costs[value->id] <= limit)
          VEC_PUSH(scratch, &uses[reader->id], (Use){&inst->args[i]});
      }

  // Operands change only at the end, so that copies are made from originals alone.
  Recomputer recomputer = {.copies = NEW_ARRAY(scratch, Copy, function->inst_count)};
  IrInsts results = {0};
  VEC_EACH (region, &plan->regions) {
    recomputer.region = region;
    recomputer.builder = ir_builder_before(function, first_ordinary(plan->plan, region->blocks.at[0]));
    VEC_EACH (use, &uses[region->id]) VEC_PUSH(scratch, &results, recompute(&recomputer, *use.operand));
  }
  uint32_t next = 0;
  VEC_EACH (region, &plan->regions)
    VEC_EACH (use, &uses[region->id]) *use.operand = results.at[next++];
  ir_remove_dead_code(function);
}
