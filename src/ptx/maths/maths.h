// The maths functions that Heddle's headers call, as __heddle_NAME for doubles and __heddle_NAMEf for floats.
// The common ones become short sequences of IR, which fuse with their loops. The rest call IR_BUILTIN_MATHS.
#pragma once
#include "ir/build.h"
#include "ir/maths_form.h"

bool ptx_maths_named(const char *name, uint64_t *form);

// The arguments and the result are bits. The builder may move to a new block.
IrInst *ptx_maths(IrBuilder *b, uint64_t form, IrInst *const *arguments);
