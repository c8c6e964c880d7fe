// Rare or large operations as plain C over one warp, called by both engines. ir/builtins.h lists them.
#pragma once
#include "exec/lanes.h"

// One value of each lane, in its own type.
typedef union Column {
  _Alignas(64) uint32_t u32[WARP_SIZE];
  int32_t i32[WARP_SIZE];
  uint64_t u64[WARP_SIZE];
  float f32[WARP_SIZE];
  double f64[WARP_SIZE];
} Column;

// The operands of lanes outside `mask` hold anything, and their results may be set to anything.
typedef struct BuiltinCall {
  const Lanes *lanes;
  uint32_t mask;
  uint64_t form;
  const Column *operands;
  Column *results;
} BuiltinCall;

typedef void Builtin(const BuiltinCall *call);

#define BUILTIN(NAME, name) Builtin builtin_##name;
#include "ir/builtins.h"
#undef BUILTIN

extern Builtin *const builtins[IR_BUILTIN_COUNT];
