#include "jit/emit/llvm.h"

#include <string.h>

#include "base/bits.h"

Ref add_function(Code *code, const char *name, Type result, unsigned parameter_count, Type *parameters) {
  Ref function = LLVMAddFunction(code->module, name, LLVMFunctionType(result, parameters, parameter_count, false));
  unsigned never_unwinds = LLVMGetEnumAttributeKindForName("nounwind", strlen("nounwind"));
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                          LLVMCreateEnumAttribute(code->context, never_unwinds, 0));
  return function;
}

void begin_function(Code *code, Ref function) {
  code->function = function;
  LLVMSetLinkage(function, LLVMInternalLinkage);
  Label prologue = new_label(code), body = new_label(code);
  place_label(code, prologue);
  LLVMPositionBuilderBefore(code->prologue, LLVMBuildBr(code->builder, body));
  place_label(code, body);
}

static bool is_vector(Type type) { return LLVMGetTypeKind(type) == LLVMVectorTypeKind; }
unsigned length_of(Ref value) { return is_vector(LLVMTypeOf(value)) ? LLVMGetVectorSize(LLVMTypeOf(value)) : 0; }
Type element_of(Type type) { return is_vector(type) ? LLVMGetElementType(type) : type; }
Type type_like(Type element, Ref model) {
  return length_of(model) ? LLVMVectorType(element, length_of(model)) : element;
}
Type int_type(Code *code, unsigned bits) { return LLVMIntTypeInContext(code->context, bits); }

static Ref constant_splat(Type type, Ref element) {
  if (!is_vector(type)) return element;
  Ref elements[MAX_VECTOR_LENGTH];
  for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) elements[i] = element;
  return LLVMConstVector(elements, LLVMGetVectorSize(type));
}

Ref constant_int(Type type, uint64_t value) {
  Type element = element_of(type);
  return constant_splat(type, LLVMConstInt(element, value & low_bits(LLVMGetIntTypeWidth(element)), false));
}

Ref constant_float(Type type, double value) { return constant_splat(type, LLVMConstReal(element_of(type), value)); }

Ref constant_vector(Type element, const uint64_t *values, unsigned length) {
  Ref elements[MAX_VECTOR_LENGTH];
  for (unsigned i = 0; i < length; i++) elements[i] = constant_int(element, values[i]);
  return LLVMConstVector(elements, length);
}

Ref constant_table(Code *code, Ref contents) {
  Ref table = LLVMAddGlobal(code->module, LLVMTypeOf(contents), "table");
  LLVMSetInitializer(table, contents);
  LLVMSetGlobalConstant(table, true);
  LLVMSetLinkage(table, LLVMPrivateLinkage);
  LLVMSetUnnamedAddress(table, LLVMGlobalUnnamedAddr);
  return table;
}

Ref binary(Code *code, LLVMOpcode op, Ref a, Ref b) {
  return from_stored(code, LLVMBuildBinOp(code->builder, op, to_stored(code, a), to_stored(code, b), ""),
                     LLVMTypeOf(a));
}

Ref binary_int(Code *code, LLVMOpcode op, Ref a, uint64_t b) {
  return op == LLVMAdd && !b ? a : binary(code, op, a, constant_int(LLVMTypeOf(a), b));
}

Ref invert(Code *code, Ref value) { return binary_int(code, LLVMXor, value, UINT64_MAX); }
Ref compare(Code *code, LLVMIntPredicate predicate, Ref a, Ref b) {
  return LLVMBuildICmp(code->builder, predicate, a, b, "");
}

Ref compare_int(Code *code, LLVMIntPredicate predicate, Ref a, uint64_t b) {
  return compare(code, predicate, a, constant_int(LLVMTypeOf(a), b));
}

Ref compare_floats(Code *code, LLVMRealPredicate predicate, Ref a, Ref b) {
  return LLVMBuildFCmp(code->builder, predicate, a, b, "");
}
Ref choose(Code *code, Ref condition, Ref if_true, Ref if_false) {
  return LLVMBuildSelect(code->builder, condition, if_true, if_false, "");
}
Ref cast(Code *code, LLVMOpcode op, Ref value, Type element) {
  return LLVMBuildCast(code->builder, op, value, type_like(element, value), "");
}

Ref resize(Code *code, Ref value, Type element, bool is_signed) {
  return LLVMBuildIntCast2(code->builder, value, type_like(element, value), is_signed, "");
}

static unsigned element_bytes(Code *code, Type type) {
  return (unsigned)LLVMABISizeOfType(LLVMGetModuleDataLayout(code->module), element_of(type));
}

Ref as_bits(Code *code, Ref value) {
  if (LLVMGetTypeKind(element_of(LLVMTypeOf(value))) == LLVMIntegerTypeKind) return value;
  return cast(code, LLVMBitCast, value, int_type(code, 8 * element_bytes(code, LLVMTypeOf(value))));
}

Ref splat(Code *code, Ref scalar, unsigned length) {
  Ref empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), length));
  Ref first = LLVMBuildInsertElement(code->builder, empty, scalar, int32(code, 0), "");
  return LLVMBuildShuffleVector(code->builder, first, empty, LLVMConstNull(LLVMVectorType(code->i32, length)), "");
}

