#include "device/stop_signals.h"

#include <errno.h>

#include "device/device.h"
#include "device/faults.h"
#include "device/watchdog.h"

typedef void InformedHandler(int number, siginfo_t *info, void *context);

// By `number == SIGTERM`.
static _Atomic(sighandler_t) plain_handlers[2];
static _Atomic(InformedHandler *) informed_handlers[2];
static atomic_bool is_claimed;

static void before_handler(int number) {
  int kept = errno;
  if (!device.forked) watchdog_set(number == SIGTERM ? DEADLINE_SIGTERM : DEADLINE_SIGINT);
  errno = kept;
}

// A handler that returns from SIGTERM has chosen to finish its work, and nobody sits waiting for it.
static void after_handler(int number) {
  if (number == SIGTERM) watchdog_lift(DEADLINE_SIGTERM);
}

static void call_plain(int number) {
  before_handler(number);
  plain_handlers[number == SIGTERM](number);
  after_handler(number);
}

static void call_informed(int number, siginfo_t *info, void *context) {
  before_handler(number);
  informed_handlers[number == SIGTERM](number, info, context);
  after_handler(number);
}

static void stand_in(int number) {
  struct sigaction action;
  if (__sigaction(number, NULL, &action) || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ||
      action.sa_handler == call_plain || action.sa_sigaction == call_informed)
    return;
  if (action.sa_flags & SA_SIGINFO) {
    informed_handlers[number == SIGTERM] = action.sa_sigaction;
    action.sa_sigaction = call_informed;
  } else {
    plain_handlers[number == SIGTERM] = action.sa_handler;
    action.sa_handler = call_plain;
  }
  __sigaction(number, &action, NULL);
}

void stop_signals_claim(void) {
  if (device.is_prompt) return;
  is_claimed = true;
  stand_in(SIGINT);
  stand_in(SIGTERM);
}

sighandler_t stop_signals_review(int number, sighandler_t previous) {
  if (!is_claimed || (number != SIGINT && number != SIGTERM)) return previous;
  struct sigaction found = {.sa_handler = previous};
  if (found.sa_handler == call_plain) found.sa_handler = plain_handlers[number == SIGTERM];
  else if (found.sa_sigaction == call_informed) found.sa_sigaction = informed_handlers[number == SIGTERM];
  stand_in(number);
  return found.sa_handler;
}
