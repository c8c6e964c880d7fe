// Events: a milestone of a stream, and the time at which it was reached. Any thread may call.
#pragma once
#include "device/stream.h"
#include "device/tally.h"

typedef struct Event Event;
typedef enum EventKind { EVENT_UNTIMED, EVENT_TIMED, EVENT_INTERPROCESS } EventKind;

// One recording of an event. That of an event which was never recorded is zeroed, and has been reached.
typedef struct Recording {
  Milestone milestone;
  Tally *tally;      // For an interprocess event, this is waited for instead,
  uint64_t number;   // until it has completed so many.
  Handle capture;    // If it was made in a capture, it stands only for
  uint32_t frontier; // one of that capture's sets of nodes.
} Recording;

Status event_create(EventKind kind, Handle *handle);
Status event_find(Handle handle, Event **event);
void event_destroy(Event *event);
Context *event_context(const Event *event);
EventKind event_kind(const Event *event);

// For interprocess events.
Status event_share(Event *event, TallyName *name);
Status event_open(const TallyName *name, Handle *handle);

void event_record(Event *event, Stream *stream);
void event_record_captured(Event *event, Handle capture, uint32_t frontier);

// A recording in two steps, for one that is not an entry of a queue. The second comes just before `stream` reaches
// the milestone.
Recording event_promise(Event *event, Milestone milestone);
void event_fulfil(Event *event, const Recording *recording, const Stream *stream);

Recording event_latest(Event *event);
Status event_elapsed(Event *start, Event *end, int64_t *nanoseconds);

// These are for a recording that was not captured.
Status recording_query(const Recording *recording);
Status recording_synchronise(const Recording *recording);
void recording_write_wait(const Recording *recording, Operation *operation);
void recording_await(const Recording *recording, Stream *stream);

void events_reset(const Context *context);
