// One launch under simulation, as the simulator's files share it. Times are cycles from the launch's start.
//
// A warp runs in the interpreter a stretch ahead of its simulated time (ahead.c), and leaves a trace. Schedulers then
// issue that stretch's machine instructions (issue.c). Nothing is done for a cycle in which nothing issues.
#pragma once
#include "interp/interp.h"
#include "tools/profile/counts.h"
#include "tools/sim/agenda.h"
#include "tools/sim/hierarchy.h"
#include "tools/sim/kernel.h"
#include "tools/sim/sample.h"
#include "tools/sim/trace.h"

// Why a warp did not issue in a cycle. X(NAME, "name in reports")
#define STALLS(X)                                                                                                      \
  X(DEPENDENCY, "dependency")                                                                                          \
  X(GLOBAL_MEMORY, "global_memory")                                                                                    \
  X(SHARED_MEMORY, "shared_memory")                                                                                    \
  X(CONSTANT_MEMORY, "constant_memory")                                                                                \
  X(PIPE_BUSY, "pipe_busy")                                                                                            \
  X(MEMORY_BUSY, "memory_busy")                                                                                        \
  X(BARRIER, "barrier")                                                                                                \
  X(BRANCH, "branch")                                                                                                  \
  X(FENCE, "fence")                                                                                                    \
  X(SLEEP, "sleep")                                                                                                    \
  X(NOT_SELECTED, "not_selected")

#define X(NAME, name) STALL_##NAME,
typedef enum Stall { STALLS(X) STALL_COUNT } Stall;
#undef X

// A time, above the reason for a stall until then. So the later of two is the greater.
typedef uint64_t Wait;
enum { STALL_BITS = 4 };
static inline Wait wait_until(uint64_t time, Stall reason) { return time << STALL_BITS | reason; }
static inline uint64_t wait_time(Wait wait) { return wait >> STALL_BITS; }
static inline Stall wait_reason(Wait wait) { return (Stall)(wait & low_bits(STALL_BITS)); }

// What one of the listing's instructions has cost.
typedef struct Cost {
  uint64_t issued, stalls[STALL_COUNT];
  Traffic traffic;
} Cost;

enum { NO_PIPE = PIPE_COUNT, COPY_GROUPS = 8, BARRIERS = IR_CLUSTER_BARRIER + 1 };

enum { NO_PAUSE = INT32_MAX, CLOCK_PAUSE = NO_PAUSE - 1 };

// What a scheduler needs to know of a warp to choose among them.
typedef struct Candidate {
  uint64_t ready; // NEVER while it waits at a barrier, and once it has exited.
  uint32_t age;   // Lower for an older block.
  uint32_t pipe;  // Of its next step, or NO_PIPE if that is not known yet.
  struct SimWarp *warp;
} Candidate;

typedef struct WarpScheduler {
  uint64_t free_at, pipe_free_at[PIPE_COUNT + 1];
  Candidate *candidates, *last_chosen;
  uint32_t candidate_count, multiprocessor;
} WarpScheduler;

typedef struct SimWarp {
  const Step *step, *end; // What is left of its visit.
  Wait wait;              // For its next step.
  uint64_t free_at;       // The cycle after its last issue.
  Wait *scoreboard;
  Candidate *candidate;
  Trace trace;
  Warp *warp;
  struct Resident *resident;
  uint32_t scheduler, stretch, instruction; // The last is that of its latest step.
  uint32_t pause;     // The access, or the clock, at which the interpreter waits for simulated time.
  bool is_blocked;    // In the interpreter, and with nothing left to time.
  double clock;       // What it would read.
  uint64_t trip_work; // Since it last yielded. It is large if it has stored anything since.
  uint64_t stores_done, copies_done, groups_done[COPY_GROUPS], group_count;
} SimWarp;

