// The meaning of each IrAtomic, for the interpreter and for what compiled code does not inline.
// Values are the bits of their type, zero-extended.
#pragma once
#include "ir/ir.h"

enum { HALF_SIGN = 0x8000, HALF_NAN = 0x7fff, F16_INFINITY = 0x7c00, F32_INFINITY = 0x7f800000 };
enum { F16_DROPPED_BITS = 13, BF16_DROPPED_BITS = 16 }; // Of an f32's fraction.

typedef struct AtomicForm {
  uint8_t mode, type, order; // An IrAtomic, an IrType and an IrOrder.
  bool global;               // Other workers can reach the memory. Otherwise it is the block's own.
} AtomicForm;

// What the atomic leaves in memory that held `old`. For CAS, `operand` is the expected value.
uint64_t atomic_result(AtomicForm form, uint64_t old, uint64_t operand, uint64_t desired);

// Applies `count` atomics to the value at `address`, in order and as one step, and gives each its old value.
// Only CAS reads `desired`.
void atomic_apply(AtomicForm form, void *address, uint32_t count, const uint64_t *operands, const uint64_t *desired,
                  uint64_t *olds);

// One lane's atomic on its own local memory. Gives the old value.
struct Lanes;
uint64_t atomic_apply_to_local(const struct Lanes *lanes, uint32_t lane, uint32_t address, AtomicForm form,
                               uint64_t operand, uint64_t desired);
