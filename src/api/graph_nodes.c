// Each kind of node: making one, and setting and getting its parameters.
#include "api/copies.h"
#include "api/graphs.h"
#include "api/launches.h"

static Status find_graph(Target target, Graph **graph) {
  TRY(api_graph(target.graph, graph));
  return target.kind == TARGET_NEW_NODE && target.created && (target.dependencies.nodes || !target.dependencies.count)
             ? STATUS_OK
             : STATUS_INVALID_VALUE;
}

static cudaError_t announce(Target target, const Node *node) {
  *target.created = (cudaGraphNode_t)node->handled.handle;
  return cudaSuccess;
}

cudaError_t place_work(Target target, Work *work) {
  Graph *graph = NULL;
  Node *node = NULL;
  Executable *executable = NULL;
  Status status =
      target.kind == TARGET_NEW_NODE ? find_graph(target, &graph) : api_node_of_kind(target.node, work->kind, &node);
  if (!status && target.kind == TARGET_EXECUTABLE) status = api_executable(target.executable, &executable);
  if (status) {
    work_release(work);
    return api_finish(status);
  }
  if (target.kind == TARGET_EXECUTABLE) return api_finish(executable_set_work(executable, node, work));
  if (target.kind == TARGET_NODE) {
    node_set_work(node, work);
    return cudaSuccess;
  }
  CHECK(graph_add(graph, target.dependencies, work, &node));
  return announce(target, node);
}

static cudaError_t abandon(Work *work) {
  work_release(work);
  return api_finish(STATUS_NO_MEMORY);
}

static cudaError_t place_described(Target target, Work *work, const void *description, size_t size) {
  if (!(work->description = malloc(size))) return abandon(work);
  memcpy(work->description, description, size);
  return place_work(target, work);
}

// Arguments that came in one buffer are given back in one.
typedef struct PackedArguments {
  void *extra[5];
  size_t size;
} PackedArguments;

static cudaError_t place_packed(Target target, Work *work) {
  PackedArguments *packed = work->description = malloc(sizeof *packed);
  if (!packed) return abandon(work);
  *packed = (PackedArguments){{CU_LAUNCH_PARAM_BUFFER_POINTER, work->kernel.parameters, CU_LAUNCH_PARAM_BUFFER_SIZE,
                               &packed->size, CU_LAUNCH_PARAM_END},
                              work->kernel.parameter_bytes};
  work->kernel.packed = true;
  return place_work(target, work);
}

cudaError_t place_kernel(Target target, const struct cudaKernelNodeParams *parameters) {
  Kernel *kernel;
  Node *node;
  Work *work;
  CHECK(context_enter());
  REQUIRE_VALID(parameters);
  CHECK(module_find_kernel(parameters->func, &kernel));
  dim3 grid = parameters->gridDim, block = parameters->blockDim;
  GridShape shape = {.grid_size = {grid.x, grid.y, grid.z},
                     .block_size = {block.x, block.y, block.z},
                     .dynamic_shared_bytes = parameters->sharedMemBytes};
  if (target.kind != TARGET_NEW_NODE) {
    CHECK(api_node_of_kind(target.node, NODE_KERNEL, &node));
    shape.cooperative = node->work->kernel.shape.cooperative;
  }
  REQUIRE_VALID(!parameters->extra || !shape.cooperative);
  LaunchArguments arguments;
  CHECK(launch_arguments(kernel, parameters->kernelParams, parameters->extra, &arguments));
  Status status = work_kernel(context_current(), kernel, &shape, arguments.at, &work);
  launch_release_arguments(&arguments);
  CHECK(status == STATUS_INVALID_SHAPE ? STATUS_INVALID_VALUE : status);
  work->kernel.key = parameters->func;
  return parameters->extra ? place_packed(target, work) : place_work(target, work);
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t handle, struct cudaKernelNodeParams *parameters) {
  Node *node;
  CHECK(api_node_of_kind(handle, NODE_KERNEL, &node));
  REQUIRE_VALID(parameters);
  const Work *work = node->work;
  const uint32_t *grid = work->kernel.shape.grid_size, *block = work->kernel.shape.block_size;
  *parameters = (struct cudaKernelNodeParams){
      .func = (void *)(work->kernel.key ? work->kernel.key : kernel_host_key(work->kernel.run.kernel)),
      .gridDim = {grid[0], grid[1], grid[2]},
      .blockDim = {block[0], block[1], block[2]},
      .sharedMemBytes = work->kernel.shape.dynamic_shared_bytes,
      .kernelParams = work->kernel.packed ? NULL : work->kernel.arguments,
      .extra = work->kernel.packed ? ((PackedArguments *)work->description)->extra : NULL};
  return cudaSuccess;
}

