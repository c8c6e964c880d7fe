#include "device/idle.h"

#include <sched.h>

#include "base/bits.h"
#include "device/crew.h"
#include "device/multiprocessors.h"

enum { POLL_NANOSECONDS = 50000, POLLS_PER_YIELD = 8 };

static struct {
  _Alignas(CACHE_LINE_BYTES) atomic_uint polling;
  _Alignas(CACHE_LINE_BYTES) atomic_uint sleeping;
  atomic_uint alarm;
  atomic_bool waking;
} idle;

static bool is_worker_wanted(void) {
  if (multiprocessors_count(TENANCY_ABANDONED)) return true;
  for (uint32_t i = 0, count = streams.count; i < count; i++)
    if (crew_is_wanted(stream_at(i))) return multiprocessors_count(TENANCY_VACANT);
  return false;
}

// Yields often, since the host thread that would queue the next work may be waiting for this core.
static bool poll_streams(void) {
  uint64_t deadline = host_nanoseconds() + POLL_NANOSECONDS;
  do {
    for (int i = 0; i < POLLS_PER_YIELD; i++) {
      if (is_worker_wanted()) return true;
      host_relax();
    }
    sched_yield();
  } while (host_nanoseconds() < deadline);
  return false;
}

void idle_wait(void) {
  idle.polling++;
  bool found = poll_streams();
  idle.polling--;
  if (found) return;
  // A waker publishes its work and then reads these; this writes them and then looks for work.
  unsigned seen = idle.alarm;
  idle.sleeping++;
  idle.waking = false;
  if (!is_worker_wanted()) host_sleep(&idle.alarm, seen);
  idle.sleeping--;
  idle.waking = false;
}

bool idle_has_sleepers(void) { return idle.sleeping; }

static void sound_alarm(unsigned workers) {
  idle.alarm++;
  host_wake(&idle.alarm, (int)workers);
}

void idle_wake_one(void) {
  if (idle.sleeping && !idle.polling && !idle.waking && !atomic_exchange(&idle.waking, true)) sound_alarm(1);
}

void idle_pass_on(void) {
  if (idle.sleeping && is_worker_wanted()) idle_wake_one();
}

void idle_wake(unsigned workers) {
  if (!idle.sleeping) return;
  unsigned polling = idle.polling;
  workers = min_u64(workers, multiprocessors_count(TENANCY_VACANT));
  if (workers > polling) sound_alarm(workers - polling);
}
