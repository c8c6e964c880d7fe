// PTX's fundamental types, and constants of them.
#pragma once
#include "ir/ir.h"
#include "ptx/source.h"

// X(NAME, ".name", bits, the IR type that holds it). A .b128 is held in two.
// Within each kind of integer, a type comes just after the one of half its width.
#define PTX_TYPES(X)                                                                                                   \
  X(PRED, ".pred", 1, IR_I1)                                                                                           \
  X(B8, ".b8", 8, IR_I8)                                                                                               \
  X(B16, ".b16", 16, IR_I16)                                                                                           \
  X(B32, ".b32", 32, IR_I32)                                                                                           \
  X(B64, ".b64", 64, IR_I64)                                                                                           \
  X(B128, ".b128", 128, IR_I64)                                                                                        \
  X(U8, ".u8", 8, IR_I8)                                                                                               \
  X(U16, ".u16", 16, IR_I16)                                                                                           \
  X(U32, ".u32", 32, IR_I32)                                                                                           \
  X(U64, ".u64", 64, IR_I64)                                                                                           \
  X(S8, ".s8", 8, IR_I8)                                                                                               \
  X(S16, ".s16", 16, IR_I16)                                                                                           \
  X(S32, ".s32", 32, IR_I32)                                                                                           \
  X(S64, ".s64", 64, IR_I64)                                                                                           \
  X(F32, ".f32", 32, IR_F32)                                                                                           \
  X(F64, ".f64", 64, IR_F64)                                                                                           \
  X(U16X2, ".u16x2", 32, IR_I32)                                                                                       \
  X(S16X2, ".s16x2", 32, IR_I32)                                                                                       \
  X(F16, ".f16", 16, IR_I16)                                                                                           \
  X(BF16, ".bf16", 16, IR_I16)                                                                                         \
  X(F16X2, ".f16x2", 32, IR_I32)                                                                                       \
  X(BF16X2, ".bf16x2", 32, IR_I32)                                                                                     \
  X(TF32, ".tf32", 32, IR_I32)                                                                                         \
  X(E4M3X2, ".e4m3x2", 16, IR_I16)                                                                                     \
  X(E5M2X2, ".e5m2x2", 16, IR_I16)

typedef enum PtxType {
  PTX_NO_TYPE,
#define X(NAME, name, bits, ir) PTX_##NAME,
  PTX_TYPES(X)
#undef X
      PTX_TYPE_COUNT
} PtxType;

// Sets of types.
enum {
#define X(NAME, name, bits, ir) TYPE_##NAME = 1 << PTX_##NAME,
  PTX_TYPES(X)
#undef X
      TYPES_BITS = TYPE_B16 | TYPE_B32 | TYPE_B64,
  TYPES_UNSIGNED = TYPE_U16 | TYPE_U32 | TYPE_U64,
  TYPES_SIGNED = TYPE_S16 | TYPE_S32 | TYPE_S64,
  TYPES_INTEGER = TYPES_UNSIGNED | TYPES_SIGNED,
  TYPES_INTEGER_32 = TYPE_U32 | TYPE_S32,
  TYPES_INTEGER_32_64 = TYPES_INTEGER_32 | TYPE_U64 | TYPE_S64,
  TYPES_FLOAT = TYPE_F32 | TYPE_F64,
  TYPES_HALF = TYPE_F16 | TYPE_BF16,
  TYPES_HALF_PAIR = TYPE_F16X2 | TYPE_BF16X2,
  TYPES_ANY_HALF = TYPES_HALF | TYPES_HALF_PAIR,
  TYPES_FP8_PAIR = TYPE_E4M3X2 | TYPE_E5M2X2,
  TYPES_SCALAR = TYPES_BITS | TYPES_INTEGER | TYPES_FLOAT,
  TYPES_MEMORY = TYPES_SCALAR | TYPE_B8 | TYPE_U8 | TYPE_S8 | TYPE_B128,
};

typedef struct PtxTypeInfo {
  const char *name;
  unsigned bits;
  IrType ir;
} PtxTypeInfo;

extern const PtxTypeInfo ptx_types[PTX_TYPE_COUNT];

// Returns PTX_NO_TYPE for anything but a type's name.
PtxType ptx_type_named(Text name);

static inline bool ptx_type_in(PtxType type, unsigned set) { return set >> type & 1; }
static inline bool ptx_is_signed(PtxType type) { return ptx_type_in(type, TYPES_SIGNED | TYPE_S8 | TYPE_S16X2); }

typedef enum PtxConstantKind { CONSTANT_SIGNED, CONSTANT_UNSIGNED, CONSTANT_F32, CONSTANT_F64 } PtxConstantKind;

typedef struct PtxConstant {
  PtxConstantKind kind;
  uint64_t bits;
} PtxConstant;

static inline bool ptx_is_float_constant(PtxConstant constant) { return constant.kind >= CONSTANT_F32; }
double ptx_constant_value(PtxConstant constant);
PtxConstant ptx_double_constant(double value);

// Gives the bits of `constant` as a `type`, or returns false if it cannot be one.
bool ptx_constant_bits(PtxConstant constant, PtxType type, uint64_t *bits);
