// The active lanes, and ways to go through them one by one.
#include <stddef.h>

#include "exec/lanes.h"
#include "jit/emit/emit.h"

Ref active_mask(Emitter *e) { return e->mask ? e->mask : constant_int(vector_type(e, IR_I1), 1); }
Ref active_bits(Emitter *e) { return e->mask ? mask_to_bits(e->code, e->mask) : int32(e->code, low_bits(e->width)); }

static Ref lowest_bit(Code *code, Ref bits) { return INTRINSIC(code, "llvm.cttz", bits, constant_int(code->i1, 1)); }

Ref first_active_lane(Emitter *e) { return e->mask ? lowest_bit(e->code, active_bits(e)) : int32(e->code, 0); }

Ref last_active_lane(Emitter *e) {
  return binary_int(e->code, LLVMXor, INTRINSIC(e->code, "llvm.ctlz", active_bits(e), constant_int(e->code->i1, 1)),
                    31);
}

Ref unless_idle(Emitter *e, Ref pointer, unsigned leader, unsigned run) {
  if (!e->mask || run == e->width) return pointer;
  Ref in_use =
      compare_int(e->code, LLVMIntNE, binary_int(e->code, LLVMAnd, active_bits(e), low_bits(run) << leader), 0);
  return choose(e->code, in_use, pointer, e->shared);
}

Ref lane_numbers(Emitter *e) {
  uint64_t numbers[WARP_SIZE];
  for (unsigned lane = 0; lane < e->width; lane++) numbers[lane] = lane;
  return constant_vector(e->code->i32, numbers, e->width);
}

Ref vote_bits(Emitter *e, Ref votes) {
  return mask_to_bits(e->code, e->mask ? binary(e->code, LLVMAnd, e->mask, votes) : votes);
}

Ref blend(Emitter *e, Ref updated, Ref old) { return e->mask ? choose(e->code, e->mask, updated, old) : updated; }

void store_column(Emitter *e, Ref pointer, Ref vector) {
  if (e->mask) vector = blend(e, vector, in_memory(e, load(e->code, LLVMTypeOf(vector), pointer), MEMORY_FRAME));
  in_memory(e, store(e->code, pointer, vector), MEMORY_FRAME);
}

Ref scratch(Emitter *e, unsigned index) {
  if (!e->scratch[index]) {
    uint64_t columns = index == SCRATCH_COLUMNS ? IR_MAX_BUILTIN_VALUES : IR_MAX_ELEMENTS;
    e->scratch[index] = variable(e->code, LLVMArrayType2(e->code->i64, columns * WARP_SIZE));
    LLVMSetAlignment(e->scratch[index], 64);
  }
  return e->scratch[index];
}

Ref lanes_struct(Emitter *e) {
  Code *code = e->code;
  Ref lanes = scratch(e, SCRATCH_LANES);
  store(code, advance_by(code, lanes, offsetof(Lanes, block)), e->block);
  store(code, advance_by(code, lanes, offsetof(Lanes, local)), e->local);
  store(code, advance_by(code, lanes, offsetof(Lanes, first_thread)), e->first_thread);
  store(code, advance_by(code, lanes, offsetof(Lanes, width)), int32(code, e->width));
  return lanes;
}

Ref spill(Emitter *e, unsigned index, Ref vector) {
  store(e->code, scratch(e, index), vector);
  return scratch(e, index);
}

Ref spill_widened(Emitter *e, Ref pointer, Ref vector) {
  store(e->code, pointer, resize(e->code, as_bits(e->code, vector), e->code->i64, false));
  return pointer;
}

Ref reload_narrowed(Emitter *e, Ref pointer, IrType type) {
  Ref bits = resize(e->code, load(e->code, vector_type(e, IR_I64), pointer), int_type(e->code, ir_bits(type)), false);
  return cast(e->code, LLVMBitCast, bits, scalar_type(e, type));
}

static unsigned unrolling(Emitter *e) { return e->mask ? 1 : (unsigned)min_u64(e->width, 4); }

// The state is the lanes still to do or, where all are active, the next one.
LaneLoop begin_lanes(Emitter *e) {
  Code *code = e->code;
  LaneLoop loop = {.state = variable(code, code->i64), .top = new_label(code), .copies_left = unrolling(e)};
  write_variable(code, loop.state, e->mask ? resize(code, active_bits(e), code->i64, false) : int64(code, 0));
  jump(code, loop.top);
  place_label(code, loop.top);
  Ref state = read_variable(code, loop.state);
  loop.lane = e->mask ? lowest_bit(code, state) : state;
  return loop;
}

void next_lane(Emitter *e, LaneLoop *loop) {
  Code *code = e->code;
  if (!e->mask) loop->lane = binary_int(code, LLVMAdd, loop->lane, 1);
  if (--loop->copies_left) return;
  Ref state = read_variable(code, loop->state);
  Ref next = e->mask ? binary(code, LLVMAnd, state, binary_int(code, LLVMSub, state, 1)) : loop->lane;
  write_variable(code, loop->state, next);
  Label done = new_label(code);
  branch(code, compare_int(code, LLVMIntNE, next, e->mask ? 0 : e->width), loop->top, done);
  place_label(code, done);
}
