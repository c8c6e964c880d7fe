// Takes a module's kernels as far as the interpreter, as the device would.
#pragma once
#include "fuzz.h"
#include "interp/interp.h"
#include "ir/optimise.h"
#include "ptx/ptx.h"

typedef IrModule *Lower(const PtxModule *module, const PtxKernel *kernel, Error *error);

// A few lines can pass a great many words to a function. That is within the limits, and too slow to be worth fuzzing.
static inline bool is_small(const IrModule *module) {
  uint64_t operations = 0;
  VEC_EACH (function, &module->functions) operations += function->inst_count;
  return operations < 20000;
}

// Returns whether the kernel could run. Code for a debugger is only ever compiled.
static inline bool prepare(const PtxModule *module, const PtxKernel *kernel, Lower *lower, IrOptions options) {
  Error error = {0};
  options.verify = true;
  IrModule *lowered = lower(module, kernel, &error);
  if (lowered && !is_small(lowered)) {
    ir_module_destroy(lowered);
    return false;
  }
  bool ready = lowered && ir_optimise(lowered, options, &error);
  if (ready && !options.for_debugging) {
    Program *program = interp_prepare(lowered, &error);
    ready = program;
    if (program) program->destroy(program);
  }
  if (!ready) fuzz_check_refusal(&error);
  if (lowered) ir_module_destroy(lowered);
  return ready;
}

// These two forms read the DWARF.
static inline void prepare_with_source(const PtxModule *module, const PtxKernel *kernel) {
  prepare(module, kernel, ptx_lower_for_checking, (IrOptions){.for_checking = true});
  prepare(module, kernel, ptx_lower_for_debugging, (IrOptions){.for_checking = true, .for_debugging = true});
}
