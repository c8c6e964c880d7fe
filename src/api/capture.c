// Stream capture.
#include "api/graphs.h"
#include "device/graph/capturing.h"

static cudaError_t begin(cudaStream_t handle, enum cudaStreamCaptureMode mode, Graph *graph,
                         Dependencies dependencies) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(mode <= cudaStreamCaptureModeRelaxed && (dependencies.nodes || !dependencies.count));
  return api_finish(capture_begin(stream, (CaptureMode)mode, graph, dependencies));
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  return begin(stream, mode, NULL, (Dependencies){0});
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t handle, const cudaGraphNode_t *dependencies,
                                          const cudaGraphEdgeData *data, size_t count,
                                          enum cudaStreamCaptureMode mode) {
  Graph *graph;
  CHECK(api_graph(handle, &graph));
  return begin(stream, mode, graph, api_dependencies(dependencies, data, count));
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *result) {
  Stream *stream;
  Handle graph;
  CHECK(api_stream(handle, &stream));
  Status status = capture_end(stream, &graph);
  if (result) *result = (cudaGraph_t)graph; // The program may have had it already, from the capture's information.
  return api_finish(status);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode) {
  REQUIRE_VALID(mode && *mode <= cudaStreamCaptureModeRelaxed);
  *mode = (enum cudaStreamCaptureMode)capture_exchange_mode((CaptureMode)*mode);
  return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, enum cudaStreamCaptureStatus *status, unsigned long long *id,
                                     cudaGraph_t *graph, const cudaGraphNode_t **dependencies,
                                     const cudaGraphEdgeData **data, size_t *count) {
  Stream *stream;
  CaptureInfo info;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(status && (dependencies || !data));
  CHECK(capture_describe(stream, &info));
  for (size_t i = 0; dependencies && !data && i < info.dependencies.count; i++)
    REQUIRE(edge_data_is_default(info.dependencies.data[i]), cudaErrorLossyQuery);
  *status = (enum cudaStreamCaptureStatus)info.state;
  if (id) *id = info.id;
  if (graph) *graph = (cudaGraph_t)info.graph;
  if (dependencies) *dependencies = (const cudaGraphNode_t *)info.dependencies.nodes;
  if (data) *data = (const cudaGraphEdgeData *)info.dependencies.data;
  if (count) *count = info.dependencies.count;
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  return cudaStreamGetCaptureInfo(stream, status, NULL, NULL, NULL, NULL, NULL);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t *dependencies,
                                                const cudaGraphEdgeData *data, size_t count, unsigned flags) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(flags <= cudaStreamSetCaptureDependencies && (dependencies || !count));
  return api_finish(capture_update_dependencies(stream, api_dependencies(dependencies, data, count), flags));
}

// Defines a name and its per-thread twin. `version` is empty, or the `_untilNN` that ends both.
#define NAMES(name, version, parameters, call)                                                                         \
  TWIN(name##version, parameters, call)                                                                                \
  TWIN(name##_ptsz##version, parameters, (stream = per_thread(stream), call))

#define INFO cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id
#define FULL_INFO INFO, cudaGraph_t *graph, const cudaGraphNode_t **nodes, const cudaGraphEdgeData **data, size_t *count
#define UPDATE cudaStream_t stream, cudaGraphNode_t *nodes, const cudaGraphEdgeData *data, size_t count, unsigned flags

// clang-format off
PER_THREAD(cudaStreamBeginCapture, (cudaStream_t stream, enum cudaStreamCaptureMode mode), (stream, mode))
PER_THREAD(cudaStreamBeginCaptureToGraph,
           (cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t *nodes, const cudaGraphEdgeData *data,
            size_t count, enum cudaStreamCaptureMode mode), (stream, graph, nodes, data, count, mode))
PER_THREAD(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t *graph), (stream, graph))
PER_THREAD(cudaStreamIsCapturing, (cudaStream_t stream, enum cudaStreamCaptureStatus *status), (stream, status))
PER_THREAD(cudaStreamGetCaptureInfo, (FULL_INFO), (stream, status, id, graph, nodes, data, count))
PER_THREAD(cudaStreamUpdateCaptureDependencies, (UPDATE), (stream, nodes, data, count, flags))
NAMES(cudaStreamGetCaptureInfo, _until12, (INFO), cudaStreamGetCaptureInfo(stream, status, id, NULL, NULL, NULL, NULL))
NAMES(cudaStreamGetCaptureInfo_v2, , (INFO, cudaGraph_t *graph, const cudaGraphNode_t **nodes, size_t *count),
      cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, NULL, count))
NAMES(cudaStreamGetCaptureInfo_v3, , (FULL_INFO),
      cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, data, count))
NAMES(cudaStreamUpdateCaptureDependencies, _until12,
      (cudaStream_t stream, cudaGraphNode_t *nodes, size_t count, unsigned flags),
      cudaStreamUpdateCaptureDependencies(stream, nodes, NULL, count, flags))
NAMES(cudaStreamUpdateCaptureDependencies_v2, , (UPDATE),
      cudaStreamUpdateCaptureDependencies(stream, nodes, data, count, flags))
// clang-format on