// A place on a multiprocessor for one block.
typedef struct Resident {
  Block *block; // NULL while it is empty.
  struct Simulation *simulation;
  SimWarp *warps;
  Pick pick;
  uint32_t number, multiprocessor, living_warps;
  uint32_t open_phases[BARRIERS]; // 0 for none.
  uint64_t started, work;         // The second leaves out spinning.
} Resident;

// One use of a barrier. Warps arrive first in the interpreter, and then again in simulated time.
typedef struct Phase {
  uint32_t pending;           // Arrivals that are yet to be timed. For a free one, the next that is free.
  uint32_t waiting, sleeping; // Sets of warps: those that it holds, and those of them that have got there.
  bool is_released;
  uint64_t last_arrival;
} Phase;

typedef struct Simulation {
  Arena arena;
  Metered *metered;
  SimKernel *kernel;
  const DeviceTiming *timing;
  Hierarchy *hierarchy;
  Counts *counts;
  Cost *costs;
  Sample sample;

  uint32_t warps_per_block, resident_count;
  Resident *residents; // Row by row.
  Resident scout;      // Holds a block that was run ahead for planning, until the sample gets to it.
  WarpScheduler *schedulers;
  uint64_t *l1_free_at; // For each multiprocessor.
  Agenda agenda;        // Of schedulers.
  uint32_t wakes;       // It changes whenever a scheduler may have become due sooner.
  Phase *phases;
  uint32_t phase_count, free_phase;

  uint64_t now, last_exit;
  uint64_t work, issued; // Machine instructions run in the interpreter, and those of them that were timed.
  uint64_t queued_bytes, queued_lines, warp_cycles, timed_blocks;
  uint64_t spin_work;                // The part of `work` that only waited.
  uint64_t timed_work, counted_work; // Without that part. They are known at the end.
  uint64_t effort;         // What has been timed, with each further line of a request as one more instruction.
  uint64_t awaited_blocks; // The sample's own that are resident, as opposed to its padding.
  bool is_timing, is_counting;
  bool is_conducted; // It is not if the device has had no memory for that.
  bool is_out_of_memory;
  SimWarp *running;            // In the interpreter.
  double cycles_per_warp_step; // For the clocks of warps that are not timed.
  double cycles;               // The prediction.
} Simulation;

static inline uint64_t simulation_nanoseconds(const Simulation *simulation, double cycles) {
  return (uint64_t)(cycles * 1e6 / simulation->metered->model->clock_kilohertz + 0.5);
}

static inline uint32_t further_lines(const Request *request) { return request->line_count - (request->line_count > 0); }

// ahead.c
InterpObserver ahead_observer(SimKernel *kernel);
uint64_t ahead_clock(Block *block, IrClock clock);
bool ahead_step(SimWarp *warp); // False if it cannot go on yet, or has exited.

// barriers.c
extern const Watcher barrier_watcher;
bool barrier_arrive(SimWarp *warp, uint32_t phase); // In simulated time. Returns whether the warp must now sleep.

// issue.c
void issue_wake(SimWarp *warp, uint64_t time);
void issue_until(Simulation *simulation, uint64_t effort); // Or until no block is awaited.

// blocks.c
void blocks_build(void *argument); // Makes a Simulation's multiprocessors, once its sample is planned. May `fail`.
bool blocks_seat(Simulation *simulation, Resident *resident, Pick pick); // False if memory runs out.
void blocks_fill(Simulation *simulation, Resident *resident); // Starts the sample's next block, if there is one.
bool blocks_extend(Simulation *simulation); // Seats the next block of a sample in order, if there is room, untimed.
void blocks_retire(Resident *resident);     // Its last warp has exited in simulated time.
void blocks_vacate(Simulation *simulation, Resident *resident);
void blocks_release(Simulation *simulation);

// conduct.c
#define NO_BUDGET UINT64_MAX
void simulation_conduct(Simulation *simulation, uint64_t budget); // The effort that its sample aims for.

// record.c
json_t *simulation_record(const Simulation *simulation, bool has_failed);