cudaError_t place_copy(Target target, const struct cudaMemcpy3DParms *parameters) {
  Transfer transfer;
  Work *work;
  CHECK(context_enter());
  REQUIRE_VALID(parameters);
  TRY(resolve_copy_3d(parameters, &transfer));
  REQUIRE_VALID(!transfer_is_empty(&transfer));
  CHECK(work_transfer(context_current(), NODE_COPY, &transfer, &work));
  return place_described(target, work, parameters, sizeof *parameters);
}

static cudaError_t place_copy_1d(Target target, void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
  struct cudaMemcpy3DParms copy = copy_1d_as_3d(to, from, size, kind);
  return place_copy(target, &copy);
}

static cudaError_t place_copy_to_symbol(Target target, const void *symbol, const void *from, size_t size, size_t offset,
                                        enum cudaMemcpyKind kind) {
  void *to;
  TRY(resolve_symbol(symbol, size, offset, kind, true, &to));
  return place_copy_1d(target, to, from, size, kind);
}

static cudaError_t place_copy_from_symbol(Target target, void *to, const void *symbol, size_t size, size_t offset,
                                          enum cudaMemcpyKind kind) {
  void *from;
  TRY(resolve_symbol(symbol, size, offset, kind, false, &from));
  return place_copy_1d(target, to, from, size, kind);
}

static struct cudaPitchedPtr describe_box(Pitched box, const Transfer *transfer) {
  size_t pitch = box.row_pitch < transfer->width ? transfer->width : box.row_pitch;
  return (struct cudaPitchedPtr){box.start, pitch, transfer->width,
                                 transfer->depth > 1 ? box.slice_pitch / pitch : transfer->height};
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t handle, struct cudaMemcpy3DParms *parameters) {
  Node *node;
  CHECK(api_node_of_kind(handle, NODE_COPY, &node));
  REQUIRE_VALID(parameters);
  const Work *work = node->work;
  const Transfer *transfer = &work->transfer;
  if (work->description) *parameters = *(const struct cudaMemcpy3DParms *)work->description;
  else
    *parameters = (struct cudaMemcpy3DParms){
        .srcPtr = describe_box(transfer->from, transfer),
        .dstPtr = describe_box(transfer->to, transfer),
        .extent = {transfer->width, transfer->height, transfer->depth},
        .kind = work->from.context ? (work->to.context ? cudaMemcpyDeviceToDevice : cudaMemcpyDeviceToHost)
                : work->to.context ? cudaMemcpyHostToDevice
                                   : cudaMemcpyDefault};
  return cudaSuccess;
}

cudaError_t place_fill(Target target, const struct cudaMemsetParams *parameters) {
  Transfer transfer;
  Work *work;
  CHECK(context_enter());
  REQUIRE_VALID(parameters &&
                (parameters->elementSize == 1 || parameters->elementSize == 2 || parameters->elementSize == 4));
  REQUIRE_VALID(parameters->width && parameters->height);
  size_t pitch = parameters->height > 1 ? parameters->pitch : parameters->width * parameters->elementSize;
  TRY(resolve_fill_2d(parameters->dst, pitch, parameters->value, parameters->elementSize, parameters->width,
                      parameters->height, &transfer));
  // Rows that adjoin may have been merged, and an update is judged by the rows that the program gave.
  transfer.width = parameters->width * parameters->elementSize;
  transfer.height = parameters->height;
  transfer.to.row_pitch = pitch;
  CHECK(work_transfer(context_current(), NODE_FILL, &transfer, &work));
  work->element_bytes = parameters->elementSize;
  return place_described(target, work, parameters, sizeof *parameters);
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t handle, struct cudaMemsetParams *parameters) {
  Node *node;
  CHECK(api_node_of_kind(handle, NODE_FILL, &node));
  REQUIRE_VALID(parameters);
  if (node->work->description) {
    *parameters = *(const struct cudaMemsetParams *)node->work->description;
    return cudaSuccess;
  }
  const Transfer *transfer = &node->work->transfer;
  if (transfer->depth > 1 && transfer->to.slice_pitch != transfer->height * transfer->to.row_pitch)
    return api_refuse("describing a captured fill of part of each slice as one memset node");
  uint32_t value = transfer->value;
  unsigned bytes = value >> 16 != (value & 0xffff) ? 4 : value >> 24 != (value & 0xff) ? 2 : 1;
  *parameters = (struct cudaMemsetParams){transfer->to.start,        transfer->to.row_pitch,
                                          value >> (32 - 8 * bytes), bytes,
                                          transfer->width / bytes,   transfer->height * transfer->depth};
  return cudaSuccess;
}

