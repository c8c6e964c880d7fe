#include "ir/calls.h"

typedef enum Visit { UNVISITED, OPEN, CLOSED } Visit;

// Where the search is in a function. A chain of calls may be longer than any stack would hold.
typedef struct Cursor {
  IrFunction *function;
  const IrInst *next;
} Cursor;

static Cursor start_of(IrFunction *function) { return (Cursor){function, function->blocks.at[0]->first}; }

static IrFunction *next_callee(Cursor *cursor) {
  const IrBlocks *blocks = &cursor->function->blocks;
  while (cursor->next) {
    const IrInst *inst = cursor->next;
    uint32_t following = inst->block->id + 1;
    cursor->next = inst->next ? inst->next : following < blocks->count ? blocks->at[following]->first : NULL;
    if (inst->op == IR_CALL) return inst->callee;
  }
  return NULL;
}

IrCallGraph ir_call_graph(Arena *arena, const IrModule *module) {
  uint32_t count = module->functions.count;
  IrCallGraph graph = {.closes_cycle = NEW_ARRAY(arena, bool, count), .call_count = NEW_ARRAY(arena, uint32_t, count)};
  Visit *visits = NEW_ARRAY(arena, Visit, count);
  VEC(Cursor) path = {0};
  visits[0] = OPEN;
  VEC_PUSH(arena, &path, start_of(ir_kernel(module)));
  while (path.count) {
    IrFunction *callee = next_callee(&VEC_LAST(&path));
    if (!callee) {
      IrFunction *finished = VEC_POP(&path).function;
      visits[finished->id] = CLOSED;
      VEC_PUSH(arena, &graph.order, finished);
      continue;
    }
    graph.call_count[callee->id]++;
    graph.closes_cycle[callee->id] |= visits[callee->id] == OPEN;
    if (visits[callee->id] != UNVISITED) continue;
    visits[callee->id] = OPEN;
    VEC_PUSH(arena, &path, start_of(callee));
  }
  return graph;
}
