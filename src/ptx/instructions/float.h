// What the instructions on floats of every width share.
#pragma once
#include "ptx/lower/lowering.h"

// Whether subnormals of `type` count as zero: with .ftz, and for f32 on the first GPUs always.
bool ptx_take_flush(Lowering *l, PtxType type);

// Element `element` of a source of any float type, as an f32 or an f64.
IrInst *ptx_float_source(Lowering *l, uint32_t index, PtxType type, unsigned element, bool flush);

// min and max, with .NaN, .abs and .xorsign.
typedef struct PtxExtreme {
  IrOp op;
  bool keeps_nan, absolute, xor_sign;
} PtxExtreme;

PtxExtreme ptx_take_extreme(Lowering *l);
IrInst *ptx_extreme(IrBuilder *b, PtxExtreme form, IrInst *x, IrInst *y);
