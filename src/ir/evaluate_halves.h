// The evaluators of IR_FROM_HALF and IR_TO_HALF. Compilers do not find the processor's conversions in plain loops.
#pragma once
#include "ir/evaluate.h"

#define HALF_OPERANDS                                                                                                  \
  void *restrict out, const void *in, const void *b __attribute__((unused)), const void *c __attribute__((unused))

extern IrEvaluator *const ir_from_half_evaluators[SIMD_LEVEL_COUNT], *const ir_to_half_evaluators[SIMD_LEVEL_COUNT];
