// Instantiating, updating and launching graphs, and the memory that devices keep for them.
#include "api/graphs.h"
#include "device/graph/capturing.h"

enum {
  FLAGS_WITHOUT_STREAM = cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagDeviceLaunch |
                         cudaGraphInstantiateFlagUseNodePriority,
  EXCLUSIVE_FLAGS = cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagDeviceLaunch,
};

_Static_assert((int)HINT_PRIORITY == (int)cudaLaunchAttributePriority, "a plan reads that hint");

Status api_executable(cudaGraphExec_t handle, Executable **executable) {
  TRY(context_enter());
  return executable_find((Handle)handle, executable);
}

// A graph cannot be launched or uploaded in a capture.
static Status find_live_stream(cudaStream_t handle, Stream **stream) {
  TRY(api_stream(handle, stream));
  return capture_check_wait(*stream);
}

static Status instantiate(cudaGraphExec_t *result, cudaGraph_t handle, uint64_t flags, Blame *blame) {
  Graph *graph;
  Executable *executable;
  TRY(api_graph(handle, &graph));
  if (!result || flags & ~FLAGS_WITHOUT_STREAM || (flags & EXCLUSIVE_FLAGS) == EXCLUSIVE_FLAGS)
    return STATUS_INVALID_VALUE;
  if (graph->moved) return STATUS_INVALID_VALUE;
  TRY(capture_check_graph(graph, true));
  ExecutableOptions options = {.renews_memory = flags & cudaGraphInstantiateFlagAutoFreeOnLaunch,
                               .for_device = flags & cudaGraphInstantiateFlagDeviceLaunch,
                               .keeps_priorities = flags & cudaGraphInstantiateFlagUseNodePriority};
  TRY(executable_create(graph, options, &executable, blame));
  executable->flags = flags;
  *result = (cudaGraphExec_t)executable->handled.handle;
  return STATUS_OK;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags) {
  return api_finish(instantiate(executable, graph, flags, &(Blame){0}));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *parameters) {
  REQUIRE_VALID(parameters);
  Blame blame = {.problem = PLAN_FAILED};
  Stream *stream;
  uint64_t upload = parameters->flags & cudaGraphInstantiateFlagUpload;
  Status status = upload ? find_live_stream(parameters->uploadStream, &stream) : STATUS_OK;
  if (!status) status = instantiate(executable, graph, parameters->flags - upload, &blame);
  parameters->result_out = (cudaGraphInstantiateResult)(status ? blame.problem : PLAN_FINE);
  parameters->errNode_out = (cudaGraphNode_t)blame.node;
  return api_finish(status);
}

cudaError_t cudaGraphInstantiate_until11(cudaGraphExec_t *executable, cudaGraph_t graph, cudaGraphNode_t *blamed,
                                         char *log, size_t log_bytes) {
  Blame blame = {0};
  Status status = instantiate(executable, graph, 0, &blame);
  if (blamed) *blamed = (cudaGraphNode_t)blame.node;
  if (log) snprintf(log, log_bytes, "%s", blame.problem == PLAN_CYCLE ? "the graph has a cycle" : "");
  return api_finish(status);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t handle) {
  Executable *executable;
  CHECK(api_executable(handle, &executable));
  executable_destroy(executable);
  return cudaSuccess;
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t handle, unsigned long long *flags) {
  Executable *executable;
  CHECK(api_executable(handle, &executable));
  REQUIRE_VALID(flags);
  *flags = executable->flags;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream_handle) {
  Stream *stream;
  Executable *executable;
  CHECK(find_live_stream(stream_handle, &stream));
  CHECK(executable_find((Handle)handle, &executable));
  return api_finish(executable_launch(executable, stream));
}

