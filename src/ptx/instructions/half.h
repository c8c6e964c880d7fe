// The floats that are narrower than f32. The IR holds them as integers, and computes with them as f32.
#pragma once
#include "ir/build.h"
#include "ptx/types.h"

// The type of each half of a packed pair. Any other type is its own.
static inline PtxType ptx_element_type(PtxType type) {
  return type == PTX_F16X2 ? PTX_F16 : type == PTX_BF16X2 ? PTX_BF16 : type;
}

// One half of an integer, and the integer with two halves.
IrInst *ptx_unpack(IrBuilder *b, IrInst *pair, unsigned index);
IrInst *ptx_pack(IrBuilder *b, IrInst *low, IrInst *high);

// Returns the f32 of the same value. Here and below, a pair of fp8 names the format of one, which is an i8.
IrInst *ptx_widen_half(IrBuilder *b, IrInst *half, PtxType type);

// Rounds an f32 or an f64. With `finite`, what would be infinite is the largest number instead. A NaN has every
// bit set but the sign. A tf32 comes in the upper bits of an i32, and may also be rounded with PTX_TIES_AWAY.
IrInst *ptx_round_to_half(IrBuilder *b, IrInst *x, PtxType type, IrRounding rounding, bool finite);
#define PTX_TIES_AWAY ((IrRounding)(IR_UPWARD + 1))

// Turns a subnormal f16 into a zero of its sign.
IrInst *ptx_flush_half(IrBuilder *b, IrInst *half);
