// Control flow, and the instructions that only advise the hardware.
#include "ptx/instructions/memory.h"
#include "ptx/lower/lowering.h"

static IrBlock *label(Lowering *l, const PtxOperand *operand) {
  return ptx_label_block(l, ptx_need_symbol(l, operand, SYMBOL_LABEL, "a label"));
}

static void lower_bra(Lowering *l) {
  ptx_take(l, ".uni");
  IrBlock *target = label(l, ptx_operand(l, 0)), *next = NULL;
  if (l->statement->guard) ptx_branch_on_guard(l, target, next = ir_add_block(l->builder->function));
  else ir_jump(l->builder, target);
  l->builder->block = next;
}

// Whether a lane has the same index as the last active one.
static IrInst *agrees(IrBuilder *b, IrInst *index) {
  IrInst *active = ir_emit(b, IR_ACTIVEMASK, IR_I32, 0, NULL);
  IrInst *last = ir_binary_int(b, IR_XOR, ir_unary(b, IR_CLZ, active), WARP_SIZE - 1);
  return ir_icmp(b, IR_EQ, index, ir_emit(b, IR_SHUFFLE, IR_I32, 3, (IrInst *[]){active, index, last}));
}

static void lower_brx(Lowering *l) {
  ptx_need_choice(l, ".idx");
  ptx_take(l, ".uni");
  const PtxOperand *targets = ptx_need_symbol(l, ptx_operand(l, 1), SYMBOL_TARGETS, "a list of targets")->targets;
  ptx_expand(l, targets->count);
  PtxCase *cases = NEW_ARRAY(&l->scratch, PtxCase, targets->count);
  for (uint32_t i = 0; i < targets->count; i++) cases[i] = (PtxCase){i, label(l, &targets->elements[i])};
  IrInst *index = ptx_source_as(l, 0, PTX_U32);
  if (l->for_measuring && !l->statement->guard) ptx_list_choice(l, agrees(l->builder, index));
  ptx_switch(l->builder, index, cases, targets->count, IR_TRAP_BAD_BRANCH);
}

static void lower_call(Lowering *l) {
  ptx_take(l, ".uni");
  ptx_call_above_allocations(l);
}

static void lower_ret(Lowering *l) {
  ptx_take(l, ".uni");
  ptx_return(l);
}

static void lower_exit(Lowering *l) { ptx_terminate(l->builder, IR_EXIT, 0); }
static void lower_trap(Lowering *l) { ptx_terminate(l->builder, IR_TRAP, IR_TRAP_REQUESTED); }

// The ISA lets a sleep be as short as zero.
static void lower_nanosleep(Lowering *l) {
  ptx_source(l, 0);
  ir_emit(l->builder, IR_SLEEP, IR_VOID, 0, NULL);
}

// A launch starts only when those that it depends on have ended.
static void lower_griddepcontrol(Lowering *l) { ptx_need_choice(l, ".wait .launch_dependents"); }

static void lower_pmevent(Lowering *l) {
  ptx_take(l, ".mask");
  ptx_immediate(l, 0);
}

// Registers are not scarce here, so all that remains is that the warp meets.
static void lower_setmaxnreg(Lowering *l) {
  ptx_need_choice(l, ".inc .dec");
  uint64_t count = ptx_immediate(l, 0);
  if (count < 24 || count > 256 || count % 8)
    ptx_malformed(l, l->statement->opcode, "the count of registers must be a multiple of 8 from 24 to 256");
  ptx_gather_warp(l);
}

const PtxOpcode ptx_control_opcodes[] = {
    {"bra", lower_bra, 0, VARIANT_READS_GUARD},
    {"brx", lower_brx, 0, 0},
    {"call", lower_call, 0, 0},
    {"ret", lower_ret, 0, 0},
    {"alloca", ptx_lower_alloca, TYPE_U32 | TYPE_U64, 0},
    {"stacksave", ptx_lower_stacksave, TYPE_U32 | TYPE_U64, 0},
    {"stackrestore", ptx_lower_stackrestore, TYPE_U32 | TYPE_U64, 0},
    {"exit", lower_exit, 0, 0},
    {"trap", lower_trap, 0, 0},
    {"brkpt", lower_trap, 0, 0},
    {"nanosleep", lower_nanosleep, TYPE_U32, 0},
    {"griddepcontrol", lower_griddepcontrol, 0, 0},
    {"pmevent", lower_pmevent, 0, 0},
    {"setmaxnreg", lower_setmaxnreg, TYPE_U32, 0},
    {0},
};
