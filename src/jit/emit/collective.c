// Warp operations whose members are all here: each is either active, or has exited or is about to.
#include "jit/emit/atomic.h"

static bool names_every_lane(const IrInst *collective) { return ir_is_const(collective->args[0], UINT32_MAX); }

// Picks among a vector's `count` registers by the bits of `sources` above those that index one register.
static Ref pick_register(Code *code, Ref *candidates, unsigned count, Ref sources, unsigned first_bit) {
  for (unsigned bit = first_bit; count > 1; count /= 2, bit++) {
    Ref upper = compare_int(code, LLVMIntSLT, binary_int(code, LLVMShl, sources, 31 - bit), 0);
    for (size_t i = 0; i < count / 2; i++)
      candidates[i] = choose(code, upper, candidates[2 * i + 1], candidates[2 * i]);
  }
  return candidates[0];
}

static Ref permute_register(Code *code, Ref values, Ref indices) {
  return intrinsic(code, code->processor->permutation, 0, NULL, ARGUMENTS(values, indices));
}

Ref permute_each_register(Code *code, Ref values, Ref indices) {
  unsigned length = length_of(indices), count = length_of(values) / length;
  Ref results[4], bits = is_mask(code, LLVMTypeOf(values)) ? sign_bits(code, values) : as_bits(code, values);
  for (unsigned i = 0; i < count; i++)
    results[i] = permute_register(code, slice(code, bits, i * length, length), indices);
  Ref whole = concatenate(code, results, count);
  if (is_mask(code, LLVMTypeOf(values))) return from_stored(code, whole, LLVMTypeOf(values));
  return cast(code, LLVMBitCast, whole, element_of(LLVMTypeOf(values)));
}

static Ref permute_in_registers(Emitter *e, Ref values, Ref sources) {
  Code *code = e->code;
  unsigned length = code->processor->register_bytes / 4, count = WARP_SIZE / length;
  Ref results[4], candidates[4];
  for (unsigned out = 0; out < count; out++) {
    Ref indices = slice(code, sources, out * length, length);
    for (unsigned in = 0; in < count; in++)
      candidates[in] = permute_register(code, slice(code, values, in * length, length), indices);
    results[out] = pick_register(code, candidates, count, indices, trailing_zeros(length));
  }
  return concatenate(code, results, count);
}

static Ref permute_in_memory(Emitter *e, Ref values, Ref sources) {
  Code *code = e->code;
  count_slow_path(e, "shuffle through memory");
  Ref table = spill(e, 0, values), results = spill(e, 1, sources);
  EMIT_EACH_LANE (e, loop) {
    Ref own = element_at(code, code->i32, results, loop.lane);
    store(code, own, load(code, code->i32, element_at(code, code->i32, table, load(code, code->i32, own))));
  }
  return load(code, LLVMTypeOf(values), results);
}

static Ref shuffled(Emitter *e, Ref values, Value *sources) {
  Code *code = e->code;
  if (shape_is_known(sources->shape)) {
    int lanes[WARP_SIZE];
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) lanes[lane] = (int)(sources->shape->offsets[lane] % WARP_SIZE);
    return permute(code, values, lanes, WARP_SIZE);
  }
  if (shape_is_uniform(sources->shape)) {
    Ref source = binary_int(code, LLVMAnd, in_lane(e, sources, 0), WARP_SIZE - 1);
    return splat(code, LLVMBuildExtractElement(code->builder, values, source, ""), WARP_SIZE);
  }
  if (!code->processor->permutation) return permute_in_memory(e, values, as_vector(e, sources));
  return permute_in_registers(e, values, as_vector(e, sources));
}

static Ref shuffle_result(Emitter *e, const IrInst *inst) {
  Code *code = e->code;
  Ref zero = LLVMConstNull(vector_type(e, IR_I32));
  Ref result = shuffled(e, blend(e, vector_of(e, inst->args[1]), zero), value_of(e, inst->args[2]));
  if (!names_every_lane(inst)) {
    Ref member = binary(code, LLVMLShr, vector_of(e, inst->args[0]),
                        binary_int(code, LLVMAnd, vector_of(e, inst->args[2]), WARP_SIZE - 1));
    result = choose(code, resize(code, member, code->i1, false), result, zero);
  }
  return result;
}

