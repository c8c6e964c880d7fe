// The IR as text, for people.
#pragma once
#include <stdio.h>

#include "ir/ir.h"

// Adds a remark to the end of an operation's line.
typedef void IrAnnotator(FILE *out, const IrInst *inst, const void *context);

// `annotate` may be NULL.
void ir_print_function(FILE *out, const IrFunction *function, IrAnnotator *annotate, const void *context);
void ir_print(FILE *out, const IrModule *module);
