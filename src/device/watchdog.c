#include "device/watchdog.h"

#include <stdio.h>
#include <unistd.h>

#include "base/bits.h"
#include "device/interrupt.h"
#include "device/stream.h"
#include "device/tool.h"

enum {
  PRESS_MICROSECONDS = 500,
  TICK_MICROSECONDS = 20000,
  LONGEST_TICK_NANOSECONDS = 200000000, // Beyond that, the process was suspended.
  TOOL_SLOWNESS = 10,
  STACK_BYTES = 1 << 20,
};

static atomic_uint rousings, pauses;
static double limits[DEADLINE_COUNT]; // In seconds.
static char too_long[64];

static const StopReason reasons[DEADLINE_COUNT] = {
    [DEADLINE_TIMEOUT] = {too_long, "; look for an endless loop, or raise --timeout"},
    [DEADLINE_SIGINT] = {"was interrupted", ""},
    [DEADLINE_SIGTERM] = {"was stopped after SIGTERM", ""},
    [DEADLINE_EXIT] = {"outlived the program, and was stopped", "; synchronise before the end"},
};

unsigned watchdog_slowness(void) { return tool || meter ? TOOL_SLOWNESS : 1; }
void watchdog_pause(void) { pauses++; }
void watchdog_resume(void) { pauses--; }

void watchdog_rouse(void) {
  rousings++;
  host_wake(&rousings, 1);
}

void watchdog_set(Deadline deadline) {
  for (uint32_t i = 0, count = streams.count; i < count; i++)
    stream_at(i)->vigil.until[deadline] = stream_at(i)->submitted;
  watchdog_rouse();
}

void watchdog_lift(Deadline deadline) {
  for (uint32_t i = 0, count = streams.count; i < count; i++) stream_at(i)->vigil.until[deadline] = 0;
}

static bool applies(const Stream *stream, Deadline deadline) {
  if (deadline == DEADLINE_TIMEOUT) return device.settings.timeout > 0;
  if (deadline == DEADLINE_FAILURE) return stream_has_failed(stream);
  return stream->completed < stream->vigil.until[deadline];
}

typedef enum Concern { CONCERN_NONE, CONCERN_TIMED, CONCERN_OVERDUE } Concern;

// Advances the clocks of what has that serial, which is 0 for nothing. Gives the reason to stop it, or NULL.
static const StopReason *time_work(const Stream *stream, Timed *timed, uint64_t serial, uint64_t elapsed,
                                   bool has_progressed) {
  bool is_new = !serial || serial != timed->serial;
  timed->serial = serial;
  for (Deadline deadline = 0; deadline < DEADLINE_COUNT; deadline++) {
    bool is_set = applies(stream, deadline), restarts = is_new || (deadline == DEADLINE_EXIT && has_progressed);
    timed->nanoseconds[deadline] = is_set && !restarts ? timed->nanoseconds[deadline] + elapsed : 0;
    if (is_set && (double)timed->nanoseconds[deadline] * 1e-9 >= limits[deadline]) return &reasons[deadline];
  }
  return NULL;
}

static Concern watch_stream(Stream *stream, uint64_t elapsed, bool has_progressed) {
  if (stream_is_idle(stream)) return CONCERN_NONE;
  Vigil *vigil = &stream->vigil;
  uint64_t graph = vigil->looping_graph;
  const StopReason *reason = time_work(stream, &vigil->graph, graph, elapsed, false);
  if (reason) {
    vigil->graph_reason = reason;
    vigil->overdue_graph = graph;
  }

  uint32_t serial = stream->running;
  uint64_t claimed = atomic_load_explicit(&stream->next_unit, memory_order_relaxed);
  has_progressed |= claimed != vigil->claimed; // A kernel that is slow here, but whose blocks end, is waited for.
  vigil->claimed = claimed;
  reason = time_work(stream, &vigil->kernel, serial, elapsed, has_progressed);
  if (reason && !stream_has_failed(stream)) interrupt_blame(stream, serial, reason);
  if (reason) return CONCERN_OVERDUE;
  for (Deadline deadline = 0; deadline < DEADLINE_COUNT; deadline++)
    if (applies(stream, deadline)) return CONCERN_TIMED;
  return CONCERN_NONE;
}

// A meter has yet to see the work that a program leaves, so that may go on for as long as its blocks keep ending.
static Concern watch_streams(uint64_t elapsed) {
  static uint64_t seen_progress;
  uint64_t progress = meter ? turns_progress() : 0;
  Concern most = device.settings.timeout > 0 ? CONCERN_TIMED : CONCERN_NONE;
  for (uint32_t i = 0, count = streams.count; i < count; i++) {
    Concern concern = watch_stream(stream_at(i), elapsed, progress != seen_progress);
    if (concern > most) most = concern;
  }
  seen_progress = progress;
  return most;
}

static void *watch(void *unused) {
  pthread_setname_np(pthread_self(), "heddle-watchdog");
  bool is_pressing = false;
  for (uint64_t elapsed = 0;;) {
    unsigned seen = rousings;
    Concern concern = watch_streams(pauses ? 0 : elapsed);
    if (is_pressing || concern == CONCERN_OVERDUE) is_pressing = interrupt_press();
    elapsed = 0;
    if (!is_pressing && concern == CONCERN_NONE) {
      host_sleep(&rousings, seen);
      continue;
    }
    uint64_t then = host_nanoseconds();
    usleep(is_pressing ? PRESS_MICROSECONDS : TICK_MICROSECONDS);
    elapsed = min_u64(host_nanoseconds() - then, LONGEST_TICK_NANOSECONDS);
  }
  return unused;
}

Status watchdog_start(void) {
  if (tool && tool->steps) return STATUS_OK;
  limits[DEADLINE_TIMEOUT] = device.settings.timeout;
  limits[DEADLINE_FAILURE] = watchdog_slowness(); // Other blocks may yet fail an assertion, and say so.
  limits[DEADLINE_SIGINT] = limits[DEADLINE_SIGTERM] = 2;
  limits[DEADLINE_EXIT] = 5 * watchdog_slowness();
  snprintf(too_long, sizeof too_long, "ran for longer than %g s", device.settings.timeout);
  pthread_t thread;
  return host_start_thread(&thread, STACK_BYTES, watch, NULL) ? STATUS_OK : STATUS_NO_MEMORY;
}
