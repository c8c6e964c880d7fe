// Graphs as a program builds them. As in CUDA, one graph is for one thread at a time. A call that fails changes
// nothing.
#pragma once
#include <stdio.h>

#include "device/graph/list.h"
#include "device/graph/work.h"
#include "device/stream.h"

typedef struct Graph Graph;
typedef struct Node Node;

// As both APIs lay it out. Every edge is run as a full dependency, which is all that any of them may ask for.
typedef struct EdgeData {
  uint8_t from_port, to_port, type, reserved[5];
} EdgeData;

typedef struct Edge {
  Node *node; // At the other end.
  EdgeData data;
} Edge;

typedef VEC(Edge) Edges;
typedef VEC(Node *) Nodes;

// What a new node is to follow. `data` may be NULL.
typedef struct Dependencies {
  const Handle *nodes;
  const EdgeData *data;
  size_t count;
} Dependencies;

struct Node {
  Handled handled;
  Graph *graph;
  uint32_t index; // Among the graph's nodes.
  uint32_t step;  // Its place in the executable that was last made of it.
  uint64_t visit; // For searches.
  Work *work;
  Edges before, after;
  VEC(Handle) bodies; // The graphs that a child or a conditional node owns.
  Handle original;    // If it is a clone.
  Hints *hints;       // NULL until one is set.
};

typedef struct Holding {
  UserObject *object;
  uint64_t count;
} Holding;

struct Graph {
  Handled handled;
  Node *owner; // If it is a body.
  bool moved;  // It was a graph of its own, and was handed to its owner.
  Nodes nodes; // Oldest first.
  VEC(Holding) holdings;
  VEC(Condition *) conditions;
  uint32_t memory_nodes;
  Handle executable; // The last that was made of it.
  uint64_t visits;
};

enum { HINT_PRIORITY = 8 }; // The APIs' number.

// Bodies nest no deeper, which bounds every recursion over them.
enum { MAX_GRAPH_DEPTH = 128 };

Status graph_create(Graph **graph);
Status graph_find(Handle handle, Graph **graph);
Status graph_clone(const Graph *original, Graph **clone);
void graph_destroy(Graph *graph);

// Whether it, or a body within it, has memory nodes or conditions. It then has no clones, and one executable at a time.
bool graph_is_unique(const Graph *graph);

// Each of these makes a node. The first consumes a reference to `work`, even if it fails.
Status graph_add(Graph *graph, Dependencies dependencies, Work *work, Node **result);
Status graph_add_child(Graph *graph, Dependencies dependencies, Graph *child, bool move, Node **node);
Status graph_add_conditional(Graph *graph, Dependencies dependencies, Handle handle, Branching branching,
                             uint32_t count, Node **node);
Status graph_add_allocation(Graph *graph, Dependencies dependencies, Context *context, size_t size, Node **node);
Status graph_add_release(Graph *graph, Dependencies dependencies, const void *start, Node **node);

Status graph_add_condition(Graph *graph, bool has_default, uint32_t default_value, Handle *handle);

// `from` and `to` have `count` nodes each, and `data` may be NULL.
Status graph_link(Graph *graph, const Handle *from, const Handle *to, const EdgeData *data, size_t count);
Status graph_unlink(Graph *graph, const Handle *from, const Handle *to, const EdgeData *data, size_t count);

// Fills an empty list with those nodes and all their ancestors, nearest first, and gives each the `visit` that is then
// the graph's `visits`. If `stop` is not NULL, the list ends with the first that it accepts. The caller frees the list.
Status graph_search(Graph *graph, Dependencies start, bool (*stop)(const Node *, const void *), const void *argument,
                    Nodes *found);

// Gives the graph references that the caller holds, and takes them back to be released.
Status graph_hold(Graph *graph, UserObject *object, uint64_t count);
Status graph_let_go(Graph *graph, UserObject *object, uint64_t count);

// In Graphviz's language.
void graph_print(const Graph *graph, bool verbose, FILE *file);

Status node_find(Handle handle, Node **node);
Status node_find_in(const Graph *graph, Handle handle, Node **node);
Status node_find_clone(const Graph *clone, const Node *original, Node **node);
Graph *node_body(const Node *node, uint32_t index);
Status node_destroy(Node *node);

// Consumes a reference to `work`, which is of the node's kind.
void node_set_work(Node *node, Work *work);
Status node_set_child(Node *node, const Graph *child);
Status node_set_hints(Node *node, const Hints *hints); // `hints` may be NULL.
