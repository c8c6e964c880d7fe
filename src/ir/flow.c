#include "ir/flow.h"

#include "ir/edit.h"

// Takes the later successor first, so that the order follows the source where it can.
static IrBlock *unvisited_successor(const IrBlock *block, const bool *visited) {
  IrBlock *choice = NULL;
  for (uint32_t i = 0; i < block->successor_count; i++) {
    IrBlock *successor = block->successors[i];
    if (!visited[successor->id] && (!choice || successor->id > choice->id)) choice = successor;
  }
  return choice;
}

static IrBlocks reverse_post_order(IrFunction *function) {
  Arena *scratch = &function->module->scratch;
  uint32_t count = function->blocks.count, depth = 0, next = count;
  bool *visited = NEW_ARRAY(scratch, bool, count);
  IrBlock **stack = NEW_ARRAY(scratch, IrBlock *, count), **order = NEW_ARRAY(scratch, IrBlock *, count);
  stack[depth++] = function->blocks.at[0];
  visited[0] = true;
  while (depth) {
    IrBlock *successor = unvisited_successor(stack[depth - 1], visited);
    if (successor) {
      visited[successor->id] = true;
      stack[depth++] = successor;
    } else {
      order[--next] = stack[--depth];
    }
  }
  return (IrBlocks){order + next, count - next, count - next};
}

// While dominators are being found, `dominance_in` holds a block's position in reverse post-order, from 1.
static IrBlock *intersect(IrBlock *a, IrBlock *b) {
  while (a != b) {
    INVARIANT(a && b);
    if (a->dominance_in > b->dominance_in) a = a->dominator;
    else b = b->dominator;
  }
  return a;
}

static void number_dominator_tree(IrFunction *function, const IrBlocks *order) {
  uint32_t *size = NEW_ARRAY(&function->module->scratch, uint32_t, function->blocks.count);
  for (uint32_t i = order->count; i-- > 0;) {
    IrBlock *block = order->at[i];
    size[block->id]++;
    if (block->dominator) size[block->dominator->id] += size[block->id];
  }
  VEC_EACH (block, order) {
    block->dominance_in = block->dominator ? block->dominator->dominance_out : 1;
    block->dominance_out = block->dominance_in + 1;
    if (block->dominator) block->dominator->dominance_out += size[block->id];
  }
}

// The iterative algorithm of Cooper, Harvey and Kennedy.
IrBlocks ir_find_dominators(IrFunction *function) {
  IrBlocks order = reverse_post_order(function);
  IR_EACH_BLOCK (block, function) {
    block->dominator = NULL;
    block->dominance_in = block->dominance_out = 0;
  }
  VEC_EACH (block, &order) block->dominance_in = block_index + 1;
  for (bool changed = true; changed;) {
    changed = false;
    VEC_EACH (block, &order) {
      IrBlock *dominator = NULL;
      VEC_EACH (predecessor, &block->predecessors)
        if (predecessor->dominator || predecessor == order.at[0])
          dominator = dominator ? intersect(dominator, predecessor) : predecessor;
      changed |= dominator != block->dominator;
      block->dominator = dominator;
    }
  }
  number_dominator_tree(function, &order);
  return order;
}

IrBlock **ir_dominator_preorder(IrFunction *function) {
  IrBlock **order = NEW_ARRAY(&function->module->scratch, IrBlock *, function->blocks.count);
  IR_EACH_BLOCK (block, function) order[block->dominance_in - 1] = block;
  return order;
}

IrBlock *ir_common_dominator(IrBlock *a, const IrBlock *b) {
  while (!ir_dominates(a, b)) a = a->dominator;
  return a;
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
