#include "device/ranks.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

static long number_in(const char *variable) {
  const char *text = getenv(variable);
  return text ? strtol(text, NULL, 10) : 0;
}

// Slurm lists each node's tasks, with repeats: "4(x2),3". Only srun sets this, so a batch script's own commands do not
// count as ranks.
static long slurm_tasks(void) {
  char *list = getenv("SLURM_STEP_TASKS_PER_NODE");
  for (long node = number_in("SLURM_NODEID"); list && node >= 0;) {
    long tasks = strtol(list, &list, 10);
    long nodes = strncmp(list, "(x", 2) == 0 ? strtol(list + 2, &list, 10) : 1;
    if (nodes < 1) break;
    if (node < nodes) return tasks;
    node -= nodes;
    list = strchr(list, ',');
    if (list) list++;
  }
  return 0;
}

uint32_t ranks_on_this_machine(void) {
  // An MPI's own launcher comes first, since it may have been started by Slurm.
  static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "MV2_COMM_WORLD_LOCAL_SIZE"};
  long ranks = 0;
  for (size_t i = 0; i < COUNT_OF(variables) && ranks < 1; i++) ranks = number_in(variables[i]);
  if (ranks < 1) ranks = slurm_tasks();
  return ranks < 1 ? 1 : min_u64(ranks, UINT32_MAX);
}
