#include "device/graph/plan.h"

#include "base/log.h"

typedef struct Planner {
  Plan *plan;
  Blame *blame;
  uint32_t conditional_depth;
  const Context *conditional_context; // Of the outermost conditional node that the next step is in.
  uint32_t parent;                    // Of the next step.
} Planner;

static Status blame_on(Blame *blame, PlanProblem problem, Handle node) {
  *blame = (Blame){.problem = problem, .node = node};
  return STATUS_INVALID_VALUE;
}

static Status add_step(const Planner *planner, Work *work, Handle node, uint32_t parts) {
  Plan *plan = planner->plan;
  uint32_t next = plan->steps.count + 1;
  TRY(LIST_PUSH(&plan->steps, (Step){work, node, next, next, parts, plan->edges.count, .parent = planner->parent}));
  work_retain(work);
  return STATUS_OK;
}

static Status add_edge(Plan *plan, uint32_t step, const Node *node) {
  TRY(LIST_PUSH(&plan->edges, node->step));
  plan->steps.at[step].edge_count++;
  return STATUS_OK;
}

static Status add_graph(Planner *planner, Graph *graph);

static Status add_node(Planner *planner, Node *node) {
  Plan *plan = planner->plan;
  NodeKind kind = node->work->kind;
  bool conditional = kind == NODE_CONDITIONAL, event = kind == NODE_WAIT || kind == NODE_RECORD,
       memory = kind == NODE_ALLOCATE || kind == NODE_RELEASE;
  if (planner->conditional_depth && (event || memory || kind == NODE_HOST || kind == NODE_WORDS)) {
    blame_on(planner->blame, PLAN_BAD_NODE, node->handled.handle);
    return STATUS_NOT_SUPPORTED;
  }
  if (planner->conditional_depth && kind == NODE_KERNEL && node->work->context != planner->conditional_context)
    return blame_on(planner->blame, PLAN_SEVERAL_CONTEXTS, node->handled.handle);
  if (conditional && !planner->conditional_depth) planner->conditional_context = node->work->context;
  plan->events += event;
  plan->memory_nodes += memory;
  plan->conditionals += conditional;
  plan->accesses += kind == NODE_COPY || kind == NODE_FILL || kind == NODE_WORDS;
  uint32_t own = node->step = plan->steps.count;
  TRY(add_step(planner, node->work, node->handled.handle, node->bodies.count));
  if (node->hints) memcpy(&plan->steps.at[own].priority, node->hints->values[HINT_PRIORITY], sizeof(int));
  VEC_EACH (edge, &node->before) TRY(add_edge(plan, own, edge.node));
  planner->conditional_depth += conditional;
  planner->parent = own;
  for (uint32_t i = 0; i < node->bodies.count; i++) TRY(add_graph(planner, node_body(node, i)));
  planner->parent = plan->steps.at[own].parent;
  planner->conditional_depth -= conditional;
  Step *steps = plan->steps.at;
  uint32_t end = steps[own].end = plan->steps.count;
  for (uint32_t body = own + 1; body < end; body = steps[body].end)
    steps[steps[body].end - 1].next = conditional && node->work->branching == BRANCH_WHILE ? own : end;
  return STATUS_OK;
}

typedef struct Frame {
  Node *node;
  uint32_t edge;
} Frame;

// Nodes keep the order in which they were made, as far as edges allow: for a capture, that is the program's own.
// `stack` has room for them all.
static Status add_nodes(Planner *planner, Graph *graph, Frame *stack) {
  uint64_t begun = ++graph->visits, done = ++graph->visits;
  VEC_EACH (oldest, &graph->nodes) {
    if (oldest->visit == done) continue;
    stack[0] = (Frame){oldest, 0};
    for (uint32_t depth = 1; depth;) {
      Frame *top = &stack[depth - 1];
      top->node->visit = begun;
      if (top->edge == top->node->before.count) {
        TRY(add_node(planner, top->node));
        top->node->visit = done;
        depth--;
        continue;
      }
      Node *earlier = top->node->before.at[top->edge++].node;
      if (earlier->visit == begun) return blame_on(planner->blame, PLAN_CYCLE, earlier->handled.handle);
      if (earlier->visit != done) stack[depth++] = (Frame){earlier, 0};
    }
  }
  return STATUS_OK;
}

