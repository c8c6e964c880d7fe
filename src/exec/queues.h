// The scheduler's own state. Each living lane is either running or in exactly one of its warp's three queues.
#pragma once
#include "exec/schedule.h"

enum { BARRIER_COUNT = IR_CLUSTER_BARRIER + 1, MAX_WARPS = 32 };

// Lanes that wait at a barrier or at a collective.
typedef struct Waiter {
  Group group;
  uint32_t key; // The barrier's number, or the collective's mask of members.
  uint8_t op, mode;
} Waiter;

typedef struct WarpQueues {
  struct Scheduler *scheduler;
  uint32_t bit; // Stands for this warp in a set of warps.
  uint32_t ready_count, waiting_count, aside_count;
  uint32_t at_barrier;            // The waiting lanes that are at one.
  uint32_t yield_mask;            // The lanes that yielded last.
  uint16_t yields, futile_yields; // Since either reached its limit: all, and the latest run by one set of lanes.
  bool released;                  // By a barrier, since its turn began.
  Frame kernel;
  Group ready[WARP_SIZE]; // The earliest is last.
  Waiter waiting[WARP_SIZE];
  Group aside[WARP_SIZE];
} WarpQueues;

typedef struct Barrier {
  uint32_t arrived, waiting; // Sets of warps.
  uint32_t arrivals;         // One warp may arrive several times without waiting.
  uint32_t expected;         // Arrivals, or 0 for one from each living warp.
  uint32_t votes;
} Barrier;

// Callees' frames all have one size, so any free one will do.
typedef struct FramePool {
  Frame *free; // Linked through `caller`.
  uint8_t *next, *end;
  size_t frame_bytes;
} FramePool;

typedef struct ScheduledWarp {
  Warp warp;
  WarpQueues queues;
} ScheduledWarp;

// The start of a block's `state`. The kernel's values for each warp follow it, and then the pool.
typedef struct Scheduler {
  uint32_t living, runnable; // Sets of warps.
  uint32_t open_barriers;    // Those with an arrival. The rest hold stale bytes.
  uint32_t idle_rounds;      // Rounds in which lanes reached a limit on yields, since a thread last exited.
  bool round_is_idle;
  FramePool pool;
  Barrier barriers[BARRIER_COUNT];
  ScheduledWarp warps[];
} Scheduler;

static inline uint32_t lowest_member(uint32_t set) { return (uint32_t)__builtin_ctz(set); }

// Ends the launch, blaming the first of the lanes.
_Noreturn void warp_fault(const Warp *warp, uint32_t mask, Fault fault);

// Completes whichever collectives and barriers were waiting only for lanes that have now exited.
void collectives_after_exit(Warp *warp);
void barriers_after_exit(Warp *warp);
