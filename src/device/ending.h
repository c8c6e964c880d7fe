// What the device does when the process ends.
#pragma once

// Called once, when CUDA starts.
void ending_prepare(void);

// Called once, when the device has threads that never end. POSIX ends a process with its last thread, and from now on
// that means the last of the program's own.
void ending_discount_threads(void);

// For the start of `exit`, before any static destructor.
void ending_begin(void);
