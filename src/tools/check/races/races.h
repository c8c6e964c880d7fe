// Finds accesses that conflict and that nothing orders.
#pragma once
#include "tools/check/buffers/buffer.h"
#include "tools/check/order/order.h"

// A deed other than a kernel reads or writes a range of a buffer. A stream's allocation or free writes all of it.
// `operand` is a routine's name for the range, or NULL.
void races_range(const Deed *deed, const Buffer *buffer, uint64_t address, uint64_t size, bool writes,
                 const char *operand);

// The range has been freed.
void races_forget(uint64_t start, uint64_t size);
