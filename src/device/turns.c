#include "device/turns.h"

#include <unistd.h>

#include "base/lock.h"
#include "base/log.h"
#include "device/crew.h"
#include "device/idle.h"

// A program whose work has once waited for later work is likely to do so again.
enum { FIRST_PATIENCE_NANOSECONDS = 2000000000, LATER_PATIENCE_NANOSECONDS = 100000000 };
enum { POLL_MICROSECONDS = 20000, STACK_BYTES = 1 << 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Guards each stream's standing, and changes to `completed`.
static pthread_cond_t held_up = PTHREAD_COND_INITIALIZER;
static Stream changes;   // Only its `completed` is used, so that a stream can stall until the next.
static Stream *obstacle; // What has held a stream up since the last change.
static bool is_watched;
static _Atomic uint64_t serials, progress, effort;

uint64_t turns_issue(void) { return ++serials; }
void turns_note_progress(void) { atomic_fetch_add_explicit(&progress, 1, memory_order_relaxed); }

void turns_note_effort(void) { atomic_fetch_add_explicit(&effort, 1, memory_order_relaxed); }
uint64_t turns_effort(void) { return effort; }

uint64_t turns_progress(void) {
  uint64_t sum = progress + changes.completed;
  for (uint32_t i = 0, count = streams.count; i < count; i++) sum += stream_at(i)->next_unit;
  return sum;
}

// Releases the lock.
static void announce_change(void) {
  changes.completed++;
  bool was_awaited = obstacle;
  obstacle = NULL;
  pthread_mutex_unlock(&lock);
  if (was_awaited) idle_pass_on();
}

static void *watch(void *unused) {
  pthread_setname_np(pthread_self(), "heddle-turns");
  for (uint64_t seen = 0, since = 0, patience = FIRST_PATIENCE_NANOSECONDS;; usleep(POLL_MICROSECONDS)) {
    pthread_mutex_lock(&lock);
    while (!obstacle) pthread_cond_wait(&held_up, &lock);
    uint64_t now = host_nanoseconds(), latest = turns_progress();
    if (latest != seen || !since) seen = latest, since = now;
    if (obstacle->standing.may_block && now - since >= patience) {
      patience = LATER_PATIENCE_NANOSECONDS;
      obstacle->standing.is_aside = true;
      announce_change();
    } else {
      pthread_mutex_unlock(&lock);
    }
  }
  return unused;
}

static void hold_up(Stream *stream, Stream *other) {
  pthread_t thread;
  stream->stalled_on = &changes;
  stream->stalled_until = changes.completed + 1;
  obstacle = other;
  pthread_cond_signal(&held_up);
  if (!is_watched && !host_start_thread(&thread, STACK_BYTES, watch, NULL))
    log_message("the system allows no more threads, so a kernel that waits for a later one will wait for ever");
  is_watched = true;
}

// The one that is running, or else the first in the order.
static Stream *find_obstacle(const Stream *stream) {
  Stream *first = NULL;
  uint64_t least = crew_operation(stream)->serial;
  for (uint32_t i = 0, count = streams.count; i < count; i++) {
    Stream *other = stream_at(i);
    const Standing *standing = &other->standing;
    if (other == stream || stream_is_idle(other)) continue;
    if (standing->is_running && standing->is_aside) return NULL;
    if (standing->is_aside || !milestone_reached(standing->awaited)) continue;
    uint64_t serial = standing->is_running ? 0 : crew_operation(other)->serial;
    if (serial < least) first = other, least = serial;
  }
  return first;
}

bool turns_take(Stream *stream, bool may_block) {
  LOCK_UNTIL_RETURN(&lock);
  Stream *other = find_obstacle(stream);
  if (other) {
    hold_up(stream, other);
    crew_resign(stream);
  } else {
    stream->standing = (Standing){.is_running = true, .may_block = may_block};
  }
  return !other;
}

void turns_await(Stream *stream, Milestone milestone) {
  pthread_mutex_lock(&lock);
  stream->standing.awaited = milestone;
  announce_change();
}

void turns_note_callback(Stream *stream) {
  LOCK_UNTIL_RETURN(&lock);
  stream->standing.may_block = true;
}

void turns_step_aside(Stream *stream) {
  pthread_mutex_lock(&lock);
  stream->standing.is_aside = true;
  announce_change();
}

void turns_end(Stream *stream) {
  pthread_mutex_lock(&lock);
  stream->standing = (Standing){0};
  announce_change();
}

uint64_t turns_count_completion(Stream *stream) {
  pthread_mutex_lock(&lock);
  uint64_t completed = ++stream->completed;
  announce_change();
  return completed;
}
