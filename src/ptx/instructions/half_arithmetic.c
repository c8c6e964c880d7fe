#include "ptx/lower/lowering.h"

const PtxOpcode ptx_half_arithmetic_opcodes[] = {{0}};
