// Runs the program's host functions on a thread of their own, so that one that blocks holds up no worker.
#pragma once
#include "device/operation.h"

// Starts the thread, unless it is running. This comes before a callback or an errand is made by other means.
Status callbacks_start(void);

// A call that reaches the program and belongs to no stream. It runs soon.
typedef struct Errand {
  void (*run)(struct Errand *errand);
  struct Errand *next;
} Errand;

void callbacks_post(Errand *errand);

// Queues a call that reaches the program.
Status callbacks_append(Stream *stream, Call call);

// Takes the lead of a stream whose first operation is a callback.
void callbacks_take_over(Stream *stream);

// Whether the calling thread is in a callback, where waiting for the device would never end.
bool callbacks_inside(void);
