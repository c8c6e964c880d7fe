// How workers share a stream, without locks. A stream's `crew` counts the workers on its first operation.
// The one that raises it from zero leads: it alone begins and completes operations. It opens an operation of
// several units for others to join, and whoever is the last to leave that becomes the leader.
#pragma once
#include "device/stream.h"

typedef enum CrewRole { CREW_NONE, CREW_LEADER, CREW_MEMBER } CrewRole;

// Whether `crew_enter` is worth trying. It only reads.
bool crew_is_wanted(const Stream *stream);
CrewRole crew_enter(Stream *stream);

// For the leader. Deals with waits, actions and callbacks until it can return a kernel, a transfer or a routine, of
// which the caller is then a member. Returns NULL, having given up the lead, if there is none to run. With `linger`
// it first gives the host a moment to queue more.
Operation *crew_begin(Stream *stream, bool linger);

// For the leader: starts the watchdog's clock, unless that runs already for this kernel or its parent.
void crew_time_kernel(Stream *stream);

// For members.
static inline Operation *crew_operation(const Stream *stream) {
  return &stream->queue[stream->completed % STREAM_CAPACITY];
}

// Takes up to `wanted` units, in order, and returns how many. The first is `*first`.
uint64_t crew_claim(Stream *stream, const Operation *operation, uint64_t wanted, uint64_t *first);

// Gives back claimed units, which later claims get before any others. The caller must go on claiming.
// Returns false, and the units stay the caller's, if others' are still waiting.
bool crew_return(Stream *stream, uint64_t first, uint64_t count);

// For a member that has finished its units and will claim no more. Returns true if it is now the leader.
bool crew_leave(Stream *stream);

// For the leader.
void crew_complete(Stream *stream);
void crew_resign(Stream *stream);

// The end of `crew_complete`: reaches the stream's next milestone, and wakes the host threads that wait for it.
void crew_count_completion(Stream *stream);

// For the running operation, which it follows before any sequel added earlier. Calls must not overlap.
void crew_add_sequel(Stream *stream, Sequel *sequel);
