// Atomics. A block runs on one worker, so those on shared memory are plain reads and writes.
#include "jit/emit/atomic.h"

#include "exec/atomic.h"
#include "jit/emit/access.h"

static Ref arrive(Code *code, Ref old, Ref change) {
  Ref sum = binary(code, LLVMAdd, old, change);
  Ref complete = compare_int(code, LLVMIntEQ, binary_int(code, LLVMAnd, sum, IR_MBARRIER_AWAITED), IR_MBARRIER_IDLE);
  Ref pending =
      binary_int(code, LLVMShl, binary_int(code, LLVMAnd, sum, low_bits(IR_MBARRIER_PENDING)), IR_MBARRIER_PENDING);
  Ref next = binary_int(code, LLVMXor, binary(code, LLVMOr, sum, pending), UINT64_C(1) << IR_MBARRIER_PHASE);
  return choose(code, complete, next, sum);
}

// These two follow exec/atomic.c, on a vector of one half or of two.
static Ref widen(Code *code, Ref halves, unsigned dropped) {
  Ref bits = resize(code, halves, code->i32, false), magnitude = binary_int(code, LLVMAnd, bits, HALF_SIGN - 1);
  Ref wide = binary(code, LLVMOr, binary_int(code, LLVMShl, binary_int(code, LLVMAnd, bits, HALF_SIGN), 16),
                    binary_int(code, LLVMShl, magnitude, dropped));
  if (dropped == F16_DROPPED_BITS)
    wide = choose(code, compare_int(code, LLVMIntUGE, magnitude, F16_INFINITY),
                  binary_int(code, LLVMOr, wide, F32_INFINITY), wide);
  return cast(code, LLVMBitCast, wide, LLVMFloatTypeInContext(code->context));
}

static Ref narrow(Code *code, Ref floats, unsigned dropped) {
  Ref bits = as_bits(code, floats), magnitude = binary_int(code, LLVMAnd, bits, INT32_MAX);
  Ref odd = binary_int(code, LLVMAnd, binary_int(code, LLVMLShr, magnitude, dropped), 1);
  Ref rounded = binary(code, LLVMAdd, binary_int(code, LLVMAdd, magnitude, low_bits(dropped - 1)), odd);
  rounded = binary_int(code, LLVMLShr, rounded, dropped);
  if (dropped == F16_DROPPED_BITS)
    rounded = INTRINSIC(code, "llvm.umin", rounded, constant_int(LLVMTypeOf(bits), F16_INFINITY));
  rounded = binary(code, LLVMOr, rounded, binary_int(code, LLVMAnd, binary_int(code, LLVMLShr, bits, 16), HALF_SIGN));
  rounded = choose(code, compare_int(code, LLVMIntUGT, magnitude, F32_INFINITY),
                   constant_int(LLVMTypeOf(bits), HALF_NAN), rounded);
  return resize(code, rounded, int_type(code, 16), false);
}

static Ref add_halves(Code *code, Ref old, Ref operand, unsigned dropped) {
  Type packed = LLVMTypeOf(old), halves = LLVMVectorType(int_type(code, 16), LLVMGetIntTypeWidth(packed) / 16);
  Ref a = widen(code, LLVMBuildBitCast(code->builder, old, halves, ""), dropped);
  Ref b = widen(code, LLVMBuildBitCast(code->builder, operand, halves, ""), dropped);
  return LLVMBuildBitCast(code->builder, narrow(code, binary(code, LLVMFAdd, a, b), dropped), packed, "");
}

static bool can_combine(IrAtomic mode) { return mode <= IR_ATOMIC_F16_ADD || mode == IR_ATOMIC_BF16_ADD; }

