#include "device/event.h"

#include "device/metering.h"
#include "device/tool.h"
#include "device/words.h"

struct Event {
  Handled handled;
  Context *context;
  EventKind kind;
  Tally *tally;
  TallyName name; // Zeroed unless the tally is this process's.
  Recording latest;
  uint64_t nanoseconds;
};

static HandleTable events = {.lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(Event)};

// Guards every event's fields. Workers take it too, so it is never held while waiting for a stream.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static Status create(EventKind kind, Tally *tally, Handle *handle) {
  if (kind == EVENT_INTERPROCESS) TRY(words_start());
  Event *event = (Event *)handle_create(&events);
  if (!event) return STATUS_NO_MEMORY;
  TallyName name = {0};
  Status status = kind == EVENT_INTERPROCESS && !tally ? tally_own(event->handled.index, &tally, &name) : STATUS_OK;
  if (status) {
    event_destroy(event);
    return status;
  }
  pthread_mutex_lock(&lock);
  event->context = context_current();
  event->kind = kind;
  event->tally = tally;
  event->name = name;
  event->latest = (Recording){0};
  pthread_mutex_unlock(&lock);
  *handle = event->handled.handle;
  return STATUS_OK;
}

Status event_create(EventKind kind, Handle *handle) { return create(kind, NULL, handle); }

Status event_open(const TallyName *name, Handle *handle) {
  Tally *tally;
  TRY(tally_open(name, &tally));
  return create(EVENT_INTERPROCESS, tally, handle);
}

Status event_share(Event *event, TallyName *name) {
  *name = event->name;
  return name->version ? STATUS_OK : STATUS_INVALID_HANDLE;
}

Status event_find(Handle handle, Event **event) {
  *event = (Event *)handle_find(&events, handle);
  return *event ? STATUS_OK : STATUS_INVALID_HANDLE;
}

void event_destroy(Event *event) { handle_destroy(&events, &event->handled); }
Context *event_context(const Event *event) { return event->context; }
EventKind event_kind(const Event *event) { return event->kind; }

static bool is_simulated(void) { return meter && meter->keeps_time; }

Recording event_promise(Event *event, Milestone milestone) {
  pthread_mutex_lock(&lock);
  Recording recording = {
      .milestone = milestone, .tally = event->tally, .number = event->tally ? ++event->tally->recorded : 0};
  event->latest = recording;
  event->nanoseconds = is_simulated() ? clocks_now(milestone.stream) : host_nanoseconds();
  pthread_mutex_unlock(&lock);
  return recording;
}

void event_fulfil(Event *event, const Recording *recording, const Stream *stream) {
  if (recording->tally) {
    _Atomic uint64_t *completed = &recording->tally->completed;
    for (uint64_t seen = *completed;
         seen < recording->number && !atomic_compare_exchange_weak(completed, &seen, recording->number);)
      continue;
    return;
  }
  pthread_mutex_lock(&lock);
  // One that was superseded leaves no time.
  Milestone latest = event->latest.milestone;
  if (latest.stream == recording->milestone.stream && latest.count == recording->milestone.count)
    event->nanoseconds = is_simulated() ? stream->clock.now : host_nanoseconds();
  pthread_mutex_unlock(&lock);
}

static void stamp(const Call *call, Stream *stream) {
  event_fulfil(call->pointer, &(Recording){.milestone = {stream, call->number}}, stream);
}

static void count_in_tally(const Call *call, Stream *stream) {
  if (tool) tool->signal(stream, call->pointer);
  event_fulfil(NULL, &(Recording){.tally = call->pointer, .number = call->number}, stream);
}

void event_record(Event *event, Stream *stream) {
  Operation *operation = stream_append(stream, OPERATION_ACTION);
  Milestone end = {stream, stream->submitted};
  bool needs_worker = event->kind != EVENT_UNTIMED && !milestone_reached(end);
  Recording recording = event_promise(event, (Milestone){stream, end.count + needs_worker});
  operation->call = recording.tally
                        ? (Call){.run = count_in_tally, .pointer = recording.tally, .number = recording.number}
                        : (Call){.run = stamp, .pointer = event, .number = recording.milestone.count};
  if (!needs_worker && recording.tally && tool) tool->learn(end);
  if (!needs_worker && recording.tally) event_fulfil(event, &recording, stream);
  if (needs_worker) stream_submit(stream);
  else stream_cancel(stream);
}

void event_record_captured(Event *event, Handle capture, uint32_t frontier) {
  pthread_mutex_lock(&lock);
  event->latest = (Recording){.capture = capture, .frontier = frontier};
  pthread_mutex_unlock(&lock);
}

Recording event_latest(Event *event) {
  pthread_mutex_lock(&lock);
  Recording recording = event->latest;
  if (event->tally && !recording.capture) {
    recording.tally = event->tally;
    recording.number = event->tally->recorded;
  }
  pthread_mutex_unlock(&lock);
  return recording;
}

Status event_elapsed(Event *start, Event *end, int64_t *nanoseconds) {
  Status status = STATUS_OK;
  pthread_mutex_lock(&lock);
  Milestone first = start->latest.milestone, last = end->latest.milestone;
  if (start->kind != EVENT_TIMED || end->kind != EVENT_TIMED || !first.stream || !last.stream ||
      start->context != end->context)
    status = STATUS_INVALID_HANDLE;
  else if (!milestone_reached(first) || !milestone_reached(last)) status = STATUS_NOT_READY;
  else *nanoseconds = (int64_t)(end->nanoseconds - start->nanoseconds);
  pthread_mutex_unlock(&lock);
  if (tool && !status) tool->learn(first), tool->learn(last);
  if (is_simulated() && !status) metering_note_reading();
  return status;
}

static Word tally_word(const Recording *recording) {
  return (Word){WORD_AT_LEAST, true, (void *)&recording->tally->completed, recording->number};
}

static bool is_reached(const Recording *recording) {
  return recording->tally ? recording->tally->completed >= recording->number : milestone_reached(recording->milestone);
}

Status recording_query(const Recording *recording) {
  return is_reached(recording) ? recording_synchronise(recording) : STATUS_NOT_READY;
}

Status recording_synchronise(const Recording *recording) {
  if (!recording->tally) return milestone_synchronise(recording->milestone);
  Word word = tally_word(recording);
  word_wait(&word);
  output_flush();
  return recording->milestone.stream ? recording->milestone.stream->context->failure : STATUS_OK;
}

void recording_write_wait(const Recording *recording, Operation *operation) {
  operation->kind = recording->tally ? OPERATION_WORD : OPERATION_WAIT;
  if (recording->tally) operation->word = tally_word(recording);
  else operation->awaited = recording->milestone;
}

void recording_await(const Recording *recording, Stream *stream) {
  if (!recording->tally) {
    stream_await(stream, recording->milestone);
  } else if (!is_reached(recording)) {
    recording_write_wait(recording, stream_append(stream, OPERATION_WAIT));
    stream_submit(stream);
  }
}

void events_reset(const Context *context) {
  for (uint32_t i = 0; i < events.count; i++)
    if (((Event *)events.objects[i])->context == context) handle_destroy(&events, events.objects[i]);
}
