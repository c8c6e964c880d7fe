// The one device of a process: its settings, its limits and whether it has failed. Any thread may call.
#pragma once
#include "device/host.h"
#include "device/model.h"
#include "device/status.h"

typedef enum Limit { LIMIT_STACK, LIMIT_PRINTF, LIMIT_HEAP, LIMIT_L2_FETCH, LIMIT_COUNT } Limit;

typedef struct Device {
  Settings settings; // These two never change after `device_configure`.
  DeviceModel model;
  _Atomic uint64_t limits[LIMIT_COUNT];
  atomic_uint flags;      // The API's, kept until a reset.
  _Atomic Status failure; // Sticky: queued work is dropped and new work refused, until a reset.
  atomic_bool forked;     // This is a child process, which has the device's state without its threads.
} Device;

extern Device device;

// Reads the settings, once. This is all that a question about the model needs, and a fork may follow it.
Status device_configure(void);

// One of these comes before any other use of the device. Both refuse a forked child and a callback, and the second
// also gives the sticky failure.
Status device_check_caller(void);
Status device_enter(void);

// Makes `status` the sticky failure, unless there is one already.
void device_fail(Status status);

// Waits for all work queued so far, and writes what it printed.
Status device_synchronise(void);

// Destroys all allocations, streams and events, gives variables their initial values and forgets any failure.
Status device_reset(void);
