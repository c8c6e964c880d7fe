// Lets a block that is stopped say where it was. No loop pays for each trip: the block's `position` is written only
// where a region starts, and where lanes enter a loop or come back to an outer one.
#include <stddef.h>

#include "exec/launch.h"
#include "ir/flow.h"
#include "ir/place.h"
#include "jit/emit/emit.h"

// A branch is surer than the rest, which passes may have brought from other lines. The last is the loop's own.
static const IrPlace *place_of_loop(const IrFunction *function, const IrLoop *loop) {
  for (uint32_t id = loop->last->id + 1; id-- > loop->header->id;)
    if (ir_place_is_known(function->blocks.at[id]->last->place)) return function->blocks.at[id]->last->place;
  return NULL;
}

static const IrPlace *place_for(const IrFunction *function, const IrBlock *block) {
  const IrPlace *place = block->loop ? place_of_loop(function, block->loop) : NULL;
  for (uint32_t id = block->id; !place && id < function->blocks.count; id++)
    for (const IrInst *inst = function->blocks.at[id]->first; inst && !place; inst = inst->next)
      if (inst->op != IR_PHI && ir_place_is_known(inst->place)) place = inst->place;
  return place;
}

void note_place(Emitter *e, const IrBlock *block) {
  const IrPlace *place = e->notes_places ? ir_users_place(place_for(e->function->function, block)) : NULL;
  if (!place) return;
  Code *code = e->code;
  Ref none = LLVMConstNull(code->pointer);
  Ref fields[] = {int32(code, place->ptx_line),
                  int32(code, place->line),
                  int32(code, place->column),
                  place->file ? constant_text(code, place->file) : none,
                  none,
                  none,
                  none};
  _Static_assert(sizeof(IrPlace) == offsetof(IrPlace, file) + 4 * sizeof(void *), "these fields make an IrPlace");
  Ref described = constant_table(code, LLVMConstStructInContext(code->context, fields, COUNT_OF(fields), false));
  Ref position = advance_by(code, e->block, offsetof(Block, position));
  LLVMSetVolatile(in_memory(e, store(code, position, described), MEMORY_POSITION), true);
}

void note_loop_left(Emitter *e, const IrBlock *block) {
  if (!block->loop || ir_is_header(block)) return;
  VEC_EACH (predecessor, &block->predecessors) {
    if (predecessor->loop == block->loop) continue;
    note_place(e, block);
    return;
  }
}

void note_loop_entered(Emitter *e, const IrBlock *block) {
  for (uint32_t side = 0; side < block->successor_count; side++)
    if (!ir_loop_contains(block->successors[side]->loop, block)) note_place(e, block->successors[side]);
}
