// One entry of a stream's queue.
#pragma once
#include "device/host.h"
#include "device/status.h"
#include "exec/launch.h"

typedef struct Stream Stream;

// A place in a stream: it is reached when `count` operations have completed there. A zeroed one is reached.
typedef struct Milestone {
  Stream *stream;
  uint64_t count;
} Milestone;

// Where a box of bytes lies.
typedef struct Pitched {
  char *start;
  size_t row_pitch, slice_pitch;
} Pitched;

// A copy, or a fill with `value` if `from.start` is NULL.
typedef struct Transfer {
  Pitched to, from;
  size_t width, height, depth;
  uint8_t value;
  bool owns_source; // It was staged with malloc.
} Transfer;

typedef struct KernelRun {
  Launch launch; // Its program is chosen for each block, from `variant`.
  struct Variant *variant;
  struct Stats *stats;   // The variant's, if it has any.
  uint32_t shared_bytes; // Static and dynamic.
  uint32_t residency;    // How many of its blocks a worker may hold at once.
} KernelRun;

// A function that runs when its turn comes, even after the device has failed.
typedef struct Call {
  void (*run)(const struct Call *call);
  void (*function)(void); // These three are for `run` to use as it likes.
  void *pointer;
  uint64_t number;
} Call;

typedef enum OperationKind {
  OPERATION_WAIT,
  OPERATION_ACTION,   // A brief call of ours, on a worker.
  OPERATION_CALLBACK, // A call that reaches the program and may block, on a thread of its own.
  OPERATION_TRANSFER,
  OPERATION_KERNEL,
} OperationKind;

enum { INLINE_PARAMETER_BYTES = 192 };

typedef struct Operation {
  OperationKind kind;
  uint32_t spill_bytes;
  uint8_t *spill; // For larger parameters. It stays with this entry of the queue, to be used again.
  uint64_t units; // Workers share out a kernel's blocks and a transfer's pieces.
  union {
    Milestone awaited;
    Call call;
    Transfer transfer;
    KernelRun kernel;
  };
  _Alignas(CACHE_LINE_BYTES) uint8_t parameters[INLINE_PARAMETER_BYTES];
} Operation;
