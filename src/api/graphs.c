// Graphs' structure: their nodes and edges, clones and user objects.
#include "api/graphs.h"

#include <limits.h>

#include "base/log.h"
#include "device/graph/capturing.h"

Status api_graph(cudaGraph_t handle, Graph **graph) {
  TRY(context_enter());
  return graph_find((Handle)handle, graph);
}

Status api_node(cudaGraphNode_t handle, Node **node) {
  TRY(context_enter());
  return node_find((Handle)handle, node);
}

Status api_node_of_kind(cudaGraphNode_t handle, NodeKind kind, Node **node) {
  TRY(api_node(handle, node));
  const Work *work = (*node)->work;
  if (work->kind == NODE_ROUTINE && kind == NODE_KERNEL) {
    log_message("this node is a call of %s, which in Heddle has no kernel whose parameters could be read or set; "
                "capture the call again, and use cudaGraphExecUpdate",
                work->routine.name);
    return STATUS_NOT_SUPPORTED;
  }
  return work->kind == kind ? STATUS_OK : STATUS_INVALID_VALUE;
}

static cudaGraphNode_t handle_of(const Node *node) { return (cudaGraphNode_t)node->handled.handle; }

cudaError_t cudaGraphCreate(cudaGraph_t *handle, unsigned flags) {
  Graph *graph;
  CHECK(context_enter());
  REQUIRE_VALID(handle && !flags);
  CHECK(graph_create(&graph));
  *handle = (cudaGraph_t)graph->handled.handle;
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle) {
  Graph *graph;
  CHECK(api_graph(handle, &graph));
  REQUIRE_VALID(!graph->owner);
  CHECK(capture_check_graph(graph, false));
  graph_destroy(graph);
  return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *result, cudaGraph_t handle) {
  Graph *original, *clone;
  CHECK(api_graph(handle, &original));
  REQUIRE_VALID(result);
  CHECK(graph_clone(original, &clone));
  *result = (cudaGraph_t)clone->handled.handle;
  return cudaSuccess;
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *result, cudaGraphNode_t handle, cudaGraph_t clone_handle) {
  Graph *clone;
  Node *original, *node;
  CHECK(api_graph(clone_handle, &clone));
  CHECK(api_node(handle, &original));
  REQUIRE_VALID(result);
  CHECK(node_find_clone(clone, original, &node));
  *result = handle_of(node);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle) {
  Node *node;
  CHECK(api_node(handle, &node));
  CHECK(capture_check_graph(node->graph, false));
  return api_finish(node_destroy(node));
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t handle, enum cudaGraphNodeType *type) {
  Node *node;
  CHECK(api_node(handle, &node));
  REQUIRE_VALID(type);
  *type = node->work->kind == NODE_ROUTINE ? cudaGraphNodeTypeKernel : (enum cudaGraphNodeType)node->work->kind;
  return cudaSuccess;
}

bool edge_data_is_default(EdgeData data) { return !data.from_port && !data.type; }

// An answer in the program's arrays, or only its length if there are none.
typedef struct Listing {
  cudaGraphNode_t *nodes, *targets;
  cudaGraphEdgeData *data;
  size_t *count, found;
  bool lossy;
} Listing;

static void list(Listing *listing, Edge edge, const Node *target) {
  if (listing->nodes) {
    if (listing->found == *listing->count) return;
    listing->nodes[listing->found] = handle_of(edge.node);
    if (listing->targets) listing->targets[listing->found] = handle_of(target);
    if (listing->data) memcpy(&listing->data[listing->found], &edge.data, sizeof edge.data);
    else listing->lossy |= !edge_data_is_default(edge.data);
  }
  listing->found++;
}

static cudaError_t finish(const Listing *listing) {
  REQUIRE(!listing->lossy, cudaErrorLossyQuery);
  for (size_t i = listing->found; listing->nodes && i < *listing->count; i++) {
    listing->nodes[i] = NULL;
    if (listing->targets) listing->targets[i] = NULL;
    if (listing->data) listing->data[i] = (cudaGraphEdgeData){0};
  }
  *listing->count = listing->found;
  return cudaSuccess;
}

static cudaError_t list_nodes(cudaGraph_t handle, bool only_roots, Listing listing) {
  Graph *graph;
  CHECK(api_graph(handle, &graph));
  REQUIRE_VALID(listing.count);
  VEC_EACH (node, &graph->nodes)
    if (!only_roots || !node->before.count) list(&listing, (Edge){.node = node}, node);
  return finish(&listing);
}

static cudaError_t list_neighbours(cudaGraphNode_t handle, bool before, Listing listing) {
  Node *node;
  CHECK(api_node(handle, &node));
  REQUIRE_VALID(listing.count && (listing.nodes || !listing.data));
  VEC_EACH (edge, before ? &node->before : &node->after) list(&listing, edge, node);
  return finish(&listing);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  return list_nodes(graph, false, (Listing){nodes, .count = count});
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  return list_nodes(graph, true, (Listing){nodes, .count = count});
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *data,
                                         size_t *count) {
  return list_neighbours(node, true, (Listing){nodes, .data = data, .count = count});
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *data,
                                           size_t *count) {
  return list_neighbours(node, false, (Listing){nodes, .data = data, .count = count});
}

