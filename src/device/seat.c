#include "device/seat.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/bits.h"
#include "device/device.h"

enum { SEATS_PER_RESERVATION = 64 };

// A seat's part of the reservation: shared memory, a gap, the most local memory that a block can have, and a gap.
enum { GAP_BYTES = IR_WINDOW_BYTES, MAX_LOCAL_BYTES = 512 << 20, SEAT_BYTES = MAX_LOCAL_BYTES + 2 * GAP_BYTES };

static uint8_t *reserve(size_t size) {
  void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return NULL;
  madvise(start, size, MADV_NOHUGEPAGE); // Stacks are touched sparsely.
  return start;
}

bool seats_add(Seats *seats, uint32_t worker) {
  // Whole cache lines, since another worker's seats may lie next to these.
  Seat *added = aligned_alloc(CACHE_LINE_BYTES, align_up(SEATS_PER_RESERVATION * sizeof *added, CACHE_LINE_BYTES));
  if (!added) return false;
  struct rlimit limit;
  bool unlimited = !getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur == RLIM_INFINITY;
  // An engine may take a wild shared address as signed or as unsigned.
  uint8_t *start = unlimited ? reserve(3 * BLOCK_GUARD_BYTES + (size_t)SEATS_PER_RESERVATION * SEAT_BYTES) : NULL;
  for (size_t i = SEATS_PER_RESERVATION; i--;) {
    // Where the model has more multiprocessors than there are workers, a worker's seats take its share of them in turn.
    uint32_t multiprocessor = (worker + (seats->count + i) * device.settings.threads) % device.model.multiprocessors;
    Seat *seat = &added[i];
    *seat = (Seat){.block = {.launch = &seat->launch, .multiprocessor = multiprocessor}, .next = seats->free};
    seats->free = seat;
    if (!start) continue;
    seat->shared = (Area){.start = start + BLOCK_GUARD_BYTES + i * SEAT_BYTES, .reserved = true};
    seat->local = (Area){.start = seat->shared.start + GAP_BYTES, .reserved = true};
  }
  seats->count += SEATS_PER_RESERVATION;
  return true;
}

static bool grow(Area *area, size_t size) {
  size = align_up(size, PAGE_BYTES);
  if (!area->reserved) {
    if (area->start) munmap(area->start - PAGE_BYTES, area->size + 2 * PAGE_BYTES);
    uint8_t *guarded = reserve(size + 2 * PAGE_BYTES);
    *area = (Area){.start = guarded ? guarded + PAGE_BYTES : NULL};
    if (!guarded) return false;
  }
  if (mprotect(area->start, size, PROT_READ | PROT_WRITE)) return false;
  area->size = size;
  return true;
}

static bool ensure(Area *area, size_t size) { return (size <= area->size && area->start) || grow(area, size); }

bool seat_prepare(Seat *seat, Stream *stream, const KernelRun *run, const Program *program) {
  seat->stream = stream;
  seat->run = run;
  seat->launch = run->launch;
  seat->launch.program = program;
  seat->block.watcher = NULL;
  seat->block.position = NULL;
  if (!ensure(&seat->shared, run->shared_bytes + 2 * BLOCK_SLACK_BYTES) ||
      !ensure(&seat->local, align_up(run->launch.threads, WARP_SIZE) * run->launch.stack_bytes) ||
      !ensure(&seat->state, program->state_bytes(&seat->launch)))
    return false;
  seat->block.shared = seat->shared.start + BLOCK_SLACK_BYTES;
  seat->block.local = seat->local.start;
  seat->block.state = seat->state.start;
  return true;
}
