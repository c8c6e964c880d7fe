#include "jit/plan/waiting.h"

#include "ir/flow.h"

static BlockSet skip_to(BlockSet set, uint32_t position) {
  while (set && set->position < position) set = set->rest;
  return set;
}

bool set_contains(BlockSet set, uint32_t position) {
  set = skip_to(set, position);
  return set && set->position == position;
}

// Adds a position at `end`, and returns the new end.
static BlockSet *append(Arena *arena, BlockSet *end, uint32_t position) {
  struct BlockList *link = NEW(arena, struct BlockList);
  link->position = position;
  *end = link;
  return &link->rest;
}

BlockSet set_without(Arena *arena, BlockSet set, BlockSet removed) {
  BlockSet result = NULL, *end = &result;
  for (; set && (removed = skip_to(removed, set->position)) != set; set = set->rest)
    if (!removed || removed->position != set->position) end = append(arena, end, set->position);
  return result;
}

// Returns `a` itself if `b` adds nothing.
static BlockSet set_union(Arena *arena, BlockSet a, BlockSet b) {
  BlockSet result = NULL, *end = &result;
  for (BlockSet added = set_without(arena, b, a); added; added = added->rest) {
    for (; a && a->position < added->position; a = a->rest) end = append(arena, end, a->position);
    end = append(arena, end, added->position);
  }
  *end = a;
  return result;
}

BlockSet set_with(Arena *arena, BlockSet set, uint32_t position) {
  return set_union(arena, set, &(struct BlockList){position, NULL});
}

Waiting waiting_create(const FunctionPlan *function, const Region *region, uint32_t first, uint32_t last) {
  return (Waiting){function, region, first, last, NEW_ARRAY(function->plan->arena, WaitingAt, last - first + 1), false};
}

uint32_t successor_position(const FunctionPlan *function, const IrBlock *block, unsigned side) {
  if (!block->successor_count || leaves_region(function, block)) return function->region_of[block->id]->blocks.count;
  return function->position_of[block->successors[side]->id];
}

// Control passes to the first of `holders`.
static void pass_control(Waiting *waiting, BlockSet holders, bool may_be_empty) {
  WaitingAt *next = waiting_at(waiting, holders->position), before = *next;
  BlockSet rest = holders->rest;
  next->others = next->reached ? set_union(waiting->function->plan->arena, next->others, rest) : rest;
  next->reached = true;
  next->may_be_empty |= may_be_empty;
  waiting->changed |= !before.reached || before.may_be_empty != next->may_be_empty || before.others != next->others;
}

void waiting_enter(Waiting *waiting, uint32_t position) {
  pass_control(waiting, &(struct BlockList){position, NULL}, false);
}

void waiting_leave(Waiting *waiting, const IrBlock *block, BlockSet others, bool diverges) {
  Arena *arena = waiting->function->plan->arena;
  for (unsigned side = 0; side < max_u64(block->successor_count, 1); side++) {
    uint32_t target = successor_position(waiting->function, block, side);
    BlockSet holders = set_with(arena, others, target);
    if (diverges) others = holders;
    else pass_control(waiting, holders, holders->position != target);
  }
  if (diverges) pass_control(waiting, others, true);
}

void waiting_step(Waiting *waiting, uint32_t position, bool diverges) {
  WaitingAt here = *waiting_at(waiting, position);
  if (!here.reached) return;
  if (here.may_be_empty && here.others) pass_control(waiting, here.others, true);
  waiting_leave(waiting, waiting->region->blocks.at[position], here.others, diverges);
}

static uint32_t meet(const uint32_t *reconvergence, uint32_t a, uint32_t b) {
  while (a != b)
    if (a < b) a = reconvergence[a];
    else b = reconvergence[b];
  return a;
}

// These are post-dominators, in a graph where a latch leads to its loop's exits instead of its header.
uint32_t *find_reconvergence(const FunctionPlan *function, const Region *region) {
  uint32_t end = region->blocks.count, *reconvergence = NEW_ARRAY(function->plan->arena, uint32_t, end);
  for (uint32_t position = end; position-- > 0;) {
    IrBlock *block = region->blocks.at[position];
    IrBlocks next = {block->successors, block->successor_count, 0};
    if (leaves_region(function, block)) next.count = 0;
    else if (ir_is_latch(block)) next = function->loop_exits[block->loop->id];
    reconvergence[position] = next.count ? function->position_of[next.at[0]->id] : end;
    VEC_EACH (target, &next)
      reconvergence[position] = meet(reconvergence, reconvergence[position], function->position_of[target->id]);
  }
  return reconvergence;
}
