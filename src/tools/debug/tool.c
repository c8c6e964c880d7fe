#include "tools/debug/tool.h"

#include <stdlib.h>

#include "device/compiler.h"
#include "device/device.h"
#include "device/engine.h"
#include "tools/check/tool.h"
#include "tools/debug/debuggee.h"
#include "tools/debug/launches.h"
#include "tools/debug/stop.h"

DebugState heddle_debug_state = {.version = DEBUG_STATE_VERSION,
                                 .index_words = (uintptr_t)&machine.specials[IR_THREAD_X],
                                 .rank_word = (uintptr_t)&machine.specials[IR_THREAD_RANK],
                                 .local_start_word = (uintptr_t)&machine.local_start};

static const Tool *checker;

static void survey(void *argument) {
  DebuggedKernel *kernel = argument;
  Arena *arena = &kernel->checked.arena;
  const IrModule *module = kernel->checked.module;
  checked_kernel_survey(&kernel->checked);
  kernel->functions = NEW_ARRAY(arena, DebuggedFunction, module->functions.count);
  VEC_EACH (function, &module->functions) {
    const IrInst **sites = NEW_ARRAY(arena, const IrInst *, function->inst_count);
    kernel->functions[function->id] = (DebuggedFunction){function, sites};
    IR_EACH_BLOCK (block, function)
      IR_EACH_INST (inst, block) sites[inst->id] = inst;
  }
}

static Program *prepare(const IrModule *module, Error *error) {
  DebuggedKernel *kernel = check_allocate(sizeof *kernel);
  kernel->program = threads_program();
  kernel->checked = (CheckedKernel){.reader = activation_reader, .module = module};
  JitRequest request = {
      .module = module, .options = engine_options(tool), .cpu = device.settings.cpu, .output = JIT_STEPPED};
  size_t size;
  void *object = attempt(error, survey, kernel) ? compiler_run(&request, &size, error) : NULL;
  bool is_loaded = object && stepped_load(object, size, &machine, &kernel->code, error);
  free(object);
  if (is_loaded) return &kernel->program;
  arena_release(&kernel->checked.arena);
  free(kernel);
  return NULL;
}

// The debugger has been told of its code, and may have breakpoints there.
static bool needs(const Program *program) { return (void)program, true; }

static void submitted(Stream *stream, const Operation *operation) {
  launches_submitted(stream, operation);
  checker->submitted(stream, operation);
}

static bool begin(Stream *stream, const Operation *operation) {
  launches_begin(stream, operation);
  return checker->begin(stream, operation);
}

static void end(Stream *stream, const Operation *operation) {
  checker->end(stream, operation);
  launches_end(stream, operation);
}

const Tool *debugger_start(const char *(*name_failure)(Status status)) {
  static Tool hooks;
  if (checker) return &hooks;
  buffers_are_plain = true;
  checker = checker_start(name_failure);
  stops_start();
  hooks = *checker;
  hooks.steps = true;
  hooks.prepare = prepare;
  hooks.needs = needs;
  hooks.admit = access_admits_byte;
  hooks.explains = stops_explain;
  hooks.submitted = submitted;
  hooks.begin = begin;
  hooks.end = end;
  return &hooks;
}
