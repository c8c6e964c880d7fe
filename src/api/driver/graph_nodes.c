// Each kind of node. Apart from copies, a kind's parameters begin as the runtime's do.
#include "api/copies.h"
#include "api/driver/graphs.h"
#include "api/launches.h"

_Static_assert(sizeof(CUDA_KERNEL_NODE_PARAMS_v1) == sizeof(struct cudaKernelNodeParams) &&
                   sizeof(CUDA_MEMSET_NODE_PARAMS) == sizeof(struct cudaMemsetParams) &&
                   sizeof(CUDA_MEM_ALLOC_NODE_PARAMS) == sizeof(struct cudaMemAllocNodeParams) &&
                   sizeof(CUgraphNodeParams) == sizeof(struct cudaGraphNodeParams),
               "the APIs lay these out alike");

Context *target_context(Target target) {
  Node *node;
  if (target.kind == TARGET_NEW_NODE || node_find((Handle)target.node, &node)) return NULL;
  return work_has_lost_context(node->work) ? NULL : node->work->context;
}

// A module's function runs only in the module's context, whichever is current.
static CUresult place_function(Target target, const struct cudaKernelNodeParams *launch, CUcontext context) {
  Kernel *kernel;
  REQUIRE_VALID(launch);
  CHECK(api_identify_kernel(launch->func, &kernel));
  BORROW_CONTEXT(context, (Context *)kernel->context);
  return place_kernel(target, launch);
}

static CUresult place_launch(Target target, const CUDA_KERNEL_NODE_PARAMS *parameters) {
  struct cudaKernelNodeParams launch;
  REQUIRE_VALID(parameters && (parameters->func || parameters->kern));
  memcpy(&launch, parameters, sizeof launch);
  if (!launch.func) launch.func = parameters->kern;
  return place_function(target, &launch, parameters->func ? NULL : parameters->ctx);
}

static CUresult get_launch(CUgraphNode handle, void *result, size_t size) {
  Node *node;
  struct cudaKernelNodeParams launch;
  CHECK(api_node_of_kind(handle, NODE_KERNEL, &node));
  REQUIRE_VALID(result);
  TRY(cudaGraphKernelNodeGetParams(handle, &launch));
  CUDA_KERNEL_NODE_PARAMS parameters = {.ctx = (CUcontext)node->work->context->handled.handle};
  memcpy(&parameters, &launch, sizeof launch);
  parameters.func = (CUfunction)kernel_handle(node->work->kernel.run.kernel);
  if (!node->work->kernel.run.kernel->context) parameters.kern = (CUkernel)parameters.func;
  memcpy(result, &parameters, size);
  return CUDA_SUCCESS;
}

static CUresult place_box(Target target, const CUDA_MEMCPY3D *parameters, CUcontext context) {
  struct cudaMemcpy3DParms copy;
  BORROW_CONTEXT(context, target_context(target));
  REQUIRE_VALID(parameters);
  TRY(copy_3d_from_driver(parameters, &copy));
  return place_copy(target, &copy);
}

static CUresult get_box(CUgraphNode node, CUDA_MEMCPY3D *parameters) {
  struct cudaMemcpy3DParms copy;
  TRY(cudaGraphMemcpyNodeGetParams(node, &copy));
  REQUIRE_VALID(parameters);
  return copy_3d_to_driver(&copy, parameters);
}

static CUresult place_fill_in(Target target, const void *parameters, CUcontext context) {
  BORROW_CONTEXT(context, target_context(target));
  return place_fill(target, parameters);
}

static CUresult place_conditional(Target target, CUgraphNodeParams *parameters) {
  BORROW_CONTEXT(parameters->conditional.ctx, NULL);
  return place_any(target, (struct cudaGraphNodeParams *)parameters);
}

