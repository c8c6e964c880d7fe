// Emits one operation in the shape that the plan gave it.
#include <stddef.h>

#include "builtins/builtins.h"
#include "jit/emit/emit.h"

static void emit_in_run(Emitter *e, const IrInst *inst, Value *result, unsigned lane) {
  Ref operands[3] = {0}, *parts = run_parts(result, lane);
  Hope hope = hope_for(e->function, inst);
  if (hope.kind == HOPE_OPERAND) {
    parts[0] = in_lane(e, value_of(e, inst->args[hope.operand]), lane);
    return;
  }
  for (uint32_t i = 0; i < inst->arg_count; i++) operands[i] = in_lane(e, value_of(e, inst->args[i]), lane);
  parts[0] = emit_arithmetic(e, inst, operands);
  if (!result->shape->wrap_count) return;
  if (inst->op == IR_ZEXT || inst->op == IR_SEXT) {
    parts[1] = operands[0];
  } else if (inst->op == IR_SELECT) {
    Value if_false = *result;
    inherit_wraps(e, result, lane, value_of(e, inst->args[1]), 0);
    inherit_wraps(e, &if_false, lane, value_of(e, inst->args[2]), 0);
    for (unsigned i = 1; i <= result->shape->wrap_count; i++)
      parts[i] = choose(e->code, operands[0], parts[i], run_parts(&if_false, lane)[i]);
  } else {
    inherit_wraps(e, result, lane, value_of(e, inst->args[1]),
                  inherit_wraps(e, result, lane, value_of(e, inst->args[0]), 0));
  }
}

static void emit_indexed(Emitter *e, const IrInst *inst, Value *result) {
  if (inst->arg_count == 1) {
    result->parts[0] = int64(e->code, 0);
    result->parts[1] = resize(e->code, vector_of(e, inst->args[0]), e->code->i32, inst->op == IR_SEXT);
    return;
  }
  Ref operands[3] = {0};
  for (int i = 0; i < 2; i++) {
    const Value *operand = value_of(e, inst->args[i]);
    if (operand->shape->kind == SHAPE_INDEXED) result->parts[1] = operand->parts[1];
    operands[i] = operand->shape->kind == SHAPE_INDEXED ? operand->parts[0] : in_lane(e, operand, 0);
  }
  result->parts[0] = emit_arithmetic(e, inst, operands);
}

static void emit_evaluated(Emitter *e, const IrInst *inst) {
  Value result = {.shape = shape_of(e, inst), .type = inst->type};
  Ref operands[3] = {0};
  switch (result.shape->kind) {
  case SHAPE_RUNS:
    for (unsigned lane = 0; !shape_is_known(result.shape) && lane < e->width; lane += result.shape->run)
      emit_in_run(e, inst, &result, lane);
    break;
  case SHAPE_INDEXED: emit_indexed(e, inst, &result); break;
  case SHAPE_SUMMARY: result = emit_summary(e, inst); break;
  default:
    for (uint32_t i = 0; i < inst->arg_count; i++) operands[i] = vector_of(e, inst->args[i]);
    result.parts[0] = emit_arithmetic(e, inst, operands);
  }
  define(e, inst, result);
}

static Ref special_value(Emitter *e, IrSpecial special) {
  Type i32 = e->code->i32;
  if (special >= IR_BLOCK_X && special <= IR_BLOCK_Z)
    return read_field(e, i32, e->block, offsetof(Block, index) + sizeof(uint32_t) * (special - IR_BLOCK_X));
  if (special >= IR_BLOCK_SIZE_X && special <= IR_BLOCK_SIZE_Z)
    return read_field(e, i32, e->launch, offsetof(Launch, block_size) + sizeof(uint32_t) * (special - IR_BLOCK_SIZE_X));
  switch (special) {
  case IR_THREAD_RANK: return e->first_thread;
  case IR_MULTIPROCESSOR: return read_field(e, i32, e->block, offsetof(Block, multiprocessor));
  case IR_MULTIPROCESSOR_COUNT: return read_field(e, i32, e->launch, offsetof(Launch, multiprocessor_count));
  case IR_DYNAMIC_SHARED_BYTES: return read_field(e, i32, e->launch, offsetof(Launch, dynamic_shared_bytes));
  case IR_WORKSPACE_LOW:
  case IR_WORKSPACE_HIGH:
    return read_field(e, i32, e->launch, offsetof(Launch, workspace) + sizeof(uint32_t) * (special - IR_WORKSPACE_LOW));
  case IR_LAUNCH_NUMBER: return read_field(e, i32, e->launch, offsetof(Launch, number));
  default:
    return read_field(e, i32, e->launch, offsetof(Launch, grid_size) + sizeof(uint32_t) * (special - IR_GRID_SIZE_X));
  }
}