// An executable is ready as soon as it is made.
cudaError_t cudaGraphUpload(cudaGraphExec_t handle, cudaStream_t stream_handle) {
  Stream *stream;
  Executable *executable;
  CHECK(find_live_stream(stream_handle, &stream));
  CHECK(executable_find((Handle)handle, &executable));
  executable_upload(executable, stream);
  return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t graph_handle, cudaGraphExecUpdateResultInfo *info) {
  Executable *executable;
  Graph *graph;
  REQUIRE_VALID(info);
  *info = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateError};
  CHECK(api_executable(handle, &executable));
  CHECK(api_graph(graph_handle, &graph));
  REQUIRE_VALID(!graph->moved);
  Blame blame = {0};
  Status status = executable_update(executable, NULL, graph, &blame);
  if (status == STATUS_NO_MEMORY) return api_finish(status);
  if (status && !blame.mismatch) blame.mismatch = MISMATCH_OTHER;
  *info = (cudaGraphExecUpdateResultInfo){(enum cudaGraphExecUpdateResult)blame.mismatch, (cudaGraphNode_t)blame.node,
                                          (cudaGraphNode_t)blame.dependency};
  REQUIRE(!status, cudaErrorGraphExecUpdateFailure);
  return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate_until11(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t *blamed,
                                        enum cudaGraphExecUpdateResult *result) {
  cudaGraphExecUpdateResultInfo info;
  cudaError_t error = cudaGraphExecUpdate(executable, graph, &info);
  if (blamed) *blamed = info.errorNode;
  if (result) *result = info.result;
  return error;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t handle, cudaGraphNode_t node_handle, unsigned enabled) {
  Executable *executable;
  Node *node;
  CHECK(api_executable(handle, &executable));
  CHECK(api_node(node_handle, &node));
  return api_finish(executable_set_enabled(executable, node, enabled));
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t handle, cudaGraphNode_t node_handle, unsigned *result) {
  Executable *executable;
  Node *node;
  bool enabled;
  CHECK(api_executable(handle, &executable));
  CHECK(api_node(node_handle, &node));
  REQUIRE_VALID(result);
  CHECK(executable_is_enabled(executable, node, &enabled));
  *result = enabled;
  return cudaSuccess;
}

static Status check_device(int ordinal) {
  TRY(device_check_caller());
  return (uint32_t)ordinal < device.count ? STATUS_OK : STATUS_INVALID_DEVICE;
}

cudaError_t cudaDeviceGraphMemTrim(int ordinal) {
  CHECK(check_device(ordinal));
  allocations_trim(ordinal);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetGraphMemAttribute(int ordinal, enum cudaGraphMemAttributeType attribute, void *value) {
  CHECK(check_device(ordinal));
  REQUIRE_VALID(value && attribute <= cudaGraphMemAttrReservedMemHigh);
  *(uint64_t *)value = allocations_footprint(ordinal, (Footprint)attribute);
  return cudaSuccess;
}

cudaError_t cudaDeviceSetGraphMemAttribute(int ordinal, enum cudaGraphMemAttributeType attribute, void *value) {
  CHECK(check_device(ordinal));
  REQUIRE_VALID(attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh);
  REQUIRE_VALID(value && !*(uint64_t *)value);
  allocations_reset_peak(ordinal, (Footprint)attribute);
  return cudaSuccess;
}

PER_THREAD(cudaGraphLaunch, (cudaGraphExec_t executable, cudaStream_t stream), (executable, stream))
PER_THREAD(cudaGraphUpload, (cudaGraphExec_t executable, cudaStream_t stream), (executable, stream))

EXPORT cudaError_t cudaGraphInstantiateWithParams_ptsz(cudaGraphExec_t *executable, cudaGraph_t graph,
                                                       cudaGraphInstantiateParams *parameters) {
  REQUIRE_VALID(parameters);
  cudaStream_t given = parameters->uploadStream;
  parameters->uploadStream = per_thread(given);
  cudaError_t error = cudaGraphInstantiateWithParams(executable, graph, parameters);
  parameters->uploadStream = given;
  return error;
}
