// Special registers.
#include "ptx/lower/lowering.h"

enum { WARPS_PER_MULTIPROCESSOR = 64 };

// The system's part of shared memory lies in the slack that the device leaves after the program's, so it counts
// against no limit. The gap keeps it clear of small overruns.
enum { RESERVED_GAP = 2048, RESERVED_BYTES = 1024, RESERVED_ALIGNMENT = 128 };

IrInst *ptx_lane(IrBuilder *builder) {
  return ir_binary_int(builder, IR_AND, ir_special(builder, IR_THREAD_RANK), WARP_SIZE - 1);
}

static IrInst *plain(IrBuilder *builder, int special) { return ir_special(builder, (IrSpecial)special); }
static IrInst *constant(IrBuilder *builder, int value) { return ir_int(builder, IR_I32, (uint64_t)value); }
static IrInst *predicate(IrBuilder *builder, int value) { return ir_int(builder, IR_I1, (uint64_t)value); }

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

static IrInst *in_reserved_shared(IrBuilder *builder, int offset) {
  IrInst *end = after_static_shared(builder, IR_DYNAMIC_SHARED_BYTES);
  return ir_binary_int(builder, IR_ADD, ir_binary_int(builder, IR_AND, end, (uint32_t)-RESERVED_ALIGNMENT),
                       (uint64_t)RESERVED_GAP + offset);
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
    {"%reserved_smem_offset_begin %reserved_smem_offset_0", in_reserved_shared, 0},
    {"%reserved_smem_offset_1", in_reserved_shared, RESERVED_BYTES / 2},
    {"%reserved_smem_offset_end", in_reserved_shared, RESERVED_BYTES},
    {"%reserved_smem_offset_cap", constant, RESERVED_BYTES},
    // Every cluster is one block, and no graph is launched from the device.
    {"%cluster_ctarank %current_graph_exec", constant, 0},
    {"%is_explicit_cluster", predicate, false},
    {"%cluster_nctarank", constant, 1},
    // The ISA leaves the performance counters and the rest of the environment undefined.
    {"%pm0 %pm1 %pm2 %pm3 %pm4 %pm5 %pm6 %pm7 %pm0_64 %pm1_64 %pm2_64 %pm3_64 %pm4_64 %pm5_64 %pm6_64 %pm7_64 "
     "%envreg0 %envreg3 %envreg4 %envreg5 %envreg6 %envreg7 %envreg8 %envreg9 %envreg10 %envreg11 %envreg12 "
     "%envreg13 %envreg14 %envreg15 %envreg16 %envreg17 %envreg18 %envreg19 %envreg20 %envreg21 %envreg22 "
     "%envreg23 %envreg24 %envreg25 %envreg26 %envreg27 %envreg28 %envreg29 %envreg30 %envreg31",
     constant, 0},
};

static const struct {
  const char *names;
  IrInst *(*read)(IrBuilder *builder, int argument);
  int x, step; // The argument for .x, and what each further axis adds.
} vectors[] = {
    {"%tid", plain, IR_THREAD_X, 1},      {"%ctaid %clusterid", plain, IR_BLOCK_X, 1},
    {"%ntid", plain, IR_BLOCK_SIZE_X, 1}, {"%nctaid %nclusterid", plain, IR_GRID_SIZE_X, 1},
    {"%cluster_ctaid", constant, 0, 0},   {"%cluster_nctaid", constant, 1, 0},
};

IrInst *ptx_special_register(Lowering *l, const PtxOperand *operand) {
  if (operand->constant.bits) return NULL;
  for (size_t i = 0; i < COUNT_OF(vectors); i++) {
    if (text_find(operand->text, vectors[i].names) < 0) continue;
    if (!operand->component) ptx_malformed(l, operand->text, "expected .x, .y or .z after this register");
    if (operand->component > 3) return constant(l->builder, 0);
    return vectors[i].read(l->builder, vectors[i].x + vectors[i].step * (operand->component - 1));
  }
  for (size_t i = 0; i < COUNT_OF(scalars) && !operand->component; i++)
    if (text_find(operand->text, scalars[i].names) >= 0) return scalars[i].read(l->builder, scalars[i].argument);
  return NULL;
}
