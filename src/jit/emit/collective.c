// Warp operations whose members are all here: each is either active, or has exited or is about to.
#include "jit/emit/emit.h"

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
  return intrinsic(code, length_of(values) == 16 ? "llvm.x86.avx512.permvar.si.512" : "llvm.x86.avx2.permd", 0, NULL,
                   ARGUMENTS(values, indices));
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
  unsigned length = code->register_bytes / 4, count = WARP_SIZE / length;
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
  if (e->plan->cpu == JIT_CPU_BASELINE) return permute_in_memory(e, values, as_vector(e, sources));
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

Ref collective_result(Emitter *e, const IrInst *inst) {
  if (inst->op == IR_SHUFFLE) return shuffle_result(e, inst);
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
