// What the JIT knows of the processor that it compiles for. Plans and emitters ask this, and never which one it is.
#pragma once
#include "jit/jit.h"

typedef struct Processor {
  const char *name;
  const char *model, *features; // As LLVM spells them.
  const char *vector_bits;      // NULL, or how wide LLVM must be told that vectors may be.
  const char *permutation;      // NULL, or the intrinsic that permutes a register's words by a register of indices.
  unsigned register_bytes, register_count;
  unsigned least_masked_bytes;      // The smallest element that it loads and stores under a mask, or 0 for none.
  double gather_cost, scatter_cost; // In issue slots for each lane, however it has to do them.
  bool has_mask_registers, has_gather, has_scatter, has_fma, converts_halves;
} Processor;

// One that has only what any 64-bit processor does.
#define PLAIN_PROCESSOR(llvm_model)                                                                                    \
  {.name = "baseline",                                                                                                 \
   .model = (llvm_model),                                                                                              \
   .features = "",                                                                                                     \
   .register_bytes = 16,                                                                                               \
   .register_count = 16,                                                                                               \
   .gather_cost = 5,                                                                                                   \
   .scatter_cost = 5}

// Fails if this build knows of no such processor, or if `must_run` and the host lacks what it needs.
const Processor *processor_for(JitCpu cpu, bool must_run);