cudaError_t place_host(Target target, const struct cudaHostNodeParams *parameters) {
  Work *work;
  CHECK(context_enter());
  REQUIRE_VALID(parameters && parameters->fn);
  CHECK(work_host(parameters->fn, parameters->userData, &work));
  return place_work(target, work);
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t handle, struct cudaHostNodeParams *parameters) {
  Node *node;
  CHECK(api_node_of_kind(handle, NODE_HOST, &node));
  REQUIRE_VALID(parameters);
  *parameters = (struct cudaHostNodeParams){node->work->host.function, node->work->host.data};
  return cudaSuccess;
}

cudaError_t place_event(Target target, NodeKind kind, cudaEvent_t event) {
  Work *work;
  CHECK(context_enter());
  CHECK(work_event(kind, (Handle)event, &work));
  return place_work(target, work);
}

static cudaError_t get_event(cudaGraphNode_t handle, NodeKind kind, cudaEvent_t *event) {
  Node *node;
  CHECK(api_node_of_kind(handle, kind, &node));
  REQUIRE_VALID(event);
  *event = (cudaEvent_t)node->work->event;
  return cudaSuccess;
}

static cudaError_t place_empty(Target target) {
  Work *work;
  CHECK(context_enter());
  CHECK(work_create(NODE_EMPTY, 0, &work));
  return place_work(target, work);
}

cudaError_t place_child(Target target, cudaGraph_t handle, enum cudaGraphChildGraphNodeOwnership ownership) {
  Graph *graph, *child;
  Node *node;
  Executable *executable;
  CHECK(api_graph(handle, &child));
  if (target.kind == TARGET_NEW_NODE) {
    CHECK(find_graph(target, &graph));
    REQUIRE_VALID(ownership <= cudaGraphChildGraphOwnershipMove);
    CHECK(graph_add_child(graph, target.dependencies, child, ownership, &node));
    return announce(target, node);
  }
  CHECK(api_node_of_kind(target.node, NODE_CHILD, &node));
  REQUIRE_VALID(!ownership);
  if (target.kind == TARGET_NODE) return api_finish(node_set_child(node, child));
  CHECK(api_executable(target.executable, &executable));
  REQUIRE_VALID(!child->moved);
  return api_finish(executable_update(executable, node, child, &(Blame){0}));
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t handle, cudaGraph_t *child) {
  Node *node;
  CHECK(api_node_of_kind(handle, NODE_CHILD, &node));
  REQUIRE_VALID(child);
  *child = (cudaGraph_t)node->bodies.at[0];
  return cudaSuccess;
}

static cudaError_t place_conditional(Target target, struct cudaConditionalNodeParams *parameters) {
  Graph *graph;
  Node *node;
  CHECK(find_graph(target, &graph));
  CHECK(graph_add_conditional(graph, target.dependencies, parameters->handle, (Branching)parameters->type,
                              parameters->size, &node));
  parameters->phGraph_out = (cudaGraph_t *)node->bodies.at;
  return announce(target, node);
}

static bool is_device(struct cudaMemLocation location) {
  return location.type == cudaMemLocationTypeDevice && (uint32_t)location.id < device.count;
}

typedef struct AllocationDescription {
  struct cudaMemAllocNodeParams parameters;
  struct cudaMemAccessDesc grants[];
} AllocationDescription;

