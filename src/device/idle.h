// Workers with nothing to do: they poll briefly, then sleep. Whoever makes work available wakes them afterwards.
#pragma once
#include <stdbool.h>

// Returns when there may be work, and a multiprocessor to do it on.
void idle_wait(void);

bool idle_has_sleepers(void);

// Sees to it that a worker will look at the streams. This is free if one is polling or being woken.
void idle_wake_one(void);

// The same, if there is work for one.
void idle_pass_on(void);

// Sees to it that so many workers look, or as many as could find a multiprocessor.
void idle_wake(unsigned workers);
