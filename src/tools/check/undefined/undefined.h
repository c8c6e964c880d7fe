// Follows uninitialised bits through memory and registers, to where they matter. This is the host's side of it.
#pragma once
#include "tools/check/buffers/buffer.h"
#include "tools/check/findings/finding.h"

// A buffer's life begins, or begins again. Variables, arrays and what the host or others can write count as defined.
void undefined_allocate(const Buffer *buffer);
void undefined_forget(uint64_t start, uint64_t size);

void undefined_define(const Buffer *buffer, uint64_t address, uint64_t size);

// One row of a copy. A NULL buffer is the host's ordinary memory.
void undefined_copy(const Deed *deed, const Buffer *to_buffer, uint64_t to, const Buffer *from_buffer, uint64_t from,
                    uint64_t size);

// A routine reads the range. What it makes of that cannot be followed, so undefined bits are reported at once. Returns
// whether there were none.
bool undefined_demand(const Witness *at, const Buffer *buffer, uint64_t address, uint64_t size);
