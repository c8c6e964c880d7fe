// What the reference forbids in graphs, their updates and their captures.
// FLAGS: -lcuda
// ONE BUILD
// NOT CLEAN
#include <cuda.h>

#include "../expect.h"

#define FAILS(call, error) (EXPECT(call, error), EXPECT(cudaGetLastError(), error))
#define INVALID(call) FAILS(call, cudaErrorInvalidValue)

__global__ void store(int *out, int value) { *out = value; }

static int *cells, *pinned, value = 7;
static void *arguments[] = {&pinned, &value};
static cudaStream_t stream;
static cudaGraphNode_t node;
static cudaGraphExec_t executable;

static cudaGraph_t empty() {
  cudaGraph_t graph;
  CUDA(cudaGraphCreate(&graph, 0));
  return graph;
}

static cudaKernelNodeParams storing() { return {(void *)store, 1, 1, 0, arguments, nullptr}; }

static cudaGraph_t with_kernel(int priority = 0) {
  cudaGraph_t graph = empty();
  cudaKernelNodeParams launch = storing();
  cudaLaunchAttributeValue attribute;
  attribute.priority = priority;
  CUDA(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  CUDA(cudaGraphKernelNodeSetAttribute(node, cudaLaunchAttributePriority, &attribute));
  return graph;
}

static cudaMemcpy3DParms rows(size_t height, cudaArray_t array = nullptr) {
  cudaMemcpy3DParms box = {};
  box.srcPtr = {cells, 32, 8, 2};
  if (!(box.dstArray = array)) box.dstPtr = {cells + 16, 32, 8, 2};
  box.extent = {8, height, 1};
  box.kind = cudaMemcpyDeviceToDevice;
  return box;
}

static cudaGraph_t with_copy(cudaMemcpy3DParms box) {
  cudaGraph_t graph = empty();
  CUDA(cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, &box));
  return graph;
}

static cudaGraphExecUpdateResult update(cudaGraph_t graph) {
  cudaGraphExecUpdateResultInfo info;
  cudaError_t error = cudaGraphExecUpdate(executable, graph, &info);
  FAILS(error, info.result ? cudaErrorGraphExecUpdateFailure : cudaSuccess);
  return info.result;
}

