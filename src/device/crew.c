#include "device/crew.h"

#include <limits.h>
#include <stdlib.h>

#include "base/bits.h"
#include "device/callbacks.h"
#include "device/device.h"
#include "device/engine.h"
#include "device/idle.h"
#include "device/interrupt.h"
#include "device/metering.h"
#include "device/routine.h"
#include "device/stats.h"
#include "device/tool.h"
#include "device/words.h"
#include "exec/interruption.h"

enum { CREW_OPEN = 1 << 30, LINGER_NANOSECONDS = 1500, RETURNED_PARTS = 256 };

bool crew_is_wanted(const Stream *stream) {
  unsigned crew = stream->crew;
  if (crew) return crew & CREW_OPEN;
  return stream->completed < stream->submitted &&
         milestone_reached((Milestone){stream->stalled_on, stream->stalled_until});
}

CrewRole crew_enter(Stream *stream) {
  unsigned crew = stream->crew;
  while (!crew || (crew & CREW_OPEN))
    if (atomic_compare_exchange_weak(&stream->crew, &crew, crew + 1)) return crew ? CREW_MEMBER : CREW_LEADER;
  return CREW_NONE;
}

static bool has_operation(Stream *stream, bool linger) {
  uint64_t completed = stream->completed;
  if (completed < stream->known_submitted) return true;
  if (linger) {
    // Looking at once would take the host's cache lines from it after every launch of a burst.
    for (uint64_t until = host_nanoseconds() + LINGER_NANOSECONDS; host_nanoseconds() < until;) host_relax();
  }
  stream->known_submitted = stream->submitted;
  return completed < stream->known_submitted;
}

static Stats *stats_of(const Operation *operation) {
  return operation->kind == OPERATION_KERNEL ? operation->kernel.stats : NULL;
}

static void invite(Stream *stream, uint64_t workers) {
  stream->crew |= CREW_OPEN;
  idle_wake(min_u64(workers, MAX_WORKERS));
}

void crew_time_kernel(Stream *stream) {
  if (stream->running) return;
  stream->last_serial = stream->last_serial % UINT32_MAX + 1;
  atomic_store_explicit(&stream->running, stream->last_serial, memory_order_release);
}

static void open_up(Stream *stream, const Operation *operation) {
  if (operation->kind == OPERATION_KERNEL) {
    const Launch *launch = &operation->kernel.launch;
    variant_foresee(operation->kernel.variant, launch->parameters, launch->parameter_bytes, operation->units);
    crew_time_kernel(stream);
  }
  if (stats_of(operation)) stream->began = host_nanoseconds();
  atomic_store_explicit(&stream->next_unit, 0, memory_order_relaxed);
  atomic_store_explicit(&stream->returned_count, 0, memory_order_relaxed); // A failure may have left some.
  if (operation->units > 1 && device.settings.threads > 1) invite(stream, operation->units - 1);
}

Operation *crew_begin(Stream *stream, bool linger) {
  for (; has_operation(stream, linger); crew_complete(stream)) {
    Operation *operation = crew_operation(stream);
    if (operation->kind == OPERATION_WAIT && !milestone_reached(operation->awaited)) {
      stream->stalled_on = operation->awaited.stream;
      stream->stalled_until = operation->awaited.count;
      if (meter) turns_await(stream, operation->awaited);
      crew_resign(stream);
      return NULL;
    }
    if (tool && !tool->begin(stream, operation)) continue;
    if (meter && !metering_begin(stream, operation)) return NULL;
    switch (operation->kind) {
    case OPERATION_WAIT:
    case OPERATION_LIFE: break;
    case OPERATION_ACTION: operation->call.run(&operation->call, stream); break;
    case OPERATION_CALLBACK: callbacks_take_over(stream); return NULL;
    case OPERATION_WORD:
      if (stream->context->failure || word_try(&operation->word)) break;
      if (meter) turns_step_aside(stream);
      words_take_over(stream);
      return NULL;
    case OPERATION_TRANSFER:
    case OPERATION_ROUTINE:
    case OPERATION_KERNEL: open_up(stream, operation); return operation;
    }
  }
  crew_resign(stream);
  return NULL;
}

