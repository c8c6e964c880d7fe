// The work that running kernels queue. It starts when the grid that queued it has ended, and runs depth first in the
// order of queueing, which is an order that any streams and events between them allow. The operation that the host
// queued is complete when all its descendants are. Any worker may call, for the grid that it is running. Nothing here
// follows the program's pointers, so no fault can unwind past a lock.
#pragma once
#include "device/grid.h"
#include "device/seat.h"

// A launch's parameters, as a kernel lays them out.
typedef struct ChildBuffer {
  uint64_t function; // These two are what came with the request for the buffer, if anything did.
  GridShape shape;
  size_t size;
} ChildBuffer;

// Returns `buffer->size` bytes, aligned to 64, or NULL if memory runs out, which fails the launch. They last until they
// are launched, or else until the grid ends.
void *children_open_buffer(const Seat *seat, const ChildBuffer *buffer);

// False if no buffer of this grid that is yet to be launched starts there.
bool children_find_buffer(const Seat *seat, const void *bytes, ChildBuffer *buffer);

// The kernel that a pointer in the seat's module names. If Heddle cannot run it, the parent's launch fails too.
Status children_find_kernel(const Seat *seat, uint64_t function, Kernel **kernel);

// Uses up the buffer, even if it fails. `bytes` may be NULL for a kernel without parameters. Work for the `tail` runs
// after all the grid's other children and their descendants.
Status children_launch(const Seat *seat, uint64_t function, const GridShape *shape, void *bytes, bool tail);

// The transfer is not empty, and the caller has checked its bounds.
Status children_transfer(const Seat *seat, const Transfer *transfer, bool tail);

// Each thread of the grid has a last error, which starts as 0. `thread` is a rank in the seat's block.
uint32_t children_last_error(const Seat *seat, uint32_t thread);
void children_set_last_error(const Seat *seat, uint32_t thread, uint32_t error);
