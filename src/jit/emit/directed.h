// Rounding in a direction, without changing the processor's mode.
#pragma once
#include "ir/ir.h"
#include "jit/emit/llvm.h"

// Returns NULL for an operation that cannot be done so, on this processor.
Ref emit_directed(Code *code, const IrInst *inst, Ref a, Ref b);
