#include "ir/calls.h"

typedef enum Visit { UNVISITED, OPEN, CLOSED } Visit;

static void visit(Arena *arena, IrCallGraph *graph, Visit *visits, IrFunction *function) {
  visits[function->id] = OPEN;
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block) {
      if (inst->op != IR_CALL) continue;
      uint32_t callee = inst->callee->id;
      graph->call_count[callee]++;
      graph->closes_cycle[callee] |= visits[callee] == OPEN;
      if (visits[callee] == UNVISITED) visit(arena, graph, visits, inst->callee);
    }
  visits[function->id] = CLOSED;
  VEC_PUSH(arena, &graph->order, function);
}

IrCallGraph ir_call_graph(Arena *arena, const IrModule *module) {
  uint32_t count = module->functions.count;
  IrCallGraph graph = {.closes_cycle = NEW_ARRAY(arena, bool, count), .call_count = NEW_ARRAY(arena, uint32_t, count)};
  visit(arena, &graph, NEW_ARRAY(arena, Visit, count), ir_kernel(module));
  return graph;
}
