#include "ptx/lower/lowering.h"

const PtxOpcode ptx_atomic_opcodes[] = {{0}};