static Status keep_user_objects(const Graph *graph, Work **result) {
  if (!graph->holdings.count) return STATUS_OK;
  TRY(work_create(NODE_KEEP, graph->holdings.count * sizeof(UserObject *), result));
  Work *work = *result;
  work->kept.at = (UserObject **)work->room;
  VEC_EACH (holding, &graph->holdings) {
    holding.object->references++;
    LIST_PUT(&work->kept, holding.object);
  }
  return STATUS_OK;
}

static Status add_graph(Planner *planner, Graph *graph) {
  Plan *plan = planner->plan;
  uint32_t opening = plan->steps.count;
  VEC_EACH (condition, &graph->conditions)
    if (!condition->used) return blame_on(planner->blame, PLAN_UNUSED_CONDITION, 0);
  TRY(add_step(planner, NULL, 0, graph->nodes.count));
  planner->parent = opening;
  TRY(keep_user_objects(graph, &plan->steps.at[opening].work));
  Frame *stack = malloc((graph->nodes.count + 1) * sizeof *stack);
  Status status = stack ? add_nodes(planner, graph, stack) : STATUS_NO_MEMORY;
  free(stack);
  TRY(status);
  plan->steps.at[opening].first_edge = plan->edges.count;
  VEC_EACH (node, &graph->nodes)
    if (!node->after.count) TRY(add_edge(plan, opening, node));
  TRY(add_step(planner, NULL, 0, 0));
  planner->parent = plan->steps.at[opening].parent;
  plan->steps.at[opening].end = plan->steps.count;
  return STATUS_OK;
}

static void destroy(Plan *plan) {
  VEC_EACH (step, &plan->steps) work_release(step.work);
  free(plan->steps.at);
  free(plan->edges.at);
  free(plan);
}

Status plan_create(Graph *graph, Plan **result, Blame *blame) {
  Plan *plan = calloc(1, sizeof *plan);
  if (!plan) return STATUS_NO_MEMORY;
  plan->references = 1;
  Status status = add_graph(&(Planner){.plan = plan, .blame = blame}, graph);
  if (!status) status = plan_check_contexts(plan);
  if (status) destroy(plan);
  else *result = plan;
  return status;
}

Status plan_check_contexts(const Plan *plan) {
  VEC_EACH (step, &plan->steps) {
    if (!step.node || !work_has_lost_context(step.work)) continue;
    log_message("a node of this graph belongs to a context that has been destroyed or reset; build the graph again");
    return STATUS_INVALID_VALUE;
  }
  return STATUS_OK;
}

static bool suits_device(const Work *work) {
  switch (work->kind) {
  case NODE_KERNEL: return !work_launches_children(work);
  case NODE_COPY: return work->to.kind && work->from.kind && !((work->to.kind | work->from.kind) & MEMORY_ARRAY);
  default: return work->kind == NODE_FILL || work->kind == NODE_ROUTINE;
  }
}

Status plan_check_for_device(const Plan *plan, Blame *blame) {
  const Context *context = NULL;
  VEC_EACH (step, &plan->steps) {
    if (!step.node || step.work->kind == NODE_CHILD) continue;
    if (!suits_device(step.work)) return blame_on(blame, PLAN_BAD_NODE, step.node);
    if (context && context != step.work->context) return blame_on(blame, PLAN_SEVERAL_CONTEXTS, step.node);
    context = step.work->context;
  }
  return context ? STATUS_OK : blame_on(blame, PLAN_FAILED, 0);
}

void plan_release(Plan *plan) {
  if (!--plan->references) destroy(plan);
}

Status plan_unshare(Plan **shared) {
  Plan *old = *shared;
  if (old->references == 1) return STATUS_OK;
  Plan *plan = malloc(sizeof *plan);
  if (!plan) return STATUS_NO_MEMORY;
  *plan = (Plan){.references = 1,
                 .events = old->events,
                 .memory_nodes = old->memory_nodes,
                 .conditionals = old->conditionals,
                 .accesses = old->accesses};
  if (LIST_RESERVE(&plan->steps, old->steps.count) || LIST_RESERVE(&plan->edges, old->edges.count)) {
    destroy(plan);
    return STATUS_NO_MEMORY;
  }
  VEC_EACH (step, &old->steps) work_retain(LIST_PUT(&plan->steps, step).work);
  VEC_EACH (edge, &old->edges) LIST_PUT(&plan->edges, edge);
  plan_release(old);
  *shared = plan;
  return STATUS_OK;
}
