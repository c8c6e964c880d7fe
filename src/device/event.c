#include "device/event.h"

struct Event {
  Handled handled;
  const Context *context;
  bool timed;
  uint64_t recording; // Counts them, so that one that was superseded leaves no time.
  Milestone milestone;
  uint64_t nanoseconds;
};

static HandleTable events = {.lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(Event)};

// Guards every event's fields. Workers take it too, so it is never held while waiting for a stream.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

Status event_create(bool timed, Handle *handle) {
  Event *event = (Event *)handle_create(&events);
  if (!event) return STATUS_NO_MEMORY;
  pthread_mutex_lock(&lock);
  event->context = context_current();
  event->timed = timed;
  event->recording++;
  event->milestone = (Milestone){0};
  pthread_mutex_unlock(&lock);
  *handle = event->handled.handle;
  return STATUS_OK;
}

Status event_find(Handle handle, Event **event) {
  *event = (Event *)handle_find(&events, handle);
  return *event ? STATUS_OK : STATUS_INVALID_HANDLE;
}

void event_destroy(Event *event) { handle_destroy(&events, &event->handled); }

static void stamp(const Call *call, Stream *stream) {
  (void)stream;
  Event *event = call->pointer;
  pthread_mutex_lock(&lock);
  if (event->recording == call->number) event->nanoseconds = host_nanoseconds();
  pthread_mutex_unlock(&lock);
}

void event_record(Event *event, Stream *stream) {
  Operation *operation = stream_append(stream, OPERATION_ACTION);
  Milestone end = {stream, stream->submitted};
  bool needs_worker = event->timed && !milestone_reached(end);
  pthread_mutex_lock(&lock);
  operation->call = (Call){.run = stamp, .pointer = event, .number = ++event->recording};
  event->milestone = (Milestone){stream, end.count + needs_worker};
  event->nanoseconds = host_nanoseconds();
  pthread_mutex_unlock(&lock);
  if (needs_worker) stream_submit(stream);
  else stream_cancel(stream);
}

Milestone event_milestone(Event *event) {
  pthread_mutex_lock(&lock);
  Milestone milestone = event->milestone;
  pthread_mutex_unlock(&lock);
  return milestone;
}

Status event_elapsed(Event *start, Event *end, int64_t *nanoseconds) {
  Status status = STATUS_OK;
  pthread_mutex_lock(&lock);
  if (!start->timed || !end->timed || !start->milestone.stream || !end->milestone.stream)
    status = STATUS_INVALID_HANDLE;
  else if (!milestone_reached(start->milestone) || !milestone_reached(end->milestone)) status = STATUS_NOT_READY;
  else *nanoseconds = (int64_t)(end->nanoseconds - start->nanoseconds);
  pthread_mutex_unlock(&lock);
  return status;
}

void events_reset(const Context *context) {
  for (uint32_t i = 0; i < events.count; i++)
    if (((Event *)events.objects[i])->context == context) handle_destroy(&events, events.objects[i]);
}
