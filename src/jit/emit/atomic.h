// What atomics share with a warp's reductions.
#pragma once
#include "jit/emit/emit.h"

// Combines a vector's integers by an atomic from add to umax. Only those in `mask` count, unless it is NULL.
Ref reduce_lanes(Code *code, IrAtomic mode, Ref values, Ref mask);
