// A worker's part in one stream's running operation: it claims units in chunks, and runs them.
#pragma once
#include "device/seat.h"

typedef struct Task {
  Stream *stream;
  const Operation *operation; // NULL while the worker leads the stream between operations.
  uint64_t next, end;         // The units that it has claimed and not started.
  uint64_t chunk;             // How many to claim next.
  bool exhausted;             // There are no more to claim.
  uint32_t parked;            // How many of its blocks are.
  struct Task *link;          // Its worker's.
} Task;

// Long enough to hide the cost of a claim, short enough to even out the end.
enum { CHUNK_NANOSECONDS = 50000 };

void task_take_up(Task *task, const Operation *operation);

// Sets `next` and `end`, which are equal if nothing was left.
void task_claim(Task *task);

// These run what has been claimed.
void task_transfer(Task *task);
void task_call_routine(Task *task);

// Runs claimed blocks in a free seat, until they are done, one is parked there, or they have taken too long.
BlockStatus task_start_blocks(Task *task, Seat *seat, uint32_t worker);

// Gives a parked block a turn. One whose launch has failed is done.
BlockStatus task_resume_block(Seat *seat);
