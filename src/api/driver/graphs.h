// What the driver's entry points for streams and graphs share.
#pragma once
#include "api/driver/forward.h"
#include "api/graphs.h"

// A graph belongs to no context, so the calling thread needs none.
#define GRAPH_CALL(name, parameters, call) FORWARD(AFTER_INIT, name, parameters, call)

// `BORROW` for a handle. If that is null, the context is `otherwise`.
#define BORROW_CONTEXT(handle, otherwise)                                                                              \
  Context *borrowed = (otherwise);                                                                                     \
  if (handle) CHECK(context_find((Handle)(handle), &borrowed));                                                        \
  BORROW(borrowed)

// The context in which a node that is being changed runs. NULL for a new one.
Context *target_context(Target target);

CUresult place_words(Target target, const CUDA_BATCH_MEM_OP_NODE_PARAMS *parameters);
