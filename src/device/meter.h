// All that the device knows of a tool that counts or times launches. Unlike a checker it changes nothing about memory,
// and a launch that it passes over runs on the usual engines.
//
// Under a meter, one kernel runs at a time, and each stream keeps a clock of its own that only the meter's answers and
// waits for other streams advance. So the times are the same in every run, whatever the host does.
#pragma once
#include "device/model.h"
#include "device/operation.h"

// One launch. It lasts from `begin` to `end`.
typedef struct Metered {
  const char *name;   // Demangled.
  const IrModule *ir; // With a listing. It lasts until the program is destroyed.
  Launch launch;      // Its program is the meter's.
  const DeviceModel *model;
  uint32_t device, stream; // Streams are numbered as they are made, and the default one is 0.
  uint64_t blocks;
  uint32_t shared_bytes; // Static and dynamic.
  uint32_t registers;    // From the cubin, or 0 if there is none.
  bool cooperative;
  uint64_t start; // In nanoseconds, on its stream's clock.
  void *state;    // The meter's.
} Metered;

typedef enum CopyKind { COPY_TO_DEVICE, COPY_TO_HOST, COPY_ON_DEVICE, COPY_ON_HOST, COPY_FILL } CopyKind;

typedef struct MeteredCopy {
  CopyKind kind;
  const Transfer *transfer;
  uint64_t bytes;
  bool is_pageable; // Its end on the host is not pinned.
  const DeviceModel *model;
  uint32_t device, stream;
  uint64_t start;
} MeteredCopy;

// A library's call. No model times it, so it takes no time on its stream's clock.
typedef struct MeteredRoutine {
  const char *name;
  uint32_t device, stream;
  uint64_t start;
} MeteredRoutine;

// Calls of `begin`, `conduct`, `end` and `copied` never overlap. The last two give how many nanoseconds the work took.
typedef struct Meter {
  bool keeps_time; // Events read their stream's clock, and not the host's.
  bool (*selects)(const char *name);
  Program *(*prepare)(const IrModule *module, Error *error);
  bool (*begin)(Metered *metered); // False if memory runs out.
  // If it is NULL, the workers run every block with the meter's program. Otherwise one worker calls it, and it runs the
  // blocks that it likes, through `meter_seat`. The usual engines then run the rest. A kernel's fault unwinds out of
  // it, so what it owns must hang from `state`.
  void (*conduct)(Metered *metered);
  uint64_t (*clock)(Block *block, IrClock clock); // For the blocks that it conducts. May be NULL.
  uint64_t (*end)(Metered *metered, bool has_failed);
  uint64_t (*copied)(const MeteredCopy *copy);
  void (*called)(const MeteredRoutine *routine); // Any thread may call.
} Meter;

// NULL unless the settings name one. It does not change after `device_configure`.
extern const Meter *meter;

// Gives the meter that the settings name, or NULL on an error. The API defines it, as it does `device_start_tool`.
__attribute__((weak)) const Meter *device_start_meter(ToolChoice choice, Error *error);

// The launch that a block of the meter's program belongs to.
Metered *meter_of(const Block *block);

// For `conduct`. Makes the block of that rank resident and gives it to the caller, who starts it and steps it. Any
// number may be seated at once. NULL if memory runs out, which fails the launch.
Block *meter_seat(Metered *metered, uint64_t rank, uint32_t multiprocessor);
void meter_attend(Block *block); // Before it is stepped, so that a fault is told of the right block.
void meter_vacate(Block *block); // Its threads have exited. These two may unwind if the launch has failed.

// An address in global or constant memory, as it would be on a GPU that lays buffers out in the order of their
// allocation, aligned as ours are. It is the same in every run, and below 2^47.
uint64_t meter_address(uint64_t address);
