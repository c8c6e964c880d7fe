// The two ways to compute IR_BUILTIN_MATHS.
#pragma once
#include "builtins/builtins.h"
#include "ir/maths_form.h"

// Computes what SLEEF can, with the same bits at every level of vector unit. Returns the lanes that are left: all
// of them, on a processor that has no file for this.
uint32_t maths_by_vectors(const BuiltinCall *call);

// Serves any function and any operands, slowly.
double maths_of_one(MathsFunction function, const double x[MATHS_MAX_OPERANDS]);
