// Stands around each input. libFuzzer's own limit is on the wall clock, which says nothing on a busy machine.
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "fuzz.h"

enum { MOST_CPU_SECONDS = 20 };

int run_target(const uint8_t *data, size_t size) __asm__("__real_LLVMFuzzerTestOneInput");
int guard_target(const uint8_t *data, size_t size) __asm__("__wrap_LLVMFuzzerTestOneInput");

static void give_up(int signal_number) {
  static const char message[] = "this input takes too long\n";
  (void)signal_number;
  (void)!write(STDERR_FILENO, message, sizeof message - 1);
  abort();
}

__attribute__((constructor)) static void watch_the_time(void) { signal(SIGPROF, give_up); }

int guard_target(const uint8_t *data, size_t size) {
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = MOST_CPU_SECONDS}, NULL);
  int result = run_target(data, size);
  setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
  return result;
}

void fuzz_check_refusal(const Error *error) {
  bool is_proper = error->kind != ERROR_NONE && error->kind != ERROR_INTERNAL && *error->message;
  if (!is_proper || getenv("FUZZ_VERBOSE")) fprintf(stderr, "refused: %s\n", error->message);
  FUZZ_REQUIRE(is_proper);
}
