// The levels of x86-64.
#pragma once
#include "jit/processor.h"

// Without fast-gather, LLVM turns a masked gather into a branch for each lane.
static const Processor processors[] = {
    [JIT_CPU_AVX512] = {.name = "AVX-512",
                        .model = "x86-64-v4",
                        .features = "+fast-gather,-prefer-256-bit",
                        .vector_bits = "512",
                        .permutation = "llvm.x86.avx512.permvar.si.512",
                        .register_bytes = 64,
                        .register_count = 32,
                        .least_masked_bytes = 1,
                        .gather_cost = 2.5,
                        .scatter_cost = 4,
                        .has_mask_registers = true,
                        .has_gather = true,
                        .has_scatter = true,
                        .has_fma = true,
                        .converts_halves = true},
    [JIT_CPU_AVX2] = {.name = "AVX2",
                      .model = "x86-64-v3",
                      .features = "+fast-gather",
                      .permutation = "llvm.x86.avx2.permd",
                      .register_bytes = 32,
                      .register_count = 16,
                      .least_masked_bytes = 4,
                      .gather_cost = 5,
                      .scatter_cost = 5,
                      .has_gather = true,
                      .has_fma = true,
                      .converts_halves = true},
    [JIT_CPU_BASELINE] = PLAIN_PROCESSOR("x86-64"),
};
