// Rewrites the kernel for one block size, and in the few operations whose shapes can be followed.
#include <string.h>

#include "ir/edit.h"
#include "ir/passes.h"
#include "jit/plan/plan.h"

static IrInst *block_size(IrBuilder *builder, const uint32_t *size, unsigned axis) {
  return size[axis] ? ir_int(builder, IR_I32, size[axis]) : ir_special(builder, IR_BLOCK_SIZE_X + axis);
}

static IrInst *thread_index(IrBuilder *builder, const uint32_t *size, unsigned axis) {
  if (size[axis] == 1) return ir_int(builder, IR_I32, 0);
  IrInst *index = ir_special(builder, IR_THREAD_RANK);
  bool is_outermost = true;
  for (unsigned other = 0; other < 3; other++) {
    if (other < axis) index = ir_binary(builder, IR_UDIV, index, block_size(builder, size, other));
    if (other > axis) is_outermost &= size[other] == 1;
  }
  return is_outermost ? index : ir_binary(builder, IR_UREM, index, block_size(builder, size, axis));
}

static uint64_t window_of(IrSpace space) { return space == IR_SPACE_SHARED ? IR_SHARED_WINDOW : IR_LOCAL_WINDOW; }

static IrInst *expand(IrBuilder *builder, const IrInst *inst) {
  if (inst->op == IR_SPECIAL && inst->mode <= IR_THREAD_Z)
    return thread_index(builder, builder->function->module->block_size, inst->mode);
  if (inst->space == IR_SPACE_PARAM) return NULL;
  if (inst->op == IR_TO_GENERIC)
    return ir_binary_int(builder, IR_ADD, ir_convert(builder, IR_SEXT, IR_I64, inst->args[0]), window_of(inst->space));
  if (inst->op == IR_FROM_GENERIC)
    return ir_binary_int(builder, IR_SUB, ir_convert(builder, IR_TRUNC, IR_I32, inst->args[0]), window_of(inst->space));
  return NULL;
}

static void expand_all(IrFunction *function) {
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block) {
      IrBuilder builder = ir_builder_before(function, inst);
      IrInst *value = expand(&builder, inst);
      if (value) ir_replace(inst, value);
    }
  ir_apply_replacements(function);
}

void specialise(Plan *plan) {
  IrModule *module = plan->module;
  IrOptions options = plan->options;
  memcpy(module->block_size, plan->specialisation.block_size, sizeof module->block_size);
  module->small_grid = plan->threads && !plan->specialisation.huge_grid;
  plan->generic_windows = ir_generic_windows(module);
  ir_run_pass(module, options, expand_all, "specialise");
  if (ir_enabled(options, IR_OPT_FOLD)) ir_run_pass(module, options, ir_simplify, "simplify");
  ir_run_pass(module, options, ir_normalise_loops, "normalise loops");
  if (ir_enabled(options, IR_OPT_UNROLL)) ir_run_pass(module, options, ir_unroll_loops, "unroll");
}
