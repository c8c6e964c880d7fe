// Lets a command take a CUDA source wherever it takes a built program.
#pragma once
#include "cc/cc.h"
#include "cli/command.h"

// For a command's table of options.
#define CC_FLAGS_OPTION {"cc-flags", .variable = "HEDDLE_CC_FLAGS"}

// Builds `program.source` for the settings' device, with the user's flags after the tool's own. See `cc_build_cached`.
bool source_build(const Command *command, const Settings *settings, CcProgram program, char path[PATH_MAX],
                  Error *error);
