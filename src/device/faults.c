#include "device/faults.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/log.h"
#include "device/host.h"
#include "device/interrupt.h"
#include "device/stop_signals.h"
#include "device/tool.h"

enum { HANDLER_STACK_BYTES = 256 << 10 };

typedef struct Guard {
  sigjmp_buf unwind;
  Seat *const *seat;
  void **address;
} Guard;

typedef struct Disposition {
  struct sigaction current; // The program's.
  struct sigaction earlier; // What that replaced behind our back. It believes that it replaced ours.
} Disposition;

// The other models of thread-local storage may allocate, which a handler must not.
#define HANDLER_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
static HANDLER_LOCAL Guard *guard;
static HANDLER_LOCAL struct {
  void *context;
  uintptr_t frame;
} forwarding;

static Disposition dispositions[2];
static bool claimed;
static atomic_bool interposed, has_other_handlers;
static atomic_flag busy = ATOMIC_FLAG_INIT;

static Disposition *disposition_of(int number) { return &dispositions[number == SIGBUS]; }

// Handlers take this lock too, so no signal may arrive while it is held.
static void lock(sigset_t *mask) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, mask);
  while (atomic_flag_test_and_set(&busy)) host_relax();
}

static void unlock(const sigset_t *mask) {
  atomic_flag_clear(&busy);
  pthread_sigmask(SIG_SETMASK, mask, NULL);
}

// Does what the kernel would have done without us.
static void forward(int number, siginfo_t *info, void *context) {
  uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  bool chained = forwarding.context == context && frame < forwarding.frame;
  forwarding.context = context;
  forwarding.frame = frame;

  sigset_t mask;
  lock(&mask);
  struct sigaction *kept = chained ? &disposition_of(number)->earlier : &disposition_of(number)->current;
  struct sigaction action = *kept;
  if (action.sa_flags & SA_RESETHAND) *kept = (struct sigaction){.sa_handler = SIG_DFL};
  unlock(&mask);

  bool was_sent = info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && was_sent) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    if (tool && !was_sent) tool->fault(info, context, true);
    __sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (was_sent) raise(number); // A real fault happens again on return.
    return;
  }
  if (!(action.sa_flags & SA_NODEFER)) sigaddset(&action.sa_mask, number);
  pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
  if (action.sa_flags & SA_SIGINFO) action.sa_sigaction(number, info, context);
  else action.sa_handler(number);
}

static bool is_ours(const siginfo_t *info) { return info->si_code == SI_QUEUE && info->si_value.sival_ptr == &busy; }

// Every thread that may run a kernel takes SIGBUS, and the program loses no signal of its own to this.
void faults_signal(pid_t thread) {
  siginfo_t info = {.si_signo = SIGBUS, .si_code = SI_QUEUE};
  info.si_value.sival_ptr = &busy;
  syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, SIGBUS, &info);
}

static void stop_if_safe(const void *context) {
  const Seat *seat = guard && guard->seat ? *guard->seat : NULL;
  if (!seat || !interrupt_applies(seat->stream)) return;
  const Program *program = seat->launch.program;
  if ((uintptr_t)host_counter(context) - (uintptr_t)program->code < program->code_bytes)
    siglongjmp(guard->unwind, ENDED_BY_SIGNAL);
}

static void handle(int number, siginfo_t *info, void *context) {
  if (is_ours(info)) {
    stop_if_safe(context);
    return;
  }
  if (guard && info->si_code > 0) {
    *guard->address = info->si_addr;
    siglongjmp(guard->unwind, ENDED_BY_ACCESS);
  }
  if (tool && info->si_code > 0) tool->fault(info, context, false);
  forward(number, info, context);
}

static void claim(int number) {
  // SA_NODEFER spares each guard the system call that would save the signal mask.
  struct sigaction ours = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
  struct sigaction found;
  if (__sigaction(number, &ours, &found) || found.sa_sigaction == handle) return;
  Disposition *disposition = disposition_of(number);
  if (found.sa_handler != disposition->current.sa_handler) disposition->earlier = disposition->current;
  disposition->current = found;
}

static void check_interposition(void) {
  Dl_info ours, theirs;
  interposed =
      dladdr(&busy, &ours) && dladdr(dlsym(RTLD_DEFAULT, "signal"), &theirs) && ours.dli_fbase == theirs.dli_fbase;
#ifdef __SANITIZE_THREAD__
  interposed = true; // Its library comes first and passes the calls on. Otherwise it would never see a thread lent.
#endif
}

void faults_claim_signals(void) {
  static atomic_flag checked = ATOMIC_FLAG_INIT;
  if (interposed) return;
  sigset_t mask;
  lock(&mask);
  claim(SIGSEGV);
  claim(SIGBUS);
  claimed = true;
  unlock(&mask);
  if (!atomic_flag_test_and_set(&checked)) check_interposition();
}

static void note_handler(int number, sighandler_t handler) {
  if (number != SIGSEGV && number != SIGBUS && handler != SIG_DFL && handler != SIG_IGN) has_other_handlers = true;
}

bool faults_can_guard_caller(void) {
  sigset_t mask;
  return interposed && !has_other_handlers && !pthread_sigmask(SIG_BLOCK, NULL, &mask) &&
         !sigismember(&mask, SIGSEGV) && !sigismember(&mask, SIGBUS);
}

static int pass_on_sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
  if (__sigaction(number, action, previous)) return -1;
  sighandler_t believed = stop_signals_review(number, previous ? previous->sa_handler : SIG_DFL);
  if (previous) previous->sa_handler = believed;
  return 0;
}

int faults_sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
  if (action) note_handler(number, action->sa_handler);
  if (number != SIGSEGV && number != SIGBUS) return pass_on_sigaction(number, action, previous);
  struct sigaction wanted = action ? *action : (struct sigaction){0}, found = {0};
  sigset_t mask;
  int result = 0;
  lock(&mask);
  if (claimed) {
    found = disposition_of(number)->current;
    if (action) disposition_of(number)->current = wanted;
  } else {
    result = __sigaction(number, action ? &wanted : NULL, &found);
  }
  unlock(&mask);
  if (previous && !result) *previous = found;
  return result;
}

// `ssignal` is glibc's `signal`, which remembers `siginterrupt`, under a name that is not interposed.
sighandler_t faults_bsd_signal(int number, sighandler_t handler) {
  note_handler(number, handler);
  return stop_signals_review(number, ssignal(number, handler));
}

void faults_adopt_thread(void) {
  void *stack = mmap(NULL, HANDLER_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack == MAP_FAILED || sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = HANDLER_STACK_BYTES}, NULL))
    log_message("there is no memory for a signal stack, so a kernel that overflows its stack will crash the program");
}

Ending faults_guard(void (*work)(void *), void *argument, Seat *const *seat, void **address) {
  Guard here;
  here.seat = seat;
  here.address = address;
  switch (sigsetjmp(here.unwind, 0)) {
  case ENDED_BY_ACCESS: guard = NULL; return ENDED_BY_ACCESS;
  case ENDED_BY_REQUEST: guard = NULL; return ENDED_BY_REQUEST;
  case ENDED_BY_SIGNAL: guard = NULL; return ENDED_BY_SIGNAL;
  }
  guard = &here;
  work(argument);
  guard = NULL;
  return ENDED_NORMALLY;
}

void faults_unwind(void) { siglongjmp(guard->unwind, ENDED_BY_REQUEST); }
