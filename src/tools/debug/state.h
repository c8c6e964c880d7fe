// What a debugger's plugin reads and writes under HEDDLE_TOOL=debug. It needs no debugging information: libheddle.so
// exports the record as `heddle_debug_state`, and every field has 64 bits but for the vector registers.
//
// One OS thread runs all kernels, and each CUDA thread has a stack of its own that holds only the kernel's frames. One
// that waits has its counter at the call that waits, in the kernel's own code, and makes that call again whenever it is
// run. So any thread that has not exited may be run at any time, and at worst goes back to waiting.
//
// To switch threads, while the worker is stopped with its counter from `code_start` up to `code_end`:
//   1. Store the worker's registers in those of `current`, and load the wanted thread's.
//   2. Set `current`. Store the thread's `index` as three 32-bit words at `index_words`, its `rank` as one at
//      `rank_word`, and its `local_start` as one at `local_start_word`.
// Nothing need be undone: stepping goes on in the new thread, and the old one runs on later from where it was. A thread
// that has not started has no frames until it is run to the kernel's first line, which runs no other.
//
// A mistake is printed on standard error. Then `stop` is set, and SIGTRAP is raised, which is not to be passed on. For
// a kernel's mistake, the thread concerned is `current`, and the innermost frame is its own. For the host's, the
// program's frame is a few above. `stop` is cleared when the program goes on.
#pragma once
#include <stdint.h>

#include "tools/debug/x86_64.h"

enum { DEBUG_STATE_VERSION = 1 };

typedef enum DebugThreadState {
  DEBUG_NOT_STARTED,
  DEBUG_RUNNABLE,
  DEBUG_AT_BARRIER,
  DEBUG_AT_WARP_OPERATION,
  DEBUG_EXITED,
} DebugThreadState;

typedef struct DebugThread {
  DebugRegisters registers; // The current thread's are stale while its own code runs.
  uint64_t state;           // A DebugThreadState.
  uint64_t index[3], rank, local_start;
} DebugThread;

// A launch that is queued or running. Those in a graph, and those that kernels make, are listed only once they begin.
typedef struct DebugKernel {
  uint64_t next;   // The address of a later one, or 0.
  uint64_t name;   // The address of a C string, mangled.
  uint64_t number; // From 0, in the order of listing.
  uint64_t has_begun;
  uint64_t grid_size[3], block_size[3];
} DebugKernel;

typedef enum DebugStop {
  DEBUG_STOP_NONE,
  DEBUG_STOP_KERNEL,  // A finding of the checker's. A bad access is then skipped, and a deadlock ends the launch.
  DEBUG_STOP_FAILURE, // Something else that ends the launch, such as a trap or a failed assertion.
  DEBUG_STOP_HOST,
} DebugStop;

typedef struct DebugState {
  uint64_t version;
  uint64_t stop;    // A DebugStop.
  uint64_t kernels; // The address of the first DebugKernel, or 0.
  uint64_t worker;  // The system's id of the OS thread, or 0 before the first block.
  uint64_t index_words, rank_word, local_start_word;

  // The block whose turn it is. The rest means nothing while `kernel` is 0.
  uint64_t kernel; // The address of its DebugKernel.
  uint64_t block[3];
  uint64_t code_start, code_end;
  uint64_t threads, thread_count, thread_bytes; // Each element of that array starts with a DebugThread.
  uint64_t current;                             // The address of one of them.

  uint64_t followed; // The debugger sets it to the address of the thread that it steps, or 0.
} DebugState;

extern __attribute__((visibility("default"))) DebugState heddle_debug_state;

// A place for a breakpoint. The worker calls it when it has changed `current`, from `followed` or to it.
__attribute__((visibility("default"), noinline)) void heddle_debug_turn(void);
