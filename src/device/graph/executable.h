// Executable graphs. A launch is one entry of a stream's queue, whose sequel runs the plan that the executable had
// then, so nothing done to the executable later disturbs it. Its launches run in order. Any thread may call.
#pragma once
#include "device/graph/plan.h"

typedef struct ExecutableOptions {
  bool renews_memory;    // A launch first frees what the one before left allocated.
  bool for_device;       // It keeps to what a kernel may launch.
  bool keeps_priorities; // An update may not change them.
} ExecutableOptions;

typedef struct Executable {
  Handled handled;
  Context *context; // It ends with that. NULL once it has ended.
  uint64_t flags;   // The API's.
  ExecutableOptions options;
  bool huge_buffers; // Its kernels were prepared for them.
  uint64_t resets;   // How many contexts had been reset when its nodes' own were last checked.
  pthread_mutex_t lock;
  Plan *plan;
  Milestone last_launch;
  // A stream with no queue, whose milestones are the event nodes that launches have passed. So waiting for such an
  // event is not waiting for the rest of the graph.
  Stream marks;
  uint64_t marks_promised;
} Executable;

Status executable_create(Graph *graph, ExecutableOptions options, Executable **result, Blame *blame);
Status executable_find(Handle handle, Executable **executable);
void executable_destroy(Executable *executable);

Status executable_launch(Executable *executable, Stream *stream);

// It takes a place among the launches, and does nothing.
void executable_upload(Executable *executable, Stream *stream);

// `node` is of the graph that the executable was made of, or one of its bodies.
Status executable_set_work(Executable *executable, const Node *node, Work *work); // Consumes a reference to `work`.
Status executable_set_enabled(Executable *executable, const Node *node, bool enabled);
Status executable_is_enabled(Executable *executable, const Node *node, bool *enabled);

// Takes the work of `graph`: for the body of the child node `node`, or for the whole executable if that is NULL.
Status executable_update(Executable *executable, const Node *node, Graph *graph, Blame *blame);
