// Calls, of the machine and between functions. Results, and arguments that are scalars, travel as the host's ABI says.
#include "jit/debug/debug.h"

enum { EIGHTBYTE = 8, REGISTER_RESULT_BYTES = 16, MAX_TYPES_CLASSIFIED = 256 };

Ref step_pointer(Stepper *s, const void *pointer) { return int64(s->code, (uintptr_t)pointer); }

static Ref field(Stepper *s, size_t offset) { return advance_by(s->code, s->machine, (int64_t)offset); }
Ref step_field(Stepper *s, Type type, size_t offset) { return load(s->code, type, field(s, offset)); }

Ref step_hook(Stepper *s, size_t hook, Type result, unsigned count, Ref *arguments) {
  Type parameters[8];
  for (unsigned i = 0; i < count; i++) parameters[i] = LLVMTypeOf(arguments[i]);
  Type type = LLVMFunctionType(result ? result : LLVMVoidTypeInContext(s->code->context), parameters, count, false);
  return LLVMBuildCall2(s->code->builder, type, step_field(s, s->code->pointer, hook), arguments, count, "");
}

static bool is_float(const DebugType *type) { return type->tag == DW_TAG_base_type && type->encoding == DW_ATE_float; }

// Which kind of register each half of a result takes under System V's rules. Under others the code is still right, and
// only a debugger's idea of what a function returned may be wrong.
typedef struct Classes {
  bool floats[2], integers[2];
  unsigned types_seen; // Damaged DWARF may have a type that holds itself.
} Classes;

static void classify(const DebugType *type, uint64_t offset, Classes *classes) {
  type = debug_plain_type(type);
  if (!type || offset >= REGISTER_RESULT_BYTES || ++classes->types_seen > MAX_TYPES_CLASSIFIED) return;
  if (type->tag == DW_TAG_array_type) {
    for (uint64_t i = 0; i < min_u64(type->count, REGISTER_RESULT_BYTES); i++)
      classify(type->target, offset + i * (type->size / type->count), classes);
  } else if (type->tag == DW_TAG_structure_type || type->tag == DW_TAG_class_type || type->tag == DW_TAG_union_type) {
    VEC_EACH (member, &type->members) classify(member.type, offset + member.bit_offset / 8, classes);
  } else {
    for (uint64_t at = offset; at < min_u64(offset + type->size, REGISTER_RESULT_BYTES); at++)
      (is_float(type) ? classes->floats : classes->integers)[at / EIGHTBYTE] = true;
  }
}

// Results lie one after another, as the bytes of the source's value do.
static uint32_t result_offset(const IrFunction *function, uint64_t index) {
  uint32_t offset = 0;
  for (uint32_t i = 0; i < index; i++) offset += (uint32_t)max_u64(ir_bytes(function->results.at[i]), 1);
  return offset;
}

static const DebugScope *source_of(const IrFunction *function) {
  return function->debug ? function->debug->scope : NULL;
}

static Results plan_results(Stepper *s, const IrFunction *function) {
  Code *code = s->code;
  const DebugType *type = source_of(function) ? debug_plain_type(source_of(function)->type) : NULL;
  uint32_t bytes = (uint32_t)align_up(result_offset(function, function->results.count), EIGHTBYTE);
  if (!bytes && type && type->members.count && function->parameters.count && function->parameters.at[0] == IR_I64) {
    *slot_for(s, &s->by_reference, type) = s;
    return (Results){RESULTS_BEHIND_ARGUMENT, 0, code->i64};
  }
  if (!bytes) return (Results){RESULTS_NONE, 0, LLVMVoidTypeInContext(code->context)};
  if (bytes > REGISTER_RESULT_BYTES) return (Results){RESULTS_IN_MEMORY, bytes, code->pointer};
  Classes classes = {0};
  classify(type, 0, &classes);
  Type parts[2];
  for (int i = 0; i < 2; i++) parts[i] = step_type(s, classes.floats[i] && !classes.integers[i] ? IR_F64 : IR_I64);
  return (Results){RESULTS_IN_REGISTERS, bytes,
                   bytes == EIGHTBYTE ? parts[0] : LLVMStructTypeInContext(code->context, parts, 2, false)};
}

static void pass_floats_as_such(Stepper *s, const IrFunction *function, Type *parameters) {
  uint32_t count = 0, next = 0;
  VEC_EACH (variable, &source_of(function)->variables) count += variable->parameter;
  if (count != function->parameters.count) return;
  VEC_EACH (variable, &source_of(function)->variables) {
    if (!variable->parameter) continue;
    const DebugType *type = debug_plain_type(variable->type);
    unsigned bytes = ir_bytes(function->parameters.at[next]);
    if (type && is_float(type) && type->size == bytes && bytes >= sizeof(float))
      parameters[next] = step_type(s, bytes == sizeof(float) ? IR_F32 : IR_F64);
    next++;
  }
}

