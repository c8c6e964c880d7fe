// A cycle with several entries gets a new header, which passes control to the entry that a variable names.
#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/passes.h"

// Blocks among which to look for cycles. Those that this pass adds are in no part.
typedef struct Parts {
  IrFunction *function;
  uint32_t block_count; // At the start.
  uint32_t *marks;      // By block id. The blocks of a part have a number of their own, as do those of each walk.
  uint32_t last_mark;
  VEC(IrBlocks) pending;
} Parts;

static bool has_mark(const Parts *parts, const IrBlock *block, uint32_t mark) {
  return block->id < parts->block_count && parts->marks[block->id] == mark;
}

// Walks depth first through the blocks that are marked `from`, marks them `to`, and lists them as it finishes them.
static void walk(Parts *parts, IrBlock *start, bool forwards, uint32_t from, uint32_t to, IrBlocks *finished) {
  typedef struct Step {
    IrBlock *block;
    bool finishes;
  } Step;
  Arena *scratch = &parts->function->module->scratch;
  VEC(Step) work = {0};
  VEC_PUSH(scratch, &work, ((Step){start, false}));
  while (work.count) {
    Step step = VEC_POP(&work);
    IrBlock *block = step.block;
    if (step.finishes) VEC_PUSH(scratch, finished, block);
    if (!has_mark(parts, block, from)) continue;
    parts->marks[block->id] = to;
    VEC_PUSH(scratch, &work, ((Step){block, true}));
    IrBlocks next = forwards ? (IrBlocks){block->successors, block->successor_count, 0} : block->predecessors;
    VEC_EACH (neighbour, &next) VEC_PUSH(scratch, &work, ((Step){neighbour, false}));
  }
}

static bool is_entry(const Parts *parts, const IrBlock *block) {
  VEC_EACH (predecessor, &block->predecessors) {
    bool is_reachable = predecessor->dominance_in || predecessor->id >= parts->block_count;
    if (is_reachable && !has_mark(parts, predecessor, parts->marks[block->id])) return true;
  }
  return false;
}

static void add_header(IrFunction *function, const IrBlocks *entries) {
  uint32_t choice = ir_add_variable(function, IR_I32);
  IrBlock *header = ir_add_block(function);
  VEC_EACH (entry, entries)
    while (entry->predecessors.count) {
      IrBuilder builder = ir_reopen(function, ir_funnel(function, entry, entry->predecessors.at, 1));
      ir_set(&builder, choice, ir_int(&builder, IR_I32, entry_index));
      ir_jump(&builder, header);
    }
  IrBuilder builder = {function, header, NULL, NULL};
  for (uint32_t i = 0; i + 1 < entries->count; i++) {
    IrBlock *rest = ir_add_block(function);
    IrInst *chosen = ir_icmp(&builder, IR_EQ, ir_get(&builder, choice), ir_int(&builder, IR_I32, i));
    ir_branch(&builder, chosen, entries->at[i], rest);
    builder.block = rest;
  }
  ir_jump(&builder, VEC_LAST(entries));
}

// Any cycles that are left within it avoid its entries.
static void mend_component(Parts *parts, const IrBlocks *component) {
  Arena *scratch = &parts->function->module->scratch;
  IrBlocks entries = {0}, rest = {0};
  VEC_EACH (block, component) {
    IrBlocks *list = is_entry(parts, block) ? &entries : &rest;
    VEC_PUSH(scratch, list, block);
  }
  if (entries.count > 1) add_header(parts->function, &entries);
  if (rest.count > 1) VEC_PUSH(scratch, &parts->pending, rest);
}

// Finds the strongly connected components by Kosaraju's algorithm.
static void mend_part(Parts *parts, IrBlocks blocks) {
  uint32_t fresh = ++parts->last_mark, walked = ++parts->last_mark;
  IrBlocks order = {0};
  VEC_EACH (block, &blocks) parts->marks[block->id] = fresh;
  VEC_EACH (block, &blocks)
    if (has_mark(parts, block, fresh)) walk(parts, block, true, fresh, walked, &order);
  while (order.count) {
    IrBlock *block = VEC_POP(&order);
    IrBlocks component = {0};
    if (has_mark(parts, block, walked)) walk(parts, block, false, walked, ++parts->last_mark, &component);
    if (component.count > 1) mend_component(parts, &component);
  }
}

static bool is_reducible(IrFunction *function, const IrBlocks *order) {
  bool *seen = NEW_ARRAY(&function->module->scratch, bool, function->blocks.count);
  VEC_EACH (block, order) {
    seen[block->id] = true;
    for (uint32_t i = 0; i < block->successor_count; i++)
      if (seen[block->successors[i]->id] && !ir_dominates(block->successors[i], block)) return false;
  }
  return true;
}

void ir_make_reducible(IrFunction *function) {
  Arena *scratch = &function->module->scratch;
  IrBlocks order = ir_find_dominators(function);
  uint32_t count = function->blocks.count;
  Parts parts = {.function = function, .block_count = count, .marks = NEW_ARRAY(scratch, uint32_t, count)};
  if (!is_reducible(function, &order)) VEC_PUSH(scratch, &parts.pending, order);
  for (uint32_t depth = 0, next = 0; next < parts.pending.count; depth++) {
    ir_limit_nesting(function, depth);
    for (uint32_t end = parts.pending.count; next < end; next++) mend_part(&parts, parts.pending.at[next]);
  }
  ir_analyse_flow(function);
}