cudaError_t place_allocation(Target target, struct cudaMemAllocNodeParams *parameters) {
  Graph *graph;
  Node *node;
  CHECK(find_graph(target, &graph));
  REQUIRE_VALID(parameters && parameters->poolProps.allocType == cudaMemAllocationTypePinned &&
                !parameters->poolProps.handleTypes && is_device(parameters->poolProps.location));
  size_t grants = parameters->accessDescCount;
  REQUIRE_VALID(grants <= device.count && (parameters->accessDescs || !grants));
  for (size_t i = 0; i < grants; i++) REQUIRE_VALID(is_device(parameters->accessDescs[i].location));
  Context *context = context_current();
  uint32_t ordinal = parameters->poolProps.location.id;
  if (context->ordinal != ordinal) CHECK(context_primary(ordinal, &context));
  AllocationDescription *description = malloc(sizeof *description + grants * sizeof *description->grants);
  Status status = description ? graph_add_allocation(graph, target.dependencies, context, parameters->bytesize, &node)
                              : STATUS_NO_MEMORY;
  if (status) {
    free(description);
    return api_finish(status);
  }
  parameters->dptr = node->work->allocation->start;
  description->parameters = *parameters;
  description->parameters.accessDescs =
      grants ? memcpy(description->grants, parameters->accessDescs, grants * sizeof *description->grants) : NULL;
  node->work->description = description;
  return announce(target, node);
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t handle, struct cudaMemAllocNodeParams *parameters) {
  Node *node;
  CHECK(api_node_of_kind(handle, NODE_ALLOCATE, &node));
  const Work *work = node->work;
  const Context *context = work->allocation->context;
  REQUIRE_VALID(parameters && context);
  if (work->description) *parameters = ((const AllocationDescription *)work->description)->parameters;
  else
    *parameters = (struct cudaMemAllocNodeParams){
        .poolProps = {.allocType = cudaMemAllocationTypePinned,
                      .location = {.type = cudaMemLocationTypeDevice, .id = (int)context->ordinal}},
        .bytesize = work->size,
        .dptr = work->allocation->start};
  return cudaSuccess;
}

cudaError_t place_release(Target target, void *start) {
  Graph *graph;
  Node *node;
  CHECK(find_graph(target, &graph));
  CHECK(graph_add_release(graph, target.dependencies, start, &node));
  return announce(target, node);
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t handle, void *start) {
  Node *node;
  CHECK(api_node_of_kind(handle, NODE_RELEASE, &node));
  REQUIRE_VALID(start);
  *(void **)start = node->work->allocation->start;
  return cudaSuccess;
}

bool node_parameters_are_clean(const struct cudaGraphNodeParams *parameters) {
  return parameters && !parameters->reserved0[0] && !parameters->reserved0[1] && !parameters->reserved0[2] &&
         !parameters->reserved2 && (parameters->type != cudaGraphNodeTypeMemcpy || !parameters->memcpy.flags);
}

// A second version of a kind's parameters is laid out as the first.
cudaError_t place_any(Target target, struct cudaGraphNodeParams *parameters) {
  REQUIRE_VALID(node_parameters_are_clean(parameters));
  if (target.kind != TARGET_NEW_NODE &&
      (parameters->type == cudaGraphNodeTypeMemAlloc || parameters->type == cudaGraphNodeTypeMemFree)) {
    CHECK(api_node_of_kind(target.node, (NodeKind)parameters->type, &(Node *){0}));
    return api_finish(STATUS_NOT_SUPPORTED); // Nor does CUDA support it.
  }
  union {
    struct cudaKernelNodeParams kernel;
    struct cudaMemsetParams fill;
    struct cudaHostNodeParams host;
    struct cudaMemAllocNodeParams allocation;
  } first;
  memcpy(&first, parameters->reserved1, sizeof first);
  switch (parameters->type) {
  case cudaGraphNodeTypeKernel: return place_kernel(target, &first.kernel);
  case cudaGraphNodeTypeMemcpy: return place_copy(target, &parameters->memcpy.copyParams);
  case cudaGraphNodeTypeMemset: return place_fill(target, &first.fill);
  case cudaGraphNodeTypeHost: return place_host(target, &first.host);
  case cudaGraphNodeTypeGraph: return place_child(target, parameters->graph.graph, parameters->graph.ownership);
  case cudaGraphNodeTypeEmpty: return place_empty(target);
  case cudaGraphNodeTypeWaitEvent: return place_event(target, NODE_WAIT, parameters->eventWait.event);
  case cudaGraphNodeTypeEventRecord: return place_event(target, NODE_RECORD, parameters->eventRecord.event);
  case cudaGraphNodeTypeExtSemaphoreSignal:
  case cudaGraphNodeTypeExtSemaphoreWait: return api_refuse("external semaphores");
  case cudaGraphNodeTypeMemAlloc:
    TRY(place_allocation(target, &first.allocation));
    parameters->alloc.dptr = first.allocation.dptr;
    return cudaSuccess;
  case cudaGraphNodeTypeMemFree: return place_release(target, parameters->free.dptr);
  case cudaGraphNodeTypeConditional: return place_conditional(target, &parameters->conditional);
  default: return api_finish(STATUS_INVALID_VALUE);
  }
}

