// Cuts a function into regions. One starts at each operation that suspends, and wherever lanes from different
// regions, or from different iterations of a loop that spans regions, should meet before they go on.
#include "ir/clone.h"
#include "ir/cost.h"
#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/passes.h"
#include "jit/plan/plan.h"

enum { MAX_TAIL_COPIES = 256 };

bool suspends(const Plan *plan, const IrInst *inst) {
  return inst->op == IR_BARRIER || inst->op == IR_YIELD || inst->op == IR_ABREAST || inst->op == IR_CUT ||
         inst->op == IR_CALL ||
         (ir_has(inst, IR_COLLECTIVE) && map_get(&plan->waiting, (const void *)&inst, sizeof(IrInst *)));
}

IrBlock *reading_block(const Plan *plan, const IrInst *inst, uint32_t index) {
  return suspends(plan, inst) ? inst->block->predecessors.at[0] : ir_use_block(inst, index);
}

void start_block_at(IrFunction *function, IrInst *inst) {
  const IrBlocks *before = &inst->block->predecessors;
  if (inst->previous || before->count != 1 || before->at[0]->successor_count != 1) ir_split_block(function, inst);
}

static void split_at_suspensions(const FunctionPlan *plan) {
  IrFunction *function = plan->function;
  for (uint32_t id = function->blocks.count; id-- > 0;) {
    IrBlock *block = function->blocks.at[id];
    for (IrInst *inst = block->last, *previous; inst; inst = previous) {
      previous = inst->previous;
      if (suspends(plan->plan, inst)) start_block_at(function, inst);
    }
  }
  ir_analyse_flow(function);
}

static void find_cut_loops(FunctionPlan *plan) {
  plan->loop_is_cut = NEW_ARRAY(plan->plan->arena, bool, plan->function->loops.count);
  IR_EACH_BLOCK (block, plan->function)
    for (const IrLoop *loop = block->loop; loop && suspends(plan->plan, block->first); loop = loop->parent)
      plan->loop_is_cut[loop->id] = true;
}

// Finds the blocks that `start` reaches. Gives up, with none, if they are too many or if it matters to any of
// them which lanes run it together.
static IrBlocks find_tail(const FunctionPlan *plan, IrBlock *start, uint32_t max_size, uint32_t *size) {
  Arena *scratch = &plan->plan->module->scratch;
  Map seen = {0};
  IrBlocks tail = {0};
  VEC_PUSH(scratch, &tail, start);
  *size = 0;
  VEC_EACH (block, &tail) {
    IR_EACH_INST (inst, block) {
      bool in_lockstep = inst->op == IR_ACTIVEMASK ||
                         (inst->op == IR_LOAD && inst->order != IR_PLAIN && plan->plan->form == FORM_LANES);
      if (suspends(plan->plan, inst) || in_lockstep || ++*size > max_size) return (IrBlocks){0};
    }
    for (unsigned side = 0; side < block->successor_count; side++) {
      IrBlock *next = block->successors[side];
      void **slot = map_slot(scratch, &seen, &next->id, sizeof next->id);
      if (!*slot) VEC_PUSH(scratch, &tail, next);
      *slot = next;
    }
  }
  return tail;
}

// Sorts a block's predecessors by the block that starts their region.
typedef VEC(IrBlocks *) Sources;

static Sources group_predecessors(Arena *arena, const IrBlock *block, IrBlock *const *start_of) {
  Sources groups = {0};
  Map by_start = {0};
  VEC_EACH (predecessor, &block->predecessors) {
    IrBlocks **group = (IrBlocks **)map_slot(arena, &by_start, &start_of[predecessor->id]->id, sizeof(uint32_t));
    if (!*group) VEC_PUSH(arena, &groups, *group = NEW(arena, IrBlocks));
    VEC_PUSH(arena, *group, predecessor);
  }
  return groups;
}

static void copy_tail_for(IrFunction *function, IrBlocks tail, const IrBlocks *sources) {
  IrBlock *gather = ir_funnel(function, tail.at[0], sources->at, sources->count);
  IrBlock *entry = ir_funnel(function, tail.at[0], &gather, 1);
  VEC_PUSH(&function->module->scratch, &tail, entry);
  IrCopies copies = ir_clone_blocks(function, function, &tail);
  IrBuilder builder = ir_reopen(function, gather);
  ir_jump(&builder, copies.blocks[entry->id]);
}

static bool leaves_cut_loop(const FunctionPlan *plan, const IrBlock *block) {
  VEC_EACH (predecessor, &block->predecessors)
    for (const IrLoop *loop = predecessor->loop; !ir_loop_contains(loop, block); loop = loop->parent)
      if (plan->loop_is_cut[loop->id]) return true;
  return false;
}

