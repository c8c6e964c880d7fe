#include "device/stream.h"

#include <sched.h>
#include <stdlib.h>

#include "base/bits.h"
#include "base/lock.h"
#include "device/capture.h"
#include "device/crew.h"
#include "device/device.h"
#include "device/ending.h"
#include "device/idle.h"
#include "device/stop_signals.h"
#include "device/tool.h"
#include "device/worker.h"

// A waiting host thread polls for about as long as a worker's last chunk takes. At first it keeps its core, which on a
// busy machine would be gone for milliseconds.
enum { POLL_NANOSECONDS = 50000, SPIN_NANOSECONDS = 3000 };

enum { FRESH_STREAMS = 64 };

bool stream_is_idle(const Stream *stream) {
  uint64_t submitted = stream->submitted;
  return stream->completed >= submitted;
}

bool stream_fail(Stream *stream, Status status) {
  Status none = STATUS_OK;
  if (!atomic_compare_exchange_strong(&stream->failure, &none, status)) return false;
  watchdog_rouse();
  return true;
}

// A stream that is used again follows its earlier self, which would hide from a tool that the two are unordered.
static bool is_reusable(const Handled *object) {
  Stream *stream = (Stream *)object;
  return milestone_is_past((Milestone){stream, stream->submitted}) && (!tool || streams.count >= FRESH_STREAMS);
}

HandleTable streams = {.lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(Stream), .reusable = is_reusable};

static pthread_key_t thread_streams;
static atomic_uint stream_numbers;

static Status create(bool blocking, Stream **result) {
  Stream *stream = (Stream *)handle_create(&streams);
  if (!stream) return STATUS_NO_MEMORY;
  if (!stream->queue) {
    // Unlike aligned_alloc and memset, this leaves the entries untouched until they are used.
    stream->queue_storage = calloc(STREAM_CAPACITY + 1, sizeof(Operation));
    if (!stream->queue_storage) {
      stream_destroy(stream);
      return STATUS_NO_MEMORY;
    }
    stream->queue = (Operation *)align_up((uintptr_t)stream->queue_storage, _Alignof(Operation));
    pthread_mutex_init(&stream->lock, NULL);
    pthread_mutex_init(&stream->returned_lock, NULL);
  }
  if (tool) tool->learn((Milestone){stream, stream->submitted});
  Context *context = context_current();
  Stream *legacy = context->legacy;
  pthread_mutex_lock(&stream->lock); // Work that holds up a whole context may be making it wait already.
  stream->legacy_awaited = 0;
  stream->blocking = blocking;
  stream->hints = (Hints){0};
  stream->clock.number = legacy ? ++stream_numbers : 0;
  stream->context = context;
  pthread_mutex_unlock(&stream->lock);
  if (legacy) {
    pthread_mutex_lock(&legacy->lock);
    Milestone gate = legacy->gate;
    pthread_mutex_unlock(&legacy->lock);
    stream_await(stream, gate);
  }
  *result = stream;
  return STATUS_OK;
}

// A thread has a handle for each device.
static void destroy_thread_streams(void *handles) {
  Stream *stream;
  for (uint32_t i = 0; i < device.count && !device.forked; i++)
    if (!stream_find(((Handle *)handles)[i], &stream)) stream_destroy(stream);
  free(handles);
}

// What the system refuses once, it may allow later.
static Status start_threads(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static bool has_key, has_started;
  LOCK_UNTIL_RETURN(&lock);
  if (has_started) return STATUS_OK;
  if (!has_key) {
    if (pthread_key_create(&thread_streams, destroy_thread_streams)) return STATUS_NO_MEMORY;
    has_key = true;
    ending_discount_threads();
    stop_signals_claim();
  }
  TRY(workers_start());
  TRY(watchdog_start());
  has_started = true;
  return STATUS_OK;
}

__attribute__((cold)) static Status create_legacy(Context *context, Stream **stream) {
  TRY(start_threads());
  Stream *made;
  TRY(create(false, &made));
  if (atomic_compare_exchange_strong(&context->legacy, stream, made)) *stream = made;
  else stream_destroy(made);
  return STATUS_OK;
}

Status stream_legacy(Stream **stream) {
  Context *context = context_current();
  return (*stream = context->legacy) ? STATUS_OK : create_legacy(context, stream);
}

Status stream_create(bool blocking, Stream **stream) {
  TRY(stream_legacy(stream));
  return create(blocking, stream);
}