static void emit_special(Emitter *e, const IrInst *inst) {
  Ref value = special_value(e, inst->mode);
  if (inst->mode != IR_THREAD_RANK || shape_of(e, inst)->kind == SHAPE_RUNS) define_scalar(e, inst, value);
  else define_vector(e, inst, binary(e->code, LLVMAdd, splat(e->code, value, e->width), lane_numbers(e)));
}

// Only the parameters' conversions come this far, since only their address is not a constant.
static void emit_parameter_conversion(Emitter *e, const IrInst *inst) {
  Code *code = e->code;
  Ref start = splat(code, cast(code, LLVMPtrToInt, e->parameters, code->i64), e->width),
      address = vector_of(e, inst->args[0]);
  if (inst->op == IR_TO_GENERIC)
    define_vector(e, inst, binary(code, LLVMAdd, start, resize(code, address, code->i64, true)));
  else define_vector(e, inst, resize(code, binary(code, LLVMSub, address, start), code->i32, false));
}

static void emit_builtin(Emitter *e, const IrInst *inst) {
  Code *code = e->code;
  Ref columns = scratch(e, SCRATCH_COLUMNS);
  count_slow_path(e, inst->mode == IR_BUILTIN_TEXTURE ? "texture" : "builtin");
  for (uint32_t i = 0; i < inst->arg_count; i++)
    store(code, advance_by(code, columns, i * (int64_t)sizeof(Column)), vector_of(e, inst->args[i]));
  Ref results = advance_by(code, columns, inst->arg_count * (int64_t)sizeof(Column));
  call_native(
      code, "native_builtin",
      ARGUMENTS(int32(code, inst->mode), int64(code, inst->bits), lanes_struct(e), active_bits(e), columns, results));
  for (const IrInst *result = inst->next; result->op == IR_RESULT; result = result->next)
    define_vector(
        e, result,
        load(code, vector_type(e, result->type), advance_by(code, results, (int64_t)(result->index * sizeof(Column)))));
}

static void emit_address(Emitter *e, const IrInst *inst) {
  Code *code = e->code;
  if (inst->op == IR_SYMBOL) {
    Ref symbols = read_field(e, code->pointer, e->launch, offsetof(Launch, symbols));
    define_scalar(e, inst, read_field(e, code->i64, symbols, inst->index * sizeof(uint64_t)));
  } else {
    define_scalar(e, inst,
                  binary_int(code, LLVMAdd, inst->object->space == IR_SPACE_SHARED ? int32(code, 0) : e->stack,
                             inst->object->offset));
  }
}

static void emit_clock(Emitter *e, const IrInst *inst) {
  call_native(e->code, "native_clock", ARGUMENTS(e->block, int32(e->code, inst->mode), scratch(e, 0)));
  define_scalar(e, inst, load(e->code, e->code->i64, scratch(e, 0)));
}

// Selecting a block's instructions takes more than linear time. An optimiser would only join the blocks again.
static void end_long_block(Code *code, const IrInst *inst) {
  enum { LONGEST_BLOCK = 32 };
  if (!code->is_unoptimised || inst->id % LONGEST_BLOCK != LONGEST_BLOCK - 1) return;
  Label next = new_label(code);
  jump(code, next);
  place_label(code, next);
}

void emit_operation(Emitter *e, const IrInst *inst) {
  end_long_block(e->code, inst);
  e->place = inst->place;
  bool from_elsewhere =
      suspends(e->plan, inst) || inst->op == IR_ARGUMENT || (inst->op == IR_RESULT && inst->args[0]->op == IR_CALL);
  if (from_elsewhere) e->hooks->resume(e, inst);
  else if (ir_has(inst, IR_EVALUATES)) emit_evaluated(e, inst);
  else if (ir_has(inst, IR_COLLECTIVE)) emit_collective(e, inst);
  else switch (inst->op) {
    case IR_SPECIAL: emit_special(e, inst); break;
    case IR_CLOCK: emit_clock(e, inst); break;
    case IR_SYMBOL:
    case IR_OBJECT: emit_address(e, inst); break;
    case IR_TO_GENERIC:
    case IR_FROM_GENERIC: emit_parameter_conversion(e, inst); break;
    case IR_LOAD:
    case IR_STORE: emit_access(e, inst); break;
    case IR_ATOMIC: emit_atomic(e, inst); break;
    case IR_FENCE: emit_fence(e, inst->scope == IR_SCOPE_BLOCK ? IR_RELAXED : inst->order); break;
    case IR_ACTIVEMASK: define_scalar(e, inst, active_bits(e)); break;
    case IR_BUILTIN: emit_builtin(e, inst); break;
    case IR_RESULT: // Its load or builtin has defined it.
    case IR_SLEEP: break;
    default: fail(ERROR_INTERNAL, "the JIT cannot emit %s. This is a bug in Heddle", ir_ops[inst->op].name);
    }
}
