#include <inttypes.h>

#include "device/graph/graph.h"

static void print_details(const Work *work, FILE *file) {
  const uint32_t *grid = work->kernel.shape.grid_size, *block = work->kernel.shape.block_size;
  const Transfer *transfer = &work->transfer;
  switch (work->kind) {
  case NODE_KERNEL:
    fprintf(file, "\\n<<<(%u, %u, %u), (%u, %u, %u), %zu>>>", grid[0], grid[1], grid[2], block[0], block[1], block[2],
            work->kernel.shape.dynamic_shared_bytes);
    break;
  case NODE_COPY:
  case NODE_FILL:
    fprintf(file, "\\n%zu x %zu x %zu bytes at %p\\n", transfer->width, transfer->height, transfer->depth,
            (void *)transfer->to.start);
    if (work->kind == NODE_COPY) fprintf(file, "from %p", (void *)transfer->from.start);
    else fprintf(file, "with %#x", transfer->value);
    break;
  case NODE_HOST: fprintf(file, "\\n%#" PRIxPTR "(%p)", (uintptr_t)work->host.function, work->host.data); break;
  case NODE_WAIT:
  case NODE_RECORD: fprintf(file, "\\nevent %#" PRIx64, work->event); break;
  case NODE_ALLOCATE:
  case NODE_RELEASE: fprintf(file, "\\n%zu bytes at %p", work->size, (void *)work->allocation->start); break;
  case NODE_WORDS: fprintf(file, "\\n%u operations", work->words.count); break;
  case NODE_CONDITIONAL: fprintf(file, "\\nhandle %#" PRIx64, (Handle)work->condition->handled.handle); break;
  default: break;
  }
}

static char letter_of(Operand operand) { return operand.kind & MEMORY_ARRAY ? 'A' : operand.context ? 'D' : 'H'; }

static void print_cluster(const Graph *graph, bool verbose, FILE *file) {
  static const char *const kinds[] = {
      [NODE_KERNEL] = "KERNEL",    [NODE_COPY] = "MEMCPY",         [NODE_FILL] = "MEMSET",
      [NODE_HOST] = "HOST",        [NODE_CHILD] = "GRAPH",         [NODE_EMPTY] = "EMPTY",
      [NODE_WAIT] = "EVENT_WAIT",  [NODE_RECORD] = "EVENT_RECORD", [NODE_ALLOCATE] = "MEM_ALLOC",
      [NODE_RELEASE] = "MEM_FREE", [NODE_WORDS] = "BATCH_MEM_OP",  [NODE_CONDITIONAL] = "CONDITIONAL",
      [NODE_ROUTINE] = "KERNEL"};
  static const char *const branchings[] = {"IF", "WHILE", "SWITCH"};
  uint32_t number = graph->handled.index;
  fprintf(file, "subgraph cluster_%u {\nlabel=\"graph_%u\";\n", number, number);
  VEC_EACH (node, &graph->nodes) {
    const Work *work = node->work;
    fprintf(file, "graph_%u_node_%u [shape=box, label=\"%u\\n%s", number, node_index, node_index, kinds[work->kind]);
    if (work->kind == NODE_KERNEL) fprintf(file, "\\n%s", work->kernel.run.kernel->name);
    if (work->kind == NODE_ROUTINE) fprintf(file, "\\n%s", work->routine.name);
    if (work->kind == NODE_COPY) fprintf(file, "\\n%cto%c", letter_of(work->from), letter_of(work->to));
    if (work->kind == NODE_CONDITIONAL) fprintf(file, " %s", branchings[work->branching]);
    for (uint32_t i = 0; i < node->bodies.count; i++) fprintf(file, "\\ngraph_%u", node_body(node, i)->handled.index);
    if (verbose) print_details(work, file);
    fputs("\"];\n", file);
    VEC_EACH (edge, &node->before)
      fprintf(file, "graph_%u_node_%u -> graph_%u_node_%u;\n", number, edge.node->index, number, node_index);
  }
  fputs("}\n", file);
  VEC_EACH (node, &graph->nodes)
    for (uint32_t i = 0; i < node->bodies.count; i++) print_cluster(node_body(node, i), verbose, file);
}

void graph_print(const Graph *graph, bool verbose, FILE *file) {
  fputs("digraph dot {\n", file);
  print_cluster(graph, verbose, file);
  fputs("}\n", file);
}
