// Graphs' structure, executable graphs and stream capture.
#include "api/driver/graphs.h"

static CUresult create_condition(CUgraphConditionalHandle *handle, CUgraph graph, CUcontext context,
                                 unsigned default_value, unsigned flags) {
  cudaGraphConditionalHandle created;
  BORROW_CONTEXT(context, NULL);
  REQUIRE_VALID(handle);
  TRY(cudaGraphConditionalHandleCreate(&created, graph, default_value, flags));
  *handle = created;
  return CUDA_SUCCESS;
}

#undef cuGraphGetEdges
#undef cuGraphNodeGetDependencies
#undef cuGraphNodeGetDependentNodes
#undef cuGraphAddDependencies
#undef cuGraphRemoveDependencies
#undef cuGraphInstantiate
#undef cuGraphExecUpdate
#undef cuStreamBeginCapture
#undef cuStreamGetCaptureInfo
#undef cuStreamUpdateCaptureDependencies

// Only the second version has edge data.
#define EDGE_CALLS(name, parameters, arguments, data_parameter, count_parameter)                                       \
  GRAPH_CALL(cu##name##_v2, (UNPACK parameters, data_parameter, count_parameter),                                      \
             cuda##name(UNPACK arguments, (void *)data, count))                                                        \
  GRAPH_CALL(cu##name, (UNPACK parameters, count_parameter), cuda##name(UNPACK arguments, NULL, count))
#define SAME(name, parameters, arguments) GRAPH_CALL(cu##name, parameters, cuda##name arguments)
#define INFO CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id

// clang-format off
SAME(GraphCreate, (CUgraph *graph, unsigned flags), (graph, flags))
SAME(GraphDestroy, (CUgraph graph), (graph))
SAME(GraphClone, (CUgraph *clone, CUgraph graph), (clone, graph))
SAME(GraphNodeFindInClone, (CUgraphNode *found, CUgraphNode node, CUgraph clone), (found, node, clone))
SAME(GraphDestroyNode, (CUgraphNode node), (node))
SAME(GraphNodeGetType, (CUgraphNode node, CUgraphNodeType *type), (node, (void *)type))
SAME(GraphGetNodes, (CUgraph graph, CUgraphNode *nodes, size_t *count), (graph, nodes, count))
SAME(GraphGetRootNodes, (CUgraph graph, CUgraphNode *nodes, size_t *count), (graph, nodes, count))
SAME(GraphDebugDotPrint, (CUgraph graph, const char *path, unsigned flags), (graph, path, flags))
EDGE_CALLS(GraphGetEdges, (CUgraph graph, CUgraphNode *from, CUgraphNode *to), (graph, from, to),
           CUgraphEdgeData *data, size_t *count)
EDGE_CALLS(GraphNodeGetDependencies, (CUgraphNode node, CUgraphNode *nodes), (node, nodes),
           CUgraphEdgeData *data, size_t *count)
EDGE_CALLS(GraphNodeGetDependentNodes, (CUgraphNode node, CUgraphNode *nodes), (node, nodes),
           CUgraphEdgeData *data, size_t *count)
EDGE_CALLS(GraphAddDependencies, (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to), (graph, from, to),
           const CUgraphEdgeData *data, size_t count)
EDGE_CALLS(GraphRemoveDependencies, (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to), (graph, from, to),
           const CUgraphEdgeData *data, size_t count)
GRAPH_CALL(cuGraphConditionalHandleCreate,
           (CUgraphConditionalHandle *handle, CUgraph graph, CUcontext context, unsigned default_value, unsigned flags),
           create_condition(handle, graph, context, default_value, flags))

SAME(UserObjectCreate, (CUuserObject *object, void *data, CUhostFn destroy, unsigned references, unsigned flags),
     (object, data, destroy, references, flags))
SAME(UserObjectRetain, (CUuserObject object, unsigned references), (object, references))
SAME(UserObjectRelease, (CUuserObject object, unsigned references), (object, references))
SAME(GraphRetainUserObject, (CUgraph graph, CUuserObject object, unsigned references, unsigned flags),
     (graph, object, references, flags))
SAME(GraphReleaseUserObject, (CUgraph graph, CUuserObject object, unsigned references), (graph, object, references))

SAME(GraphInstantiateWithFlags, (CUgraphExec *executable, CUgraph graph, unsigned long long flags),
     (executable, graph, flags))
SAME(GraphInstantiateWithParams, (CUgraphExec *executable, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *parameters),
     (executable, graph, (void *)parameters))
SAME(GraphInstantiateWithParams_ptsz,
     (CUgraphExec *executable, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *parameters),
     (executable, graph, (void *)parameters))
GRAPH_CALL(cuGraphInstantiate_v2,
           (CUgraphExec *executable, CUgraph graph, CUgraphNode *blamed, char *log, size_t log_bytes),
           cudaGraphInstantiate_until11(executable, graph, blamed, log, log_bytes))
DRIVER_ALIAS(cuGraphInstantiate, cuGraphInstantiate_v2);
SAME(GraphExecDestroy, (CUgraphExec executable), (executable))
SAME(GraphExecGetFlags, (CUgraphExec executable, cuuint64_t *flags), (executable, (void *)flags))
SAME(GraphNodeSetEnabled, (CUgraphExec executable, CUgraphNode node, unsigned enabled), (executable, node, enabled))
SAME(GraphNodeGetEnabled, (CUgraphExec executable, CUgraphNode node, unsigned *enabled), (executable, node, enabled))
GRAPH_CALL(cuGraphExecUpdate_v2, (CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo *info),
           cudaGraphExecUpdate(executable, graph, (void *)info))
GRAPH_CALL(cuGraphExecUpdate,
           (CUgraphExec executable, CUgraph graph, CUgraphNode *blamed, CUgraphExecUpdateResult *result),
           cudaGraphExecUpdate_until11(executable, graph, blamed, (void *)result))
FORWARD_STREAM(cuGraphLaunch, (CUgraphExec executable, CUstream stream), cudaGraphLaunch(executable, stream))
FORWARD_STREAM(cuGraphUpload, (CUgraphExec executable, CUstream stream), cudaGraphUpload(executable, stream))

SAME(DeviceGraphMemTrim, (CUdevice ordinal), (ordinal))
SAME(DeviceGetGraphMemAttribute, (CUdevice ordinal, CUgraphMem_attribute attribute, void *value),
     (ordinal, attribute, value))
SAME(DeviceSetGraphMemAttribute, (CUdevice ordinal, CUgraphMem_attribute attribute, void *value),
     (ordinal, attribute, value))

SAME(ThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *mode), ((void *)mode))
FORWARD_STREAM(cuStreamBeginCapture, (CUstream stream), cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal))
FORWARD_STREAM(cuStreamBeginCapture_v2, (CUstream stream, CUstreamCaptureMode mode),
               cudaStreamBeginCapture(stream, mode))
