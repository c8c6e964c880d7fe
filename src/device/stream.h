// Streams: queues that host threads fill and workers drain, one operation at a time. This is the host's side,
// and crew.h the workers'. A stream's counts only ever grow, even when it is destroyed and reused.
#pragma once
#include "device/clocks.h"
#include "device/context.h"
#include "device/operation.h"
#include "device/output.h"
#include "device/turns.h"
#include "device/watchdog.h"

// As on a GPU, a thread that gets this far ahead of a stream waits.
enum { STREAM_CAPACITY = 1024 };

// Attributes that tune a GPU and change no result. They are kept as the API spells them, by its numbers.
enum { HINT_COUNT = 17, HINT_BYTES = 32 };
typedef struct Hints {
  uint8_t values[HINT_COUNT][HINT_BYTES];
} Hints;

// Fields are grouped by who writes them, so that host and worker seldom pass a cache line between them.
struct Stream {
  Handled handled;
  _Atomic(Context *) context; // NULL until it has been made. Threads that walk through all streams read it meanwhile.
  Operation *queue;
  void *queue_storage;
  atomic_bool blocking;                    // Whether it and the legacy stream wait for each other.
  _Atomic(struct StreamCapture *) capture; // While its work goes to a graph. See capture.h.

  _Alignas(CACHE_LINE_BYTES) pthread_mutex_t lock; // Held while appending.
  uint64_t known_completed;
  uint64_t legacy_awaited;            // How much of the legacy stream this one has waited for,
  _Atomic uint64_t awaited_by_legacy; // and the reverse.

  _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t submitted;

  _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t completed;
  _Atomic uint64_t wake_at; // The least count that a sleeping host thread waits for, or 0.
  atomic_uint wakings;
  uint64_t known_submitted;

  _Alignas(CACHE_LINE_BYTES) atomic_uint crew; // See crew.h.
  _Atomic(Stream *) stalled_on;                // The milestone that its first operation was found to need.
  _Atomic uint64_t stalled_until;

  _Alignas(CACHE_LINE_BYTES) _Atomic Status failure; // Of the running operation.
  atomic_uint running; // The serial of the running kernel, which its children share, or 0.
  uint32_t last_serial;
  Sequel *sequel;
  Output output;
  uint64_t began; // When it did, if it is a kernel with statistics.

  _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t next_unit;
  _Atomic uint64_t returned_count; // Units that were claimed and given back, from `returned_first`.
  uint64_t returned_first;
  pthread_mutex_t returned_lock;
  Stream *next_held; // By the thread that runs callbacks, or the one that watches words.

  Vigil vigil;
  atomic_uint blamed; // A kernel's serial. See interrupt.h.
  _Atomic(const struct StopReason *) reason;

  _Atomic(void *) watched; // A tool's.
  Hints hints;
  Milestone gate; // Of a legacy stream, under its lock: what new streams of its context wait for.

  // Under a meter.
  StreamClock clock;
  Standing standing;
  struct Metering *metering; // While its kernel has the meter's attention.
};

extern HandleTable streams;

static inline Stream *stream_at(uint32_t index) { return (Stream *)streams.objects[index]; }
static inline bool milestone_reached(Milestone milestone) {
  return !milestone.stream || milestone.stream->completed >= milestone.count;
}

// For a stream that has work.
static inline bool stream_has_failed(const Stream *stream) { return stream->failure || stream->context->failure; }

// Fails the running operation, and its context when it ends. Returns false if it had failed already.
bool stream_fail(Stream *stream, Status status);

// Whether it can make no difference to later work. Under a meter, that takes the host's clock to have passed it too.
static inline bool milestone_is_past(Milestone milestone) {
  return milestone_reached(milestone) && (!meter || clocks_time_of(milestone) <= clocks_host());
}

// These three are in the calling thread's context.
Status stream_create(bool blocking, Stream **stream);
Status stream_legacy(Stream **stream);
Status stream_of_this_thread(Stream **stream);

Status stream_find(Handle handle, Stream **stream);

// Its queued work still runs.
void stream_destroy(Stream *stream);

// Locks the stream and returns its next entry, to be filled in and then submitted or cancelled.
Operation *stream_append(Stream *stream, OperationKind kind);
Milestone stream_submit(Stream *stream);
void stream_cancel(Stream *stream);

void stream_call(Stream *stream, OperationKind kind, Call call);
void stream_await(Stream *stream, Milestone milestone);

// The end of all that an operation appended now would wait for.
Milestone stream_end(Stream *stream);

// Waits, writes what finished kernels have printed, and gives the failure of the stream's context.
Status milestone_synchronise(Milestone milestone);

// The same if the milestone has been reached, and otherwise STATUS_NOT_READY.
Status milestone_query(Milestone milestone);
Status stream_query(Stream *stream);

// Makes `stream` wait for all that its context has queued so far.
void stream_await_context(Stream *stream);

// Makes all later work in the context of `stream` wait for what `stream` has queued so far.
void stream_hold_context(Stream *stream);

bool stream_is_idle(const Stream *stream);
bool streams_are_idle(void);
void streams_wait(const Context *context);
void streams_reset(const Context *context);
