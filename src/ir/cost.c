#include "ir/cost.h"

unsigned ir_cost(const IrInst *inst) {
  if (ir_has(inst, IR_ROUNDS) && inst->mode != IR_NEAREST && inst->op != IR_FROUND)
    return inst->op == IR_FADD || inst->op == IR_FSUB || inst->op == IR_FMUL ? 10 : 30;
  switch (inst->op) {
  case IR_PHI:
  case IR_RESULT:
  case IR_SPECIAL:
  case IR_OBJECT:
  case IR_BITCAST:
  case IR_JUMP: return 0;
  case IR_SDIV:
  case IR_UDIV:
  case IR_SREM:
  case IR_UREM: return inst->args[1]->op == IR_CONST ? 6 : 30;
  case IR_FDIV:
  case IR_FSQRT: return 12;
  case IR_SMULHI:
  case IR_UMULHI:
  case IR_POPCOUNT:
  case IR_CLZ:
  case IR_BITREVERSE: return 6;
  case IR_FMIN:
  case IR_FMAX:
  case IR_TO_HALF:
  case IR_FTOS:
  case IR_FTOU: return 3;
  default: return 1;
  }
}

bool ir_can_speculate(const IrInst *inst) {
  if (inst->op == IR_LOAD) return inst->space == IR_SPACE_PARAM && inst->elements == 1 && inst->args[0]->op == IR_CONST;
  return ir_has(inst, IR_PURE);
}

uint32_t ir_block_size(const IrBlock *block) {
  uint32_t size = 0;
  IR_EACH_INST (inst, block) size++;
  return size;
}

uint32_t ir_function_size(const IrFunction *function) {
  uint32_t size = 0;
  IR_EACH_BLOCK (block, function) size += ir_block_size(block);
  return size;
}
