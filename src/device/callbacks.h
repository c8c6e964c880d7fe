// Runs the program's host functions on a thread of their own, so that one that blocks holds up no worker.
#pragma once
#include "device/operation.h"

// Queues a call that reaches the program.
Status callbacks_append(Stream *stream, Call call);

// Takes the lead of a stream whose first operation is a callback.
void callbacks_take_over(Stream *stream);

// Whether the calling thread is in a callback, where waiting for the device would never end.
bool callbacks_inside(void);
