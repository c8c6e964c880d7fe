// The meaning of each IR_EVALUATES operation, stated once, over a whole warp. The interpreter runs these,
// the optimiser folds constants with them, and compiled code calls them for what it does not inline.
#pragma once
#include "base/simd.h"
#include "ir/ir.h"

// Everything that selects an evaluator. `operand` is the type of the last operand.
typedef struct IrForm {
  uint8_t op, type, operand, mode;
} IrForm;

static inline IrForm ir_form(const IrInst *inst) {
  return (IrForm){(uint8_t)inst->op, (uint8_t)inst->type, (uint8_t)inst->args[inst->arg_count - 1]->type, inst->mode};
}

// Computes all 32 lanes. Each pointer is to an array of 32 elements of its type, except that an i1 is a
// single uint32_t with a bit per lane. `out` overlaps no operand. Operands that the operation lacks are
// ignored. The floating-point environment must be the default one, and is left so.
typedef void IrEvaluator(void *restrict out, const void *a, const void *b, const void *c);

// Returns the fastest evaluator for this CPU, or NULL if the form is not valid.
IrEvaluator *ir_evaluator(IrForm form);

// The same for one level of vector unit. All levels give the same bits, NaN payloads aside.
IrEvaluator *ir_evaluator_at(IrForm form, SimdLevel level);
