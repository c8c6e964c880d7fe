#include "ptx/lower/lowering.h"

const PtxOpcode ptx_texture_opcodes[] = {{0}};
