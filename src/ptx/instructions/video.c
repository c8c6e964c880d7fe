#include "ptx/lower/lowering.h"

const PtxOpcode ptx_video_opcodes[] = {{0}};
