// The attributes of streams and kernel nodes. All but a node's cooperative launch are only kept and reported.
#include "api/graphs.h"

// Workers take streams in rotation, whatever their priorities.
enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

typedef enum Holder { OF_STREAM = 1, OF_NODE = 2 } Holder;

static const struct {
  uint8_t holders, bytes;
} kinds[HINT_COUNT] = {
    [cudaLaunchAttributeAccessPolicyWindow] = {OF_STREAM | OF_NODE, sizeof(struct cudaAccessPolicyWindow)},
    [cudaLaunchAttributeCooperative] = {OF_NODE, sizeof(int)},
    [cudaLaunchAttributeSynchronizationPolicy] = {OF_STREAM, sizeof(int)},
    [cudaLaunchAttributeClusterDimension] = {OF_NODE, sizeof(uint3)},
    [cudaLaunchAttributeClusterSchedulingPolicyPreference] = {OF_NODE, sizeof(int)},
    [cudaLaunchAttributePriority] = {OF_STREAM | OF_NODE, sizeof(int)},
    [cudaLaunchAttributeMemSyncDomainMap] = {OF_STREAM | OF_NODE, sizeof(cudaLaunchMemSyncDomainMap)},
    [cudaLaunchAttributeMemSyncDomain] = {OF_STREAM | OF_NODE, sizeof(int)},
    [cudaLaunchAttributePreferredClusterDimension] = {OF_NODE, sizeof(uint3)},
    [cudaLaunchAttributeDeviceUpdatableKernelNode] = {OF_NODE, sizeof(int)},
    [cudaLaunchAttributePreferredSharedMemoryCarveout] = {OF_NODE, sizeof(int)},
    [cudaLaunchAttributeNvlinkUtilCentricScheduling] = {OF_STREAM | OF_NODE, sizeof(int)},
};

static bool applies(cudaLaunchAttributeID id, Holder holder) {
  return (unsigned)id < HINT_COUNT && kinds[id].holders & holder;
}

// A device that has no such windows ignores them.
static bool fits_window(size_t size) {
  int most = 0;
  return cudaDeviceGetAttribute(&most, cudaDevAttrMaxAccessPolicyWindowSize, 0) || !most || size <= (size_t)most;
}

static bool is_valid(cudaLaunchAttributeID id, const cudaLaunchAttributeValue *value) {
  const struct cudaAccessPolicyWindow *window = &value->accessPolicyWindow;
  switch (id) {
  case cudaLaunchAttributeAccessPolicyWindow:
    return window->hitRatio >= 0 && window->hitRatio <= 1 && window->hitProp <= cudaAccessPropertyPersisting &&
           window->missProp < cudaAccessPropertyPersisting && fits_window(window->num_bytes);
  case cudaLaunchAttributeSynchronizationPolicy:
    return value->syncPolicy >= cudaSyncPolicyAuto && value->syncPolicy <= cudaSyncPolicyBlockingSync;
  case cudaLaunchAttributeMemSyncDomain: return value->memSyncDomain <= cudaLaunchMemSyncDomainRemote;
  default: return true;
  }
}

static int clamp_priority(int priority) {
  return priority > LEAST_PRIORITY ? LEAST_PRIORITY : priority < GREATEST_PRIORITY ? GREATEST_PRIORITY : priority;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  if (least) *least = LEAST_PRIORITY;
  if (greatest) *greatest = GREATEST_PRIORITY;
  return api_finish(context_enter());
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int *priority) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(priority);
  memcpy(priority, stream->hints.values[cudaLaunchAttributePriority], sizeof *priority);
  return cudaSuccess;
}

cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaLaunchAttributeID id,
                                   const cudaLaunchAttributeValue *value) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(value && applies(id, OF_STREAM) && is_valid(id, value));
  if (id == cudaLaunchAttributePriority)
    memcpy(stream->hints.values[id], &(int){clamp_priority(value->priority)}, sizeof(int));
  else memcpy(stream->hints.values[id], value, kinds[id].bytes);
  return cudaSuccess;
}

cudaError_t cudaStreamGetAttribute(cudaStream_t handle, cudaLaunchAttributeID id, cudaLaunchAttributeValue *value) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(value && applies(id, OF_STREAM));
  memcpy(value, stream->hints.values[id], kinds[id].bytes);
  if (id == cudaLaunchAttributeSynchronizationPolicy && !value->syncPolicy) value->syncPolicy = cudaSyncPolicyAuto;
  return cudaSuccess;
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to_handle, cudaStream_t from_handle) {
  Stream *to, *from;
  CHECK(api_stream(to_handle, &to));
  CHECK(api_stream(from_handle, &from));
  REQUIRE_VALID(to->context == from->context);
  to->hints = from->hints;
  return cudaSuccess;
}

static Status set_cooperative(Node *node, bool cooperative) {
  GridShape shape = node->work->kernel.shape;
  if (shape.cooperative == cooperative) return STATUS_OK;
  shape.cooperative = cooperative;
  Work *work;
  TRY(work_reshape(node->work, &shape, &work));
  node_set_work(node, work);
  return STATUS_OK;
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t handle, cudaLaunchAttributeID id,
                                            const cudaLaunchAttributeValue *value) {
  Node *node;
  CHECK(api_node_of_kind(handle, NODE_KERNEL, &node));
  REQUIRE_VALID(value && applies(id, OF_NODE) && is_valid(id, value));
  if (id == cudaLaunchAttributeCooperative) return api_finish(set_cooperative(node, value->cooperative));
  if (id == cudaLaunchAttributeClusterDimension &&
      (value->clusterDim.x | value->clusterDim.y | value->clusterDim.z) > 1)
    return api_refuse("launching clusters");
  if (id == cudaLaunchAttributeDeviceUpdatableKernelNode && value->deviceUpdatableKernelNode.deviceUpdatable)
    return api_refuse("a device-updatable kernel node");
  if (!node->hints) CHECK(node_set_hints(node, &(Hints){0}));
  memcpy(node->hints->values[id], value, kinds[id].bytes);
  return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t handle, cudaLaunchAttributeID id,
                                            cudaLaunchAttributeValue *value) {
  static const Hints none;
  Node *node;
  CHECK(api_node_of_kind(handle, NODE_KERNEL, &node));
  REQUIRE_VALID(value && applies(id, OF_NODE));
  memcpy(value, (node->hints ? node->hints : &none)->values[id], kinds[id].bytes);
  if (id == cudaLaunchAttributeCooperative) value->cooperative = node->work->kernel.shape.cooperative;
  return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to_handle, cudaGraphNode_t from_handle) {
  Node *to, *from;
  CHECK(api_node_of_kind(to_handle, NODE_KERNEL, &to));
  CHECK(api_node_of_kind(from_handle, NODE_KERNEL, &from));
  REQUIRE(to->work->context == from->work->context, cudaErrorDeviceUninitialized);
  CHECK(set_cooperative(to, from->work->kernel.shape.cooperative));
  return api_finish(node_set_hints(to, from->hints));
}

// clang-format off
PER_THREAD(cudaStreamGetPriority, (cudaStream_t stream, int *priority), (stream, priority))
PER_THREAD(cudaStreamGetAttribute, (cudaStream_t stream, cudaLaunchAttributeID id, cudaLaunchAttributeValue *value),
           (stream, id, value))
PER_THREAD(cudaStreamSetAttribute,
           (cudaStream_t stream, cudaLaunchAttributeID id, const cudaLaunchAttributeValue *value), (stream, id, value))
PER_THREAD(cudaStreamCopyAttributes, (cudaStream_t stream, cudaStream_t from), (stream, per_thread(from)))
// clang-format on