// What may still be spent on copies of tails. Each one takes time in proportion to the whole function.
typedef struct Budget {
  uint64_t operations;
  uint32_t copies;
} Budget;

// Returns the block that starts each block's region. A thread that is on its way out need not wait to meet the
// others, so each region gets its own copy of a short way out. After making copies this returns NULL.
static IrBlock **find_starts(FunctionPlan *plan, Budget *budget, uint32_t max_copied_size) {
  IrFunction *function = plan->function;
  Arena *scratch = &function->module->scratch;
  IrBlock **start_of = NEW_ARRAY(scratch, IrBlock *, function->blocks.count);
  find_cut_loops(plan);
  IR_EACH_BLOCK (block, function) {
    if (!block->id || suspends(plan->plan, block->first) ||
        (ir_is_header(block) && plan->loop_is_cut[block->loop->id])) {
      start_of[block->id] = block;
      continue;
    }
    start_of[block->id] = start_of[block->dominator->id];
    if (ir_is_header(block)) continue;
    Sources groups = group_predecessors(scratch, block, start_of);
    start_of[block->id] = start_of[block->predecessors.at[0]->id];
    if (groups.count == 1 && !leaves_cut_loop(plan, block)) continue;
    uint32_t size;
    IrBlocks tail = find_tail(plan, block, max_copied_size, &size);
    uint32_t copies = groups.count - 1;
    if (!tail.count || (uint64_t)size * copies > budget->operations || copies > budget->copies) {
      start_of[block->id] = block;
    } else if (copies) {
      budget->operations -= (uint64_t)size * copies;
      budget->copies -= copies;
      for (uint32_t i = 1; i < groups.count; i++) copy_tail_for(function, tail, groups.at[i]);
      ir_analyse_flow(function);
      return NULL;
    }
  }
  return start_of;
}

// Gives each region one block that leads to each other region, and returns the blocks that start regions.
static IrBlocks add_leaving_blocks(IrFunction *function, IrBlock *const *start_of) {
  Arena *scratch = &function->module->scratch;
  IrBlocks starts = {0};
  IR_EACH_BLOCK (block, function)
    if (start_of[block->id] == block) VEC_PUSH(scratch, &starts, block);
  VEC_EACH (start, &starts) {
    Sources groups = group_predecessors(scratch, start, start_of);
    VEC_EACH (sources, &groups)
      if (sources->count > 1 || sources->at[0]->successor_count > 1)
        ir_funnel(function, start, sources->at, sources->count);
  }
  ir_analyse_flow(function);
  return starts;
}

static void number_regions(FunctionPlan *plan, const IrBlocks *starts) {
  Arena *arena = plan->plan->arena;
  plan->regions.count = 0;
  plan->region_of = NEW_ARRAY(arena, Region *, plan->function->blocks.count);
  plan->position_of = NEW_ARRAY(arena, uint32_t, plan->function->blocks.count);
  VEC_EACH (start, starts) plan->region_of[start->id] = NEW(arena, Region);
  IR_EACH_BLOCK (block, plan->function) {
    Region *region = plan->region_of[block->id];
    if (region) {
      region->id = plan->regions.count;
      VEC_PUSH(arena, &plan->regions, region);
    } else {
      region = plan->region_of[block->id] = plan->region_of[block->dominator->id];
    }
    plan->position_of[block->id] = region->blocks.count;
    VEC_PUSH(arena, &region->blocks, block);
  }
  find_cut_loops(plan);
}

void renumber_regions(FunctionPlan *plan) {
  IrBlocks starts = {0};
  bool *was_split = NEW_ARRAY(plan->plan->arena, bool, plan->regions.count);
  VEC_EACH (region, &plan->regions) {
    VEC_PUSH(plan->plan->arena, &starts, region->blocks.at[0]);
    was_split[region->id] = region->is_split;
  }
  ir_analyse_flow(plan->function);
  ir_renumber(plan->function);
  number_regions(plan, &starts);
  VEC_EACH (start, &starts) plan->region_of[start->id]->is_split = was_split[start_index];
}

void cut_regions(FunctionPlan *plan, uint32_t max_copied_size) {
  split_at_suspensions(plan);
  Budget budget = {2ULL * ir_function_size(plan->function), MAX_TAIL_COPIES};
  IrBlock **start_of;
  while (!(start_of = find_starts(plan, &budget, max_copied_size))) {
  }
  IrBlocks starts = add_leaving_blocks(plan->function, start_of);
  number_regions(plan, &starts);
}
