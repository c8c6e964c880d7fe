// A call ends a region of vector code, so everything is inlined that is not recursive, until the caller is huge.
#include "ir/calls.h"
#include "ir/clone.h"
#include "ir/cost.h"
#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/passes.h"

enum { ALWAYS_SIZE = 30, MAX_CALLER_SIZE = 12000 };

// Every function could grow huge, and a long chain of calls is copied again at each link. So all the copies in a module
// share a budget, in operations: this much, and that much for each that it has.
enum { BASE_BUDGET = 10 * MAX_CALLER_SIZE, BUDGET_PER_OPERATION = 8 };

// Returns a copy of `place` whose chain goes on to `call`. `copies` lets chains share their tails, as the originals do.
static const IrPlace *place_within(IrModule *module, Map *copies, const IrPlace *place, const IrPlace *call) {
  const IrPlace *first, **link = &first;
  for (; place; place = place->inlined_at) {
    uintptr_t key = (uintptr_t)place;
    IrPlace **copy = (IrPlace **)map_slot(&module->scratch, copies, &key, sizeof key);
    if (*copy) {
      *link = *copy;
      return first;
    }
    *link = *copy = arena_copy(&module->arena, place, sizeof *place);
    link = &(*copy)->inlined_at;
  }
  *link = call;
  return first;
}

static void extend_places(const IrInst *call, IrCopies copies) {
  Map places = {0};
  IR_EACH_BLOCK (block, call->callee)
    IR_EACH_INST (inst, copies.blocks[block->id])
      if (inst->place) inst->place = place_within(call->callee->module, &places, inst->place, call->place);
}

static void inline_call(IrFunction *caller, IrInst *call) {
  const IrFunction *callee = call->callee;
  IrBlock *before = call->block, *after = ir_split_block(caller, call);
  IrCopies copies = ir_clone_blocks(caller, callee, &callee->blocks);
  ir_clone_objects(caller, callee, copies);
  if (caller->module->for_checking && call->place) extend_places(call, copies);
  IrBuilder builder = ir_reopen(caller, before);
  ir_jump(&builder, copies.blocks[0]);
  IR_EACH_INST (inst, copies.blocks[0])
    if (inst->op == IR_ARGUMENT) ir_replace(inst, call->args[inst->index]);

  IrInsts returns = {0};
  IR_EACH_BLOCK (block, callee) {
    if (block->last->op != IR_RETURN) continue;
    VEC_PUSH(&caller->module->scratch, &returns, copies.blocks[block->id]->last);
    builder = ir_reopen(caller, copies.blocks[block->id]);
    ir_jump(&builder, after);
  }
  while (call->next->op == IR_RESULT) {
    IrInst *result = call->next, *phi = ir_add_phi(caller, after, result->type);
    VEC_EACH (way_out, &returns) phi->args[way_out_index] = way_out->args[result->index];
    ir_replace(result, phi);
  }
  ir_remove(call);
}

// Calls are taken from the end, so that splitting a block moves each operation only once.
static void inline_into(IrFunction *caller, const IrCallGraph *graph, const uint32_t *sizes, uint64_t *budget) {
  IrInsts calls = {0};
  uint32_t size = ir_function_size(caller);
  IR_EACH_BLOCK (block, caller)
    IR_EACH_INST (inst, block) {
      if (inst->op != IR_CALL || graph->closes_cycle[inst->callee->id]) continue;
      uint32_t added = sizes[inst->callee->id];
      if (added > ALWAYS_SIZE) {
        if (added > *budget || (graph->call_count[inst->callee->id] > 1 && size + added > MAX_CALLER_SIZE)) continue;
        *budget -= added;
      }
      size += added;
      VEC_PUSH(&caller->module->scratch, &calls, inst);
    }
  while (calls.count) inline_call(caller, VEC_POP(&calls));
  ir_analyse_flow(caller);
  ir_apply_replacements(caller);
}

// A debugger steps from an indirect call straight into its target, so the choice of that belongs to the call's line.
static void inline_dispatchers(IrFunction *caller) {
  IrInsts calls = {0};
  IR_EACH_BLOCK (block, caller)
    IR_EACH_INST (inst, block)
      if (inst->op == IR_CALL && inst->callee->is_dispatcher) VEC_PUSH(&caller->module->scratch, &calls, inst);
  while (calls.count) {
    IrInst *call = VEC_POP(&calls);
    uint32_t rest = caller->blocks.count; // What follows the call, and then the copies.
    inline_call(caller, call);
    for (uint32_t id = rest + 1; id < caller->blocks.count; id++)
      IR_EACH_INST (inst, caller->blocks.at[id])
        if (!inst->place) inst->place = call->place;
  }
  ir_analyse_flow(caller);
  ir_apply_replacements(caller);
}

static void remove_uncalled(IrModule *module) {
  IrCallGraph graph = ir_call_graph(&module->scratch, module);
  module->functions.count = 0;
  while (graph.order.count) {
    IrFunction *function = VEC_POP(&graph.order);
    function->id = module->functions.count;
    module->functions.at[module->functions.count++] = function;
  }
}

void ir_inline_calls(IrModule *module, IrOptions options, void (*improve)(IrFunction *, IrOptions)) {
  IrCallGraph graph = ir_call_graph(&module->arena, module);
  uint32_t *sizes = NEW_ARRAY(&module->arena, uint32_t, module->functions.count);
  uint64_t budget = BASE_BUDGET;
  VEC_EACH (function, &graph.order) budget += (uint64_t)BUDGET_PER_OPERATION * ir_function_size(function);
  VEC_EACH (function, &graph.order) {
    if (options.for_debugging) inline_dispatchers(function);
    else if (ir_enabled(options, IR_OPT_INLINE)) inline_into(function, &graph, sizes, &budget);
    improve(function, options);
    sizes[function->id] = ir_function_size(function);
    arena_release(&module->scratch);
  }
  remove_uncalled(module);
}