// Returned units are slow ones, so they go out one at a time unless there are very many.
static uint64_t claim_returned(Stream *stream, uint64_t wanted, uint64_t *first) {
  pthread_mutex_lock(&stream->returned_lock);
  uint64_t left = stream->returned_count;
  uint64_t count = min_u64(wanted, left ? left / RETURNED_PARTS + 1 : 0);
  *first = stream->returned_first;
  stream->returned_first += count;
  stream->returned_count = left - count;
  pthread_mutex_unlock(&stream->returned_lock);
  return count;
}

static void close_up(Stream *stream) {
  if (!(stream->crew & CREW_OPEN)) return;
  stream->crew &= ~CREW_OPEN;
  if (stream->returned_count) invite(stream, stream->returned_count);
}

uint64_t crew_claim(Stream *stream, const Operation *operation, uint64_t wanted, uint64_t *first) {
  uint64_t count = stream->returned_count ? claim_returned(stream, wanted, first) : 0;
  if (count) return count;
  *first = atomic_fetch_add_explicit(&stream->next_unit, wanted, memory_order_relaxed);
  uint64_t left = operation->units - min_u64(*first, operation->units);
  if (wanted < left) return wanted;
  close_up(stream);
  return left;
}

bool crew_return(Stream *stream, uint64_t first, uint64_t count) {
  if (device.settings.threads == 1) return false;
  pthread_mutex_lock(&stream->returned_lock);
  bool accepted = !stream->returned_count;
  if (accepted) {
    stream->returned_first = first;
    stream->returned_count = count;
  }
  pthread_mutex_unlock(&stream->returned_lock);
  if (accepted) invite(stream, count);
  return accepted;
}

bool crew_leave(Stream *stream) {
  unsigned crew = stream->crew;
  while (crew != 1) {
    unsigned members = crew & ~CREW_OPEN;
    if (atomic_compare_exchange_weak(&stream->crew, &crew, members > 1 ? members - 1 : 1)) return members == 1;
  }
  return true;
}

static bool take_sequel(Stream *stream, Operation *operation) {
  while (stream->sequel) {
    Sequel *outer = stream->sequel->outer;
    if (stream->sequel->next(stream->sequel, stream, operation)) return true;
    stream->sequel = outer;
  }
  return false;
}

void crew_complete(Stream *stream) {
  Operation *operation = crew_operation(stream);
  if (interruption_is_wanted && operation->kind == OPERATION_KERNEL) interrupt_note_kernel(stream, &operation->kernel);
  if (tool) tool->end(stream, operation);
  if (meter) metering_end(stream, operation);
  if (operation->kind == OPERATION_TRANSFER && operation->transfer.owns_source) free(operation->transfer.from.start);
  if (operation->kind == OPERATION_ROUTINE) routine_release(&operation->routine);
  if (stats_of(operation)) stats_add_launch(stats_of(operation), host_nanoseconds() - stream->began);
  output_finish(&stream->output);
  if (stream->failure) {
    context_fail(stream->context, stream->failure);
    stream->failure = STATUS_OK;
  }
  bool goes_on = take_sequel(stream, operation);
  if (!goes_on || !stream->sequel->is_part_of_kernel) atomic_store_explicit(&stream->running, 0, memory_order_release);
  if (goes_on) return;
  if (tool) tool->reach(stream, stream);
  if (meter) clocks_reach(stream, stream);
  crew_count_completion(stream);
}

void crew_count_completion(Stream *stream) {
  uint64_t completed = meter ? turns_count_completion(stream) : ++stream->completed, wake_at = stream->wake_at;
  if (!wake_at || completed < wake_at) return;
  stream->wake_at = 0;
  stream->wakings++;
  host_wake(&stream->wakings, INT_MAX);
}

void crew_resign(Stream *stream) { stream->crew = 0; }

void crew_add_sequel(Stream *stream, Sequel *sequel) {
  sequel->outer = stream->sequel;
  stream->sequel = sequel;
}
