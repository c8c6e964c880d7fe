// Which of the device's operations happen before which. The program's threads on the host count as one: what any of
// them has waited for comes before all that is submitted afterwards. Any thread may call.
#pragma once
#include "exec/launch.h"
#include "tools/check/order/clock.h"

typedef enum DeedKind { DEED_KERNEL, DEED_COPY, DEED_FILL, DEED_ROUTINE, DEED_ALLOCATE, DEED_FREE } DeedKind;

// An operation that touches memory. It gets its serials, from 1 up, when it begins. It lasts until it lies below
// `order_horizon`, and what it points to lasts as long, or for ever once it has had a witness.
typedef struct Deed {
  DeedKind kind;
  uint64_t serial, serial_count; // A block's serial is the first plus its rank in the grid.
  Clock *before;
  uint64_t horizon;              // That of `before`.
  const struct HostTrace *trace; // Where the program asked for it.
  uint32_t stream;               // 0 for a default stream. The others count from 1, in the order of their first use.
  bool in_graph;
  const char *name; // A routine's, or a kernel's mangled one.
  // For a kernel:
  struct CheckedKernel *code;
  uint32_t grid_size[3], block_size[3];
} Deed;

const Deed *deed_of_block(const Block *block);

// NULL if the serial is below `order_horizon`.
const Deed *deed_of_serial(uint64_t serial);

// Everything with a lower serial comes before every deed that is running or yet to begin.
uint64_t order_horizon(void);

// No deed with a lower serial is kept any more.
uint64_t order_oldest_serial(void);

// Words of global memory pass knowledge from whoever releases them to whoever acquires them later. `address` is as the
// program sees it. The host may be the other party if the word is `host_visible`.
void order_release(const Deed *deed, uint64_t address, bool host_visible, Clock *clock);
void order_acquire(const Deed *deed, uint64_t address, bool host_visible, Clock **clock);

// Whether the host waits for the device, so that only running work can change its memory.
bool order_host_is_waiting(void);

// Whether no other deed can overlap the rest of the block's launch: all earlier ones came before it, no other is
// queued, and the one thread that has ever called CUDA is waiting for it.
bool order_is_alone(const Block *block);

// When an operation of any stream last began or ended, by `host_nanoseconds`.
uint64_t order_last_progress(void);
