#include "device/ending.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "device/callbacks.h"
#include "device/compiler.h"
#include "device/module.h"
#include "device/stream.h"
#include "device/tool.h"

enum {
  // How long an exiting program waits for work that it left queued. A kernel may be waiting for the host for ever.
  GRACE_NANOSECONDS = 1000000000,
  WORK_POLL_MICROSECONDS = 100,
  THREADS_POLL_MICROSECONDS = 20000,
  EXIT_STACK_BYTES = 8 << 20,
};

// A meter's time starts again for as long as it gets on. The watchdog ends a block that it would run for ever.
static void await_work(void) {
  uint64_t grace = (uint64_t)GRACE_NANOSECONDS * watchdog_slowness();
  for (uint64_t deadline = host_nanoseconds() + grace, seen = 0;
       !streams_are_idle() && host_nanoseconds() < deadline;) {
    usleep(WORK_POLL_MICROSECONDS);
    uint64_t progress = meter ? turns_progress() + turns_effort() : 0;
    if (progress != seen) deadline = host_nanoseconds() + grace;
    seen = progress;
  }
}

static void finish(void) {
  if (device.forked) return;
  watchdog_set(DEADLINE_EXIT);
  if (!callbacks_inside()) await_work();
  output_flush();
  if ((tool || meter) && !streams_are_idle() && !callbacks_inside())
    log_message("the program ended with work still running, so not all of that was seen; synchronise before the end");
  if (device.settings.cache.enabled) modules_record_debts();
  if (device.settings.stats) stats_report();
}

void ending_prepare(void) { atexit(finish); }

void ending_begin(void) {
  if (!device.forked) watchdog_set(DEADLINE_EXIT);
  compiler_settle();
}

static void *exit_after_last_thread(void *unused) {
  (void)unused;
  pthread_setname_np(pthread_self(), "heddle-exit");
  while (!host_program_has_ended()) usleep(THREADS_POLL_MICROSECONDS);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, NULL);
  ending_begin();
  exit(EXIT_SUCCESS);
}

// The main thread may leave before the device starts, or after.
static void count_condition(void *unused) {
  static atomic_uint conditions;
  pthread_t thread;
  if (++conditions == 2 && !device.forked &&
      !host_start_thread(&thread, EXIT_STACK_BYTES, exit_after_last_thread, unused))
    log_message("the system allows no more threads, so the process will outlive its last one; end it with exit");
}

void ending_discount_threads(void) { count_condition(NULL); }

// A key's destructor runs in `pthread_exit`, and not in `exit`.
__attribute__((constructor)) static void watch_main_thread(void) {
  static pthread_key_t key;
  if (gettid() == getpid() && !pthread_key_create(&key, count_condition)) pthread_setspecific(key, &key);
}