// No step here waits for the last, as it would in a loop over the distinct values.
static Ref match_result(Emitter *e, const IrInst *inst) {
  Code *code = e->code;
  Ref values = vector_of(e, inst->args[1]), table = spill(e, 0, values), peers = variable(code, LLVMTypeOf(values));
  Ref zero = LLVMConstNull(LLVMTypeOf(values));
  write_variable(code, peers, zero);
  EMIT_EACH_LANE (e, loop) {
    Ref own = splat(code, load(code, code->i32, element_at(code, code->i32, table, loop.lane)), WARP_SIZE);
    Ref bit = splat(code, binary(code, LLVMShl, int32(code, 1), resize(code, loop.lane, code->i32, false)), WARP_SIZE);
    Ref found = choose(code, compare(code, LLVMIntEQ, values, own), bit, zero);
    write_variable(code, peers, binary(code, LLVMOr, read_variable(code, peers), found));
  }
  return binary(code, LLVMAnd, read_variable(code, peers), vector_of(e, inst->args[0]));
}

static Ref reduce_over(Emitter *e, const IrInst *inst, Ref mask) {
  return reduce_lanes(e->code, inst->mode - IR_SHUFFLE_REDUCE, vector_of(e, inst->args[1]), mask);
}

// One reduction for each set of members that the lanes name.
static Ref reduce_result(Emitter *e, const IrInst *inst) {
  Code *code = e->code;
  if (shape_is_uniform(shape_of(e, inst->args[0]))) return splat(code, reduce_over(e, inst, e->mask), WARP_SIZE);
  Ref members = vector_of(e, inst->args[0]), rest = variable(code, code->i32);
  Ref totals = variable(code, LLVMTypeOf(members));
  write_variable(code, totals, vector_of(e, inst->args[1]));
  write_variable(code, rest, active_bits(e));
  Label top = new_label(code), done = new_label(code);
  jump(code, top);
  place_label(code, top);
  Ref first = INTRINSIC(code, "llvm.cttz", read_variable(code, rest), constant_int(code->i1, 1));
  Ref key = LLVMBuildExtractElement(code->builder, members, first, "");
  Ref group = binary(code, LLVMAnd, active_mask(e), compare(code, LLVMIntEQ, members, splat(code, key, WARP_SIZE)));
  Ref total = splat(code, reduce_over(e, inst, group), WARP_SIZE);
  write_variable(code, totals, choose(code, group, total, read_variable(code, totals)));
  write_variable(code, rest, binary(code, LLVMXor, read_variable(code, rest), mask_to_bits(code, group)));
  branch(code, compare_int(code, LLVMIntNE, read_variable(code, rest), 0), top, done);
  place_label(code, done);
  return read_variable(code, totals);
}

Ref collective_result(Emitter *e, const IrInst *inst) {
  if (inst->op == IR_SHUFFLE)
    return inst->mode < IR_SHUFFLE_MATCH    ? shuffle_result(e, inst)
           : inst->mode == IR_SHUFFLE_MATCH ? match_result(e, inst)
                                            : reduce_result(e, inst);
  return binary(e->code, LLVMAnd, splat(e->code, vote_bits(e, vector_of(e, inst->args[1])), WARP_SIZE),
                vector_of(e, inst->args[0]));
}

// The lanes of a vector are always in step, so a syncwarp has nothing to do.
void emit_collective(Emitter *e, const IrInst *inst) {
  if (inst->op == IR_BALLOT && shape_is_uniform(shape_of(e, inst)))
    define_scalar(e, inst,
                  binary(e->code, LLVMAnd, vote_bits(e, vector_of(e, inst->args[1])), scalar_of(e, inst->args[0])));
  else if (inst->op != IR_SYNCWARP) define_vector(e, inst, collective_result(e, inst));
}
