// What the driver's entry points for streams and graphs share.
#pragma once
#include "api/driver/forward.h"
#include "api/graphs.h"

// A graph belongs to no context, so the calling thread needs none.
#define GRAPH_CALL(name, parameters, call) FORWARD(AFTER_INIT, name, parameters, call)

// Until the function returns, that context is current, unless its handle is null.
#define BORROW_CONTEXT(handle)                                                                                         \
  KEEP_CONTEXT;                                                                                                        \
  Context *borrowed = callers_context;                                                                                 \
  if (handle) CHECK(context_find((Handle)(handle), &borrowed));                                                        \
  context_make_current(borrowed)

CUresult place_words(Target target, const CUDA_BATCH_MEM_OP_NODE_PARAMS *parameters);