static void kernel_nodes() {
  cudaGraph_t graph = empty();
  cudaKernelNodeParams launch = storing(), kept;
  launch.gridDim = 0;
  INVALID(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  void *holed[] = {&pinned, nullptr};
  launch = storing(), launch.kernelParams = holed;
  INVALID(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));

  struct {
    int *out, value;
  } packed = {pinned, 5};
  size_t size = 12;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  launch.kernelParams = nullptr, launch.extra = extra;
  CUDA(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  packed.value = 6;
  CUDA(cudaGraphKernelNodeGetParams(node, &kept));
  EXPECT(kept.extra && !kept.kernelParams, true);
  CUDA(cudaGraphKernelNodeSetParams(node, &kept));
  CUDA(cudaGraphInstantiate(&executable, graph));
  CUDA(cudaGraphLaunch(executable, stream));
  FINISH();
  EXPECT(*pinned, 5);

  cudaLaunchAttributeValue cooperative;
  cooperative.cooperative = 1;
  with_kernel();
  CUDA(cudaGraphKernelNodeSetAttribute(node, cudaLaunchAttributeCooperative, &cooperative));
  INVALID(cudaGraphKernelNodeSetParams(node, &launch));
}

static void updates(cudaArray_t array) {
  CUDA(cudaGraphInstantiate(&executable, with_kernel(-1), cudaGraphInstantiateFlagUseNodePriority));
  EXPECT(update(with_kernel(-1)), cudaGraphExecUpdateSuccess);
  EXPECT(update(with_kernel(-2)), cudaGraphExecUpdateErrorAttributesChanged);
  CUDA(cudaGraphInstantiate(&executable, with_kernel(-1)));
  EXPECT(update(with_kernel(-2)), cudaGraphExecUpdateSuccess);

  cudaMemcpy3DParms one = rows(1), two = rows(2);
  INVALID(cudaGraphAddMemcpyNode1D(&node, empty(), nullptr, 0, cells, pinned, 0, cudaMemcpyDefault));
  CUDA(cudaGraphInstantiate(&executable, with_copy(two)));
  INVALID(cudaGraphExecMemcpyNodeSetParams(executable, node, &one));
  CUDA(cudaGraphInstantiate(&executable, with_copy(one)));
  CUDA(cudaGraphExecMemcpyNodeSetParams(executable, node, &one));
  INVALID(cudaGraphExecMemcpyNodeSetParams(executable, node, &two));

  CUcontext other;
  CUdeviceptr foreign;
  CUDA(cuCtxCreate(&other, nullptr, 0, 0));
  CUDA(cuMemAlloc(&foreign, 8));
  CUDA(cuCtxPopCurrent(nullptr));
  INVALID(cudaGraphExecMemcpyNodeSetParams1D(executable, node, (void *)foreign, cells, 8, cudaMemcpyDefault));
  CUDA(cuCtxDestroy(other));
  EXPECT(update(with_copy(rows(1, array))), cudaGraphExecUpdateErrorParametersChanged);

  cudaGraph_t graph = empty();
  cudaMemsetParams fill = {cells, 32, 0, 2, 4, 2};
  CUDA(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
  CUDA(cudaGraphInstantiate(&executable, graph));
  fill.elementSize = 4, fill.width = 2;
  INVALID(cudaGraphExecMemsetNodeSetParams(executable, node, &fill));
}

static void updates_of_words() {
  cudaGraph_t graph = empty();
  CUstreamBatchMemOpParams batch[2] = {};
  batch[0].waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, (CUdeviceptr)pinned, {1}, CU_STREAM_WAIT_VALUE_EQ};
  batch[1].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, (CUdeviceptr)pinned, {42}};
  CUDA_BATCH_MEM_OP_NODE_PARAMS words = {nullptr, 2, batch};
  CUDA(cuCtxGetCurrent(&words.ctx));
  CUDA(cuGraphAddBatchMemOpNode(&node, graph, nullptr, 0, &words));
  CUDA(cudaGraphInstantiate(&executable, graph));
  batch[0].waitValue.flags = CU_STREAM_WAIT_VALUE_GEQ, batch[1].writeValue.value = 43;
  CUDA(cuGraphExecBatchMemOpNodeSetParams(executable, node, &words));
  words.count = 1;
  EXPECT(cuGraphExecBatchMemOpNodeSetParams(executable, node, &words), CUDA_ERROR_INVALID_VALUE);
  words.count = 2, batch[0] = batch[1];
  EXPECT(cuGraphExecBatchMemOpNodeSetParams(executable, node, &words), CUDA_ERROR_INVALID_VALUE);
  *pinned = 2;
  CUDA(cudaGraphLaunch(executable, stream));
  FINISH();
  EXPECT(*pinned, 43);
}

static cudaGraphInstantiateResult for_device(cudaGraph_t graph) {
  cudaGraphInstantiateParams outcome = {cudaGraphInstantiateFlagDeviceLaunch};
  cudaError_t error = cudaGraphInstantiateWithParams(&executable, graph, &outcome);
  EXPECT(!error, !outcome.result_out);
  EXPECT(outcome.errNode_out, outcome.result_out == cudaGraphInstantiateNodeOperationNotSupported ? node : nullptr);
  cudaGetLastError();
  return outcome.result_out;
}

static void device_launch(cudaArray_t array) {
  EXPECT(for_device(with_kernel()), cudaGraphInstantiateSuccess);
  EXPECT(for_device(with_copy(rows(2))), cudaGraphInstantiateSuccess);
  EXPECT(for_device(empty()) != cudaGraphInstantiateSuccess, true);
  EXPECT(for_device(with_copy(rows(1, array))), cudaGraphInstantiateNodeOperationNotSupported);
  cudaGraph_t graph = with_kernel();
  cudaHostNodeParams call = {[](void *) {}, nullptr};
  CUDA(cudaGraphAddHostNode(&node, graph, nullptr, 0, &call));
  EXPECT(for_device(graph), cudaGraphInstantiateNodeOperationNotSupported);
}

