// The interpreter: an engine that starts at once.
#pragma once
#include "exec/launch.h"

// Prepares a module that has been through `ir_optimise`, for blocks of any size. The module must outlive
// the program. Returns NULL on an error.
Program *interp_prepare(const IrModule *module, Error *error);
