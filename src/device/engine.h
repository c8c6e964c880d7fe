// Chooses the engine for a kernel's blocks. Code from the cache runs at once. Otherwise, under `auto`, a kernel starts
// in the interpreter, and is compiled in the background once that has cost a fraction of what compiling will.
#pragma once
#include <stdatomic.h>

#include "device/digest.h"
#include "device/stats.h"

// A kernel under one specialisation. A kernel has a bounded number: past a few block sizes, the rest share code.
typedef struct Variant Variant;

// All the code of one kernel. The owner sets `ir`, which must have been through `ir_optimise`, `ptx`, the digest
// of the text that it came from, and `tool`. It zeroes the rest.
typedef struct KernelCode {
  IrModule *ir;
  Digest ptx;
  const struct Tool *tool; // The one that it runs under, or NULL.
  Program *interpreted;
  struct Measurable *measurable; // Under a meter.
  _Atomic(Variant *) variants;
} KernelCode;

// How kernels are lowered, optimised and compiled under a tool, or with NULL under none.
IrOptions engine_options(const struct Tool *watcher);

// Returns the variant that runs such launches, or NULL if there is none yet. Any thread may call.
Variant *engine_find(const KernelCode *code, JitSpecialisation launch);

// Adds that variant, ready to run, unless it would have to be compiled and `may_compile` is false. Returns false on
// an error. Calls for one kernel must not overlap, and need a large stack.
bool engine_add(KernelCode *code, JitSpecialisation launch, bool may_compile, Error *error);

// Whether a background compilation still reads the kernel.
bool engine_is_busy(const KernelCode *code);

// Whether the tool that it ran under may still point to the kernel.
bool engine_is_needed(const KernelCode *code);

// For the end of the process. Tells later runs what the interpreter has cost, so that a kernel whose program always
// ends before it is compiled still reaches the cache.
void engine_record_debts(const KernelCode *code);

// Frees the code, its IR included.
void engine_destroy(KernelCode *code);

const char *variant_name(const Variant *variant);
const KernelCode *variant_code(const Variant *variant);

// NULL unless the user asked for statistics.
Stats *variant_stats(const Variant *variant);

void variant_note_launch(Variant *variant);

// Guesses from a launch's arguments whether its blocks will be long.
void variant_foresee(Variant *variant, const uint8_t *parameters, size_t size, uint64_t blocks);

// The program for the next blocks, which may mean waiting for the compiler. If `*warming_up`, tell `variant_account`
// how long they took.
const Program *variant_program(Variant *variant, bool *warming_up);
void variant_account(Variant *variant, uint64_t blocks, uint64_t nanoseconds);

// The program that it would end up with however long it ran, which may mean compiling it now.
const Program *variant_final_program(Variant *variant);
