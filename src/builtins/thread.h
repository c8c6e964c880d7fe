// One lane as the builtins see it.
#pragma once
#include "exec/lanes.h"

typedef struct Thread {
  const Lanes *lanes;
  uint32_t lane;
} Thread;

static inline const Services *thread_services(Thread thread) { return thread.lanes->block->launch->services; }
static inline uint32_t thread_rank(Thread thread) { return thread.lanes->first_thread + thread.lane; }

// These reach a generic address. A wild one unwinds, so the caller holds no lock and no heap memory.
PROGRAM_MEMORY static inline uint8_t thread_read(Thread thread, uint64_t address) {
  return *(const volatile uint8_t *)lanes_generic(thread.lanes, thread.lane, address);
}

PROGRAM_MEMORY static inline void thread_write(Thread thread, uint64_t address, uint8_t byte) {
  *(volatile uint8_t *)lanes_generic(thread.lanes, thread.lane, address) = byte;
}
