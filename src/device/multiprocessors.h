// A thread must hold one of the model's multiprocessors to run the device's work. There is a worker thread for each,
// but a host thread that waits may take one too, and then a worker thread stays idle. Any thread may call.
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef enum Tenancy {
  TENANCY_VACANT,
  TENANCY_ABANDONED, // A host thread left it with unfinished work, for a worker thread to continue.
  TENANCY_HELD,
} Tenancy;

// Called once. All start vacant.
void multiprocessors_open(void);

// These two are for tenancies other than TENANCY_HELD. The search starts at `*number`.
uint32_t multiprocessors_count(Tenancy tenancy);
bool multiprocessor_take(Tenancy tenancy, uint32_t *number);

void multiprocessor_leave(uint32_t number, Tenancy tenancy);
