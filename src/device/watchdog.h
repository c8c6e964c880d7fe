// A thread that stops kernels which have run for too long. It samples the streams, so a launch reads no clock for it,
// and it sleeps while there is nothing to time. Under the debugger it stops nothing.
#pragma once
#include <stdatomic.h>
#include <stdint.h>

#include "device/status.h"

// Why a kernel's time may be limited.
typedef enum Deadline {
  DEADLINE_TIMEOUT, // The user has set a limit.
  DEADLINE_FAILURE, // It has failed, or its context has, but some of its blocks go on.
  DEADLINE_SIGINT,  // These three are for the work that was queued when they were set.
  DEADLINE_SIGTERM,
  DEADLINE_EXIT,
  DEADLINE_COUNT
} Deadline;

// A kernel, or a launch of a graph.
typedef struct Timed {
  uint64_t serial;
  uint64_t nanoseconds[DEADLINE_COUNT]; // How long each has applied to it.
} Timed;

// What the watchdog keeps in each stream. It starts zeroed.
typedef struct Vigil {
  _Atomic uint64_t until[DEADLINE_COUNT]; // Each applies while the stream has completed less.
  Timed kernel, graph;
  uint64_t claimed; // How many of the kernel's blocks had been taken up.
  // A graph may loop for ever over kernels that are short. From its first while node to its end it keeps its launch's
  // serial in the first of these, and it stops itself when it finds that in the second.
  _Atomic uint64_t looping_graph, overdue_graph;
  _Atomic(const struct StopReason *) graph_reason;
} Vigil;

// Called until it succeeds.
Status watchdog_start(void);

// A signal handler may call these three. The last is for after a failure.
void watchdog_set(Deadline deadline);
void watchdog_lift(Deadline deadline);
void watchdog_rouse(void);

// Stops every kernel's clock while code is compiled. Pauses may overlap.
void watchdog_pause(void);
void watchdog_resume(void);

// How many times longer than usual to wait, since a tool makes kernels slower.
unsigned watchdog_slowness(void);
