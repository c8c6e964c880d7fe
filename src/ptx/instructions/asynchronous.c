#include "ptx/lower/lowering.h"

const PtxOpcode ptx_asynchronous_opcodes[] = {{0}};
