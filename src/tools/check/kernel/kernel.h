// Runs a kernel in the interpreter with every check on.
#pragma once
#include "exec/launch.h"

#include "device/status.h"

// `module` has been through `ir_optimise` for checking. Returns NULL on an error.
Program *checked_kernel_prepare(const IrModule *module, Error *error);

struct CheckedKernel *checked_kernel_of(const Program *program);
bool checked_kernel_is_needed(const Program *program); // `Tool.needs`

// `Services.admit`
bool checked_kernel_admits(const Lanes *lanes, uint32_t lane, uint64_t address, bool writes);

// The launch has failed, in this block's turn on the calling thread, with the device's own `message`. Returns whether
// a finding has explained it, so that the message is not needed.
bool checked_kernel_failed(const Block *block, Status status, const char *message);
