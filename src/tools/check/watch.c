#include "tools/check/watch.h"

#include <stdlib.h>

#include "base/bits.h"
#include "base/log.h"
#include "ir/device_calls.h"

// A loop that reads on until it finds something would never end on the zeros that it gets.
enum { MOST_FAULTS = 1 << 22 };

void watch_begin_block(const CheckedKernel *kernel, Block *block) {
  Watch *watch = block->watched;
  const uint32_t *size = block->launch->grid_size;
  watch->kernel = kernel;
  watch->block = block;
  watch->deed = deed_of_block(block);
  watch->serial =
      watch->deed->serial + ((uint64_t)block->index[2] * size[1] + block->index[1]) * size[0] + block->index[0];
  watch->shared_bytes = kernel->module->shared_bytes + block->launch->dynamic_shared_bytes;
  watch->faults = watch->lent_count = 0;
  watch->has_explained = false;
  watch->running = NULL;
  watch->builtin = NULL;
}

Witness watch_witness(const Warp *warp, const Frame *frame, uint32_t lane, const IrInst *inst) {
  const Watch *watch = watch_of(warp);
  // An operation that a pass made up stands for the nearest one before it.
  while (!inst->place && inst->previous) inst = inst->previous;
  Witness witness = witness_of(watch->deed, watch->serial, warp->lanes.first_thread + lane, inst->place);
  for (size_t i = 0; i < COUNT_OF(witness.callers) && frame->caller; i++, frame = frame->caller)
    witness.callers[i] = watch->kernel->reader.call_of(frame)->place;
  return witness;
}

bool watch_has_strayed_too_often(Watch *watch) {
  if (++watch->faults < MOST_FAULTS) return false;
  log_message("a block keeps reaching for memory that is not its own, so its launch ends here");
  watch->has_explained = true;
  return true;
}

bool watch_is_loan(const IrInst *value) {
  const IrInst *call = value->op == IR_RESULT ? value->args[0] : NULL;
  return call && call->op == IR_BUILTIN && call->mode == IR_BUILTIN_DEVICE_CALL && value->type == IR_I64 &&
         call->bits != DEVICE_CALL_ALIGNED_MALLOC;
}

void watch_lend(Watch *watch, uint64_t address) {
  if (!address) return;
  if (watch->lent_count == watch->lent_capacity) {
    watch->lent_capacity = 2 * watch->lent_capacity + WARP_SIZE;
    watch->lent = reallocarray(watch->lent, watch->lent_capacity, sizeof *watch->lent);
    if (!watch->lent) check_out_of_memory();
  }
  watch->lent[watch->lent_count++] = address;
}
