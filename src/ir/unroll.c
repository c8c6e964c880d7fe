// Unrolls loops whose trip count is a small constant. The compiler that wrote the PTX has done so where it could.
// What is left counts from `warpSize` or the block's size, and its shuffles and indices gain most from constants.
#include "ir/clone.h"
#include "ir/cost.h"
#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/fold.h"
#include "ir/passes.h"

enum { MAX_TRIPS = 12, MAX_LOOP_GROWTH = 700, MAX_TOTAL_GROWTH = 2500, MAX_DEPTH = 6, MAX_COUNTERS = 8 };

// The header's phis that have constant values in some iteration.
typedef struct Counters {
  const IrInst *phis[MAX_COUNTERS];
  uint64_t values[MAX_COUNTERS];
  unsigned count;
} Counters;

static bool evaluate(const Counters *counters, const IrInst *inst, unsigned depth, uint64_t *value) {
  *value = inst->bits;
  for (unsigned i = 0; i < counters->count; i++)
    if (counters->phis[i] == inst) {
      *value = counters->values[i];
      return true;
    }
  if (!ir_has(inst, IR_EVALUATES) || depth == MAX_DEPTH) return inst->op == IR_CONST;
  uint64_t operands[3] = {0};
  for (uint32_t i = 0; i < inst->arg_count; i++)
    if (!evaluate(counters, inst->args[i], depth + 1, &operands[i])) return false;
  *value = ir_evaluate_scalar(inst, operands);
  return true;
}

static Counters enter_from(const Counters *before, const IrBlock *header, const IrBlock *source) {
  Counters after = {0};
  uint32_t edge = ir_predecessor_index(header, source);
  IR_EACH_PHI (phi, header)
    if (after.count < MAX_COUNTERS && evaluate(before, phi->args[edge], 0, &after.values[after.count]))
      after.phis[after.count++] = phi;
  return after;
}

// The only block that leaves the loop, if every iteration runs it.
static const IrBlock *exit_test(const IrFunction *function, const IrLoop *loop) {
  const IrBlock *test = NULL;
  for (uint32_t id = loop->header->id; id <= loop->last->id; id++) {
    const IrBlock *block = function->blocks.at[id];
    for (uint32_t side = 0; side < block->successor_count; side++) {
      if (ir_loop_contains(loop, block->successors[side])) continue;
      if (test || block->loop != loop || !ir_dominates(block, loop->last)) return NULL;
      test = block;
    }
  }
  return test;
}

// How many times the header runs, or 0 if that is unknown or too many.
static unsigned trip_count(const IrFunction *function, const IrLoop *loop) {
  const IrBlock *test = exit_test(function, loop);
  Counters counters = enter_from(&(Counters){0}, loop->header, loop->header->dominator);
  uint64_t taken;
  for (unsigned trips = 1; test && trips <= MAX_TRIPS && evaluate(&counters, test->last->args[0], 0, &taken); trips++) {
    if (!ir_loop_contains(loop, test->successors[!taken])) return trips;
    counters = enter_from(&counters, loop->header, loop->last);
  }
  return 0;
}

// Puts a copy of the loop's first iteration between `before` and the header. Returns the copy's latch.
static IrBlock *peel(IrFunction *function, const IrBlocks *body, IrBlock *before) {
  IrBlock *header = body->at[0];
  IrCopies copies = ir_clone_blocks(function, function, body);
  IrBlock *first = copies.blocks[header->id], *latch = copies.blocks[VEC_LAST(body)->id];
  uint32_t entry = ir_predecessor_index(header, before);
  IR_EACH_PHI (phi, header) {
    IrInst *copy = copies.values[phi->id];
    ir_replace(copy, phi->args[entry]);
    phi->args[entry] = copy->args[0];
  }
  header->predecessors.at[entry] = latch;
  latch->successors[0] = header;
  first->predecessors.at[0] = before;
  before->successors[0] = first;
  return latch;
}

// Peels every iteration. Folding then finds that what remains of the loop is never reached.
static bool unroll_outermost(IrFunction *function, uint32_t *budget) {
  typedef struct Choice {
    IrBlocks body;
    unsigned trips;
  } Choice;
  VEC(Choice) choices = {0};
  uint32_t taken_up_to = 0;
  VEC_EACH (loop, &function->loops) {
    uint32_t first = loop->header->id, count = loop->last->id - first + 1, size = 0;
    unsigned trips = first < taken_up_to ? 0 : trip_count(function, loop);
    for (uint32_t i = 0; trips && i < count; i++) size += trips * ir_block_size(function->blocks.at[first + i]);
    if (!trips || size > MAX_LOOP_GROWTH || size > *budget) continue;
    *budget -= size;
    taken_up_to = first + count;
    IrBlock **body = (IrBlock **)arena_copy(&function->module->scratch, (const void *)&function->blocks.at[first],
                                            count * sizeof *body);
    VEC_PUSH(&function->module->scratch, &choices, (Choice){{body, count, count}, trips});
  }
  if (!choices.count) return false;
  ir_close_loops(function);
  VEC_EACH (choice, &choices) {
    IrBlock *before = choice.body.at[0]->dominator;
    for (unsigned i = 0; i < choice.trips; i++) before = peel(function, &choice.body, before);
  }
  ir_analyse_flow(function);
  ir_apply_replacements(function);
  return true;
}

void ir_unroll_loops(IrFunction *function) {
  for (uint32_t budget = MAX_TOTAL_GROWTH; unroll_outermost(function, &budget);) {
    ir_simplify(function);
    ir_normalise_loops(function);
  }
}
