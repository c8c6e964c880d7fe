// Prefetches for the two common patterns that a processor does not foresee.
#include <stdlib.h>

#include "jit/emit/access.h"

enum { LINE_BYTES = 64, MAX_LINES = 8, STEPS_AHEAD = 4, BYTES_AHEAD = 256, MAX_BLOCK_STEP = 512 };

static void prefetch(Emitter *e, Ref pointer, int64_t bytes) {
  Code *code = e->code;
  for (int64_t at = 0; at < bytes; at += LINE_BYTES)
    INTRINSIC(code, "llvm.prefetch", advance_by(code, pointer, at), int32(code, 0), int32(code, 3), int32(code, 1));
}

// A grid-stride loop takes long steps. The last one is the best guess at the next.
static void prefetch_iteration(Emitter *e, Ref pointer, int64_t bytes) {
  Code *code = e->code;
  Ref previous = variable(code, code->i64), now = cast(code, LLVMPtrToInt, pointer, code->i64);
  LLVMBuildStore(code->prologue, int64(code, 0), previous);
  Ref step = binary(code, LLVMSub, now, read_variable(code, previous));
  write_variable(code, previous, now);
  prefetch(e, advance(code, pointer, binary_int(code, LLVMMul, step, STEPS_AHEAD)), bytes);
  if (getenv("PN")) prefetch(e, advance_by(code, pointer, bytes * atoi(getenv("PN"))), bytes);
}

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
  if (bytes <= 0 || bytes > (int64_t)MAX_LINES * LINE_BYTES) return;
  if (strides_over_grid(inst) && address->run == e->width) prefetch_iteration(e, address->leaders[0], bytes);
  // A tile's rows are more streams than a processor follows.
  bool in_tile = e->plan->module->block_size[0] < e->plan->threads && !inst->block->loop && !follows_neighbour(inst);
  int64_t step = in_tile ? step_between_blocks(inst) : 0;
  for (unsigned i = 0; step >= LINE_BYTES / 2 && step <= MAX_BLOCK_STEP && i < e->width / address->run; i++)
    prefetch(e,
             advance_by(e->code, address->leaders[i],
                        (int64_t)max_u64((uint64_t)step, getenv("PA") ? atoi(getenv("PA")) : BYTES_AHEAD)),
             bytes);
}
