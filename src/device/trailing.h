// For a call that must not wait, but whose effect must not overtake work that is queued, such as a free.
#pragma once
#include "device/stream.h"

// A stream that the program cannot see. What is given to it next follows all that the context has queued so far.
// Without one the caller waits instead: when nothing is queued, when the context is not the thread's, and under a
// tool, which would take the stream for one of the program's.
Stream *trailing_stream(const Context *context);

// Waits for what that stream has been given.
void trailing_finish(const Context *context);
