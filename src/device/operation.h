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

// Rows are counted through all the slices, each of which has `height`.
static inline char *pitched_row(const Pitched *box, size_t row, size_t height) {
  return box->start + row / height * box->slice_pitch + row % height * box->row_pitch;
}

// A copy, or a fill with `value` if `from.start` is NULL.
typedef struct Transfer {
  Pitched to, from;
  size_t width, height, depth;
  uint32_t value;   // Its four bytes repeat along each row.
  bool owns_source; // It was staged with malloc.
} Transfer;

typedef struct KernelRun {
  Launch launch; // Its program is chosen for each block, from `variant`.
  struct Kernel *kernel;
  struct Variant *variant;
  struct Stats *stats;   // The variant's, if it has any.
  uint32_t shared_bytes; // Static and dynamic.
  uint32_t residency;    // How many of its blocks a worker may hold at once.
  uint32_t epoch;        // `modules_epoch`, when it was prepared.
  bool cooperative;
  uint32_t workspace[2]; // What cooperative groups keep for the grid: a size, then its barrier.
} KernelRun;

// A function that runs when its turn comes, even after the device has failed.
typedef struct Call {
  void (*run)(const struct Call *call, Stream *stream);
  void (*function)(void); // These three are for `run` to use as it likes.
  void *pointer;
  uint64_t number;
} Call;

// See routine.h.
struct RoutineRun;
typedef struct Routine {
  const char *name; // It lasts for ever.
  Status (*run)(struct RoutineRun *run);
  void (*function)(void); // For `run` to use as it likes.
  const void *arguments;
  void (*release)(const void *arguments); // Once nothing can run it again. It may be NULL.
} Routine;

// The comparisons are in the order of the driver's flags. WORD_AT_LEAST is cyclic.
typedef enum WordAction { WORD_AT_LEAST, WORD_EQUAL, WORD_AND, WORD_NOR, WORD_WRITE, WORD_FENCE } WordAction;

// A write to an aligned word of memory, or a wait until a comparison with it holds.
typedef struct Word {
  WordAction action;
  bool wide; // It has 64 bits, not 32.
  void *address;
  uint64_t value;
} Word;

// Where, in a stream's order, the object at `start` may first be used, or no longer.
typedef struct Life {
  void *start;
  bool begins;
} Life;

typedef enum OperationKind {
  OPERATION_WAIT,
  OPERATION_ACTION,   // A brief call of ours, on a worker.
  OPERATION_CALLBACK, // A call that reaches the program and may block, on a thread of its own.
  OPERATION_LIFE,     // It only tells a tool.
  OPERATION_WORD,
  OPERATION_TRANSFER,
  OPERATION_ROUTINE,
  OPERATION_KERNEL,
} OperationKind;

enum { INLINE_PARAMETER_BYTES = 192 };

typedef struct Operation {
  OperationKind kind;
  uint32_t spill_bytes;
  uint8_t *spill;             // For larger parameters. It stays with this entry of the queue, to be used again.
  uint64_t units;             // Workers share out a kernel's blocks and a transfer's pieces.
  uint64_t serial, queued_at; // Under a meter: the entry's place among those of all streams, and the host's clock.
  union {
    Milestone awaited;
    Call call;
    Life life;
    Word word;
    Transfer transfer;
    Routine routine;
    KernelRun kernel;
  };
  _Alignas(CACHE_LINE_BYTES) uint8_t parameters[INLINE_PARAMETER_BYTES];
} Operation;

// Makes room for an operation's parameters. NULL if memory runs out.
uint8_t *operation_parameters(Operation *operation, uint32_t size);

// Work that follows an operation in its place: the operation is complete only when that is. A graph's nodes and a
// kernel's children run so. Unlike the queue it has no bound, and a worker may add to it.
typedef struct Sequel {
  // Writes the next operation over the one that has ended, keeping its `spill`. Returns false when there are no more,
  // and is then not called again. It is called after a failure too, so that it can free itself.
  bool (*next)(struct Sequel *sequel, Stream *stream, Operation *operation);
  struct Sequel *outer;
  bool is_part_of_kernel; // Its time counts towards that of the kernel that it follows.
} Sequel;