FORWARD_STREAM(cuStreamBeginCaptureToGraph,
               (CUstream stream, CUgraph graph, const CUgraphNode *dependencies, const CUgraphEdgeData *data,
                size_t count, CUstreamCaptureMode mode),
               cudaStreamBeginCaptureToGraph(stream, graph, dependencies, (const void *)data, count, mode))
FORWARD_STREAM(cuStreamEndCapture, (CUstream stream, CUgraph *graph), cudaStreamEndCapture(stream, graph))
FORWARD_STREAM(cuStreamIsCapturing, (CUstream stream, CUstreamCaptureStatus *status),
               cudaStreamIsCapturing(stream, (void *)status))
FORWARD_STREAM(cuStreamGetCaptureInfo, (INFO),
               cudaStreamGetCaptureInfo(stream, (void *)status, (void *)id, NULL, NULL, NULL, NULL))
FORWARD_STREAM(cuStreamGetCaptureInfo_v2, (INFO, CUgraph *graph, const CUgraphNode **dependencies, size_t *count),
               cudaStreamGetCaptureInfo(stream, (void *)status, (void *)id, graph, dependencies, NULL, count))
FORWARD_STREAM(cuStreamGetCaptureInfo_v3,
               (INFO, CUgraph *graph, const CUgraphNode **dependencies, const CUgraphEdgeData **data, size_t *count),
               cudaStreamGetCaptureInfo(stream, (void *)status, (void *)id, graph, dependencies, (void *)data, count))
FORWARD_STREAM(cuStreamUpdateCaptureDependencies,
               (CUstream stream, CUgraphNode *dependencies, size_t count, unsigned flags),
               cudaStreamUpdateCaptureDependencies(stream, dependencies, NULL, count, flags))
FORWARD_STREAM(cuStreamUpdateCaptureDependencies_v2,
               (CUstream stream, CUgraphNode *dependencies, const CUgraphEdgeData *data, size_t count, unsigned flags),
               cudaStreamUpdateCaptureDependencies(stream, dependencies, (const void *)data, count, flags))
// clang-format on
