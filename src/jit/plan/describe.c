// The plan as text: the IR, with each value's shape and each access's kind.
#include <inttypes.h>

#include "ir/print.h"
#include "jit/plan/plan.h"

static bool find_stride(const Shape *shape, int64_t *stride) {
  *stride = shape->run > 1 ? shape_step(shape, 0, 1) : 0;
  for (unsigned lane = 1; lane < shape->width; lane++)
    if (lane % shape->run && shape_step(shape, lane - 1, lane) != *stride) return false;
  return true;
}

static void print_shape(FILE *out, const Shape *shape) {
  int64_t stride;
  if (shape->kind != SHAPE_RUNS) {
    fputs(shape->kind == SHAPE_INDEXED ? "base plus index" : "varying", out);
  } else if (shape_is_uniform(shape)) {
    fputs(shape->per_block ? "uniform in the block" : "uniform", out);
  } else if (shape_steady_run(shape)) {
    fprintf(out, "uniform in runs of %u", shape_steady_run(shape));
  } else {
    if (find_stride(shape, &stride)) fprintf(out, "stride %" PRId64, stride);
    else fputs("constant offsets", out);
    if (shape->run < shape->width) fprintf(out, " in runs of %u", shape->run);
    if (shape->wrap_count) fputs(", may wrap", out);
  }
}

static void annotate(FILE *out, const IrInst *inst, const void *context) {
  const FunctionPlan *function = context;
  const Region *region = function->region_of[inst->block->id];
  if (ir_has(inst, IR_ACCESSES)) {
    const Shape *address = shape_in(function, region, inst->args[0]);
    fputs("  ; address: ", out);
    print_shape(out, address);
    if (address->kind != SHAPE_RUNS && inst->op != IR_ATOMIC)
      fputs(inst->op == IR_LOAD ? " (a gather)" : " (a scatter)", out);
  } else if (inst->op == IR_BRANCH) {
    fputs(shape_is_uniform(shape_in(function, region, inst->args[0])) ? "  ; uniform" : "  ; divergent", out);
  } else if (inst->type != IR_VOID) {
    fputs("  ; ", out);
    print_shape(out, function->shapes[inst->id]);
    if (function->shapes[inst->id] != function->general->shapes[inst->id]) fputs(", it is hoped", out);
    if (function->outlives_region[inst->id]) fputs(", kept", out);
  } else if (!inst->next && leaves_region(function, inst->block)) {
    const Region *next = function->region_of[inst->block->successors[0]->id];
    fprintf(out, "  ; to region %u%s", next->id, next->is_split ? ", where a warp may be split" : "");
  }
}

const char *plan_summary(const Plan *plan) {
  static const char *const forms[] = {"structured", "resumable by warps", "resumable by lanes"};
  return arena_format(plan->arena, "%s, %u lane%s wide", forms[plan->form], plan->width, plan->width > 1 ? "s" : "");
}

void plan_print(FILE *out, const Plan *plan) {
  const uint32_t *size = plan->module->block_size;
  fprintf(out, "; blocks of %ux%ux%u, %s\n", size[0], size[1], size[2], plan_summary(plan));
  VEC_EACH (function, &plan->module->functions)
    ir_print_function(out, function, annotate, plan->functions[function->id].full);
}
