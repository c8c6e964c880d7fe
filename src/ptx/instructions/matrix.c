#include "ptx/lower/lowering.h"

const PtxOpcode ptx_matrix_opcodes[] = {{0}};
