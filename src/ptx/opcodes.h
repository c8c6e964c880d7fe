// The instructions that the front end has.
#pragma once
#include <stddef.h>

// NULL after the last. A name may come more than once.
const char *ptx_opcode_at(size_t index);
