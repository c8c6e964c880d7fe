// Under a meter, kernels and copies run one at a time, in the order in which the host queued them. What a simulated
// cache holds then depends on the program alone. Work goes out of turn only where that order would never end: past a
// wait for a word, and past a callback or a spinning kernel that has stood still for a while. Any thread may call.
#pragma once
#include "device/operation.h"

// A stream's. It starts zeroed.
typedef struct Standing {
  Milestone awaited; // Until this is reached, it holds nobody up.
  bool is_running;   // Its kernel or copy.
  bool may_block;    // Its operation may be waiting for later work.
  bool is_aside;     // Others may pass its operation.
} Standing;

uint64_t turns_issue(void); // For `Operation.serial`.

// The rest are for whoever leads the stream. If the turn is not its kernel's or copy's yet, this gives up the lead, and
// the stream is wanted again when that may have changed.
bool turns_take(Stream *stream, bool may_block);

void turns_await(Stream *stream, Milestone milestone);
void turns_note_callback(Stream *stream);
void turns_step_aside(Stream *stream);
void turns_end(Stream *stream); // Of any operation.

// Adds one to the stream's `completed`, and gives that.
uint64_t turns_count_completion(Stream *stream);

// For work that is not shared out through a crew: it has not stood still.
void turns_note_progress(void);

// It changes as long as work is being done.
uint64_t turns_progress(void);

// The same two for work within one block, which may be a block that never ends.
void turns_note_effort(void);
uint64_t turns_effort(void);
