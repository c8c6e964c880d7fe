#include "ptx/types.h"

const PtxTypeInfo ptx_types[PTX_TYPE_COUNT] = {{"", 0, IR_VOID},
#define X(NAME, name, bits, ir) {name, bits, ir},
                                               PTX_TYPES(X)
#undef X
};

PtxType ptx_type_named(Text name) {
#define X(NAME, spelling, bits, ir)                                                                                    \
  if (text_is(name, spelling)) return PTX_##NAME;
  PTX_TYPES(X)
#undef X
  return PTX_NO_TYPE;
}

typedef union Single {
  uint32_t bits;
  float value;
} Single;

typedef union Double {
  uint64_t bits;
  double value;
} Double;

double ptx_constant_value(PtxConstant constant) {
  switch (constant.kind) {
  case CONSTANT_SIGNED: return (double)(int64_t)constant.bits;
  case CONSTANT_UNSIGNED: return (double)constant.bits;
  case CONSTANT_F32: return (Single){.bits = (uint32_t)constant.bits}.value;
  default: return (Double){.bits = constant.bits}.value;
  }
}

PtxConstant ptx_double_constant(double value) { return (PtxConstant){CONSTANT_F64, (Double){.value = value}.bits}; }

bool ptx_constant_bits(PtxConstant constant, PtxType type, uint64_t *bits) {
  *bits = type == PTX_PRED ? constant.bits != 0 : constant.bits;
  if (!ptx_is_float_constant(constant) && !ptx_type_in(type, TYPES_FLOAT)) return !ptx_type_in(type, TYPES_HALF);
  if (ptx_type_in(type, TYPE_F32 | TYPE_B32)) {
    if (constant.kind != CONSTANT_F32) *bits = (Single){.value = (float)ptx_constant_value(constant)}.bits;
    return true;
  }
  if (constant.kind != CONSTANT_F64) *bits = ptx_double_constant(ptx_constant_value(constant)).bits;
  return ptx_type_in(type, TYPE_F64 | TYPE_B64);
}
