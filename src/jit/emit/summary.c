// A bounds test on a stepped value holds in every lane if it holds in the lowest and the highest, so most
// branches on one need no vector at all.
#include "jit/emit/emit.h"

static Ref both(Code *code, Ref a, Ref b) { return binary(code, LLVMAnd, a, b); }

static void summarise_steady(Emitter *e, const Value *condition, Ref *all, Ref *none) {
  Code *code = e->code;
  *all = *none = constant_int(code->i1, 1);
  for (unsigned lane = 0; lane < e->width; lane += shape_is_known(condition->shape) ? 1 : condition->shape->run) {
    Ref holds = in_lane(e, condition, lane);
    *all = both(code, *all, holds);
    *none = both(code, *none, invert(code, holds));
  }
}

// The answers are exact unless the condition is itself a summary.
void summarise(Emitter *e, Value *condition, Ref *all, Ref *none) {
  if (condition->shape->kind == SHAPE_RUNS) {
    summarise_steady(e, condition, all, none);
  } else if (condition->shape->kind == SHAPE_SUMMARY) {
    *all = condition->parts[1];
    *none = condition->parts[2];
  } else {
    *all = all_of(e->code, condition->parts[0]);
    *none = none_of(e->code, condition->parts[0]);
  }
}

// Compares the `run` lanes of `stepped` from `leader` with one bound.
static void summarise_run(Emitter *e, IrIntCondition condition, const Value *stepped, Ref bound, unsigned leader,
                          unsigned run, Ref *all, Ref *none) {
  Code *code = e->code;
  Steps steps = shape_steps(stepped->shape, leader, run);
  uint64_t spread = (uint64_t)steps.most - (uint64_t)steps.least;
  Ref lowest = binary_int(code, LLVMAdd, in_lane(e, stepped, leader), (uint64_t)steps.least), holds, fails;
  if (condition == IR_EQ || condition == IR_NE) {
    holds = spread ? constant_int(code->i1, 0) : compare(code, LLVMIntEQ, bound, lowest);
    fails = compare_int(code, LLVMIntUGT, binary(code, LLVMSub, bound, lowest), spread);
  } else {
    Ref highest = binary_int(code, LLVMAdd, lowest, spread);
    Ref in_order = compare(code, condition >= IR_ULT ? LLVMIntULE : LLVMIntSLE, lowest, highest);
    bool below = (condition & ~1U) == IR_SLT || (condition & ~1U) == IR_ULT;
    holds = both(code, in_order, compare(code, int_predicate(condition & ~1U), below ? highest : lowest, bound));
    fails = both(code, in_order, compare(code, int_predicate(condition | 1U), below ? lowest : highest, bound));
  }
  *all = both(code, *all, condition & 1 ? fails : holds);
  *none = both(code, *none, condition & 1 ? holds : fails);
}

void summarise_comparison(Emitter *e, IrIntCondition condition, const Value *stepped, const Value *bound, Ref *all,
                          Ref *none) {
  unsigned run = (unsigned)min_u64(stepped->shape->run, shape_steady_run(bound->shape));
  *all = *none = never_wraps(e, stepped);
  for (unsigned leader = 0; leader < e->width; leader += run)
    summarise_run(e, condition, stepped, in_lane(e, bound, leader), leader, run, all, none);
}

Value emit_summary(Emitter *e, const IrInst *inst) {
  Code *code = e->code;
  Value result = {.shape = shape_of(e, inst), .type = IR_I1};
  Ref *parts = result.parts, all[2], none[2];
  parts[0] = emit_arithmetic(e, inst, (Ref[]){vector_of(e, inst->args[0]), vector_of(e, inst->args[1]), NULL});
  if (inst->op == IR_ICMP) {
    bool mirror = shape_steady_run(shape_of(e, inst->args[0])) > shape_steady_run(shape_of(e, inst->args[1]));
    summarise_comparison(e, mirror ? ir_mirror(inst->mode) : inst->mode, value_of(e, inst->args[mirror]),
                         value_of(e, inst->args[!mirror]), &parts[1], &parts[2]);
    return result;
  }
  for (int i = 0; i < 2; i++) summarise(e, value_of(e, inst->args[i]), &all[i], &none[i]);
  if (inst->op == IR_XOR) {
    parts[1] = inst->args[1]->bits ? none[0] : all[0];
    parts[2] = inst->args[1]->bits ? all[0] : none[0];
  } else {
    parts[1] = binary(code, inst->op == IR_AND ? LLVMAnd : LLVMOr, all[0], all[1]);
    parts[2] = binary(code, inst->op == IR_AND ? LLVMOr : LLVMAnd, none[0], none[1]);
  }
  return result;
}
