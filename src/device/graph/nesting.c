// Graphs within graphs: clones, children and conditional bodies.
#include "base/bits.h"
#include "device/graph/graph.h"

static uint32_t depth_of(const Graph *graph) { return graph->owner ? depth_of(graph->owner->graph) + 1 : 0; }

static uint32_t height_of(const Graph *graph) {
  uint32_t height = 1;
  VEC_EACH (node, &graph->nodes)
    for (uint32_t i = 0; i < node->bodies.count; i++) height = max_u64(height, height_of(node_body(node, i)) + 1);
  return height;
}

static bool is_within(const Graph *graph, Handle outer) {
  return graph->handled.handle == outer || (graph->owner && is_within(graph->owner->graph, outer));
}

bool graph_is_unique(const Graph *graph) {
  VEC_EACH (node, &graph->nodes)
    if (node->work->kind == NODE_CONDITIONAL || (node->bodies.count && graph_is_unique(node_body(node, 0))))
      return true;
  return graph->memory_nodes || graph->conditions.count;
}

// The node has room for it.
static void adopt(Node *node, Graph *body) {
  body->owner = node;
  LIST_PUT(&node->bodies, body->handled.handle);
}

static Status copy_edges(const Edges *edges, const Graph *clone, Edges *copy) {
  TRY(LIST_RESERVE(copy, edges->count));
  VEC_EACH (edge, edges) LIST_PUT(copy, (Edge){clone->nodes.at[edge.node->index], edge.data});
  return STATUS_OK;
}

static Status copy_contents(const Graph *original, Graph *clone) {
  VEC_EACH (node, &original->nodes) {
    Node *copy;
    TRY(graph_add(clone, (Dependencies){0}, work_retain(node->work), &copy));
    copy->original = node->handled.handle;
    TRY(node_set_hints(copy, node->hints));
    if (!node->bodies.count) continue;
    Graph *body;
    TRY(LIST_RESERVE(&copy->bodies, 1));
    TRY(graph_create(&body));
    adopt(copy, body);
    TRY(copy_contents(node_body(node, 0), body));
  }
  VEC_EACH (copy, &clone->nodes) {
    TRY(copy_edges(&original->nodes.at[copy_index]->before, clone, &copy->before));
    TRY(copy_edges(&original->nodes.at[copy_index]->after, clone, &copy->after));
  }
  VEC_EACH (holding, &original->holdings) {
    TRY(graph_hold(clone, holding.object, holding.count));
    holding.object->references += holding.count;
  }
  return STATUS_OK;
}

Status graph_clone(const Graph *original, Graph **clone) {
  if (graph_is_unique(original)) return STATUS_NOT_SUPPORTED;
  TRY(graph_create(clone));
  Status status = copy_contents(original, *clone);
  if (status) graph_destroy(*clone);
  return status;
}

Status node_find_clone(const Graph *clone, const Node *original, Node **node) {
  // It has the same index, unless nodes have been removed.
  for (uint32_t i = 0; i < clone->nodes.count; i++) {
    *node = clone->nodes.at[(original->index + i) % clone->nodes.count];
    if ((*node)->original == original->handled.handle) return STATUS_OK;
  }
  return STATUS_INVALID_VALUE;
}

// Consumes `work`, and gives the node the bodies unless it fails.
static Status add_with_bodies(Graph *graph, Dependencies dependencies, Work *work, uint32_t count, const Handle *bodies,
                              Node **node) {
  Handle *own = malloc(count * sizeof *own);
  Status status = own ? graph_add(graph, dependencies, work, node) : (work_release(work), STATUS_NO_MEMORY);
  if (status) {
    free(own);
    return status;
  }
  (*node)->bodies.at = memcpy(own, bodies, count * sizeof *own);
  (*node)->bodies.count = (*node)->bodies.capacity = count;
  for (uint32_t i = 0; i < count; i++) node_body(*node, i)->owner = *node;
  return STATUS_OK;
}

Status graph_add_child(Graph *graph, Dependencies dependencies, Graph *child, bool move, Node **node) {
  if (child == graph || child->moved || (move && (child->owner || is_within(graph, child->handled.handle))))
    return STATUS_INVALID_VALUE;
  if (depth_of(graph) + height_of(child) >= MAX_GRAPH_DEPTH || child->conditions.count) return STATUS_NOT_SUPPORTED;
  if (!move) TRY(graph_clone(child, &child));
  Work *work;
  Handle body = child->handled.handle;
  Status status = work_create(NODE_CHILD, 0, &work);
  if (!status) status = add_with_bodies(graph, dependencies, work, 1, &body, node);
  if (status && !move) graph_destroy(child);
  TRY(status);
  child->moved = move;
  graph->memory_nodes += child->memory_nodes;
  return STATUS_OK;
}

Status node_set_child(Node *node, const Graph *child) {
  Graph *clone, *old = node_body(node, 0);
  if (child->moved && child != old) return STATUS_INVALID_VALUE;
  if (depth_of(node->graph) + height_of(child) >= MAX_GRAPH_DEPTH || graph_is_unique(old)) return STATUS_NOT_SUPPORTED;
  TRY(graph_clone(child, &clone));
  graph_destroy(old);
  node->bodies.count = 0;
  adopt(node, clone);
  return STATUS_OK;
}

Status graph_add_condition(Graph *graph, bool has_default, uint32_t default_value, Handle *handle) {
  TRY(LIST_RESERVE(&graph->conditions, 1));
  Condition *condition = condition_create(graph->handled.handle, has_default, default_value);
  if (!condition) return STATUS_NO_MEMORY;
  LIST_PUT(&graph->conditions, condition);
  *handle = condition->handled.handle;
  return STATUS_OK;
}

Status graph_add_conditional(Graph *graph, Dependencies dependencies, Handle handle, Branching branching,
                             uint32_t count, Node **node) {
  static const uint32_t most[] = {[BRANCH_IF] = 2, [BRANCH_WHILE] = 1, [BRANCH_SWITCH] = MAX_HANDLES};
  Condition *condition = condition_find(handle);
  if (!condition || condition->used || condition->context != context_current() || !is_within(graph, condition->graph) ||
      branching > BRANCH_SWITCH || !count || count > most[branching])
    return STATUS_INVALID_VALUE;
  if (depth_of(graph) + 1 >= MAX_GRAPH_DEPTH) return STATUS_NOT_SUPPORTED;
  Handle *bodies = malloc(count * sizeof *bodies);
  uint32_t made = 0;
  Graph *body;
  Work *work;
  while (bodies && made < count && !graph_create(&body)) bodies[made++] = body->handled.handle;
  Status status = made == count ? work_create(NODE_CONDITIONAL, 0, &work) : STATUS_NO_MEMORY;
  if (!status) {
    condition->references++;
    work->condition = condition;
    work->branching = branching;
    status = add_with_bodies(graph, dependencies, work, count, bodies, node);
  }
  condition->used = !status;
  while (status && made)
    if (!graph_find(bodies[--made], &body)) graph_destroy(body);
  free(bodies);
  return status;
}
