// Between values and variables. A pass that would break SSA form turns the values concerned into variables,
// makes its change, and calls `ir_build_ssa`.
#pragma once
#include "ir/ir.h"

// Whether the use of `value` in `user` must go through a variable.
typedef bool IrEscapes(const IrInst *value, const IrBlock *user, const void *context);

void ir_demote_values(IrFunction *function, IrEscapes *escapes, const void *context);
