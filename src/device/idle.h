// Workers with nothing to do: they poll briefly, then sleep. Whoever makes work available wakes them afterwards.
#pragma once
#include <stdbool.h>

// Returns when some stream may want a worker.
void idle_wait(void);

bool idle_has_sleepers(void);

// Sees to it that a worker will look at the streams. This is free if one is polling or being woken.
void idle_wake_one(void);

// The same, if some stream wants a worker.
void idle_pass_on(void);

// Sees to it that so many workers look, or all.
void idle_wake(unsigned workers);
