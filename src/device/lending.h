// Lets one of the program's threads do a worker's job, in a worker's conditions: our stack, the default floating-point
// environment, and faults that unwind.
#pragma once
#include <stdbool.h>

// Runs `work` on the calling thread. Returns false, having done nothing, if another thread is lent or the program
// could tell the difference.
bool lending_run(void (*work)(void *), void *argument);
