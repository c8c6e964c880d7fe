// Conversions to and from f16 and bf16, which the IR holds as i16, in integer operations.
#pragma once
#include "ir/build.h"
#include "ptx/types.h"

// Returns the f32 of the same value.
IrInst *ptx_widen_half(IrBuilder *b, IrInst *half, PtxType type);

// Rounds an f32 or an f64. With `finite`, what would be infinite is the largest number instead.
IrInst *ptx_round_to_half(IrBuilder *b, IrInst *x, PtxType type, IrRounding rounding, bool finite);
