// The device's side of meter.h: it prepares kernels for the meter, and tells that of each launch and copy in its turn.
#pragma once
#include "base/names.h"
#include "device/meter.h"
#include "device/module.h"

// What is known of any kernel under a meter.
typedef struct Measurable {
  ReadableName name;
  IrModule *ir; // These two are NULL if the meter passes over it.
  Program *program;
  bool may_spin;
  bool depends_on_order; // Its results may depend on the order in which its threads run, even if it has no race.
} Measurable;

// The kernel whose turn it is.
typedef struct Metering {
  Metered metered;
  const KernelRun *run;
  const Measurable *kernel;
  Stream *stream;
  uint64_t *taken; // A bit for each block that the conductor has started, or NULL.
  bool has_begun;  // The meter has been told.
} Metering;

// Chooses the meter that the settings name, if any. Called once.
bool metering_start(Error *error);

// Gives the code, which has been lowered and optimised, its `measurable`. Needs a large stack.
bool metering_prepare(const Kernel *kernel, KernelCode *code, Error *error);
void metering_destroy(Measurable *measurable); // Or NULL.

// For the leader of a stream, around each operation. The first returns false if it has given up the lead, and is then
// called again for the same operation unless that is complete.
bool metering_begin(Stream *stream, const Operation *operation);
void metering_end(Stream *stream, const Operation *operation);

// The program has read simulated time from events. Says, once, if that may lack some work.
void metering_note_reading(void);

// For a worker, in a stream that has a `metering`. The program for its blocks, or NULL for the usual one.
const Program *metering_program(const Metering *metering);

// Moves `*first` past blocks that have run, and returns the end of those after it that have not, at most `end`.
uint64_t metering_skip(const Metering *metering, uint64_t *first, uint64_t end);

static inline bool metering_has_taken(const Metering *metering, uint64_t rank) {
  return metering->taken[rank / 64] >> rank % 64 & 1;
}
