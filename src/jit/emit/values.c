// Values in each of their shapes, and the conversions between them.
#include "jit/emit/emit.h"

Type scalar_type(Emitter *e, IrType type) {
  if (type == IR_F32) return LLVMFloatTypeInContext(e->code->context);
  return type == IR_F64 ? LLVMDoubleTypeInContext(e->code->context) : int_type(e->code, ir_bits(type));
}

Type vector_type(Emitter *e, IrType type) { return LLVMVectorType(scalar_type(e, type), e->width); }

unsigned part_count(const Shape *shape) {
  switch (shape->kind) {
  case SHAPE_RUNS: return shape_is_known(shape) ? 0 : shape->width / shape->run * (1U + shape->wrap_count);
  case SHAPE_INDEXED: return 2;
  case SHAPE_SUMMARY: return 3;
  default: return 1;
  }
}

Type part_type(Emitter *e, const Value *value, unsigned part) {
  switch (value->shape->kind) {
  case SHAPE_RUNS: return part % (1U + value->shape->wrap_count) ? e->code->i32 : scalar_type(e, value->type);
  case SHAPE_INDEXED: return part ? vector_type(e, IR_I32) : e->code->i64;
  default: return part ? e->code->i1 : vector_type(e, value->type);
  }
}

static unsigned first_part(const Shape *shape, unsigned lane) {
  INVARIANT(shape->run);
  return lane / shape->run * (1U + shape->wrap_count);
}
Ref *run_parts(Value *value, unsigned lane) { return &value->parts[first_part(value->shape, lane)]; }

static Ref wrap_start(const Value *value, unsigned wrap, unsigned lane) {
  return value->parts[first_part(value->shape, lane) + 1 + wrap];
}

// `start` and `step` are both scalars or both vectors.
static Ref scaled_error(Code *code, const Wrap *wrap, Ref start, Ref step) {
  Ref wrapped = resize(code, binary(code, LLVMAdd, start, step), code->i64, wrap->is_signed);
  Ref straight =
      binary(code, LLVMAdd, resize(code, start, code->i64, wrap->is_signed), resize(code, step, code->i64, true));
  return binary_int(code, LLVMMul, binary(code, LLVMSub, wrapped, straight), wrap->scale);
}

Ref wrap_error(Emitter *e, const Value *value, unsigned wrap, unsigned lane, Ref step) {
  return scaled_error(e->code, &value->shape->wraps[wrap], wrap_start(value, wrap, lane), step);
}

Ref never_wraps(Emitter *e, const Value *value) {
  Code *code = e->code;
  const Shape *shape = value->shape;
  Ref safe = constant_int(code->i1, 1);
  for (unsigned i = 0; i < shape->wrap_count; i++)
    for (unsigned leader = 0; leader < e->width; leader += shape->run) {
      const Wrap *wrap = &shape->wraps[i];
      int64_t steps[WARP_SIZE] = {0};
      for (unsigned lane = 0; lane < shape->run; lane++) steps[lane] = wrap->steps[leader + lane];
      Steps range = steps_between(steps, shape->run);
      Ref lowest =
          binary_int(code, LLVMAdd, wrap_start(value, i, leader), (uint64_t)range.least + (wrap->is_signed << 31));
      safe = binary(code, LLVMAnd, safe,
                    compare_int(code, LLVMIntULE, lowest, UINT32_MAX - (uint64_t)(range.most - range.least)));
    }
  return safe;
}

Ref in_lane(Emitter *e, const Value *value, unsigned lane) {
  const Shape *shape = value->shape;
  if (shape_is_known(shape))
    return LLVMConstBitCast(constant_int(int_type(e->code, shape->bits), shape->offsets[lane]),
                            scalar_type(e, value->type));
  Ref result = binary_int(e->code, LLVMAdd, value->parts[first_part(shape, lane)],
                          (uint64_t)shape_step(shape, lane & -shape->run, lane));
  for (unsigned i = 0; i < shape->wrap_count; i++)
    if (shape->wraps[i].steps[lane])
      result = binary(e->code, LLVMAdd, result,
                      wrap_error(e, value, i, lane, int32(e->code, (uint64_t)shape->wraps[i].steps[lane])));
  return result;
}

