// A seat is where a worker holds one resident block, with the memory that exec/launch.h promises it.
#pragma once
#include "device/operation.h"

typedef struct Area {
  uint8_t *start;
  size_t size;
  bool reserved; // It grows in place, inside a reservation that it shares with other seats.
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

// One worker's seats. They are made as its parked blocks use them up, and kept. It starts zeroed.
typedef struct Seats {
  Seat *free;
  uint32_t count;
} Seats;

// Makes more free seats, or returns false if memory has run out. Where address space is limited, their areas get only
// guard pages.
bool seats_add(Seats *seats, uint32_t worker);

// Readies the seat for blocks of `run` on `program`. Returns false if memory runs out.
bool seat_prepare(Seat *seat, Stream *stream, const KernelRun *run, const Program *program);
