// The .approx functions of an f32, each as one short sequence without branches, within the ISA's error bounds.
// `flush` is .ftz: subnormal inputs and results count as zero.
#pragma once
#include "ir/build.h"

typedef IrInst *PtxApproximation(IrBuilder *b, IrInst *x, bool flush);

PtxApproximation ptx_approximate_ex2, ptx_approximate_lg2, ptx_approximate_sin, ptx_approximate_cos,
    ptx_approximate_tanh;
