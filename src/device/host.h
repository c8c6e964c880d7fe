// What the device needs from Linux: limits, clocks, threads and sleeping.
#pragma once
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20 };

// The cores and the memory that this process may use, within its affinity mask and its cgroup's limits.
// `sharers` processes, this among them, divide the cores.
uint32_t host_cores(uint32_t sharers);
uint64_t host_memory_bytes(void);

// Whether the range is known not to be all readable, or all writable. Linux can tell since 5.14.
bool host_lacks_memory(const void *start, size_t size, bool writes);

// How many of the process's threads are the program's own. Ours have names that start with "heddle-". 0 if unknown.
uint32_t host_program_threads(void);

// Whether the main thread has left with `pthread_exit`, and only our threads remain.
bool host_program_has_ended(void);

uint64_t host_nanoseconds(void);

// Times one thread's work, leaving out any long stretch in which the system ran something else. It seldom needs a
// system call. `stop` is for the same thread, and takes what `start` gave.
uint64_t host_stopwatch_start(void);
uint64_t host_stopwatch_stop(uint64_t started);

// The name of the library that holds the address, or else of the program. Unlike dladdr it does not take the loader's
// lock, which a library's constructor holds while it waits for our threads.
const char *host_file_at(const void *address);

// Starts a thread that has the default floating-point environment and takes no asynchronous signal.
// Returns false if the system has no room for it.
bool host_start_thread(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *argument);

// Runs `work` on a thread with a stack of the given size, and waits for it.
bool host_call_on_stack(size_t stack_bytes, void *(*work)(void *), void *argument);

// Calls `work(argument)` on this thread, with a stack that ends at `top`. Each processor needs its own.
void host_switch_stack(void *argument, void (*work)(void *), void *top);

// Sleeps until `host_wake`, unless `*word` already differs from `seen`. It may also return for no reason.
void host_sleep(atomic_uint *word, unsigned seen);
void host_wake(atomic_uint *word, int sleepers);

#if defined(__x86_64__)
#include "device/x86_64.h"
#else
enum { PAGE_BYTES = 64 << 10 }; // A multiple of any usual page.

// A clock that is cheap to read, and ticks a few times in a nanosecond.
static inline uint64_t host_ticks(void) { return 3 * host_nanoseconds(); }

// One turn of a spinning loop.
static inline void host_relax(void) {}

// The instruction that a signal's context was at. While that is unknown, only the interpreter is sure to be stopped.
static inline char *host_counter(const void *context) {
  (void)context;
  return NULL;
}
#endif
