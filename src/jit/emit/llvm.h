// Small builders over LLVM's C API that serve scalars and vectors alike. They know nothing of the IR.
#pragma once
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdbool.h>
#include <stdint.h>

#include "jit/processor.h"

typedef LLVMValueRef Ref;
typedef LLVMTypeRef Type;
typedef LLVMBasicBlockRef Label;

typedef struct Code {
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  LLVMBuilderRef prologue; // At the end of the current function's first block.
  Ref function;
  Type i1, i8, i32, i64, pointer;
  const Processor *processor;
  bool is_unoptimised;
} Code;

enum { MAX_VECTOR_LENGTH = 512 };

Ref add_function(Code *code, const char *name, Type result, unsigned parameter_count, Type *parameters);

// Leaves the builder in the function's second block. The first holds what `prologue` adds.
void begin_function(Code *code, Ref function);

// 0 for a scalar.
unsigned length_of(Ref value);
Type element_of(Type type);

// `element`, as a vector of the same length as `model` if that is one.
Type type_like(Type element, Ref model);
Type int_type(Code *code, unsigned bits);

// Constants of a vector type are splats.
Ref constant_int(Type type, uint64_t value);
Ref constant_float(Type type, double value);
static inline Ref int32(Code *code, uint64_t value) { return constant_int(code->i32, value); }
static inline Ref int64(Code *code, uint64_t value) { return constant_int(code->i64, value); }
Ref constant_vector(Type element, const uint64_t *values, unsigned length);
Ref constant_table(Code *code, Ref contents);

Ref binary(Code *code, LLVMOpcode op, Ref a, Ref b);
Ref binary_int(Code *code, LLVMOpcode op, Ref a, uint64_t b);
Ref invert(Code *code, Ref value);
Ref compare(Code *code, LLVMIntPredicate predicate, Ref a, Ref b);
Ref compare_int(Code *code, LLVMIntPredicate predicate, Ref a, uint64_t b);
Ref compare_floats(Code *code, LLVMRealPredicate predicate, Ref a, Ref b);
Ref choose(Code *code, Ref condition, Ref if_true, Ref if_false);

// These convert each element to `element`.
Ref cast(Code *code, LLVMOpcode op, Ref value, Type element);
Ref resize(Code *code, Ref value, Type element, bool is_signed);
Ref as_bits(Code *code, Ref value);

Ref splat(Code *code, Ref scalar, unsigned length);
Ref extract(Code *code, Ref vector, unsigned index);

// Element i of the result is element `sources[i]` of `vector`, or zero if that is negative.
Ref permute(Code *code, Ref vector, const int *sources, unsigned length);
Ref slice(Code *code, Ref vector, unsigned first, unsigned length);

// Joins equal vectors, overwriting `pieces`. Zeros pad the result to a power of two of them.
Ref concatenate(Code *code, Ref *pieces, unsigned count);

// A mask is a vector of i1. A processor without registers for them computes masks as the sign bits of a vector
// of i32. They are combined and stored in that form, or LLVM would pack and unpack them at every step.
bool is_mask(Code *code, Type type);
Ref sign_bits(Code *code, Ref mask);
Type stored_type(Code *code, Type type);
Ref to_stored(Code *code, Ref value);
Ref from_stored(Code *code, Ref stored, Type type);
Ref all_of(Code *code, Ref mask);
Ref none_of(Code *code, Ref mask);

// A mask as an i32 with a bit for each element, and back.
Ref mask_to_bits(Code *code, Ref mask);
uint32_t constant_mask_bits(Ref mask); // 0 unless the mask is a constant.
Ref bits_to_mask(Code *code, Ref bits, unsigned length);

// Calls an intrinsic. `overloads` are the types that its name leaves open.
Ref intrinsic(Code *code, const char *name, unsigned overload_count, Type *overloads, unsigned count, Ref *arguments);

// The same, where the only open type is the first argument's.
#define INTRINSIC(code, name, ...)                                                                                     \
  intrinsic(code, name, 1, (Type[]){LLVMTypeOf((Ref[]){__VA_ARGS__}[0])}, ARGUMENTS(__VA_ARGS__))
#define ARGUMENTS(...)                                                                                                 \
  sizeof((Ref[]){__VA_ARGS__}) / sizeof(Ref), (Ref[]) { __VA_ARGS__ }

// Calls a function that `native_symbol` knows, and that returns nothing.
void call_native(Code *code, const char *name, unsigned count, Ref *arguments);

// Adds room for a value to an area of `*size` bytes that is aligned to 64. Returns its offset.
uint32_t reserve(Code *code, uint32_t *size, Type type);

Ref variable(Code *code, Type type);
Ref read_variable(Code *code, Ref variable);
void write_variable(Code *code, Ref variable, Ref value);

// `offset` is an i64, or a vector of them.
Ref advance(Code *code, Ref pointer, Ref offset);
Ref advance_by(Code *code, Ref pointer, int64_t offset);
Ref element_at(Code *code, Type element, Ref pointer, Ref index);

// These assume no more alignment than an element's.
Ref load(Code *code, Type type, Ref pointer);
Ref store(Code *code, Ref pointer, Ref value);

Label new_label(Code *code);
void place_label(Code *code, Label label);
void jump(Code *code, Label target);
void branch(Code *code, Ref condition, Label if_true, Label if_false);

// The same, telling LLVM that the condition nearly always holds.
void branch_likely(Code *code, Ref condition, Label if_true, Label if_false);
