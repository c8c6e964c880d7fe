// The interpreter: an engine that starts at once, and that tools can watch and schedule.
#pragma once
#include "exec/schedule.h"

// Prepares a module that has been through `ir_optimise`, for blocks of any size. The module must outlive
// the program. Returns NULL on an error.
Program *interp_prepare(const IrModule *module, Error *error);

// One operation, as a group of lanes runs it. It lasts until the observer returns.
typedef struct InterpEvent {
  const IrInst *inst;
  Warp *warp;
  Frame *frame;
  uint32_t mask;
  const struct Activation *activation; // These two are the interpreter's own.
  const struct Instruction *instruction;
} InterpEvent;

// Values are laid out as in ir/evaluate.h, and only the lanes in the mask mean anything. A call or a vector
// load has no value of its own, and gives NULL. A phi's only operand is the one on the edge being taken,
// which another phi may have overwritten by the time of `after`. Once lanes have waited or called, the operands are
// gone.
const void *interp_operand(const InterpEvent *event, uint32_t index);
const void *interp_result(const InterpEvent *event);

// What an observer wants to hear of an operation.
typedef enum InterpInterest {
  INTERP_BEFORE = 1 << 0,
  INTERP_AFTER = 1 << 1,            // Not for terminators.
  INTERP_BEFORE_IF_MARKED = 1 << 2, // Only in a frame that it has marked. That costs next to nothing in the others.
  INTERP_AFTER_IF_MARKED = 1 << 3,
  INTERP_INSTEAD = 1 << 4, // For an access or a builtin, between the other two. It calls `interp_perform` itself.
  INTERP_PAUSE = 1 << 5,   // For a probe or a clock: under `schedule_step`, the step ends between `before` and it.
} InterpInterest;

// Any function may be NULL. Lanes that wait in an operation may leave it in other groups than they came in.
typedef struct InterpObserver {
  void (*before)(void *context, const InterpEvent *event);
  void (*after)(void *context, const InterpEvent *event);
  void *context;
  void (*instead)(void *context, const InterpEvent *event);
  // Gives a set of InterpInterest. Without it, the observer hears before and after every operation.
  unsigned (*interest)(void *context, const IrFunction *function, const IrInst *inst);
  uint32_t (*note_bytes)(void *context, const IrFunction *function); // See `interp_notes`.
  // Takes each of a block's turns in the program's place, through `interp_start` and `schedule_run`.
  BlockStatus (*take_turn)(void *context, Block *block, bool is_first);
  void (*release)(void *context); // When a program that was prepared is destroyed.
} InterpObserver;

// Prepares a program that reports operations. Other programs pay nothing for this.
Program *interp_prepare_observed(const IrModule *module, InterpObserver observer, Error *error);
void *interp_context(const Program *program);

// Does the operation for the lanes in `mask` alone. The event's other lanes get zeros for results. For an access,
// `addresses` takes the place of the first operand unless it is NULL.
void interp_perform(const InterpEvent *event, const void *addresses, uint32_t mask);

// The observer's own storage in a frame. It is aligned to 64, and starts with stale bytes.
void *interp_notes(const Frame *frame);

const IrFunction *interp_function(const Frame *frame);

// For an observed program: the call that made a frame, or NULL for the kernel's, and where waiting lanes are.
const IrInst *interp_call_of(const Frame *frame);
const IrInst *interp_waiting_at(Group group);

// How many bytes at the start of a frame's values are the program's.
uint32_t interp_value_bytes(const Frame *frame);

// A program's `start` is `interp_start`, then `schedule_run` with `interp_step`. A caller may do so itself.
void interp_start(Block *block);
WarpStep interp_step;
