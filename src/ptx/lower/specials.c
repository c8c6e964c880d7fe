// Special registers.
#include "ptx/lower/lowering.h"

enum { WARPS_PER_MULTIPROCESSOR = 64 };

IrInst *ptx_lane(IrBuilder *builder) {
  return ir_binary_int(builder, IR_AND, ir_special(builder, IR_THREAD_RANK), WARP_SIZE - 1);
}

static IrInst *plain(IrBuilder *builder, int special) { return ir_special(builder, (IrSpecial)special); }
static IrInst *constant(IrBuilder *builder, int value) { return ir_int(builder, IR_I32, (uint64_t)value); }

static IrInst *lane(IrBuilder *builder, int unused) {
  (void)unused;
  return ptx_lane(builder);
}

static IrInst *warp(IrBuilder *builder, int rank) {
  return ir_binary_int(builder, IR_LSHR, plain(builder, rank), trailing_zeros(WARP_SIZE));
}

static IrInst *shifted_to_lane(IrBuilder *builder, int bits) {
  return ir_binary(builder, IR_SHL, constant(builder, bits), ptx_lane(builder));
}

static IrInst *not_shifted_to_lane(IrBuilder *builder, int bits) {
  return ir_not(builder, shifted_to_lane(builder, bits));
}

static IrInst *timer(IrBuilder *builder, int which) {
  return ir_with_mode(ir_emit(builder, IR_CLOCK, IR_I64, 0, NULL), (unsigned)which);
}

static IrInst *timer_high(IrBuilder *builder, int which) {
  return ir_binary_int(builder, IR_LSHR, timer(builder, which), 32);
}

// The size of static shared memory is not known yet, but it is where the dynamic part starts.
static IrInst *after_static_shared(IrBuilder *builder, int special) {
  IrObject end = {.name = "%total_smem_size", .space = IR_SPACE_SHARED, .alignment = 1, .dynamic = true};
  return ir_binary(builder, IR_ADD, ir_object(builder, ir_add_object(builder->function, end)), plain(builder, special));
}

static const struct {
  const char *names;
  IrInst *(*read)(IrBuilder *builder, int argument);
  int argument;
} scalars[] = {
    {"%laneid", lane, 0},
    {"%warpid", warp, IR_THREAD_RANK},
    {"%nwarpid", constant, WARPS_PER_MULTIPROCESSOR},
    {"%smid", plain, IR_MULTIPROCESSOR},
    {"%nsmid", plain, IR_MULTIPROCESSOR_COUNT},
    {"%gridid", plain, IR_LAUNCH_NUMBER},
    {"%lanemask_eq", shifted_to_lane, 1},
    {"%lanemask_ge", shifted_to_lane, -1},
    {"%lanemask_gt", shifted_to_lane, -2},
    {"%lanemask_lt", not_shifted_to_lane, -1},
    {"%lanemask_le", not_shifted_to_lane, -2},
    {"%clock %clock64", timer, IR_CYCLES},
    {"%clock_hi", timer_high, IR_CYCLES},
    {"%globaltimer %globaltimer_lo", timer, IR_NANOSECONDS},
    {"%globaltimer_hi", timer_high, IR_NANOSECONDS},
    {"%dynamic_smem_size", plain, IR_DYNAMIC_SHARED_BYTES},
    {"%total_smem_size %aggr_smem_size", after_static_shared, IR_DYNAMIC_SHARED_BYTES},
    // The address of a cooperative launch's workspace. Other launches have none.
    {"%envreg1", plain, IR_WORKSPACE_HIGH},
    {"%envreg2", plain, IR_WORKSPACE_LOW},
};

static bool is_missing_special(Text name) {
  static const char *const stems[] = {"%cluster", "%ncluster", "%is_explicit",  "%envreg",
                                      "%pm",      "%reserved", "%current_graph"};
  for (size_t i = 0; i < COUNT_OF(stems); i++)
    if (!strncmp(name.at, stems[i], strlen(stems[i]))) return true;
  return false;
}

IrInst *ptx_special_register(Lowering *l, const PtxOperand *operand) {
  if (operand->constant.bits) return NULL;
  int vector = text_find(operand->text, "%tid %ctaid %ntid %nctaid");
  if (vector >= 0) {
    if (!operand->component) ptx_malformed(l, operand->text, "expected .x, .y or .z after this register");
    if (operand->component > 3) return constant(l->builder, 0);
    return plain(l->builder, IR_THREAD_X + 3 * vector + operand->component - 1);
  }
  for (size_t i = 0; i < COUNT_OF(scalars) && !operand->component; i++)
    if (text_find(operand->text, scalars[i].names) >= 0) return scalars[i].read(l->builder, scalars[i].argument);
  if (is_missing_special(operand->text)) ptx_unsupported(l, operand->text);
  return NULL;
}
