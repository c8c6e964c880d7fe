// What the instructions on integers of every width share.
#pragma once
#include "ir/build.h"

// Returns `width` bits of an i32 from `position` on, extended to the word.
IrInst *ptx_field(IrBuilder *b, IrInst *word, unsigned position, unsigned width, bool is_signed);

// Limits x to the range of an integer of `bits` bits.
IrInst *ptx_clamp(IrBuilder *b, IrInst *x, bool x_signed, unsigned bits, bool is_signed);
