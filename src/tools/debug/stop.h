// Stops the debugger at mistakes, as state.h promises.
#pragma once
#include "exec/launch.h"

#include "device/status.h"

// Takes over the reaction to findings, and the device's services that end a launch. It follows `checker_start`.
void stops_start(void);

// `Tool.explains`
bool stops_explain(const Block *block, Status status, const char *message);
