// Control flow of any shape, on random graphs.
#include "both_engines.h"

#include "ir/build.h"
#include "ir/flow.h"

enum { MAX_NODES = 24, FUEL = 30 };

typedef struct Graph {
  unsigned count, next[MAX_NODES][2];
} Graph;

// Short edges make nests and chains, and long ones tangles. None leads to the first node.
static Graph random_graph(unsigned seed) {
  unsigned short state[3] = {1, seed, 2};
  Graph graph = {.count = 3 + seed % (MAX_NODES - 2)};
  unsigned reach = seed % 2 ? graph.count : 3;
  for (unsigned node = 0; node < graph.count; node++)
    for (unsigned side = 0; side < 2; side++)
      graph.next[node][side] =
          1 + (node + 2 * (graph.count - 1) - side * reach + nrand48(state) % reach) % (graph.count - 1);
  return graph;
}

static void mark_reached(const Graph *graph, unsigned node, unsigned avoided, bool *reached) {
  if (node == avoided || reached[node]) return;
  reached[node] = true;
  for (unsigned side = 0; side < 2; side++) mark_reached(graph, graph->next[node][side], avoided, reached);
}

static void a_block_dominates_what_cannot_be_reached_without_it(void **state) {
  (void)state;
  for (unsigned seed = 0; seed < 2000; seed++) {
    Graph graph = random_graph(seed);
    IrModule *module = ir_module_create();
    IrFunction *function = ir_add_function(module, "k");
    while (function->blocks.count < graph.count) ir_add_block(function);
    IrBlock **blocks = function->blocks.at;
    for (unsigned node = 0; node < graph.count; node++)
      ir_branch(&(IrBuilder){function, blocks[node], NULL, NULL}, ir_const(function, IR_I1, 0),
                blocks[graph.next[node][0]], blocks[graph.next[node][1]]);
    ir_find_dominators(function);
    bool reachable[MAX_NODES] = {false};
    mark_reached(&graph, 0, MAX_NODES, reachable);
    for (unsigned above = 0; above < graph.count; above++) {
      bool reached[MAX_NODES] = {false};
      mark_reached(&graph, 0, above, reached);
      for (unsigned below = 0; below < graph.count; below++)
        assert_int_equal(ir_dominates(blocks[above], blocks[below]), reachable[below] && !reached[below]);
    }
    ir_module_destroy(module);
  }
}

static uint32_t walk(const Graph *graph, uint32_t x) {
  for (unsigned node = 0, fuel = FUEL; fuel--; node = graph->next[node][x >> 31]) x = x * 0x9e3779b1 + node;
  return x;
}

static void each_thread_takes_its_own_way_through_any_tangle(void **state) {
  (void)state;
  for (unsigned seed = 0; seed < 300; seed++) {
    Graph graph = random_graph(seed);
    Text text;
    begin_module(&text);
    begin_kernel(&text);
    fprintf(text.out, "mov.u32 y, %d;\n", FUEL);
    for (unsigned node = 0; node < graph.count; node++)
      fprintf(text.out,
              "N%u: mad.lo.u32 x, x, 0x9e3779b1, %u; sub.u32 y, y, 1; setp.eq.u32 p, y, 0; @p bra END;\n"
              "setp.lt.s32 p, x, 0; @p bra N%u; bra N%u;\n",
              node, node, graph.next[node][1], graph.next[node][0]);
    uint32_t expected[THREADS];
    for (unsigned thread = 0; thread < THREADS; thread++) expected[thread] = walk(&graph, thread);
    IrModule *module = finish_kernel(&text);
    expect_results(interpreted(module), expected);
    if (seed % 25 == 0) expect_results(compiled(request_for(module)), expected);
    ir_module_destroy(module);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_block_dominates_what_cannot_be_reached_without_it),
      cmocka_unit_test(each_thread_takes_its_own_way_through_any_tangle),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
