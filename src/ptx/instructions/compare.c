// Comparisons and selections.
#include "ptx/lower/lowering.h"

static IrInst *comparand(Lowering *l, uint32_t index, PtxType type, bool flush) {
  IrInst *value = ptx_source_as(l, index, type);
  return flush ? ir_unary(l->builder, IR_FLUSH, value) : value;
}

static IrInst *comparison(Lowering *l, PtxType type) {
  // Each name's position is one less than its set of IrFloatOutcome.
  static const char float_names[] = ".eq .gt .ge .lt .le .ne .num .nan .equ .gtu .geu .ltu .leu .neu";
  static const IrIntCondition with_sign[] = {IR_EQ, IR_NE, IR_SLT, IR_SLE, IR_SGT, IR_SGE};
  static const IrIntCondition without_sign[] = {IR_EQ,  IR_NE,  IR_ULT, IR_ULE, IR_UGT,
                                                IR_UGE, IR_ULT, IR_ULE, IR_UGT, IR_UGE};
  bool flush = type == PTX_F32 && ptx_take(l, ".ftz");
  IrInst *x = comparand(l, 1, type, flush), *y = comparand(l, 2, type, flush);
  if (ir_is_float(x->type)) return ir_fcmp(l->builder, 1 + (unsigned)ptx_need_choice(l, float_names), x, y);
  if (ptx_is_signed(type)) return ir_icmp(l->builder, with_sign[ptx_need_choice(l, ".eq .ne .lt .le .gt .ge")], x, y);
  return ir_icmp(l->builder, without_sign[ptx_need_choice(l, ".eq .ne .lt .le .gt .ge .lo .ls .hi .hs")], x, y);
}

static int take_joiner(Lowering *l) { return ptx_take_choice(l, ".and .or .xor"); }

static IrInst *join(Lowering *l, int joiner, IrInst *outcome) {
  if (joiner < 0) return outcome;
  return ir_binary(l->builder, (const IrOp[]){IR_AND, IR_OR, IR_XOR}[joiner], outcome, ptx_source_as(l, 3, PTX_PRED));
}

static void lower_setp(Lowering *l) {
  int joiner = take_joiner(l);
  IrInst *outcome = comparison(l, l->type), *first = join(l, joiner, outcome);
  bool is_pair = ptx_operand(l, 0)->kind == OPERAND_PAIR;
  l->type = PTX_PRED;
  ptx_result_pair(l, first, is_pair ? join(l, joiner, ir_not(l->builder, outcome)) : NULL);
}

static void lower_set(Lowering *l) {
  IrBuilder *b = l->builder;
  IrInst *outcome = join(l, take_joiner(l), comparison(l, ptx_need_type(l, TYPES_SCALAR)));
  ptx_result(l, l->type == PTX_F32 ? ir_select(b, outcome, ir_float(b, IR_F32, 1), ir_float(b, IR_F32, 0))
                                   : ir_resize(b, IR_I32, outcome, true));
}

static void select_by(Lowering *l, IrInst *condition) {
  IrInst *if_true = ptx_source(l, 1), *if_false = ptx_source(l, 2);
  ptx_result(l, ir_select(l->builder, condition, if_true, if_false));
}

static void lower_selp(Lowering *l) { select_by(l, ptx_source_as(l, 3, PTX_PRED)); }

static void lower_slct(Lowering *l) {
  IrBuilder *b = l->builder;
  PtxType type = ptx_need_type(l, TYPE_S32 | TYPE_F32);
  IrInst *x = comparand(l, 3, type, type == PTX_F32 && ptx_take(l, ".ftz")), *zero = ir_int(b, x->type, 0);
  select_by(l, type == PTX_F32 ? ir_fcmp(b, IR_GREATER | IR_EQUAL, x, zero) : ir_icmp(b, IR_SGE, x, zero));
}

const PtxOpcode ptx_compare_opcodes[] = {
    {"setp", lower_setp, TYPES_SCALAR, 0},
    {"set", lower_set, TYPES_INTEGER_32 | TYPE_F32, 0},
    {"selp", lower_selp, TYPES_SCALAR, 0},
    {"slct", lower_slct, TYPES_SCALAR, 0},
    {0},
};
