// What the device does for running code, and how it reports a launch's failure.
#pragma once
#include "device/memory.h"
#include "device/seat.h"

// It does not change after `device_configure`.
extern Services device_services;

// `Services.device_call`. The API defines it, since only that knows CUDA's codes and structures. It is weak for the
// sake of programs that use the device's code but run no kernels.
__attribute__((weak)) uint64_t device_runtime_call(const Lanes *lanes, uint32_t lane, DeviceCall call,
                                                   const uint64_t *operands);

// The device heap. Allocation gives 0 if it is full, and release is false for what it did not give.
uint64_t services_allocate(const Seat *seat, uint64_t size, uint64_t alignment);
bool services_release(uint64_t address);

// Fails the launch. If this is its first failure, says "kernel NAME, block (X,Y,Z): " and the message.
void services_report(const Seat *seat, Status status, const char *format, ...) PRINTF_LIKE(3);
void services_report_access(const Seat *seat, const void *address);

typedef struct ShortText {
  char text[512];
} ShortText;

// " at FILE:LINE" or " at PTX line N" for where the block was, or nothing if that is unknown or the block is NULL.
ShortText services_line_of(const Block *block);

// "thread (X,Y,Z)", from a rank.
ShortText services_thread_name(const Block *block, uint32_t thread);
