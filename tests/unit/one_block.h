// A stand-in for the device that holds one block, for tests of the scheduler and the interpreter.
#pragma once
#include "exec/launch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

enum { NO_FAULT = -1, ONE_BLOCK_STACK_BYTES = 256 };

typedef struct OneBlock {
  Block block;
  Launch launch;
  size_t state_bytes;
  jmp_buf on_fault;
  int fault; // A Fault, or NO_FAULT.
  uint32_t faulting_thread;
  _Alignas(64) uint8_t parameters[64];
  _Alignas(64) uint8_t shared[8192];
  _Alignas(64) uint8_t local[1024 * ONE_BLOCK_STACK_BYTES];
} OneBlock;

static OneBlock device;

static inline void one_block_fault(Block *block, Fault fault, uint32_t thread) {
  assert_ptr_equal(block, &device.block);
  device.fault = (int)fault;
  device.faulting_thread = thread;
  longjmp(device.on_fault, 1);
}

static inline void one_block_launch(uint32_t x, uint32_t y, uint32_t z) {
  static const Services services = {.fault = one_block_fault};
  device.launch = (Launch){.services = &services,
                           .parameters = device.parameters,
                           .grid_size = {1, 1, 1},
                           .block_size = {x, y, z},
                           .threads = x * y * z,
                           .stack_bytes = ONE_BLOCK_STACK_BYTES};
}

// Runs `start` on a block whose state is stale. A block that faults is done.
static inline BlockStatus one_block_run(size_t state_bytes, BlockStatus (*start)(Block *block)) {
  if (device.state_bytes) munmap(device.block.state, device.state_bytes);
  void *state = mmap(NULL, state_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  assert_ptr_not_equal(state, MAP_FAILED);
  memset(state, 0xa5, state_bytes < 1 << 20 ? state_bytes : 1 << 20);
  device.state_bytes = state_bytes;
  device.block = (Block){.launch = &device.launch, .shared = device.shared, .local = device.local, .state = state};
  device.fault = NO_FAULT;
  if (setjmp(device.on_fault)) return BLOCK_DONE;
  return start(&device.block);
}
