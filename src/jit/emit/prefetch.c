// The rows of a block's tile are more streams than a processor follows, so each access to one fetches the same
// row for a later block.
#include <stdlib.h>

#include "jit/emit/access.h"

enum { LINE_BYTES = 64, MAX_ROW_BYTES = 256, BYTES_AHEAD = 512 };

// Accesses to neighbours, such as a stencil's, would only prefetch the same lines.
static bool follows_neighbour(const IrInst *inst) {
  for (const IrInst *earlier = inst->previous; earlier; earlier = earlier->previous)
    if (ir_has(earlier, IR_ACCESSES) && earlier->args[0] == inst->args[0] &&
        llabs(earlier->offset - inst->offset) < LINE_BYTES)
      return true;
  return false;
}

void prefetch_for(Emitter *e, const IrInst *inst, const Access *access, const Address *address) {
  if (!address->run || access->memory != MEMORY_GLOBAL || !ir_enabled(e->plan->options, IR_OPT_PREFETCH)) return;
  int64_t bytes = address->steps[address->run - 1] + (int64_t)access->size * access->elements;
  bool in_tile = e->plan->module->block_size[0] < e->plan->threads && !inst->block->loop;
  if (!in_tile || bytes > MAX_ROW_BYTES || follows_neighbour(inst)) return;
  int64_t step = step_between_blocks(inst);
  Code *code = e->code;
  for (unsigned run = 0; step >= LINE_BYTES && step <= MAX_ROW_BYTES && run < e->width / address->run; run++)
    for (int64_t at = 0; at < bytes; at += LINE_BYTES)
      INTRINSIC(code, "llvm.prefetch", advance_by(code, address->leaders[run], BYTES_AHEAD + at), int32(code, 0),
                int32(code, 3), int32(code, 1));
}