Status stream_find(Handle handle, Stream **stream) {
  *stream = (Stream *)handle_find(&streams, handle);
  return *stream ? STATUS_OK : STATUS_INVALID_HANDLE;
}

Status stream_of_this_thread(Stream **stream) {
  TRY(stream_legacy(stream));
  Handle *handles = pthread_getspecific(thread_streams);
  if (!handles &&
      (!(handles = calloc(device.count, sizeof *handles)) || pthread_setspecific(thread_streams, handles))) {
    free(handles);
    return STATUS_NO_MEMORY;
  }
  Handle *own = &handles[context_current()->ordinal];
  if (!stream_find(*own, stream) && (*stream)->context == context_current()) return STATUS_OK;
  TRY(create(true, stream));
  *own = (*stream)->handled.handle;
  return STATUS_OK;
}

void stream_destroy(Stream *stream) {
  if (stream->capture) capture_forget_stream(stream);
  handle_destroy(&streams, &stream->handled);
}

static void sleep_until(Milestone milestone) {
  Stream *stream = milestone.stream;
  for (;;) {
    unsigned seen = stream->wakings;
    uint64_t least = stream->wake_at;
    if ((!least || least > milestone.count) && !atomic_compare_exchange_weak(&stream->wake_at, &least, milestone.count))
      continue;
    if (milestone_reached(milestone)) return;
    host_sleep(&stream->wakings, seen);
  }
}

static void wait_for(Milestone milestone) {
  Help help = HELP_UNWANTED;
  if (tool) tool->waiting(true);
  for (uint64_t deadline = 0; !milestone_reached(milestone);) {
    if (help != HELP_IMPOSSIBLE) help = workers_help(milestone);
    if (milestone_reached(milestone)) break;
    uint64_t now = host_nanoseconds();
    if (!deadline || help == HELP_GIVEN) deadline = now + POLL_NANOSECONDS;
    if (help != HELP_IMPOSSIBLE && now + POLL_NANOSECONDS < deadline + SPIN_NANOSECONDS) host_relax();
    else if (now < deadline) sched_yield();
    else sleep_until(milestone);
  }
  if (tool) tool->waiting(false);
}

// Unlike a wait for room in a queue, this is one that the program can rely on.
static void synchronise(Milestone milestone) {
  if (tool) tool->await(milestone);
  wait_for(milestone);
  if (tool) tool->learn(milestone);
  if (meter) clocks_learn(milestone);
}

// The caller holds the lock.
static bool is_full(Stream *stream) {
  uint64_t submitted = atomic_load_explicit(&stream->submitted, memory_order_relaxed);
  if (submitted - stream->known_completed < STREAM_CAPACITY) return false;
  stream->known_completed = stream->completed;
  return submitted - stream->known_completed == STREAM_CAPACITY;
}

// Waiting for a batch of entries saves waiting again for each.
static Milestone room_in(Stream *stream) {
  return (Milestone){stream, stream->submitted - STREAM_CAPACITY + STREAM_CAPACITY / 8};
}

static Operation *next_entry(Stream *stream, OperationKind kind) {
  while (is_full(stream)) wait_for(room_in(stream));
  Operation *operation =
      &stream->queue[atomic_load_explicit(&stream->submitted, memory_order_relaxed) % STREAM_CAPACITY];
  operation->kind = kind;
  return operation;
}

// A thread waits for room without the lock. Another may need that to query the stream or to make one, and so may this
// thread's own signal handler.
static void lock_with_room(Stream *stream) {
  pthread_mutex_lock(&stream->lock);
  while (is_full(stream)) {
    Milestone room = room_in(stream);
    pthread_mutex_unlock(&stream->lock);
    wait_for(room);
    pthread_mutex_lock(&stream->lock);
  }
}

static void stamp_entry(Operation *operation) {
  operation->serial = turns_issue();
  operation->queued_at = clocks_host();
}

static Milestone publish(Stream *stream) {
  if (tool) tool->submitted(stream, &stream->queue[stream->submitted % STREAM_CAPACITY]);
  if (meter) stamp_entry(&stream->queue[stream->submitted % STREAM_CAPACITY]);
  Milestone milestone = {stream, ++stream->submitted};
  if (idle_has_sleepers() && !stream->crew) idle_wake_one();
  return milestone;
}

