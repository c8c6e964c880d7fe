// What a curandGenerator_t stands for.
#pragma once
#include "libs/common/handles.h"
#include "sequence.h"

typedef struct Generator {
  const Kind *kind;
  bool on_host;
  cudaStream_t stream;
  Options options;
  Sequence *sequence; // NULL until curandGenerateSeeds, and again whenever an option changes.
  uint64_t taken;     // How far calls have moved the sequence's offset.
} Generator;
ASSERT_FITS_OBJECT(Generator);

// NULL if the handle is not a live one.
static inline Generator *generator_find(curandGenerator_t handle) { return handle_find(HANDLE_GENERATOR, handle); }
