#include "device/lending.h"

#include <fenv.h>
#include <sys/mman.h>

#include "device/faults.h"
#include "device/host.h"
#include "native/native.h"

// AddressSanitizer, if the process has it, must know which stack a thread is on.
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **fake_stack, const void *bottom, size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *fake_stack, const void **bottom, size_t *size);

static atomic_flag taken = ATOMIC_FLAG_INIT;
static char *stack;

typedef struct Job {
  void (*work)(void *);
  void *argument;
} Job;

static bool has_stack(void) {
  if (stack) return true;
  char *start = mmap(NULL, NATIVE_STACK_BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (start == MAP_FAILED) return false;
  mprotect(start, PAGE_BYTES, PROT_NONE);
  stack = start;
  return true;
}

__attribute__((no_sanitize_address)) static void run_job(void *argument) {
  const Job *job = argument;
  const void *own_stack = NULL;
  size_t own_bytes = 0;
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(NULL, &own_stack, &own_bytes);
  job->work(job->argument);
  if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(NULL, own_stack, own_bytes);
}

static void switch_and_run(Job job) {
  void *fake_stack = NULL;
  fenv_t environment;
  int cancellation;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  fegetenv(&environment);
  fesetenv(FE_DFL_ENV);
  if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(&fake_stack, stack, NATIVE_STACK_BYTES);
  host_switch_stack(&job, run_job, stack + NATIVE_STACK_BYTES);
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(fake_stack, NULL, NULL);
  fesetenv(&environment);
  pthread_setcancelstate(cancellation, NULL);
}

bool lending_run(void (*work)(void *), void *argument) {
  if (!faults_can_guard_caller() || atomic_flag_test_and_set(&taken)) return false;
  bool ready = has_stack();
  if (ready) switch_and_run((Job){work, argument});
  atomic_flag_clear(&taken);
  return ready;
}
