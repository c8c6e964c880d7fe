// Each operation rounds to nearest, finds on which side of that the exact result lies, and steps there if it must.
#include "jit/emit/directed.h"

#include <math.h>

typedef struct Nearest {
  Ref value, too_high, too_low;
} Nearest;

static Ref negated(Code *code, Ref x) { return LLVMBuildFNeg(code->builder, x, ""); }
static Ref greater(Code *code, Ref a, Ref b) { return compare_floats(code, LLVMRealOGT, a, b); }
static Ref has_sign(Code *code, Ref x) { return compare_int(code, LLVMIntSLT, as_bits(code, x), 0); }

// Whether a * b + c is below zero. One that is too small to hold keeps its sign, and an exact zero is +0.
static Ref is_negative(Code *code, Ref a, Ref b, Ref c) {
  Ref least = as_bits(code, constant_float(LLVMTypeOf(a), -INFINITY));
  return compare(code, LLVMIntSLE, as_bits(code, INTRINSIC(code, "llvm.fma", a, b, c)), least);
}

// Taking the larger term from the sum is exact, and taking the other cannot round past the first.
static Nearest sum(Code *code, Ref a, Ref b, IrRounding rounding) {
  // Downward, terms that cancel give -0.
  Ref value = rounding == IR_DOWNWARD ? negated(code, binary(code, LLVMFSub, negated(code, a), b))
                                      : binary(code, LLVMFAdd, a, b);
  Ref less_a = binary(code, LLVMFSub, value, a), less_b = binary(code, LLVMFSub, value, b);
  return (Nearest){value, binary(code, LLVMOr, greater(code, less_a, b), greater(code, less_b, a)),
                   binary(code, LLVMOr, greater(code, b, less_a), greater(code, a, less_b))};
}

static Nearest product(Code *code, Ref a, Ref b) {
  Ref value = binary(code, LLVMFMul, a, b);
  return (Nearest){value, is_negative(code, a, b, negated(code, value)), is_negative(code, negated(code, a), b, value)};
}

// For a value that should give `target` when it is multiplied by `factor`, which is not negative.
static Nearest inverse(Code *code, Ref value, Ref factor, Ref target) {
  return (Nearest){value, is_negative(code, negated(code, value), factor, target),
                   is_negative(code, value, factor, negated(code, target))};
}

static Nearest quotient(Code *code, Ref a, Ref b) {
  return inverse(code, binary(code, LLVMFDiv, a, b), INTRINSIC(code, "llvm.fabs", b),
                 choose(code, has_sign(code, b), negated(code, a), a));
}

static Nearest root(Code *code, Ref a) {
  Ref value = INTRINSIC(code, "llvm.sqrt", a);
  return inverse(code, value, value, INTRINSIC(code, "llvm.fabs", a));
}

static Nearest narrowed(Code *code, Ref a) {
  Ref value = cast(code, LLVMFPTrunc, a, LLVMFloatTypeInContext(code->context));
  Ref back = cast(code, LLVMFPExt, value, element_of(LLVMTypeOf(a)));
  return (Nearest){value, greater(code, back, a), greater(code, a, back)};
}

// Floats of one sign are in the order of their bits, from zero to infinity.
static Ref stepped(Code *code, Nearest nearest, IrRounding rounding) {
  Ref bits = as_bits(code, nearest.value), negative = has_sign(code, nearest.value);
  Ref inward = binary_int(code, LLVMSub, bits, 1), outward = binary_int(code, LLVMAdd, bits, 1);
  if (rounding == IR_TOWARD_ZERO)
    bits = choose(code, negative, choose(code, nearest.too_low, inward, bits),
                  choose(code, nearest.too_high, inward, bits));
  else if (rounding == IR_DOWNWARD)
    bits = choose(code, nearest.too_high, choose(code, negative, outward, inward), bits);
  else bits = choose(code, nearest.too_low, choose(code, negative, inward, outward), bits);
  return cast(code, LLVMBitCast, bits, element_of(LLVMTypeOf(nearest.value)));
}

Ref emit_directed(Code *code, const IrInst *inst, Ref a, Ref b) {
  IrRounding rounding = (IrRounding)inst->mode;
  bool has_fma = code->processor->has_fma;
  switch (inst->op) {
  case IR_FADD: return stepped(code, sum(code, a, b, rounding), rounding);
  case IR_FSUB: return stepped(code, sum(code, a, negated(code, b), rounding), rounding);
  case IR_FTRUNC: return stepped(code, narrowed(code, a), rounding);
  case IR_FMUL: return has_fma ? stepped(code, product(code, a, b), rounding) : NULL;
  case IR_FDIV: return has_fma ? stepped(code, quotient(code, a, b), rounding) : NULL;
  case IR_FSQRT: return has_fma ? stepped(code, root(code, a), rounding) : NULL;
  default: return NULL;
  }
}
