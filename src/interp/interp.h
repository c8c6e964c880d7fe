// The interpreter: an engine that starts at once, and that tools can watch and schedule.
#pragma once
#include "exec/schedule.h"

// Prepares a module that has been through `ir_optimise`, for blocks of any size. The module must outlive
// the program. Returns NULL on an error.
Program *interp_prepare(const IrModule *module, Error *error);

// One operation, as a group of lanes runs it. It lasts until the observer returns.
typedef struct InterpEvent {
  const IrInst *inst;
  const Warp *warp;
  const Frame *frame;
  uint32_t mask;
  const struct Activation *activation; // These two are the interpreter's own.
  const struct Detail *detail;
} InterpEvent;

// Values are laid out as in ir/evaluate.h, and only the lanes in the mask mean anything. A call or a vector
// load has no value of its own, and gives NULL. A phi's only operand is the one on the edge being taken,
// which another phi may have overwritten by the time of `after`.
const void *interp_operand(const InterpEvent *event, uint32_t index);
const void *interp_result(const InterpEvent *event);

// Either function may be NULL. Lanes that wait in an operation may leave it in other groups than they came in.
typedef struct InterpObserver {
  void (*before)(void *context, const InterpEvent *event);
  void (*after)(void *context, const InterpEvent *event); // Not for terminators.
  void *context;
} InterpObserver;

// Prepares a program that reports every operation. Other programs pay nothing for this.
Program *interp_prepare_observed(const IrModule *module, InterpObserver observer, Error *error);

// A program's `start` is `interp_start`, then `schedule_run` with `interp_step`. A caller may do so itself.
void interp_start(Block *block);
WarpStep interp_step;