void step_declare(Stepper *s, const IrFunction *function) {
  Code *code = s->arithmetic.code = s->code;
  Results results = s->results[function->id] = plan_results(s, function);
  uint32_t hidden = results.kind == RESULTS_IN_MEMORY, count = hidden + function->parameters.count;
  Type *parameters = (Type *)NEW_ARRAY(s->arena, Type, count + 1);
  parameters[0] = code->pointer;
  VEC_EACH (type, &function->parameters) parameters[hidden + type_index] = step_type(s, type);
  if (source_of(function)) pass_floats_as_such(s, function, parameters + hidden);
  // The program's own function may have the name of one that the code calls, such as `floor`.
  bool is_taken = !strncmp(function->name, "heddle_", strlen("heddle_")) || (function->id && *function->name != '_');
  const char *name = is_taken ? arena_format(s->arena, "%s.device", function->name) : function->name;
  Ref declared = s->functions[function->id] = add_function(code, name, results.type, count, parameters);
  LLVMAddTargetDependentFunctionAttr(declared, "frame-pointer", "all");
}

void step_enter(Stepper *s) {
  Code *code = s->code;
  uint32_t hidden = s->results[s->function->id].kind == RESULTS_IN_MEMORY;
  IR_EACH_INST (inst, s->function->blocks.at[0])
    if (inst->op == IR_ARGUMENT) {
      Ref argument = LLVMGetParam(code->function, hidden + (unsigned)inst->index);
      step_define(s, inst, cast(code, LLVMBitCast, argument, step_type(s, inst->type)));
    }
  Ref call = s->function->id ? step_field(s, code->i64, offsetof(SteppedMachine, call)) : int64(code, 0);
  Ref local = step_hook(s, HOOK(enter), code->i32, ARGUMENTS(step_pointer(s, s->function), call));
  Ref generic = binary_int(code, LLVMAdd, resize(code, local, code->i64, false), IR_LOCAL_WINDOW);
  write_variable(code, s->frame, cast(code, LLVMIntToPtr, generic, code->pointer));
}

static Ref new_buffer(Stepper *s, uint32_t bytes) {
  return variable(s->code, LLVMArrayType2(s->code->i64, bytes / EIGHTBYTE));
}

void step_call(Stepper *s, const IrInst *call) {
  Code *code = s->code;
  Ref callee = s->functions[call->callee->id], *arguments = (Ref *)NEW_ARRAY(s->arena, Ref, call->arg_count + 1);
  Results results = s->results[call->callee->id];
  uint32_t count = 0;
  if (results.bytes) s->received = new_buffer(s, results.bytes);
  if (results.kind == RESULTS_IN_MEMORY) arguments[count++] = s->received;
  for (uint32_t i = 0; i < call->arg_count; i++, count++)
    arguments[count] = cast(code, LLVMBitCast, step_value(s, call->args[i]), LLVMTypeOf(LLVMGetParam(callee, count)));
  store(code, field(s, offsetof(SteppedMachine, call)), step_pointer(s, call));
  Ref value = LLVMBuildCall2(code->builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
  if (results.kind == RESULTS_IN_REGISTERS) write_variable(code, s->received, value);
}

void step_builtin(Stepper *s, const IrInst *builtin) {
  Code *code = s->code;
  if (!s->buffer) s->buffer = new_buffer(s, IR_MAX_BUILTIN_VALUES * EIGHTBYTE);
  for (uint32_t i = 0; i < builtin->arg_count; i++)
    store(code, advance_by(code, s->buffer, (int64_t)i * EIGHTBYTE),
          step_widen(s, step_value(s, builtin->args[i]), code->i64));
  step_hook(s, HOOK(builtin), NULL, ARGUMENTS(step_pointer(s, builtin), s->buffer));
  s->received = s->buffer;
}

static Type stored_as(Stepper *s, IrType type) { return int_type(s->code, (unsigned)max_u64(ir_bits(type), 8)); }

Ref step_result(Stepper *s, const IrInst *result) {
  const IrInst *source = result->args[0];
  uint64_t offset = source->op == IR_CALL ? result_offset(source->callee, result->index) : result->index * EIGHTBYTE;
  Ref bits = load(s->code, stored_as(s, result->type), advance_by(s->code, s->received, (int64_t)offset));
  return step_narrow(s, bits, result->type);
}

void step_return(Stepper *s, const IrInst *inst) {
  Code *code = s->code;
  Results results = s->results[s->function->id];
  Ref buffer = results.kind == RESULTS_IN_REGISTERS ? new_buffer(s, results.bytes)
               : results.kind != RESULTS_NONE       ? LLVMGetParam(code->function, 0)
                                                    : NULL;
  for (uint32_t i = 0; i < inst->arg_count; i++)
    store(code, advance_by(code, buffer, result_offset(s->function, i)),
          step_widen(s, step_value(s, inst->args[i]), stored_as(s, inst->args[i]->type)));
  step_hook(s, HOOK(leave), NULL, 0, NULL);
  if (!buffer) LLVMBuildRetVoid(code->builder);
  else if (results.kind != RESULTS_IN_REGISTERS) LLVMBuildRet(code->builder, buffer);
  else LLVMBuildRet(code->builder, LLVMBuildLoad2(code->builder, results.type, buffer, ""));
}
