// Tests the hopes that plan/hope.c has for a full vector.
#include "jit/emit/emit.h"

static Ref holds_in_all(Emitter *e, IrIntCondition condition, const IrInst *stepped, const IrInst *bound) {
  Ref all, none;
  summarise_comparison(e, condition, value_of(e, stepped), value_of(e, bound), &all, &none);
  return all;
}

static Ref chooses_operand(Emitter *e, const IrInst *inst, unsigned chosen) {
  static const IrIntCondition conditions[IR_OP_COUNT] = {
      [IR_SMIN] = IR_SLE, [IR_SMAX] = IR_SGE, [IR_UMIN] = IR_ULE, [IR_UMAX] = IR_UGE};
  if (inst->op != IR_SELECT) return holds_in_all(e, conditions[inst->op], inst->args[chosen], inst->args[!chosen]);
  Ref outcomes[2];
  summarise(e, value_of(e, inst->args[0]), &outcomes[0], &outcomes[1]);
  return binary(e->code, LLVMAnd, outcomes[chosen - 1], never_wraps(e, value_of(e, inst->args[chosen])));
}

// Signed or not, the numbers must lie where the two agree.
static Ref has_one_quotient(Emitter *e, const IrInst *inst, unsigned run) {
  Code *code = e->code;
  const Value *dividend = value_of(e, inst->args[0]);
  IrInst remainder = *inst;
  remainder.op = inst->op == IR_SDIV || inst->op == IR_SREM ? IR_SREM : IR_UREM;
  Ref holds = holds_in_all(e, IR_SGE, inst->args[0], ir_const(e->function->function, inst->type, 0));
  for (unsigned leader = 0; leader < e->width; leader += run) {
    Steps steps = shape_steps(dividend->shape, leader, run);
    Ref divisor = in_lane(e, value_of(e, inst->args[1]), leader);
    Ref rest = emit_arithmetic(e, &remainder, (Ref[]){in_lane(e, dividend, leader), divisor, NULL});
    Ref above = compare_int(code, LLVMIntSGE, rest, (uint64_t)-steps.least);
    Ref below = compare(code, LLVMIntSLT, binary_int(code, LLVMAdd, rest, (uint64_t)steps.most), divisor);
    holds = binary(code, LLVMAnd, holds, binary(code, LLVMAnd, above, below));
  }
  return holds;
}

Ref test_hope(Emitter *e, const IrInst *inst) {
  Hope hope = hope_for(e->function, inst);
  switch (hope.kind) {
  case HOPE_OPERAND: return chooses_operand(e, inst, hope.operand);
  case HOPE_NONNEGATIVE: return holds_in_all(e, IR_SGE, inst->args[0], ir_const(e->function->function, inst->type, 0));
  case HOPE_ONE_QUOTIENT: return has_one_quotient(e, inst, hope.shape->run);
  default: return NULL;
  }
}