cudaError_t cudaGraphGetEdges(cudaGraph_t handle, cudaGraphNode_t *from, cudaGraphNode_t *to, cudaGraphEdgeData *data,
                              size_t *count) {
  Graph *graph;
  CHECK(api_graph(handle, &graph));
  REQUIRE_VALID(count && !from == !to && (from || !data));
  Listing listing = {from, to, data, .count = count};
  VEC_EACH (node, &graph->nodes)
    VEC_EACH (edge, &node->before) list(&listing, edge, node);
  return finish(&listing);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t handle, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                     const cudaGraphEdgeData *data, size_t count) {
  Graph *graph;
  CHECK(api_graph(handle, &graph));
  REQUIRE_VALID(!count || (from && to));
  return api_finish(graph_link(graph, (const Handle *)from, (const Handle *)to, (const EdgeData *)data, count));
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t handle, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                        const cudaGraphEdgeData *data, size_t count) {
  Graph *graph;
  CHECK(api_graph(handle, &graph));
  REQUIRE_VALID(!count || (from && to));
  return api_finish(graph_unlink(graph, (const Handle *)from, (const Handle *)to, (const EdgeData *)data, count));
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *result, cudaGraph_t handle,
                                             unsigned default_value, unsigned flags) {
  Graph *graph;
  Handle condition;
  CHECK(api_graph(handle, &graph));
  REQUIRE_VALID(result && !(flags & ~cudaGraphCondAssignDefault));
  CHECK(graph_add_condition(graph, flags, default_value, &condition));
  *result = condition;
  return cudaSuccess;
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t handle, const char *path, unsigned flags) {
  Graph *graph;
  CHECK(api_graph(handle, &graph));
  REQUIRE_VALID(path);
  FILE *file = fopen(path, "we");
  REQUIRE(file, cudaErrorOperatingSystem);
  graph_print(graph, flags, file);
  bool failed = ferror(file);
  return api_finish(fclose(file) || failed ? STATUS_SYSTEM : STATUS_OK);
}

static Status find_user_object(cudaUserObject_t handle, unsigned count, UserObject **object) {
  TRY(device_check_caller());
  return count && count <= INT_MAX ? user_object_find((Handle)handle, object) : STATUS_INVALID_VALUE;
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *handle, void *data, cudaHostFn_t destroy, unsigned references,
                                 unsigned flags) {
  UserObject *object;
  CHECK(context_enter());
  REQUIRE_VALID(handle && destroy && references && references <= INT_MAX && flags == cudaUserObjectNoDestructorSync);
  CHECK(user_object_create(destroy, data, references, &object));
  *handle = (cudaUserObject_t)object->handled.handle;
  return cudaSuccess;
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t handle, unsigned references) {
  UserObject *object;
  CHECK(find_user_object(handle, references, &object));
  object->references += references;
  object->programs += references;
  return cudaSuccess;
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t handle, unsigned references) {
  UserObject *object;
  CHECK(find_user_object(handle, references, &object));
  CHECK(user_object_take(object, references));
  user_object_release(object, references);
  return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph_handle, cudaUserObject_t handle, unsigned references,
                                      unsigned flags) {
  Graph *graph;
  UserObject *object;
  CHECK(api_graph(graph_handle, &graph));
  CHECK(find_user_object(handle, references, &object));
  REQUIRE_VALID(!flags || flags == cudaGraphUserObjectMove);
  if (flags) CHECK(user_object_take(object, references));
  Status status = graph_hold(graph, object, references);
  if (flags && status) object->programs += references;
  if (!flags && !status) object->references += references;
  return api_finish(status);
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph_handle, cudaUserObject_t handle, unsigned references) {
  Graph *graph;
  UserObject *object;
  CHECK(api_graph(graph_handle, &graph));
  CHECK(find_user_object(handle, references, &object));
  return api_finish(graph_let_go(graph, object, references));
}

// CUDA 12 gave edge data to a second version of each call, and CUDA 13 gave that the first one's name.
#define OLDER_NAMES(name, parameters, arguments, data_parameter, count_parameter)                                      \
  TWIN(name##_v2, (UNPACK parameters, data_parameter, count_parameter), name(UNPACK arguments, data, count))           \
  TWIN(name##_until12, (UNPACK parameters, count_parameter), name(UNPACK arguments, NULL, count))

// clang-format off
OLDER_NAMES(cudaGraphNodeGetDependencies, (cudaGraphNode_t node, cudaGraphNode_t *nodes), (node, nodes),
            cudaGraphEdgeData *data, size_t *count)
OLDER_NAMES(cudaGraphNodeGetDependentNodes, (cudaGraphNode_t node, cudaGraphNode_t *nodes), (node, nodes),
            cudaGraphEdgeData *data, size_t *count)
OLDER_NAMES(cudaGraphGetEdges, (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to), (graph, from, to),
            cudaGraphEdgeData *data, size_t *count)
OLDER_NAMES(cudaGraphAddDependencies, (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to),
            (graph, from, to), const cudaGraphEdgeData *data, size_t count)
OLDER_NAMES(cudaGraphRemoveDependencies, (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to),
            (graph, from, to), const cudaGraphEdgeData *data, size_t count)
// clang-format on
