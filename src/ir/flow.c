// Loops, and the order of blocks.
#include "ir/flow.h"

#include "base/input_limits.h"
#include "ir/edit.h"

void ir_limit_nesting(const IrFunction *function, uint32_t depth) {
  if (depth > LIMIT_LOOP_NESTING)
    fail(ERROR_UNSUPPORTED, "%.200s has more than %d nested loops, which is Heddle's limit. Use one loop and a state",
         function->name, LIMIT_LOOP_NESTING);
}

// Inner loops are found first, so a block that is in a loop already stands for the outermost one so far.
static void find_loop(IrFunction *function, IrBlock *header, IrBlocks *work) {
  Arena *scratch = &function->module->scratch;
  VEC_EACH (predecessor, &header->predecessors)
    if (ir_dominates(header, predecessor)) VEC_PUSH(scratch, work, predecessor);
  if (!work->count) return;
  IrLoop *loop = header->loop = NEW(&function->module->arena, IrLoop);
  loop->header = header;
  while (work->count) {
    IrBlock *block = VEC_POP(work);
    IrLoop *inner = block->loop;
    while (inner && inner->parent) inner = inner->parent;
    if (inner == loop) continue;
    if (inner) inner->parent = loop;
    else block->loop = loop;
    VEC_EACH (predecessor, &(inner ? inner->header : block)->predecessors) VEC_PUSH(scratch, work, predecessor);
  }
}

// `members` lists, for each header, the blocks directly in its loop and the headers of the loops directly in it.
static void place(IrFunction *function, const IrBlocks *members, IrBlock *block) {
  function->blocks.at[function->blocks.count++] = block;
  if (!ir_is_header(block)) return;
  IrLoop *loop = block->loop;
  loop->id = function->loops.count;
  loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
  ir_limit_nesting(function, loop->depth);
  VEC_PUSH(&function->module->arena, &function->loops, loop);
  VEC_EACH (member, &members[block->id]) place(function, members, member);
  loop->last = VEC_LAST(&function->blocks);
}

void ir_analyse_flow(IrFunction *function) {
  Arena *scratch = &function->module->scratch;
  IrBlocks order = ir_find_dominators(function), work = {0}, outermost = {0};
  IR_EACH_BLOCK (block, function) {
    block->loop = NULL;
    while (!block->dominance_in && block->successor_count) ir_remove_edge(block, block->successors[0]);
  }
  for (uint32_t i = order.count; i-- > 0;) find_loop(function, order.at[i], &work);

  IrBlocks *members = NEW_ARRAY(scratch, IrBlocks, function->blocks.count);
  VEC_EACH (block, &order) {
    const IrLoop *around = ir_is_header(block) ? block->loop->parent : block->loop;
    IrBlocks *list = around ? &members[around->header->id] : &outermost;
    VEC_PUSH(scratch, list, block);
  }
  function->blocks.count = function->loops.count = 0;
  VEC_EACH (block, &outermost) place(function, members, block);
  IR_EACH_BLOCK (block, function) block->id = block_index;
}

IrBlocks *ir_loop_exits(IrFunction *function) {
  Arena *scratch = &function->module->scratch;
  IrBlocks *exits = NEW_ARRAY(scratch, IrBlocks, function->loops.count);
  IR_EACH_BLOCK (block, function)
    for (uint32_t i = 0; i < block->successor_count; i++)
      for (IrLoop *loop = block->loop; !ir_loop_contains(loop, block->successors[i]); loop = loop->parent)
        VEC_PUSH(scratch, &exits[loop->id], block->successors[i]);
  return exits;
}
