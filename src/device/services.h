// What the device does for running code, and how it reports a launch's failure.
#pragma once
#include "device/seat.h"

extern const Services device_services;

// Fails the launch. If this is its first failure, says "kernel NAME, block (X,Y,Z): " and the message.
void services_report(const Seat *seat, Status status, const char *format, ...) PRINTF_LIKE(3);
