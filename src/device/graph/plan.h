// A graph and all its bodies as one flat program. Each graph is an opening step, its nodes in an order that its edges
// allow, and a closing step; a node's bodies follow it. Launches share a plan, so it changes only while it has one
// reference.
#pragma once
#include "device/event.h"
#include "device/graph/graph.h"

typedef struct Step {
  Work *work;     // An opening step's keeps the graph's user objects, if it has any. A closing step has none.
  Handle node;    // Zero unless it is a node's.
  uint32_t next;  // The step that runs after it, unless it is conditional.
  uint32_t end;   // The first after it and all that it contains.
  uint32_t parts; // How many bodies a node has, or nodes a graph.
  // Its range of the plan's edges: the steps that a node depends on, or those of a graph that nothing depends on.
  uint32_t first_edge, edge_count;
  bool disabled;
  int priority;
  uint32_t parent; // The step that opens its graph. For that, the node whose body it is, or itself at the top.
  uint64_t ended;  // Under a meter: when it last did, on the stream's clock.
} Step;

typedef struct Plan {
  Sequel sequel; // Launches of one executable never overlap, so the running one keeps its state here.
  struct Progress {
    uint32_t step, word, ticket;
    uint32_t last; // The step taken before.
    uint64_t run;  // No other launch has had it.
    struct Ticket *tickets;
  } progress;
  atomic_uint references;
  VEC(Step) steps;
  VEC(uint32_t) edges;
  uint32_t events, memory_nodes, conditionals; // How many such steps it has.
  uint32_t accesses;                           // Copies, fills and words.
} Plan;

// The numbers of these two are the APIs'.
typedef enum PlanProblem {
  PLAN_FINE = 0,
  PLAN_FAILED = 1,
  PLAN_CYCLE = 2,
  PLAN_BAD_NODE = 3,
  PLAN_SEVERAL_CONTEXTS = 4,
  PLAN_UNUSED_CONDITION = 5
} PlanProblem;
typedef enum Mismatch {
  MISMATCH_NONE = 0,
  MISMATCH_OTHER = 1,
  MISMATCH_TOPOLOGY = 2,
  MISMATCH_KIND = 3,
  MISMATCH_PARAMETERS = 5,
  MISMATCH_UNSUPPORTED = 6,
  MISMATCH_FUNCTION = 7,
  MISMATCH_ATTRIBUTES = 8
} Mismatch;

// What was wrong, and where if that is known.
typedef struct Blame {
  PlanProblem problem;
  Mismatch mismatch;
  Handle node, dependency;
} Blame;

Status plan_create(Graph *graph, Plan **result, Blame *blame);
void plan_release(Plan *plan);

// Fails, with a message, if a step's context has been destroyed or reset.
Status plan_check_contexts(const Plan *plan);

// Fails unless it keeps to what a kernel may launch.
Status plan_check_for_device(const Plan *plan, Blame *blame);

// Makes the plan one that only the caller refers to, by copying it if need be.
Status plan_unshare(Plan **shared);

// Whether an executable's node may change from one to the other.
Mismatch plan_compare_work(const Work *old, const Work *work);

// Gives the graph that opens at step `first` the work of `source`, if the two have the same structure.
Status plan_update(Plan *plan, uint32_t first, const Plan *source, bool keeps_priorities, Blame *blame);
