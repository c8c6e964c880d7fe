// Adds operations to a function. Nothing is folded here, so each PTX instruction keeps its own operations.
#pragma once
#include "ir/ir.h"

typedef struct IrBuilder {
  IrFunction *function;
  IrBlock *block;
  IrInst *before; // Where to insert, or NULL for the end of the block.
  const IrPlace *place;
} IrBuilder;

static inline IrBuilder ir_builder_before(IrFunction *function, IrInst *inst) {
  return (IrBuilder){function, inst->block, inst, inst->place};
}

// Adds any operation. The caller sets whichever other fields the operation has.
IrInst *ir_emit(IrBuilder *builder, IrOp op, IrType type, uint32_t arg_count, IrInst *const *args);

IrInst *ir_int(IrBuilder *builder, IrType type, uint64_t value);
IrInst *ir_float(IrBuilder *builder, IrType type, double value);
IrInst *ir_unary(IrBuilder *builder, IrOp op, IrInst *a);
IrInst *ir_binary(IrBuilder *builder, IrOp op, IrInst *a, IrInst *b);
IrInst *ir_binary_int(IrBuilder *builder, IrOp op, IrInst *a, uint64_t b);
IrInst *ir_fma(IrBuilder *builder, IrInst *a, IrInst *b, IrInst *c);
IrInst *ir_not(IrBuilder *builder, IrInst *a);
IrInst *ir_icmp(IrBuilder *builder, IrIntCondition condition, IrInst *a, IrInst *b);
IrInst *ir_fcmp(IrBuilder *builder, unsigned outcomes, IrInst *a, IrInst *b);
IrInst *ir_select(IrBuilder *builder, IrInst *condition, IrInst *if_true, IrInst *if_false);

// Returns `value` itself if it already has the type.
IrInst *ir_convert(IrBuilder *builder, IrOp op, IrType type, IrInst *value);

// Truncates or extends an integer.
IrInst *ir_resize(IrBuilder *builder, IrType type, IrInst *value, bool is_signed);

// Sets the mode of an operation that was just added, and returns it.
static inline IrInst *ir_with_mode(IrInst *inst, unsigned mode) {
  inst->mode = (uint8_t)mode;
  return inst;
}

IrInst *ir_special(IrBuilder *builder, IrSpecial special);
IrInst *ir_object(IrBuilder *builder, IrObject *object);
IrInst *ir_to_generic(IrBuilder *builder, IrSpace space, IrInst *address);
IrInst *ir_from_generic(IrBuilder *builder, IrSpace space, IrInst *address);
IrInst *ir_get(IrBuilder *builder, uint32_t variable);
void ir_set(IrBuilder *builder, uint32_t variable, IrInst *value);

// Adds a parameter to the function, and returns its value.
IrInst *ir_argument(IrBuilder *builder, IrType type);

// Plain accesses. A load returns the operation, and puts the values of its elements in `values`.
IrInst *ir_load(IrBuilder *builder, IrSpace space, IrInst *address, int64_t offset, IrType type, unsigned elements,
                IrInst **values);
IrInst *ir_store(IrBuilder *builder, IrSpace space, IrInst *address, int64_t offset, unsigned elements,
                 IrInst *const *values);

// Puts a value for each of the callee's results, whose types must be known by now, in `results`.
IrInst *ir_call(IrBuilder *builder, IrFunction *callee, uint32_t arg_count, IrInst *const *args, IrInst **results);

// `form` tells the builtin what to do. Its `result_count` results have one type, and go in `results`.
IrInst *ir_builtin(IrBuilder *builder, IrBuiltin builtin, uint64_t form, uint32_t arg_count, IrInst *const *args,
                   IrType type, uint32_t result_count, IrInst **results);

// These end the block and record its edges. A branch with one target twice becomes a jump.
void ir_jump(IrBuilder *builder, IrBlock *target);
void ir_branch(IrBuilder *builder, IrInst *condition, IrBlock *if_true, IrBlock *if_false);