static Ref combine(Code *code, IrAtomic mode, Ref old, Ref operand, Ref desired, bool flushes) {
  switch (mode) {
  case IR_ATOMIC_EXCHANGE: return operand;
  case IR_ATOMIC_CAS: return choose(code, compare(code, LLVMIntEQ, old, operand), desired, old);
  case IR_ATOMIC_ADD: return binary(code, LLVMAdd, old, operand);
  case IR_ATOMIC_AND: return binary(code, LLVMAnd, old, operand);
  case IR_ATOMIC_OR: return binary(code, LLVMOr, old, operand);
  case IR_ATOMIC_XOR: return binary(code, LLVMXor, old, operand);
  case IR_ATOMIC_SMIN: return INTRINSIC(code, "llvm.smin", old, operand);
  case IR_ATOMIC_SMAX: return INTRINSIC(code, "llvm.smax", old, operand);
  case IR_ATOMIC_UMIN: return INTRINSIC(code, "llvm.umin", old, operand);
  case IR_ATOMIC_UMAX: return INTRINSIC(code, "llvm.umax", old, operand);
  case IR_ATOMIC_INC:
    return choose(code, compare(code, LLVMIntUGE, old, operand), LLVMConstNull(LLVMTypeOf(old)),
                  binary_int(code, LLVMAdd, old, 1));
  case IR_ATOMIC_DEC: return INTRINSIC(code, "llvm.umin", binary_int(code, LLVMSub, old, 1), operand);
  case IR_ATOMIC_ARRIVE: return arrive(code, old, operand);
  case IR_ATOMIC_F16_ADD: return add_halves(code, old, operand, F16_DROPPED_BITS);
  case IR_ATOMIC_BF16_ADD: return add_halves(code, old, operand, BF16_DROPPED_BITS);
  default: break;
  }
  if (!flushes) return binary(code, LLVMFAdd, old, operand);
  return emit_flush(code, binary(code, LLVMFAdd, emit_flush(code, old), emit_flush(code, operand)));
}

typedef struct Native {
  LLVMAtomicRMWBinOp op;
  const char *reduction; // NULL if LLVM has no such atomic.
} Native;

static Native native_form(IrAtomic mode) {
  static const Native forms[IR_ATOMIC_COUNT] = {
      [IR_ATOMIC_ADD] = {LLVMAtomicRMWBinOpAdd, "llvm.vector.reduce.add"},
      [IR_ATOMIC_AND] = {LLVMAtomicRMWBinOpAnd, "llvm.vector.reduce.and"},
      [IR_ATOMIC_OR] = {LLVMAtomicRMWBinOpOr, "llvm.vector.reduce.or"},
      [IR_ATOMIC_XOR] = {LLVMAtomicRMWBinOpXor, "llvm.vector.reduce.xor"},
      [IR_ATOMIC_SMIN] = {LLVMAtomicRMWBinOpMin, "llvm.vector.reduce.smin"},
      [IR_ATOMIC_SMAX] = {LLVMAtomicRMWBinOpMax, "llvm.vector.reduce.smax"},
      [IR_ATOMIC_UMIN] = {LLVMAtomicRMWBinOpUMin, "llvm.vector.reduce.umin"},
      [IR_ATOMIC_UMAX] = {LLVMAtomicRMWBinOpUMax, "llvm.vector.reduce.umax"},
  };
  return forms[mode];
}

Ref reduce_lanes(Code *code, IrAtomic mode, Ref values, Ref mask) {
  Type type = LLVMTypeOf(values);
  Ref neutral = constant_int(type, ir_atomic_identity(mode, LLVMGetIntTypeWidth(element_of(type))));
  return INTRINSIC(code, native_form(mode).reduction, mask ? choose(code, mask, values, neutral) : values);
}

static const LLVMAtomicOrdering ordering = LLVMAtomicOrderingSequentiallyConsistent;

// Returns the old bits, and in `swapped` whether they were the expected ones.
static Ref compare_and_swap(Code *code, Ref pointer, Ref expected, Ref desired, Ref *swapped) {
  Ref pair = LLVMBuildAtomicCmpXchg(code->builder, pointer, expected, desired, ordering, ordering, false);
  *swapped = LLVMBuildExtractValue(code->builder, pair, 1, "");
  return LLVMBuildExtractValue(code->builder, pair, 0, "");
}

static Ref apply_globally(Code *code, const IrInst *inst, Ref pointer, Ref operand, Ref desired) {
  Native native = native_form(inst->mode);
  Ref swapped;
  if (native.reduction) return LLVMBuildAtomicRMW(code->builder, native.op, pointer, operand, ordering, false);
  if (inst->mode == IR_ATOMIC_CAS) return compare_and_swap(code, pointer, operand, desired, &swapped);
  Type bits = int_type(code, ir_bits(inst->type));
  Ref seen = variable(code, bits), first = load(code, bits, pointer);
  LLVMSetOrdering(first, LLVMAtomicOrderingMonotonic);
  write_variable(code, seen, first);
  Label retry = new_label(code), done = new_label(code);
  jump(code, retry);
  place_label(code, retry);
  Ref expected = read_variable(code, seen), old = cast(code, LLVMBitCast, expected, LLVMTypeOf(operand));
  Ref updated = as_bits(code, combine(code, inst->mode, old, operand, desired, inst->type == IR_F32));
  write_variable(code, seen, compare_and_swap(code, pointer, expected, updated, &swapped));
  branch_likely(code, swapped, done, retry);
  place_label(code, done);
  return old;
}

