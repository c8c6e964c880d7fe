// Under MPI or Slurm, several ranks of one job share a machine's cores.
#pragma once
#include <stdint.h>

// How many the launcher says are on this machine, or 1 without a launcher.
uint32_t ranks_on_this_machine(void);
