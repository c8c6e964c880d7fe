// What the checks of a running block share.
#pragma once
#include "base/simd.h"
#include "interp/interp.h"
#include "tools/check/findings/describe.h"

// What a kernel's frames and points mean to the engine that runs it. See interp/interp.h for the interpreter's.
typedef struct FrameReader {
  const IrFunction *(*function)(const Frame *frame);
  const IrInst *(*call_of)(const Frame *frame);
  const IrInst *(*waiting_at)(Group group);
  uint64_t (*hash_threads)(void); // Of all that the running block's threads hold. NULL if that is in their frames.
} FrameReader;

typedef struct CheckedKernel {
  FrameReader reader;
  Arena arena;
  const IrModule *module;
  Program *program;
  struct CheckedFunction *functions; // By id.
  VEC(const IrInst *) sites;         // Its accesses and builtins.
  IrObjects shared;                  // In the order of their offsets.
  IrInsts roots;                     // What its writes to global memory derive from, if `has_known_roots`.
  bool has_known_roots;
  SimdLevel level;
  bool copies_asynchronously;
  bool uses_reserved;           // The system's part of shared memory.
  bool has_ordering;            // It has a fence, or an access that acquires or releases.
  _Atomic uint64_t last_serial; // Of its latest launch, or 0.
  atomic_bool is_quoted;        // A witness or a buffer may point into its module, which must then last for ever.
} CheckedKernel;

// A frame's notes hold the origins of its pointers, and from `undefined_notes` on what is undefined in its values.
typedef struct CheckedFunction {
  const IrFunction *function;
  uint32_t *sites;    // By an operation's id.
  uint8_t *interests; // The same: what the origins want to hear of it.
  IrObjects objects;  // In the order of their offsets.
  const uint8_t *agreements;
  uint32_t undefined_notes, note_bytes;
  struct Origin *origins;
  struct UndefinedPlan *undefined;
} CheckedFunction;

// The checks' state for one seat. It is kept from one block to the next.
typedef struct Watch {
  const CheckedKernel *kernel;
  const Deed *deed;
  Block *block;
  uint64_t serial;
  uint32_t shared_bytes;      // Static and dynamic.
  uint64_t faults;            // How many bad accesses the block has made.
  bool has_explained;         // A finding says why its launch is failing.
  bool has_written;           // To global memory, changing it, in this turn.
  const InterpEvent *builtin; // The one that is running, if any.
  const IrInst *running;      // The latest access or builtin, and who made it.
  const Warp *running_warp;
  const Frame *running_frame;
  uint32_t running_lanes;
  struct Timeline *timeline;
  struct SharedHistory *history;
  struct OriginsBlock *origins;
  struct Reach *reach; // Of the latest access.
  const Buffer *recent_buffers[8];
  uint32_t recent_count;
  uint64_t *lent; // The buffers that it has been given for its children's parameters.
  uint32_t lent_count, lent_capacity;
  struct Stall *stall;
  struct Targets *targets;
  struct Flights *flights;
  struct UndefinedBlock *undefined;
} Watch;

static inline uint32_t warp_index(const Warp *warp) { return warp->lanes.first_thread / WARP_SIZE; }
static inline Watch *watch_of(const Warp *warp) { return warp->lanes.block->watched; }
static inline const CheckedFunction *watch_function(const Watch *watch, const Frame *frame) {
  return &watch->kernel->functions[watch->kernel->reader.function(frame)->id];
}

// Lists the functions and the objects of the kernel's `module`, which is all that regions and barriers need. May
// `fail`.
void checked_kernel_survey(CheckedKernel *kernel);

// Readies the watch of a block that is about to start.
void watch_begin_block(const CheckedKernel *kernel, Block *block);

// Counts a bad access. If it returns true it has said why, and the caller must end the launch.
bool watch_has_strayed_too_often(Watch *watch);

// Whether the value is memory of the device's own that a device-side call gives, as for a child's parameters.
bool watch_is_loan(const IrInst *value);
void watch_lend(Watch *watch, uint64_t address);

// One lane of a warp, at an operation of `frame`.
Witness watch_witness(const Warp *warp, const Frame *frame, uint32_t lane, const IrInst *inst);

// Where each lane of one access lands. Lanes in none of the sets have been refused: they read defined zeros, and
// write nothing.
typedef struct Reach {
  _Alignas(64) uint64_t addresses[WARP_SIZE]; // In its own space, with the operation's offset added.
  const Buffer *buffers[WARP_SIZE];           // For the global lanes.
  uint32_t global, shared, local, parameter;
  uint32_t unwatched;    // Allowed, but in the device's own memory, which has no shadow.
  uint32_t host_visible; // Of the global lanes.
  bool is_mixed;         // They may be in several buffers.
  uint64_t size;
} Reach;

// The object that a lane reaches. It is for reports, and need not be quick.
Region reach_region(const Watch *watch, const Frame *frame, const Reach *reach, uint32_t lane);

// The kernel's side of tools/check/undefined/undefined.h. A frame is marked while any of its values may be undefined.

// Fills in the function's `undefined`, and returns how many bytes of notes it needs. May `fail`.
uint32_t undefined_plan(CheckedKernel *kernel, CheckedFunction *function);

// The InterpInterest for calls of the next two, which may also be called for any other operation. Loads, stores and
// atomics do not come there.
unsigned undefined_interest(const CheckedFunction *function, const IrInst *inst);
void undefined_before(Watch *watch, const InterpEvent *event);
void undefined_after(Watch *watch, const InterpEvent *event);

void undefined_start_block(Watch *watch);

// Reports the lanes whose address operand `index` is undefined, and returns them. It is called only in a marked frame.
uint32_t undefined_address(Watch *watch, const InterpEvent *event, uint32_t index);

// These come just before and just after each load, store or atomic is done.
void undefined_before_access(Watch *watch, const InterpEvent *event, const Reach *reach);
void undefined_after_access(Watch *watch, const InterpEvent *event, const Reach *reach);

// The same for one lane of a builtin. What it reads, it either copies or uses, as printf does. What it writes otherwise
// is defined.
void undefined_builtin_copy(Watch *watch, const InterpEvent *event, uint32_t lane, const Reach *to, const Reach *from);
void undefined_builtin_use(Watch *watch, const InterpEvent *event, uint32_t lane, const Reach *from);
void undefined_builtin_write(Watch *watch, const InterpEvent *event, uint32_t lane, const Reach *to);

// `Watcher.met`, and `Watcher.released` for a barrier that counts votes.
void undefined_met(Watch *watch, const Warp *warp, IrOp op, unsigned mode, uint32_t lanes);
