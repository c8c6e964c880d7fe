// Rare or large operations as plain C over one warp, called by both engines. ir/builtins.h lists them.
#pragma once
#include "exec/lanes.h"

enum { BUILTIN_MAX_OPERANDS = 4 };

// Operands are zero-extended. Only the columns of the calling lanes are read or written.
typedef struct BuiltinValues {
  uint64_t operands[BUILTIN_MAX_OPERANDS][WARP_SIZE];
  uint64_t result[WARP_SIZE];
} BuiltinValues;

void builtin_call(IrBuiltin builtin, const Lanes *lanes, uint32_t mask, BuiltinValues *values);
