// A seat is where a worker holds one resident block, with the memory that exec/launch.h promises it.
#pragma once
#include "device/operation.h"

// Enough for two kernels at their full residency.
enum { SEATS_PER_WORKER = 64 };

typedef struct Area {
  uint8_t *start;
  size_t size;
  bool reserved; // It grows in place, inside the worker's reservation.
} Area;

typedef struct Seat {
  Block block; // First, so that a service can find the seat.
  Launch launch;
  Stream *stream;
  const KernelRun *run;
  Area shared, local, state;
  struct Task *task;
  struct Seat *next;
} Seat;

// Sets up a worker's zeroed seats. Where address space is limited, their areas get only guard pages.
void seats_reserve(Seat seats[SEATS_PER_WORKER], uint32_t multiprocessor);

// Readies the seat for blocks of `run` on `program`. Returns false if memory runs out.
bool seat_prepare(Seat *seat, Stream *stream, const KernelRun *run, const Program *program);
