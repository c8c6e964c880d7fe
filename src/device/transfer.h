// Copies and fills, in a stream's order.
#pragma once
#include "device/operation.h"

typedef enum TransferTiming {
  TRANSFER_QUEUED, // Both sides are the device's to use until the stream gets there.
  TRANSFER_STAGED, // The program may change the source as soon as the call returns.
  TRANSFER_WAITED, // It is complete when the call returns.
} TransferTiming;

// The transfer is not empty, and the caller has checked its bounds.
Status transfer_submit(Stream *stream, Transfer transfer, TransferTiming timing);

uint64_t transfer_units(const Transfer *transfer);

// Does `count` of an operation's units.
void transfer_run(const Transfer *transfer, uint64_t first, uint64_t count);