static CUresult place_node(Target target, CUgraphNodeParams *parameters) {
  REQUIRE_VALID(node_parameters_are_clean((struct cudaGraphNodeParams *)parameters));
  union {
    CUDA_KERNEL_NODE_PARAMS launch;
    CUDA_BATCH_MEM_OP_NODE_PARAMS words;
  } first;
  memcpy(&first, parameters->reserved1, sizeof first);
  switch (parameters->type) {
  case CU_GRAPH_NODE_TYPE_KERNEL: return place_launch(target, &first.launch);
  case CU_GRAPH_NODE_TYPE_MEMCPY: return place_box(target, &parameters->memcpy.copyParams, parameters->memcpy.copyCtx);
  case CU_GRAPH_NODE_TYPE_MEMSET: return place_fill_in(target, &parameters->memset, parameters->memset.ctx);
  case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: return place_words(target, &first.words);
  case CU_GRAPH_NODE_TYPE_CONDITIONAL: return place_conditional(target, parameters);
  default: return place_any(target, (struct cudaGraphNodeParams *)parameters);
  }
}

#undef cuGraphAddKernelNode
#undef cuGraphKernelNodeGetParams
#undef cuGraphKernelNodeSetParams
#undef cuGraphExecKernelNodeSetParams
#undef cuGraphAddNode

#define NEW_NODE CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies

// clang-format off
NODE_CALLS(GRAPH_CALL, cuGraphAddKernelNode_v2, cuGraphKernelNodeSetParams_v2, cuGraphExecKernelNodeSetParams_v2,
           (const CUDA_KERNEL_NODE_PARAMS *parameters), place_launch, (parameters))
NODE_CALLS(GRAPH_CALL, cuGraphAddKernelNode, cuGraphKernelNodeSetParams, cuGraphExecKernelNodeSetParams,
           (const CUDA_KERNEL_NODE_PARAMS_v1 *parameters), place_function, ((const void *)parameters, NULL))
GRAPH_CALL(cuGraphKernelNodeGetParams_v2, (CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *parameters),
           get_launch(node, parameters, sizeof *parameters))
GRAPH_CALL(cuGraphKernelNodeGetParams, (CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v1 *parameters),
           get_launch(node, parameters, sizeof *parameters))
GRAPH_CALL(cuGraphKernelNodeSetAttribute,
           (CUgraphNode node, CUkernelNodeAttrID id, const CUkernelNodeAttrValue *value),
           cudaGraphKernelNodeSetAttribute(node, id, (const void *)value))
GRAPH_CALL(cuGraphKernelNodeGetAttribute, (CUgraphNode node, CUkernelNodeAttrID id, CUkernelNodeAttrValue *value),
           cudaGraphKernelNodeGetAttribute(node, id, (void *)value))
GRAPH_CALL(cuGraphKernelNodeCopyAttributes, (CUgraphNode to, CUgraphNode from),
           cudaGraphKernelNodeCopyAttributes(to, from))

GRAPH_CALL(cuGraphAddMemcpyNode, (NEW_NODE, size_t count, const CUDA_MEMCPY3D *parameters, CUcontext context),
           place_box(new_node(node, graph, dependencies, NULL, count), parameters, context))
GRAPH_CALL(cuGraphMemcpyNodeSetParams, (CUgraphNode node, const CUDA_MEMCPY3D *parameters),
           place_box(old_node(node), parameters, NULL))
GRAPH_CALL(cuGraphExecMemcpyNodeSetParams,
           (CUgraphExec executable, CUgraphNode node, const CUDA_MEMCPY3D *parameters, CUcontext context),
           place_box(node_in(executable, node), parameters, context))
GRAPH_CALL(cuGraphMemcpyNodeGetParams, (CUgraphNode node, CUDA_MEMCPY3D *parameters), get_box(node, parameters))

GRAPH_CALL(cuGraphAddMemsetNode, (NEW_NODE, size_t count, const CUDA_MEMSET_NODE_PARAMS *parameters, CUcontext context),
           place_fill_in(new_node(node, graph, dependencies, NULL, count), parameters, context))
GRAPH_CALL(cuGraphMemsetNodeSetParams, (CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *parameters),
           place_fill_in(old_node(node), parameters, NULL))
GRAPH_CALL(cuGraphExecMemsetNodeSetParams,
           (CUgraphExec executable, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *parameters, CUcontext context),
           place_fill_in(node_in(executable, node), parameters, context))
