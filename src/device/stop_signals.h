// Tells the watchdog when the program handles SIGINT or SIGTERM. The handler may wait for the device, or only set a
// flag for a thread that does, and either way a kernel that never ends would make the signal useless. So a function of
// ours stands in for the handler, with its flags and mask, and calls it.
#pragma once
#include <signal.h>

// Called once, when the device starts. A prompt has its own way with these signals, and keeps them.
void stop_signals_claim(void);

// For after each successful call that sets or asks for any signal's handler. Given the handler that the system said was
// there before, returns the one that the program believes was.
sighandler_t stop_signals_review(int number, sighandler_t previous);
