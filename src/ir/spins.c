// A loop may spin if whether it ends depends on what another thread writes meanwhile. So this works back
// from the loop's exits, through data and control, and sees whether it comes to a read that can see such a write.
#include "ir/calls.h"
#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/passes.h"

typedef struct Slice {
  IrFunction *function;
  const bool *function_polls;
  const IrLoop *loop;
  uint32_t *seen_in; // For each operation, the id of the last loop whose slice it joined, plus one.
  IrInsts work;
  unsigned spaces_followed;
  bool reloads; // A fence or a sleep in the loop makes plain loads see other threads' writes too.
} Slice;

// The compare-and-swap of a read-modify-write loop: it expects what it saw last time, so it fails only
// when another thread has made progress, and never waits for one.
static bool retries_with_own_result(const IrInst *cas) {
  const IrInst *expected = cas->args[1];
  while (expected->op == IR_BITCAST) expected = expected->args[0];
  if (cas->mode != IR_ATOMIC_CAS || expected->op != IR_PHI || !cas->block->loop) return false;
  const IrLoop *loop = cas->block->loop;
  if (expected->block != loop->header) return false;
  const IrInst *next = expected->args[ir_predecessor_index(loop->header, loop->last)];
  while (next->op == IR_BITCAST) next = next->args[0];
  return next == cas;
}

static bool is_success_test(const IrInst *inst) {
  for (int i = 0; inst->op == IR_ICMP && inst->mode <= IR_NE && i < 2; i++) {
    const IrInst *cas = inst->args[i];
    if (cas->op == IR_ATOMIC && retries_with_own_result(cas) && cas->args[1] == inst->args[!i]) return true;
  }
  return false;
}

// Whether the loop ends for certain once its compare-and-swap succeeds.
static bool is_lock_free_retry(const IrLoop *loop) {
  const IrBlock *test = loop->last->predecessors.at[0];
  if (loop->last->predecessors.count != 1 || test->last->op != IR_BRANCH || test->loop != loop) return false;
  const IrInst *condition = test->last->args[0];
  return is_success_test(condition) && condition->block->loop == loop &&
         !ir_loop_contains(loop, test->successors[condition->mode == IR_NE]);
}

static bool polls(const bool *function_polls, const IrInst *inst) {
  if (inst->op == IR_CALL) return function_polls[inst->callee->id];
  if (inst->op == IR_BUILTIN) return inst->mode == IR_BUILTIN_WIDE_ATOMIC;
  return inst->op == IR_ATOMIC || (inst->op == IR_LOAD && inst->order != IR_PLAIN && !ir_is_local(inst->space));
}

static bool forces_reload(const IrInst *inst) { return inst->op == IR_FENCE || inst->op == IR_SLEEP; }

static void include(Slice *slice, IrInst *inst) {
  if (!inst->block || !ir_loop_contains(slice->loop, inst->block) || slice->seen_in[inst->id] == slice->loop->id + 1)
    return;
  slice->seen_in[inst->id] = slice->loop->id + 1;
  VEC_PUSH(&slice->function->module->scratch, &slice->work, inst);
}

static void include_branches(Slice *slice, uint32_t first, uint32_t last) {
  for (uint32_t id = first; id <= last; id++) include(slice, slice->function->blocks.at[id]->last);
}

// Includes whatever decides if `block` runs in an iteration.
static void include_control(Slice *slice, IrBlock *block) {
  const IrBlock *always = ir_common_dominator(block, slice->loop->last);
  if (always != block) include_branches(slice, always->id, block->id);
}

static void include_writers(Slice *slice, IrSpace space) {
  if (slice->spaces_followed >> space & 1) return;
  slice->spaces_followed |= 1U << space;
  for (uint32_t id = slice->loop->header->id; id <= slice->loop->last->id; id++)
    IR_EACH_INST (inst, slice->function->blocks.at[id]) {
      bool may_alias = inst->space == space || inst->space == IR_SPACE_GENERIC || space == IR_SPACE_GENERIC ||
                       (ir_is_local(space) && ir_is_local(inst->space));
      if (inst->op != IR_CALL && (inst->op != IR_STORE || !may_alias)) continue;
      include(slice, inst);
      include_control(slice, inst->block);
    }
}

static void include_dependences(Slice *slice, IrInst *inst) {
  for (uint32_t i = 0; i < inst->arg_count; i++) include(slice, inst->args[i]);
  if (inst->op == IR_PHI && !ir_is_header(inst->block))
    include_branches(slice, inst->block->dominator->id, inst->block->id - 1);
  if (inst->op == IR_LOAD && !ir_is_invariant_load(inst)) include_writers(slice, inst->space);
  if (inst->op == IR_CALL) include_writers(slice, IR_SPACE_GENERIC);
  if (inst->op == IR_ACTIVEMASK) include_control(slice, inst->block);
  // What an inner loop computes depends on how long it runs.
  const IrLoop *inner = inst->block->loop;
  if (inst->op == IR_PHI && inner != slice->loop && ir_is_header(inst->block))
    include_branches(slice, inner->header->id, inner->last->id);
}

static bool may_spin(Slice *slice) {
  const IrLoop *loop = slice->loop;
  if (is_lock_free_retry(loop)) return false;
  for (uint32_t id = loop->header->id; id <= loop->last->id; id++) {
    IrBlock *block = slice->function->blocks.at[id];
    bool leaves = false;
    IR_EACH_INST (inst, block) {
      slice->reloads |= forces_reload(inst);
      if (inst->op == IR_CALL) include(slice, inst); // The callee may end the thread.
      leaves |= inst->op == IR_CALL;
    }
    for (uint32_t i = 0; i < block->successor_count; i++) leaves |= !ir_loop_contains(loop, block->successors[i]);
    if (!leaves) continue;
    include(slice, block->last);
    include_control(slice, block);
  }
  while (slice->work.count) {
    IrInst *inst = VEC_POP(&slice->work);
    if (polls(slice->function_polls, inst)) return true;
    if (slice->reloads && inst->op == IR_LOAD && !ir_is_invariant_load(inst) && !ir_is_local(inst->space)) return true;
    include_dependences(slice, inst);
  }
  return false;
}

static bool *find_polling_functions(IrModule *module) {
  bool *function_polls = NEW_ARRAY(&module->scratch, bool, module->functions.count);
  IrCallGraph graph = ir_call_graph(&module->scratch, module);
  for (bool changed = true; changed;) {
    changed = false;
    VEC_EACH (function, &graph.order)
      IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
          if (!function_polls[function->id] && (polls(function_polls, inst) || forces_reload(inst)))
            changed = function_polls[function->id] = true;
  }
  return function_polls;
}

void ir_mark_spins(IrModule *module) {
  const bool *function_polls = find_polling_functions(module);
  VEC_EACH (function, &module->functions) {
    if (!function_polls[function->id]) continue;
    uint32_t *seen_in = NEW_ARRAY(&module->scratch, uint32_t, function->inst_count + function->loops.count);
    VEC_EACH (loop, &function->loops) {
      if (!may_spin(&(Slice){.function = function, .function_polls = function_polls, .loop = loop, .seen_in = seen_in}))
        continue;
      IrBuilder builder = ir_builder_before(function, loop->last->last);
      ir_emit(&builder, IR_YIELD, IR_VOID, 0, NULL);
    }
  }
}