GRAPH_CALL(cuGraphMemsetNodeGetParams, (CUgraphNode node, CUDA_MEMSET_NODE_PARAMS *parameters),
           cudaGraphMemsetNodeGetParams(node, (void *)parameters))

NODE_CALLS(GRAPH_CALL, cuGraphAddHostNode, cuGraphHostNodeSetParams, cuGraphExecHostNodeSetParams,
           (const CUDA_HOST_NODE_PARAMS *parameters), place_host, ((const void *)parameters))
GRAPH_CALL(cuGraphHostNodeGetParams, (CUgraphNode node, CUDA_HOST_NODE_PARAMS *parameters),
           cudaGraphHostNodeGetParams(node, (void *)parameters))

NODE_CALLS(GRAPH_CALL, cuGraphAddEventRecordNode, cuGraphEventRecordNodeSetEvent, cuGraphExecEventRecordNodeSetEvent,
           (CUevent event), place_event, (NODE_RECORD, event))
NODE_CALLS(GRAPH_CALL, cuGraphAddEventWaitNode, cuGraphEventWaitNodeSetEvent, cuGraphExecEventWaitNodeSetEvent,
           (CUevent event), place_event, (NODE_WAIT, event))
GRAPH_CALL(cuGraphEventRecordNodeGetEvent, (CUgraphNode node, CUevent *event),
           cudaGraphEventRecordNodeGetEvent(node, event))
GRAPH_CALL(cuGraphEventWaitNodeGetEvent, (CUgraphNode node, CUevent *event),
           cudaGraphEventWaitNodeGetEvent(node, event))

GRAPH_CALL(cuGraphAddEmptyNode, (NEW_NODE, size_t count), cudaGraphAddEmptyNode(node, graph, dependencies, count))
GRAPH_CALL(cuGraphAddChildGraphNode, (NEW_NODE, size_t count, CUgraph child),
           cudaGraphAddChildGraphNode(node, graph, dependencies, count, child))
GRAPH_CALL(cuGraphExecChildGraphNodeSetParams, (CUgraphExec executable, CUgraphNode node, CUgraph child),
           cudaGraphExecChildGraphNodeSetParams(executable, node, child))
GRAPH_CALL(cuGraphChildGraphNodeGetGraph, (CUgraphNode node, CUgraph *child),
           cudaGraphChildGraphNodeGetGraph(node, child))

GRAPH_CALL(cuGraphAddMemAllocNode, (NEW_NODE, size_t count, CUDA_MEM_ALLOC_NODE_PARAMS *parameters),
           cudaGraphAddMemAllocNode(node, graph, dependencies, count, (void *)parameters))
GRAPH_CALL(cuGraphMemAllocNodeGetParams, (CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS *parameters),
           cudaGraphMemAllocNodeGetParams(node, (void *)parameters))
GRAPH_CALL(cuGraphAddMemFreeNode, (NEW_NODE, size_t count, CUdeviceptr start),
           cudaGraphAddMemFreeNode(node, graph, dependencies, count, (void *)start))
GRAPH_CALL(cuGraphMemFreeNodeGetParams, (CUgraphNode node, CUdeviceptr *start),
           cudaGraphMemFreeNodeGetParams(node, start))

GRAPH_CALL(cuGraphAddNode_v2, (NEW_NODE, const CUgraphEdgeData *data, size_t count, CUgraphNodeParams *parameters),
           place_node(new_node(node, graph, dependencies, data, count), parameters))
GRAPH_CALL(cuGraphAddNode, (NEW_NODE, size_t count, CUgraphNodeParams *parameters),
           place_node(new_node(node, graph, dependencies, NULL, count), parameters))
GRAPH_CALL(cuGraphNodeSetParams, (CUgraphNode node, CUgraphNodeParams *parameters),
           place_node(old_node(node), parameters))
GRAPH_CALL(cuGraphExecNodeSetParams, (CUgraphExec executable, CUgraphNode node, CUgraphNodeParams *parameters),
           place_node(node_in(executable, node), parameters))
// clang-format on
