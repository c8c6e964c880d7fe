// The threads that run blocks and transfers: one for each multiprocessor of the model. They never end.
#pragma once
#include "device/operation.h"

// Calls must not overlap. After a failure, another goes on from where that stopped.
Status workers_start(void);

// `faults_signal` for each thread that is at work, a host thread that helps included.
void workers_signal(void);

typedef enum Help { HELP_UNWANTED, HELP_GIVEN, HELP_IMPOSSIBLE } Help;

// For a host thread that waits for the milestone. Does some of the work that stands before it, if there is any to
// join, which saves waking a worker and being woken. After HELP_IMPOSSIBLE, it is no use calling again in this wait.
Help workers_help(Milestone milestone);
