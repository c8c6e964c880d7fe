// What the entry points for streams and graphs share. Functions that return a cudaError_t have recorded it.
#pragma once
#include "api/api.h"
#include "device/graph/executable.h"

// Each enters the context first.
Status api_event(cudaEvent_t handle, Event **event);
Status api_graph(cudaGraph_t handle, Graph **graph);
Status api_node(cudaGraphNode_t handle, Node **node);
Status api_node_of_kind(cudaGraphNode_t handle, NodeKind kind, Node **node);
Status api_executable(cudaGraphExec_t handle, Executable **executable);

static inline Dependencies api_dependencies(const cudaGraphNode_t *nodes, const cudaGraphEdgeData *data, size_t count) {
  return (Dependencies){(const Handle *)nodes, (const EdgeData *)data, count};
}

// Whether edges' data can be left out of an answer.
bool edge_data_is_default(EdgeData data);

// Where a node's parameters go: every kind of node has a call for each of these.
typedef struct Target {
  enum { TARGET_NEW_NODE, TARGET_NODE, TARGET_EXECUTABLE } kind;
  cudaGraphNode_t *created;
  cudaGraph_t graph;
  Dependencies dependencies;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
} Target;

static inline Target new_node(cudaGraphNode_t *created, cudaGraph_t graph, const cudaGraphNode_t *nodes,
                              const void *data, size_t count) {
  return (Target){TARGET_NEW_NODE, created, graph, .dependencies = api_dependencies(nodes, data, count)};
}
static inline Target old_node(cudaGraphNode_t node) { return (Target){TARGET_NODE, .node = node}; }
static inline Target node_in(cudaGraphExec_t executable, cudaGraphNode_t node) {
  return (Target){TARGET_EXECUTABLE, .node = node, .executable = executable};
}

// Consumes a reference to `work`.
cudaError_t place_work(Target target, Work *work);

cudaError_t place_kernel(Target target, const struct cudaKernelNodeParams *parameters);
cudaError_t place_copy(Target target, const struct cudaMemcpy3DParms *parameters);
cudaError_t place_fill(Target target, const struct cudaMemsetParams *parameters);
cudaError_t place_host(Target target, const struct cudaHostNodeParams *parameters);
cudaError_t place_event(Target target, NodeKind kind, cudaEvent_t event);
cudaError_t place_child(Target target, cudaGraph_t handle, enum cudaGraphChildGraphNodeOwnership ownership);
cudaError_t place_allocation(Target target, struct cudaMemAllocNodeParams *parameters);
cudaError_t place_release(Target target, void *start);
cudaError_t place_any(Target target, struct cudaGraphNodeParams *parameters);

// Whether they are there, with zeros in what is reserved.
bool node_parameters_are_clean(const struct cudaGraphNodeParams *parameters);

#define UNPACK(...) __VA_ARGS__

// Defines a kind's three calls with `DEFINE(name, parameters, call)`. Each passes `place` a target and `arguments`.
#define NODE_CALLS(DEFINE, add, set, set_in_executable, parameters, place, arguments)                                  \
  DEFINE(add,                                                                                                          \
         (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count,                \
          UNPACK parameters),                                                                                          \
         place(new_node(node, graph, dependencies, NULL, count), UNPACK arguments))                                    \
  DEFINE(set, (cudaGraphNode_t node, UNPACK parameters), place(old_node(node), UNPACK arguments))                      \
  DEFINE(set_in_executable, (cudaGraphExec_t executable, cudaGraphNode_t node, UNPACK parameters),                     \
         place(node_in(executable, node), UNPACK arguments))

EXPORT cudaError_t cudaGraphInstantiateWithParams_ptsz(cudaGraphExec_t *executable, cudaGraph_t graph,
                                                       cudaGraphInstantiateParams *parameters);

// Up to CUDA 11, a failed instantiation named a node and wrote a log.
EXPORT cudaError_t cudaGraphInstantiate_until11(cudaGraphExec_t *executable, cudaGraph_t graph, cudaGraphNode_t *blamed,
                                                char *log, size_t log_bytes);
EXPORT cudaError_t cudaGraphExecUpdate_until11(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t *blamed,
                                               enum cudaGraphExecUpdateResult *result);
