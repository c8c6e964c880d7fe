// What is known of an integer from the few operations that lead to it.
#pragma once
#include "ir/ir.h"

// An unsigned number that the value never exceeds.
uint64_t ir_upper_bound(const IrModule *module, const IrInst *value);

bool ir_is_nonnegative(const IrModule *module, const IrInst *value);
