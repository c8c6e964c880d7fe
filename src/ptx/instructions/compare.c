// Comparisons and selections.
#include "ptx/instructions/float.h"
#include "ptx/instructions/half.h"

static IrInst *compare_integers(Lowering *l, PtxType type) {
  static const IrIntCondition with_sign[] = {IR_EQ, IR_NE, IR_SLT, IR_SLE, IR_SGT, IR_SGE};
  static const IrIntCondition without_sign[] = {IR_EQ,  IR_NE,  IR_ULT, IR_ULE, IR_UGT,
                                                IR_UGE, IR_ULT, IR_ULE, IR_UGT, IR_UGE};
  IrInst *x = ptx_source_as(l, 1, type), *y = ptx_source_as(l, 2, type);
  if (ptx_is_signed(type)) return ir_icmp(l->builder, with_sign[ptx_need_choice(l, ".eq .ne .lt .le .gt .ge")], x, y);
  return ir_icmp(l->builder, without_sign[ptx_need_choice(l, ".eq .ne .lt .le .gt .ge .lo .ls .hi .hs")], x, y);
}

// Gives an outcome for each element. The second is NULL unless the type is a pair.
static void compare(Lowering *l, PtxType type, IrInst **outcomes) {
  // Each name's position is one less than its set of IrFloatOutcome.
  static const char names[] = ".eq .gt .ge .lt .le .ne .num .nan .equ .gtu .geu .ltu .leu .neu";
  outcomes[1] = NULL;
  if (ptx_type_in(type, TYPES_BITS | TYPES_INTEGER)) {
    outcomes[0] = compare_integers(l, type);
    return;
  }
  bool flush = ptx_take_flush(l, type);
  unsigned wanted = 1 + (unsigned)ptx_need_choice(l, names);
  for (unsigned i = 0; i <= ptx_type_in(type, TYPES_HALF_PAIR); i++) {
    IrInst *x = ptx_float_source(l, 1, type, i, flush), *y = ptx_float_source(l, 2, type, i, flush);
    outcomes[i] = ir_fcmp(l->builder, wanted, x, y);
  }
}

static int take_joiner(Lowering *l) { return ptx_take_choice(l, ".and .or .xor"); }

static IrInst *join(Lowering *l, int joiner, IrInst *outcome) {
  if (joiner < 0) return outcome;
  return ir_binary(l->builder, (const IrOp[]){IR_AND, IR_OR, IR_XOR}[joiner], outcome, ptx_source_as(l, 3, PTX_PRED));
}

// A second destination gets the upper half's outcome, or else the opposite one.
static void lower_setp(Lowering *l) {
  int joiner = take_joiner(l);
  IrInst *outcomes[2];
  compare(l, l->type, outcomes);
  IrInst *first = join(l, joiner, outcomes[0]), *second = NULL;
  if (ptx_operand(l, 0)->kind == OPERAND_PAIR)
    second = join(l, joiner, outcomes[1] ? outcomes[1] : ir_not(l->builder, outcomes[0]));
  l->type = PTX_PRED;
  ptx_result_pair(l, first, second);
}

// Truth is 1.0 in a float, and every bit in an integer.
static IrInst *truth(Lowering *l, IrType type, IrInst *outcome) {
  static const uint32_t ones[PTX_TYPE_COUNT] = {[PTX_F32] = 0x3f800000, [PTX_F16] = 0x3c00, [PTX_BF16] = 0x3f80};
  IrBuilder *b = l->builder;
  uint32_t one = ones[ptx_element_type(l->type)];
  return one ? ir_select(b, outcome, ir_int(b, type, one), ir_int(b, type, 0)) : ir_resize(b, type, outcome, true);
}

static void lower_set(Lowering *l) {
  unsigned pairs = ptx_type_in(l->type, TYPES_INTEGER_32) ? TYPES_HALF_PAIR : 0;
  PtxType type =
      ptx_need_type(l, ptx_type_in(l->type, TYPES_HALF_PAIR) ? 1U << l->type : TYPES_SCALAR | TYPES_HALF | pairs);
  int joiner = take_joiner(l);
  IrInst *outcomes[2];
  compare(l, type, outcomes);
  if (l->type == PTX_F16) ptx_take(l, ".ftz"); // It is allowed whatever the sources are.
  IrInst *result = truth(l, outcomes[1] ? IR_I16 : ptx_types[l->type].ir, join(l, joiner, outcomes[0]));
  ptx_result(l, outcomes[1] ? ptx_pack(l->builder, result, truth(l, IR_I16, join(l, joiner, outcomes[1]))) : result);
}

static void select_by(Lowering *l, IrInst *condition) {
  IrInst *if_true = ptx_source(l, 1), *if_false = ptx_source(l, 2);
  ptx_result(l, ir_select(l->builder, condition, if_true, if_false));
}

static void lower_selp(Lowering *l) { select_by(l, ptx_source_as(l, 3, PTX_PRED)); }

static void lower_slct(Lowering *l) {
  IrBuilder *b = l->builder;
  PtxType type = ptx_need_type(l, TYPE_S32 | TYPE_F32);
  IrInst *x = type == PTX_F32 ? ptx_float_source(l, 3, type, 0, ptx_take_flush(l, type)) : ptx_source_as(l, 3, type);
  IrInst *zero = ir_int(b, x->type, 0);
  select_by(l, type == PTX_F32 ? ir_fcmp(b, IR_GREATER | IR_EQUAL, x, zero) : ir_icmp(b, IR_SGE, x, zero));
}

const PtxOpcode ptx_compare_opcodes[] = {
    {"setp", lower_setp, TYPES_SCALAR | TYPES_ANY_HALF, 0},
    {"set", lower_set, TYPES_INTEGER_32 | TYPE_U16 | TYPE_S16 | TYPE_F32 | TYPES_ANY_HALF, 0},
    {"selp", lower_selp, TYPES_SCALAR, 0},
    {"slct", lower_slct, TYPES_SCALAR, 0},
    {0},
};
