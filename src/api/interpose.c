// The C library's functions that libheddle.so stands in for when it is preloaded.
#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "api/api.h"
#include "device/compiler.h"
#include "device/ending.h"
#include "device/faults.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names.

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
  return faults_sigaction(number, action, previous);
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, previous;
  if (handler == SIG_ERR) errno = EINVAL;
  return handler == SIG_ERR || faults_sigaction(number, &action, &previous) ? SIG_ERR : previous.sa_handler;
}

static sighandler_t set_bsd_handler(int number, sighandler_t handler) {
  return number == SIGSEGV || number == SIGBUS ? set_handler(number, handler, SA_RESTART)
                                               : faults_bsd_signal(number, handler);
}

static sighandler_t set_system_v_handler(int number, sighandler_t handler) {
  return set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

// Strict C's `signal` is __sysv_signal, so the names are given to the linker directly.
#define SIGNAL_FUNCTION(name, implementation)                                                                          \
  EXPORT sighandler_t interposed_##name(int number, sighandler_t handler) __asm__(#name);                              \
  sighandler_t interposed_##name(int number, sighandler_t handler) { return implementation(number, handler); }

SIGNAL_FUNCTION(signal, set_bsd_handler)
SIGNAL_FUNCTION(bsd_signal, set_bsd_handler)
SIGNAL_FUNCTION(sysv_signal, set_system_v_handler)
SIGNAL_FUNCTION(__sysv_signal, set_system_v_handler)

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

typedef int RegisterDestructor(void (*destructor)(void *), void *object, void *library);
RegisterDestructor __cxa_thread_atexit_impl;
extern void *__dso_handle;

// ThreadSanitizer calls this before it is ready to watch anything.
__attribute__((no_sanitize_thread)) EXPORT int __cxa_atexit(void (*destructor)(void *), void *object, void *library) {
  static _Atomic(RegisterDestructor *) next;
  if (compiler_disowns_destructor()) return 0;
  if (!next) next = (RegisterDestructor *)dlsym(RTLD_NEXT, "__cxa_atexit");
  // Without preloading, the C library comes earlier in the search, and only our own calls arrive here.
  if (!next) next = (RegisterDestructor *)dlsym(RTLD_DEFAULT, "__cxa_atexit");
  RegisterDestructor *function = next;
  return function(destructor, object, library);
}

static void begin_exit(void *unused) {
  (void)unused;
  ending_begin();
}

// `exit` destroys its thread's variables before anything else, so this runs ahead of every static destructor.
__attribute__((constructor)) static void watch_for_exit(void) {
  if (gettid() == getpid()) __cxa_thread_atexit_impl(begin_exit, NULL, &__dso_handle);
}