#define NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies

// clang-format off
NODE_CALLS(TWIN, cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
           (const struct cudaKernelNodeParams *parameters), place_kernel, (parameters))
NODE_CALLS(TWIN, cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
           (const struct cudaMemcpy3DParms *parameters), place_copy, (parameters))
NODE_CALLS(TWIN, cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D,
           (void *to, const void *from, size_t size, enum cudaMemcpyKind kind), place_copy_1d, (to, from, size, kind))
NODE_CALLS(TWIN, cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
           cudaGraphExecMemcpyNodeSetParamsToSymbol,
           (const void *symbol, const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind),
           place_copy_to_symbol, (symbol, from, size, offset, kind))
NODE_CALLS(TWIN, cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
           cudaGraphExecMemcpyNodeSetParamsFromSymbol,
           (void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind),
           place_copy_from_symbol, (to, symbol, size, offset, kind))
NODE_CALLS(TWIN, cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
           (const struct cudaMemsetParams *parameters), place_fill, (parameters))
NODE_CALLS(TWIN, cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
           (const struct cudaHostNodeParams *parameters), place_host, (parameters))
NODE_CALLS(TWIN, cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent,
           (cudaEvent_t event), place_event, (NODE_RECORD, event))
NODE_CALLS(TWIN, cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent,
           (cudaEvent_t event), place_event, (NODE_WAIT, event))
TWIN(cudaGraphEventRecordNodeGetEvent, (cudaGraphNode_t node, cudaEvent_t *event), get_event(node, NODE_RECORD, event))
TWIN(cudaGraphEventWaitNodeGetEvent, (cudaGraphNode_t node, cudaEvent_t *event), get_event(node, NODE_WAIT, event))
TWIN(cudaGraphAddEmptyNode, (NEW_NODE, size_t count), place_empty(new_node(node, graph, dependencies, NULL, count)))
TWIN(cudaGraphAddChildGraphNode, (NEW_NODE, size_t count, cudaGraph_t child),
     place_child(new_node(node, graph, dependencies, NULL, count), child, cudaGraphChildGraphOwnershipClone))
TWIN(cudaGraphExecChildGraphNodeSetParams, (cudaGraphExec_t executable, cudaGraphNode_t node, cudaGraph_t child),
     place_child(node_in(executable, node), child, cudaGraphChildGraphOwnershipClone))
TWIN(cudaGraphAddMemAllocNode, (NEW_NODE, size_t count, struct cudaMemAllocNodeParams *parameters),
     place_allocation(new_node(node, graph, dependencies, NULL, count), parameters))
TWIN(cudaGraphAddMemFreeNode, (NEW_NODE, size_t count, void *start),
     place_release(new_node(node, graph, dependencies, NULL, count), start))

TWIN(cudaGraphAddNode, (NEW_NODE, const cudaGraphEdgeData *data, size_t count, struct cudaGraphNodeParams *parameters),
     place_any(new_node(node, graph, dependencies, data, count), parameters))
TWIN(cudaGraphAddNode_v2,
     (NEW_NODE, const cudaGraphEdgeData *data, size_t count, struct cudaGraphNodeParams *parameters),
     cudaGraphAddNode(node, graph, dependencies, data, count, parameters))
TWIN(cudaGraphAddNode_until12, (NEW_NODE, size_t count, struct cudaGraphNodeParams *parameters),
     cudaGraphAddNode(node, graph, dependencies, NULL, count, parameters))
TWIN(cudaGraphNodeSetParams, (cudaGraphNode_t node, struct cudaGraphNodeParams *parameters),
     place_any(old_node(node), parameters))
TWIN(cudaGraphExecNodeSetParams,
     (cudaGraphExec_t executable, cudaGraphNode_t node, struct cudaGraphNodeParams *parameters),
     place_any(node_in(executable, node), parameters))
// clang-format on
