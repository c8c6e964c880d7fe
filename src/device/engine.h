// Chooses the engine for a kernel's blocks. Under `auto` a kernel starts in the interpreter and is compiled in
// the background once that has cost a few milliseconds.
#pragma once
#include <stdatomic.h>

#include "exec/launch.h"
#include "jit/jit.h"

// A kernel under one specialisation.
typedef struct Variant Variant;

// All the code of one kernel. The owner sets `ir`, which must have been through `ir_optimise`, and zeroes the rest.
typedef struct KernelCode {
  IrModule *ir;
  Program *interpreted;
  _Atomic(Variant *) variants;
} KernelCode;

// Returns the variant, or NULL if there is none yet. Any thread may call.
Variant *engine_find(const KernelCode *code, JitSpecialisation specialisation);

// Adds a variant that is ready to run, or returns NULL on an error. Calls for one kernel must not overlap,
// and need a large stack.
Variant *engine_add(KernelCode *code, JitSpecialisation specialisation, Error *error);

// Whether a background compilation still reads the kernel.
bool engine_is_busy(const KernelCode *code);

// Frees the code, its IR included.
void engine_destroy(KernelCode *code);

const char *variant_name(const Variant *variant);

// The program for the next blocks. If `*warming_up`, tell `variant_account` how long they took.
const Program *variant_program(Variant *variant, bool *warming_up);
void variant_account(Variant *variant, uint64_t blocks, uint64_t nanoseconds);
