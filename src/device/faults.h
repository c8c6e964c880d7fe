// Turns a wild access on a worker into an unwinding, and leaves every other one to the program.
#pragma once
#include <signal.h>
#include <stdbool.h>

#include "device/seat.h"

// glibc's own sigaction, under the name that nobody interposes.
int __sigaction(int number, const struct sigaction *action, struct sigaction *previous);

// Puts our handler in front of the program's for SIGSEGV and SIGBUS. Calling again takes back the signals if the
// program has set handlers behind our back, and costs nothing if its calls reach `faults_sigaction`.
void faults_claim_signals(void);

// sigaction as the program must see it: as if our handler were not there.
int faults_sigaction(int number, const struct sigaction *action, struct sigaction *previous);

// The same for BSD's `signal`, and any but SIGSEGV and SIGBUS.
sighandler_t faults_bsd_signal(int number, sighandler_t handler);

// Whether one of the program's own threads may run guarded work now. It must not block faults, and the program must
// have no handler that could interrupt the work and then wait for it, as one that calls `exit` or `cudaFree` would.
bool faults_can_guard_caller(void);

// Gives the calling thread a stack for the handler. It is never freed.
void faults_adopt_thread(void);

typedef enum Ending { ENDED_NORMALLY, ENDED_BY_ACCESS, ENDED_BY_REQUEST, ENDED_BY_SIGNAL } Ending;

// Runs `work(argument)`, which holds no lock while it may fault. After a wild access, `*address` says where. If the
// work runs blocks, `*seat` has the current one, and otherwise `seat` is NULL.
Ending faults_guard(void (*work)(void *), void *argument, Seat *const *seat, void **address);

// Ends a thread's guarded work if an interruption applies to it and it is just now in its kernel's compiled code.
void faults_signal(pid_t thread);

// Abandons the calling thread's guarded work.
_Noreturn void faults_unwind(void);