// A tool must see even a wait that is over. It is done at once in an idle stream, which a query must still find idle.
static void publish_wait(Stream *stream, Milestone awaited) {
  bool is_over = (tool || meter) && stream_is_idle(stream) && milestone_reached(awaited);
  next_entry(stream, OPERATION_WAIT)->awaited = awaited;
  for (Milestone done = publish(stream); is_over && !milestone_reached(done);)
    if (crew_enter(stream) == CREW_LEADER) crew_begin(stream, false);
    else sched_yield();
}

static void await_unless_past(Stream *stream, Milestone end) {
  if (tool || !milestone_is_past(end)) publish_wait(stream, end);
}

// Another thread may give a stream to another context at any time. Its context is read after its count, so that the
// later work is never taken for this context's.
static void follow_blocking_streams(Stream *legacy) {
  for (uint32_t i = 0, count = streams.count; i < count; i++) {
    Stream *other = stream_at(i);
    if (!other->blocking) continue;
    Milestone end = {other, other->submitted};
    if (end.count == other->awaited_by_legacy || other->context != legacy->context) continue;
    other->awaited_by_legacy = end.count;
    await_unless_past(legacy, end);
  }
}

// The caller holds the lock.
static void order(Stream *stream) {
  Stream *legacy = stream->context->legacy;
  if (stream == legacy) follow_blocking_streams(legacy);
  if (!stream->blocking || legacy->submitted == stream->legacy_awaited) return;
  stream->legacy_awaited = legacy->submitted;
  await_unless_past(stream, (Milestone){legacy, stream->legacy_awaited});
}

Operation *stream_append(Stream *stream, OperationKind kind) {
  lock_with_room(stream);
  order(stream);
  return next_entry(stream, kind);
}

Milestone stream_submit(Stream *stream) {
  Milestone milestone = publish(stream);
  pthread_mutex_unlock(&stream->lock);
  return milestone;
}

void stream_cancel(Stream *stream) { pthread_mutex_unlock(&stream->lock); }

void stream_call(Stream *stream, OperationKind kind, Call call) {
  stream_append(stream, kind)->call = call;
  stream_submit(stream);
}

void stream_await(Stream *stream, Milestone milestone) {
  if (tool ? !milestone.count : milestone_is_past(milestone)) return;
  lock_with_room(stream);
  order(stream);
  publish_wait(stream, milestone);
  pthread_mutex_unlock(&stream->lock);
}

Milestone stream_end(Stream *stream) {
  pthread_mutex_lock(&stream->lock);
  order(stream);
  Milestone end = {stream, stream->submitted};
  pthread_mutex_unlock(&stream->lock);
  return end;
}

Status milestone_synchronise(Milestone milestone) {
  synchronise(milestone);
  output_flush();
  return milestone.stream ? milestone.stream->context->failure : STATUS_OK;
}

Status milestone_query(Milestone milestone) {
  return milestone_reached(milestone) ? milestone_synchronise(milestone) : STATUS_NOT_READY;
}

// Only the legacy stream answers for others.
Status stream_query(Stream *stream) {
  return milestone_query(stream == stream->context->legacy ? stream_end(stream)
                                                           : (Milestone){stream, stream->submitted});
}

void stream_await_context(Stream *stream) {
  for (uint32_t i = 0, count = streams.count; i < count; i++)
    if (stream_at(i) != stream && stream_at(i)->context == stream->context)
      stream_await(stream, (Milestone){stream_at(i), stream_at(i)->submitted});
}

void stream_hold_context(Stream *stream) {
  Stream *legacy = stream->context->legacy;
  Milestone gate = stream_end(stream);
  pthread_mutex_lock(&legacy->lock);
  legacy->gate = gate;
  pthread_mutex_unlock(&legacy->lock);
  for (uint32_t i = 0, count = streams.count; i < count; i++) {
    Stream *other = stream_at(i);
    if (other != stream && other->handled.handle && other->context == stream->context) stream_await(other, gate);
  }
}

bool streams_are_idle(void) {
  for (uint32_t i = 0; i < streams.count; i++)
    if (!stream_is_idle(stream_at(i))) return false;
  return true;
}

void streams_wait(const Context *context) {
  for (uint32_t i = 0; i < streams.count; i++)
    if (stream_at(i)->context == context) synchronise((Milestone){stream_at(i), stream_at(i)->submitted});
}

void streams_reset(const Context *context) {
  for (uint32_t i = 0; i < streams.count; i++)
    if (stream_at(i)->context == context && stream_at(i) != context->legacy) stream_destroy(stream_at(i));
}
