// Lengauer and Tarjan's algorithm, in its simple form. The shorter iterative one takes quadratic time where many
// branches lead to one block, as a long kernel's exits do.
#include "ir/flow.h"

// A reachable block. Others are named by their number in the depth-first search, which starts from 1.
typedef struct Vertex {
  IrBlock *block;
  uint32_t parent, semidominator, dominator;
  uint32_t ancestor, least; // In the forest of finished vertices, and the one on the way with the least semidominator.
  uint32_t bucket, next_in_bucket;
} Vertex;

typedef struct Search {
  Vertex *vertices;
  uint32_t *numbers; // By block id.
  uint32_t *path;
} Search;

// Takes the later successor first, so that the order follows the source where it can.
static IrBlock *unvisited_successor(const IrBlock *block, const uint32_t *numbers) {
  IrBlock *choice = NULL;
  for (uint32_t i = 0; i < block->successor_count; i++) {
    IrBlock *successor = block->successors[i];
    if (!numbers[successor->id] && (!choice || successor->id > choice->id)) choice = successor;
  }
  return choice;
}

// Numbers the reachable blocks, and returns them in reverse post-order.
static IrBlocks number_blocks(IrFunction *function, Search search) {
  uint32_t next = function->blocks.count, count = 1;
  IrBlock **order = NEW_ARRAY(&function->module->scratch, IrBlock *, next);
  search.vertices[1] = (Vertex){function->blocks.at[0], .semidominator = 1, .least = 1};
  search.numbers[0] = 1;
  for (uint32_t current = 1; current;) {
    IrBlock *successor = unvisited_successor(search.vertices[current].block, search.numbers);
    if (successor) {
      search.numbers[successor->id] = ++count;
      search.vertices[count] = (Vertex){successor, current, .semidominator = count, .least = count};
      current = count;
    } else {
      order[--next] = search.vertices[current].block;
      current = search.vertices[current].parent;
    }
  }
  return (IrBlocks){order + next, count, count};
}

// The vertex with the least semidominator from `start` up to its root in the forest, which is left out.
static uint32_t least_above(Search search, uint32_t start) {
  Vertex *vertices = search.vertices;
  uint32_t depth = 0;
  for (uint32_t at = start; vertices[vertices[at].ancestor].ancestor; at = vertices[at].ancestor)
    search.path[depth++] = at;
  while (depth) {
    Vertex *vertex = &vertices[search.path[--depth]];
    const Vertex *above = &vertices[vertex->ancestor];
    if (vertices[above->least].semidominator < vertices[vertex->least].semidominator) vertex->least = above->least;
    vertex->ancestor = above->ancestor;
  }
  return vertices[start].least;
}

static void find_immediate_dominators(Search search, uint32_t count) {
  Vertex *vertices = search.vertices;
  for (uint32_t number = count; number > 1; number--) {
    Vertex *vertex = &vertices[number], *parent = &vertices[vertex->parent];
    VEC_EACH (predecessor, &vertex->block->predecessors) {
      if (!search.numbers[predecessor->id]) continue;
      uint32_t candidate = vertices[least_above(search, search.numbers[predecessor->id])].semidominator;
      if (candidate < vertex->semidominator) vertex->semidominator = candidate;
    }
    vertex->next_in_bucket = vertices[vertex->semidominator].bucket;
    vertices[vertex->semidominator].bucket = number;
    vertex->ancestor = vertex->parent;
    for (; parent->bucket; parent->bucket = vertices[parent->bucket].next_in_bucket) {
      Vertex *waiting = &vertices[parent->bucket];
      uint32_t least = least_above(search, parent->bucket);
      waiting->dominator = vertices[least].semidominator < waiting->semidominator ? least : vertex->parent;
    }
  }
  for (Vertex *vertex = &vertices[2]; vertex <= &vertices[count]; vertex++) {
    if (vertex->dominator != vertex->semidominator) vertex->dominator = vertices[vertex->dominator].dominator;
    vertex->block->dominator = vertices[vertex->dominator].block;
  }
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

IrBlocks ir_find_dominators(IrFunction *function) {
  Arena *scratch = &function->module->scratch;
  uint32_t count = function->blocks.count;
  Search search = {NEW_ARRAY(scratch, Vertex, count + 1), NEW_ARRAY(scratch, uint32_t, count),
                   NEW_ARRAY(scratch, uint32_t, count)};
  IrBlocks order = number_blocks(function, search);
  IR_EACH_BLOCK (block, function) {
    block->dominator = NULL;
    block->dominance_in = block->dominance_out = 0;
  }
  find_immediate_dominators(search, order.count);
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