// Gives each lane its run's part number `part`.
static Ref spread_runs(Emitter *e, const Value *value, unsigned part) {
  const Shape *shape = value->shape;
  Ref pieces[MAX_RUNS];
  for (unsigned lane = 0; lane < e->width; lane += shape->run) {
    Ref scalar = value->parts[first_part(shape, lane) + part];
    pieces[lane / shape->run] =
        splat(e->code, value->type == IR_I1 ? resize(e->code, scalar, e->code->i32, true) : scalar, shape->run);
  }
  Ref whole = concatenate(e->code, pieces, e->width / shape->run);
  return value->type == IR_I1 ? compare_int(e->code, LLVMIntSLT, whole, 0) : whole;
}

static Ref runs_as_vector(Emitter *e, const Value *value) {
  Code *code = e->code;
  const Shape *shape = value->shape;
  Type bits = int_type(code, shape->bits);
  if (shape_is_known(shape))
    return LLVMConstBitCast(constant_vector(bits, shape->offsets, e->width), vector_type(e, value->type));
  uint64_t steps[WARP_SIZE];
  for (unsigned lane = 0; lane < e->width; lane++) steps[lane] = (uint64_t)shape_step(shape, lane & -shape->run, lane);
  Ref result = spread_runs(e, value, 0), offsets = constant_vector(bits, steps, e->width);
  if (!LLVMIsNull(offsets)) result = binary(code, LLVMAdd, result, offsets);
  for (unsigned i = 0; i < shape->wrap_count; i++) {
    for (unsigned lane = 0; lane < e->width; lane++) steps[lane] = (uint64_t)shape->wraps[i].steps[lane];
    Ref error =
        scaled_error(code, &shape->wraps[i], spread_runs(e, value, 1 + i), constant_vector(code->i32, steps, e->width));
    result = binary(code, LLVMAdd, result, error);
  }
  return result;
}

static Ref indexed_as_vector(Emitter *e, const Value *value) {
  Code *code = e->code;
  Ref result = resize(code, value->parts[1], code->i64, value->shape->index_signed);
  if (value->shape->scale != 1) result = binary_int(code, LLVMMul, result, value->shape->scale);
  return LLVMIsNull(value->parts[0]) ? result : binary(code, LLVMAdd, splat(code, value->parts[0], e->width), result);
}

Ref as_vector(Emitter *e, Value *value) {
  if (value->vector) return value->vector;
  if (value->shape->kind == SHAPE_RUNS) return value->vector = runs_as_vector(e, value);
  return value->vector = value->shape->kind == SHAPE_INDEXED ? indexed_as_vector(e, value) : value->parts[0];
}

unsigned inherit_wraps(Emitter *e, Value *to, unsigned lane, const Value *from, unsigned count) {
  for (unsigned i = 0; i < from->shape->wrap_count && count < to->shape->wrap_count; i++) {
    const Wrap *wrap = &from->shape->wraps[i];
    if (wrap_matters(wrap, e->width, to->shape->run))
      run_parts(to, lane)[++count] =
          binary_int(e->code, LLVMAdd, wrap_start(from, i, lane), (uint64_t)wrap->steps[lane]);
  }
  return count;
}

Value reshape(Emitter *e, Value *value, const Shape *shape) {
  if (value->shape == shape) return *value;
  Value result = {.shape = shape, .type = value->type};
  if (shape->kind != SHAPE_RUNS) result.parts[0] = as_vector(e, value);
  if (shape->kind == SHAPE_SUMMARY) summarise(e, value, &result.parts[1], &result.parts[2]);
  for (unsigned lane = 0; shape->kind == SHAPE_RUNS && lane < e->width; lane += shape->run) {
    *run_parts(&result, lane) = in_lane(e, value, lane);
    inherit_wraps(e, &result, lane, value, 0);
  }
  return result;
}
