// How running code learns that it must stop. Compiled code is stopped by a signal instead; see device/interrupt.h.
#pragma once
#include <stdatomic.h>

#include "exec/launch.h"

extern atomic_bool interruption_is_wanted;

#define UNKNOWN_THREAD UINT32_MAX

// For a place that any endless loop passes, and where a fault could be raised.
static inline void interruption_poll(Block *block, uint32_t thread) {
  if (__builtin_expect(atomic_load_explicit(&interruption_is_wanted, memory_order_relaxed), false))
    block->launch->services->fault(block, FAULT_INTERRUPTED, thread);
}