static void moved_children() {
  cudaGraph_t parent = empty(), child = with_kernel();
  cudaGraphExecUpdateResultInfo info;
  CUDA(cudaGraphInstantiate(&executable, with_kernel()));
  cudaGraphNodeParams moving = {cudaGraphNodeTypeGraph};
  moving.graph = {child, cudaGraphChildGraphOwnershipMove};
  CUDA(cudaGraphAddNode(&node, parent, nullptr, nullptr, 0, &moving));
  EXPECT(cudaGraphExecUpdate(executable, child, &info) && info.result, true);
  INVALID(cudaGraphInstantiate(&executable, child));
  INVALID(cudaGraphAddChildGraphNode(&node, empty(), nullptr, 0, child));
  INVALID(cudaGraphDestroy(child));
  CUDA(cudaGraphDestroy(parent));
}

static void fixed_parameters() {
  cudaGraphNodeParams request = {cudaGraphNodeTypeMemAlloc}, copy = {cudaGraphNodeTypeMemcpy};
  request.alloc.poolProps.allocType = cudaMemAllocationTypePinned;
  request.alloc.poolProps.location.type = cudaMemLocationTypeDevice;
  request.alloc.bytesize = 8;
  CUDA(cudaGraphAddNode(&node, empty(), nullptr, nullptr, 0, &request));
  FAILS(cudaGraphNodeSetParams(node, &request), cudaErrorNotSupported);
  copy.memcpy.copyParams = rows(1), copy.memcpy.flags = 1;
  INVALID(cudaGraphAddNode(&node, empty(), nullptr, nullptr, 0, &copy));
}

// The reference does not say which error these give.
static void graph_in_capture() {
  cudaGraph_t graph = with_kernel(), ended;
  CUDA(cudaStreamBeginCaptureToGraph(stream, graph, &node, nullptr, 1, cudaStreamCaptureModeRelaxed));
  store<<<1, 1, 0, stream>>>(pinned, 8);
  EXPECT(cudaGraphInstantiate(&executable, graph) && cudaGraphDestroyNode(node) && cudaGraphDestroy(graph), true);
  cudaGetLastError();
  CUDA(cudaStreamEndCapture(stream, &ended));
  CUDA(cudaGraphInstantiate(&executable, graph));
  CUDA(cudaGraphLaunch(executable, stream));
  FINISH();
  EXPECT(*pinned, 8);
}

// A node runs in its function's context, whichever is current when it is made.
static void context_of_a_node() {
  CUcontext own, other;
  CUmodule module;
  CUDA_KERNEL_NODE_PARAMS launch = {nullptr, 1, 1, 1, 1, 1, 1};
  CUDA(cuCtxCreate(&own, nullptr, 0, 0));
  CUDA(cuModuleLoadData(&module, ".version 7.0\n.target sm_75\n.address_size 64\n.entry idle() { ret; }"));
  CUDA(cuModuleGetFunction(&launch.func, module, "idle"));
  CUDA(cuCtxPopCurrent(nullptr));
  CUDA(cuCtxGetCurrent(&launch.ctx));
  CUDA(cuGraphAddKernelNode(&node, empty(), nullptr, 0, &launch));
  CUDA(cuGraphKernelNodeGetParams(node, &launch));
  CUDA(cuCtxGetCurrent(&other));
  EXPECT(launch.ctx == own && other != own, true);

  cudaGraph_t graph = empty();
  CUgraphNodeParams branch = {CU_GRAPH_NODE_TYPE_CONDITIONAL};
  CUDA(cuGraphConditionalHandleCreate(&branch.conditional.handle, graph, other, 0, 0));
  branch.conditional.size = 1, branch.conditional.ctx = own;
  EXPECT(cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &branch), CUDA_ERROR_INVALID_VALUE);
  branch.conditional.ctx = other;
  CUDA(cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &branch));
  CUDA(cuGraphAddKernelNode(&node, branch.conditional.phGraph_out[0], nullptr, 0, &launch));
  EXPECT(cuGraphInstantiate(&executable, graph, 0), CUDA_ERROR_INVALID_VALUE);
  CUDA(cuCtxDestroy(own));
}

int main() {
  cudaArray_t array;
  cudaChannelFormatDesc bytes = {8, 0, 0, 0, cudaChannelFormatKindUnsigned};
  CUDA(cudaMalloc(&cells, 128) | cudaMallocHost(&pinned, 8) | cudaMallocArray(&array, &bytes, 8, 2));
  CUDA(cudaStreamCreate(&stream));
  kernel_nodes();
  updates(array);
  updates_of_words();
  device_launch(array);
  moved_children();
  fixed_parameters();
  graph_in_capture();
  context_of_a_node();
  FINISH();
}
