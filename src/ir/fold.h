// Constant folding and algebraic identities, one operation at a time.
#pragma once
#include "ir/build.h"

// Applies an IR_EVALUATES operation to three constants, each given as its zero-extended bits. It may ignore some.
uint64_t ir_evaluate_scalar(const IrInst *inst, const uint64_t *operands);

// Returns a simpler value that equals `inst`, or `inst` itself, perhaps rewritten in place. Any operations
// that the value needs are added directly before `inst`, and may be simplified in their turn.
IrInst *ir_fold(IrFunction *function, IrInst *inst);
