// What the device does for running code, and how it reports a launch's failure.
#pragma once
#include "device/seat.h"

extern const Services device_services;

// `Services.device_call`. The API defines it, since only that knows CUDA's codes and structures. It is weak for the
// sake of programs that use the device's code but run no kernels.
__attribute__((weak)) uint64_t device_runtime_call(const Lanes *lanes, uint32_t lane, DeviceCall call,
                                                   const uint64_t *operands);

// Fails the launch. If this is its first failure, says "kernel NAME, block (X,Y,Z): " and the message.
void services_report(const Seat *seat, Status status, const char *format, ...) PRINTF_LIKE(3);
