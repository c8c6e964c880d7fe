// The call graph.
#pragma once
#include "ir/ir.h"

typedef struct IrCallGraph {
  VEC(IrFunction *) order; // What the kernel reaches. A callee comes before its callers, except around a cycle.
  bool *closes_cycle;      // By function id. Every cycle of calls has such a function on it.
  uint32_t *call_count;    // By function id: how many places call it.
} IrCallGraph;

// The graph lies in `arena`.
IrCallGraph ir_call_graph(Arena *arena, const IrModule *module);
