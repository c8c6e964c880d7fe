// The interpreter as a Program.
#include <stdlib.h>

#include "interp/code.h"

static const Code *code_of(const Launch *launch) { return (const Code *)launch->program; }

void interp_start(Block *block) {
  const Code *code = code_of(block->launch);
  schedule_start(block, code->functions[0].layout, code->function_count > 1, code->callee_value_bytes);
}

void interp_step(Warp *warp, Group group) { code_of(warp->lanes.block->launch)->step(warp, group); }

static BlockStatus resume(Block *block) { return schedule_run(block, code_of(block->launch)->step); }

static BlockStatus start(Block *block) {
  interp_start(block);
  return resume(block);
}

static BlockStatus take_turn(Block *block, bool is_first) {
  const InterpObserver *observer = &code_of(block->launch)->observer;
  return observer->take_turn(observer->context, block, is_first);
}

static BlockStatus start_observed(Block *block) { return take_turn(block, true); }
static BlockStatus resume_observed(Block *block) { return take_turn(block, false); }

static size_t state_bytes(const Launch *launch) {
  const Code *code = code_of(launch);
  return schedule_state_bytes(launch, code->functions[0].layout.value_bytes, code->function_count > 1,
                              code->callee_value_bytes);
}

static const IrPlace *locate(const Block *block) {
  const Code *code = code_of(block->launch);
  for (const Function *function = code->functions; function < code->functions + code->function_count; function++) {
    size_t index = ((uintptr_t)block->position - (uintptr_t)function->instructions) / sizeof(Instruction);
    if (index < function->instruction_count) return function->places[index];
  }
  return NULL;
}

static void destroy(Program *program) {
  InterpObserver observer = ((Code *)program)->observer;
  arena_release(&((Code *)program)->arena);
  free(program);
  if (observer.release) observer.release(observer.context);
}

static bool may_park(const IrModule *module) {
  VEC_EACH (function, &module->functions)
    IR_EACH_BLOCK (block, function)
      IR_EACH_INST (inst, block)
        if (inst->op == IR_YIELD) return true;
  return false;
}

typedef struct Preparation {
  Code *code;
  const IrModule *module;
  Arena scratch;
} Preparation;

static void prepare(void *argument) {
  Preparation *preparation = argument;
  interp_decode(preparation->code, preparation->module, &preparation->scratch);
}

Program *interp_prepare_at(const IrModule *module, InterpObserver observer, SimdLevel level, Error *error) {
  Code *code = malloc(sizeof *code);
  if (!code) {
    error_set(error, ERROR_NO_MEMORY, "out of memory");
    return NULL;
  }
  *code = (Code){
      .program = {.start = start, .resume = resume, .state_bytes = state_bytes, .destroy = destroy, .locate = locate},
      .level = level,
      .step = interp_step_at(level),
      .observer = observer};
  if (observer.take_turn) code->program.start = start_observed, code->program.resume = resume_observed;
  if (!may_park(module)) code->program.resume = NULL;
  Preparation preparation = {.code = code, .module = module};
  bool prepared = attempt(error, prepare, &preparation);
  arena_release(&preparation.scratch);
  if (prepared) return &code->program;
  code->observer.release = NULL;
  destroy(&code->program);
  return NULL;
}

Program *interp_prepare_observed(const IrModule *module, InterpObserver observer, Error *error) {
  return interp_prepare_at(module, observer, simd_level(), error);
}

Program *interp_prepare(const IrModule *module, Error *error) {
  return interp_prepare_observed(module, (InterpObserver){0}, error);
}
