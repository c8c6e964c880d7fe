#include "device/interrupt.h"

#include <stdio.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/log.h"
#include "base/names.h"
#include "device/conductor.h"
#include "device/faults.h"
#include "device/module.h"
#include "device/services.h"
#include "device/stream.h"
#include "device/tool.h"
#include "device/worker.h"
#include "exec/interruption.h"

enum { RETRY_MICROSECONDS = 200 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_reported;

static bool is_blamed(const Stream *stream) {
  uint32_t serial = stream->blamed;
  return serial && serial == stream->running;
}

bool interrupt_applies(const Stream *stream) {
  return interruption_is_wanted && (is_blamed(stream) || stream_has_failed(stream));
}

void interrupt_blame(Stream *stream, uint32_t serial, const StopReason *reason) {
  stream->reason = reason;
  stream->blamed = serial;
}

// The stream fails before its blame is taken, so that the kernel's other blocks always have one reason to stop.
static void note(Stream *stream, const KernelRun *run, const Block *block, uint32_t thread) {
  if (!is_blamed(stream)) return;
  stream_fail(stream, STATUS_INTERRUPTED);
  if (!atomic_exchange(&stream->blamed, 0)) return;
  char where[sizeof(ShortText) + 64] = "";
  if (block) {
    const uint32_t *index = block->index;
    snprintf(where, sizeof where, ", in block (%u,%u,%u)%s%s", index[0], index[1], index[2],
             thread == UNKNOWN_THREAD ? "" : ", ",
             thread == UNKNOWN_THREAD ? "" : services_thread_name(block, thread).text);
  }
  const StopReason *reason = stream->reason;
  log_message("kernel %s %s%s%s%s", readable_name(run->kernel->name).text, reason->what, services_line_of(block).text,
              where, reason->advice);
  is_reported = true;
  context_fail(stream->context, stream->failure);
}

void interrupt_note_block(const Seat *seat, uint32_t thread) { note(seat->stream, seat->run, &seat->block, thread); }
void interrupt_note_kernel(Stream *stream, const KernelRun *run) { note(stream, run, NULL, UNKNOWN_THREAD); }

// The caller holds the lock.
static bool press(void) {
  bool is_wanted = false;
  for (uint32_t i = 0, count = streams.count; i < count; i++) {
    const Stream *stream = stream_at(i);
    is_wanted |= stream->running && (is_blamed(stream) || stream_has_failed(stream));
  }
  interruption_is_wanted = is_wanted;
  if (!is_wanted) return false;
  faults_claim_signals();
  workers_signal();
  conductor_signal();
  return true;
}

bool interrupt_press(void) {
  LOCK_UNTIL_RETURN(&lock);
  return press();
}

// Returns whether any work had not been interrupted before.
static bool blame_all(const StopReason *reason) {
  bool has_new_work = false;
  for (uint32_t i = 0, count = streams.count; i < count; i++) {
    Stream *stream = stream_at(i);
    if (stream_is_idle(stream) || stream->context->failure == STATUS_INTERRUPTED) continue;
    interrupt_blame(stream, stream->running, reason);
    has_new_work = true;
  }
  return has_new_work;
}

// None starts a kernel after that.
static void fail_busy_contexts(void) {
  for (uint32_t i = 0, count = streams.count; i < count; i++)
    if (!stream_is_idle(stream_at(i))) context_fail(stream_at(i)->context, STATUS_INTERRUPTED);
}

bool devices_interrupt(const char *what_happened) {
  static StopReason reason = {.advice = ""};
  if (device.forked) return false;
  LOCK_UNTIL_RETURN(&lock);
  if (streams_are_idle() || (tool && tool->steps)) return false;
  reason.what = what_happened;
  is_reported = false;
  bool has_new_work = blame_all(&reason);
  interruption_is_wanted = true;
  for (fail_busy_contexts(); press(); fail_busy_contexts()) usleep(RETRY_MICROSECONDS);
  if (has_new_work && !is_reported) log_message("the device's queued work %s", what_happened);
  return true;
}

void interrupt_recover(Context *context) {
  LOCK_UNTIL_RETURN(&lock);
  context_recover(context);
}
