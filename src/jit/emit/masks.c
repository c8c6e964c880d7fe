// Masks, in the form in which the processor computes them.
#include "jit/emit/llvm.h"

bool is_mask(Code *code, Type type) { return type != element_of(type) && element_of(type) == code->i1; }

Type stored_type(Code *code, Type type) {
  return is_mask(code, type) && !code->processor->has_mask_registers
             ? LLVMVectorType(code->i32, LLVMGetVectorSize(type))
             : type;
}

Ref sign_bits(Code *code, Ref mask) {
  bool tests_sign =
      LLVMIsAICmpInst(mask) && LLVMGetICmpPredicate(mask) == LLVMIntSLT && LLVMIsNull(LLVMGetOperand(mask, 1));
  if (tests_sign && element_of(LLVMTypeOf(LLVMGetOperand(mask, 0))) == code->i32) return LLVMGetOperand(mask, 0);
  return resize(code, mask, code->i32, true);
}

Ref to_stored(Code *code, Ref value) {
  return stored_type(code, LLVMTypeOf(value)) == LLVMTypeOf(value) ? value : sign_bits(code, value);
}
Ref from_stored(Code *code, Ref stored, Type type) {
  return LLVMTypeOf(stored) == type ? stored : compare_int(code, LLVMIntSLT, stored, 0);
}

Ref mask_to_bits(Code *code, Ref mask) {
  if (constant_mask_bits(mask)) return int32(code, constant_mask_bits(mask));
  return resize(code, LLVMBuildBitCast(code->builder, mask, int_type(code, length_of(mask)), ""), code->i32, false);
}

// Folds a mask's registers into one.
static Ref folded(Code *code, Ref mask, LLVMOpcode op) {
  Ref stored = to_stored(code, mask);
  for (unsigned half;
       !code->processor->has_mask_registers && (half = length_of(stored) / 2) >= code->processor->register_bytes / 4;)
    stored = binary(code, op, slice(code, stored, 0, half), slice(code, stored, half, half));
  return from_stored(code, stored, type_like(code->i1, stored));
}

Ref all_of(Code *code, Ref mask) {
  Ref common = folded(code, mask, LLVMAnd);
  return compare_int(code, LLVMIntEQ, mask_to_bits(code, common), (UINT64_C(1) << length_of(common)) - 1);
}

Ref none_of(Code *code, Ref mask) {
  return compare_int(code, LLVMIntEQ, mask_to_bits(code, folded(code, mask, LLVMOr)), 0);
}

uint32_t constant_mask_bits(Ref mask) {
  uint32_t bits = 0;
  for (unsigned i = 0; LLVMIsAConstantVector(mask) && i < length_of(mask); i++)
    bits |= (uint32_t)!LLVMIsNull(LLVMGetAggregateElement(mask, i)) << i;
  return bits;
}

Ref bits_to_mask(Code *code, Ref bits, unsigned length) {
  uint64_t elements[32];
  if (LLVMIsAConstantInt(bits)) {
    for (unsigned i = 0; i < length; i++) elements[i] = LLVMConstIntGetZExtValue(bits) >> i;
    return constant_vector(code->i1, elements, length);
  }
  if (code->processor->has_mask_registers)
    return LLVMBuildBitCast(code->builder, resize(code, bits, int_type(code, length), false),
                            LLVMVectorType(code->i1, length), "");
  for (unsigned i = 0; i < length; i++) elements[i] = 31 - i;
  return compare_int(code, LLVMIntSLT,
                     binary(code, LLVMShl, splat(code, bits, length), constant_vector(code->i32, elements, length)), 0);
}
