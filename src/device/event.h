// Events: a milestone of a stream, and the time at which it was reached. Any thread may call.
#pragma once
#include "device/stream.h"

typedef struct Event Event;

Status event_create(bool timed, Handle *handle);
Status event_find(Handle handle, Event **event);
void event_destroy(Event *event);

void event_record(Event *event, Stream *stream);

// That of its latest recording. An event that was never recorded has been reached.
Milestone event_milestone(Event *event);

Status event_elapsed(Event *start, Event *end, int64_t *nanoseconds);

void events_reset(const Context *context);
