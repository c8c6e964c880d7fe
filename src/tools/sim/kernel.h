// What the simulator keeps of a kernel from one launch to the next.
#pragma once
#include "exec/launch.h"
#include "tools/sim/machine.h"

typedef struct SimKernel {
  Arena arena;
  const Listing *listing;
  Machine machine;
  // Each of the listing's accesses as the machine makes it. One that is merged into another is not probed.
  ListedAccess *accesses;
  bool reads_clock, may_wait; // The second is for other threads, in a loop.
  uint64_t effort;            // Spent on its launches so far.
} SimKernel;

// Gives NULL on an error.
SimKernel *sim_kernel_create(const IrModule *module, uint32_t capability, Error *error);
void sim_kernel_destroy(SimKernel *kernel);
