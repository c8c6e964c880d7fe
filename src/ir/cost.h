// Rough costs, for deciding what to run needlessly or to copy.
#pragma once
#include "ir/ir.h"

// In simple operations.
unsigned ir_cost(const IrInst *inst);

// Whether it may run anywhere that its operands are known, for threads that did not ask for it too.
bool ir_can_speculate(const IrInst *inst);

uint32_t ir_block_size(const IrBlock *block);
uint32_t ir_function_size(const IrFunction *function);