Ref extract(Code *code, Ref vector, unsigned index) {
  return LLVMBuildExtractElement(code->builder, vector, int32(code, index), "");
}

static Ref shuffle(Code *code, Ref a, Ref b, const int *sources, unsigned length) {
  uint64_t indices[MAX_VECTOR_LENGTH];
  bool is_identity = length == length_of(a);
  for (unsigned i = 0; i < length; i++) {
    indices[i] = sources[i] < 0 ? length_of(a) : (unsigned)sources[i];
    is_identity &= indices[i] == i;
  }
  return is_identity ? a : LLVMBuildShuffleVector(code->builder, a, b, constant_vector(code->i32, indices, length), "");
}

Ref permute(Code *code, Ref vector, const int *sources, unsigned length) {
  return shuffle(code, vector, LLVMConstNull(LLVMTypeOf(vector)), sources, length);
}

static Ref slice_of_pair(Code *code, Ref a, Ref b, unsigned first, unsigned length) {
  int sources[MAX_VECTOR_LENGTH];
  for (unsigned i = 0; i < length; i++) sources[i] = (int)(first + i);
  return shuffle(code, a, b, sources, length);
}

Ref slice(Code *code, Ref vector, unsigned first, unsigned length) {
  return slice_of_pair(code, vector, LLVMGetPoison(LLVMTypeOf(vector)), first, length);
}

Ref concatenate(Code *code, Ref *pieces, unsigned count) {
  for (; count > 1; count = (count + 1) / 2)
    for (size_t i = 0; i < count; i += 2) {
      Ref second = i + 1 < count ? pieces[i + 1] : LLVMConstNull(LLVMTypeOf(pieces[i]));
      pieces[i / 2] = slice_of_pair(code, pieces[i], second, 0, 2 * length_of(second));
    }
  return pieces[0];
}

Ref intrinsic(Code *code, const char *name, unsigned overload_count, Type *overloads, unsigned count, Ref *arguments) {
  Ref callee =
      LLVMGetIntrinsicDeclaration(code->module, LLVMLookupIntrinsicID(name, strlen(name)), overloads, overload_count);
  return LLVMBuildCall2(code->builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
}

void call_native(Code *code, const char *name, unsigned count, Ref *arguments) {
  Ref callee = LLVMGetNamedFunction(code->module, name);
  if (!callee) {
    Type parameters[8];
    for (unsigned i = 0; i < count; i++) parameters[i] = LLVMTypeOf(arguments[i]);
    callee = add_function(code, name, LLVMVoidTypeInContext(code->context), count, parameters);
  }
  LLVMBuildCall2(code->builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
}

uint32_t reserve(Code *code, uint32_t *size, Type type) {
  uint64_t bytes = LLVMABISizeOfType(LLVMGetModuleDataLayout(code->module), type);
  uint32_t offset = (uint32_t)align_up(*size, min_u64(bytes & -bytes, 64));
  *size = offset + (uint32_t)bytes;
  return offset;
}

Ref variable(Code *code, Type type) { return LLVMBuildAlloca(code->prologue, type, ""); }
Ref read_variable(Code *code, Ref variable) {
  return LLVMBuildLoad2(code->builder, LLVMGetAllocatedType(variable), variable, "");
}
void write_variable(Code *code, Ref variable, Ref value) { LLVMBuildStore(code->builder, value, variable); }

Ref element_at(Code *code, Type element, Ref pointer, Ref index) {
  return LLVMBuildGEP2(code->builder, element, pointer, &index, 1, "");
}
Ref advance(Code *code, Ref pointer, Ref offset) { return element_at(code, code->i8, pointer, offset); }
Ref advance_by(Code *code, Ref pointer, int64_t offset) {
  return offset ? advance(code, pointer, int64(code, (uint64_t)offset)) : pointer;
}

Ref load(Code *code, Type type, Ref pointer) {
  Ref value = LLVMBuildLoad2(code->builder, type, pointer, "");
  LLVMSetAlignment(value, element_bytes(code, type));
  return value;
}

Ref store(Code *code, Ref pointer, Ref value) {
  Ref instruction = LLVMBuildStore(code->builder, value, pointer);
  LLVMSetAlignment(instruction, element_bytes(code, LLVMTypeOf(value)));
  return instruction;
}

Label new_label(Code *code) { return LLVMAppendBasicBlockInContext(code->context, code->function, ""); }
void place_label(Code *code, Label label) { LLVMPositionBuilderAtEnd(code->builder, label); }
void jump(Code *code, Label target) { LLVMBuildBr(code->builder, target); }
void branch(Code *code, Ref condition, Label if_true, Label if_false) {
  LLVMBuildCondBr(code->builder, condition, if_true, if_false);
}

void branch_likely(Code *code, Ref condition, Label if_true, Label if_false) {
  LLVMMetadataRef weights[] = {LLVMMDStringInContext2(code->context, "branch_weights", strlen("branch_weights")),
                               LLVMValueAsMetadata(int32(code, 15)), LLVMValueAsMetadata(int32(code, 1))};
  LLVMSetMetadata(LLVMBuildCondBr(code->builder, condition, if_true, if_false),
                  LLVMGetMDKindIDInContext(code->context, "prof", 4),
                  LLVMMetadataAsValue(code->context, LLVMMDNodeInContext2(code->context, weights, COUNT_OF(weights))));
}
