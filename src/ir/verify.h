// Checks that the IR keeps its own rules.
#pragma once
#include "ir/ir.h"

// Fails with ERROR_INTERNAL, naming `stage`, unless edges, types and definitions are consistent.
void ir_verify(const IrModule *module, const char *stage);
void ir_verify_function(IrFunction *function, const char *stage);