static Ref apply(Emitter *e, const IrInst *inst, Ref pointer, Ref operand, Ref desired) {
  if (inst->space != IR_SPACE_SHARED) return apply_globally(e->code, inst, pointer, operand, desired);
  Ref old = in_memory(e, load(e->code, LLVMTypeOf(operand), pointer), MEMORY_SHARED);
  in_memory(e, store(e->code, pointer, combine(e->code, inst->mode, old, operand, desired, false)), MEMORY_SHARED);
  return old;
}

// Reads an operand in a loop over the lanes: `*source` is a scalar, or where its vector was spilled.
static bool prepare_operand(Emitter *e, const IrInst *operand, unsigned area, Ref *source) {
  Value *value = value_of(e, operand);
  bool spilled = !shape_is_uniform(value->shape);
  *source = spilled ? spill(e, area, as_vector(e, value)) : in_lane(e, value, 0);
  return spilled;
}

static void apply_lane_by_lane(Emitter *e, const IrInst *inst) {
  Code *code = e->code;
  Type type = scalar_type(e, inst->type);
  bool used = e->function->is_used[inst->id], spilled[2] = {false, false};
  Address stepped = address_of(e, inst, e->plan->specialisation.huge_buffers), address = scattered(e, &stepped);
  count_slow_path(e, "atomic for each lane");
  Ref operands[2] = {NULL, NULL}, indices = spill(e, 1, address.indices);
  for (uint32_t i = 1; i < inst->arg_count; i++)
    spilled[i - 1] = prepare_operand(e, inst->args[i], 1 + i, &operands[i - 1]);
  if (used && e->mask) spill(e, 0, LLVMConstNull(vector_type(e, inst->type)));
  EMIT_EACH_LANE (e, loop) {
    Ref own[2];
    for (int i = 0; i < 2; i++)
      own[i] = spilled[i] ? load(code, type, element_at(code, type, operands[i], loop.lane)) : operands[i];
    Ref old = apply(e, inst, scattered_pointer(e, &address, indices, loop.lane), own[0], own[1]);
    if (used) store(code, element_at(code, type, scratch(e, 0), loop.lane), old);
  }
  if (used) define_vector(e, inst, load(code, vector_type(e, inst->type), scratch(e, 0)));
}

// No thread may arrive in an mbarrier's next phase before one has seen this one end, so arrivals can be summed.
static IrAtomic among_lanes(const IrInst *inst) { return inst->mode == IR_ATOMIC_ARRIVE ? IR_ATOMIC_ADD : inst->mode; }

// Lanes that update one address and ignore the old value first combine among themselves.
static void apply_reduced(Emitter *e, const IrInst *inst) {
  Ref total = reduce_lanes(e->code, among_lanes(inst), vector_of(e, inst->args[1]), e->mask);
  apply(e, inst, lane_pointer(e, inst, 0), total, NULL);
}

static void apply_in_c(Emitter *e, const IrInst *inst) {
  Code *code = e->code;
  count_slow_path(e, "atomic for each lane");
  Ref addresses = generic_addresses(e, inst);
  if (inst->space == IR_SPACE_SHARED)
    addresses = binary_int(code, LLVMAdd, resize(code, addresses, code->i64, true), IR_SHARED_WINDOW);
  addresses = spill(e, 1, addresses);
  spill_widened(e, scratch(e, 0), vector_of(e, inst->args[1]));
  if (inst->arg_count > 2) spill_widened(e, scratch(e, 2), vector_of(e, inst->args[2]));
  call_native(code, "native_atomic",
              ARGUMENTS(lanes_struct(e), active_bits(e), int32(code, inst->mode), int32(code, inst->type), addresses,
                        scratch(e, 0), scratch(e, 2)));
  define_vector(e, inst, reload_narrowed(e, scratch(e, 0), inst->type));
}

void emit_atomic(Emitter *e, const IrInst *inst) {
  Memory memory = memory_of(e, inst->space);
  bool one_address = shape_is_uniform(shape_of(e, inst->args[0]));
  bool inlined = memory != MEMORY_ANY && can_combine(inst->mode);
  if (inlined && e->width == 1)
    define_scalar(e, inst,
                  apply(e, inst, lane_pointer(e, inst, 0), scalar_of(e, inst->args[1]),
                        scalar_of(e, inst->args[inst->arg_count - 1])));
  else if (inlined && one_address && !e->function->is_used[inst->id] && native_form(among_lanes(inst)).reduction)
    apply_reduced(e, inst);
  else if (!inlined || (one_address && memory == MEMORY_GLOBAL)) apply_in_c(e, inst);
  else apply_lane_by_lane(e, inst);
}
