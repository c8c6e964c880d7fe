// Graphs, built by hand and captured. Each node appends a digit to a number, which spells the order in which they ran.
// ONE BUILD
#include "../expect.h"
#include <atomic>
#include <thread>

#define FAILS(call, error) (EXPECT(call, error), EXPECT(cudaGetLastError(), error))

__global__ void append(long long *number, int digit) { *number = *number * 10 + digit; }
__global__ void wait_for(volatile int *flag) {
  while (!*flag) {
  }
}
__device__ int variable[2];

static long long *number;
static volatile int *flag;
static cudaStream_t first, second;

struct Append {
  int digit;
  void *arguments[2] = {&number, &digit};
  cudaKernelNodeParams parameters = {(void *)append, 1, 1, 0, arguments, nullptr};
  explicit Append(int digit) : digit(digit) {}
  operator const cudaKernelNodeParams *() const { return &parameters; }
};

static cudaGraphNode_t add(cudaGraph_t graph, int digit, cudaGraphNode_t after = nullptr) {
  cudaGraphNode_t node;
  CUDA(cudaGraphAddKernelNode(&node, graph, &after, after != nullptr, Append(digit)));
  return node;
}

static cudaGraph_t chain(std::initializer_list<int> digits) {
  cudaGraph_t graph;
  cudaGraphNode_t last = nullptr;
  CUDA(cudaGraphCreate(&graph, 0));
  for (int digit : digits) last = add(graph, digit, last);
  return graph;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned flags = 0) {
  cudaGraphExec_t executable;
  CUDA(cudaGraphInstantiate(&executable, graph, flags));
  return executable;
}

static long long run(cudaGraphExec_t executable) {
  *number = 0;
  CUDA(cudaGraphLaunch(executable, first));
  CUDA(cudaStreamSynchronize(first));
  return *number;
}

static long long run_once(cudaGraph_t graph) {
  cudaGraphExec_t executable = instantiate(graph);
  CUDA(cudaGraphDestroy(graph));
  long long result = run(executable);
  CUDA(cudaGraphExecDestroy(executable));
  return result;
}

static void structure() {
  cudaGraph_t graph = chain({}), child = chain({4, 5}), clone;
  cudaGraphNode_t two = add(graph, 2), one = add(graph, 1), host, nested, found, listed[5];
  CUDA(cudaGraphAddDependencies(graph, &one, &two, nullptr, 1));
  FAILS(cudaGraphAddDependencies(graph, &one, &two, nullptr, 1), cudaErrorInvalidValue);
  FAILS(cudaGraphAddEmptyNode(&found, child, &one, 1), cudaErrorInvalidValue);
  cudaHostNodeParams call = {[](void *) { *number = *number * 10 + 3; }, nullptr};
  CUDA(cudaGraphAddHostNode(&host, graph, &two, 1, &call));
  CUDA(cudaGraphAddChildGraphNode(&nested, graph, &host, 1, child));
  add(child, 9); // The node has a copy.
  size_t count = 5;
  CUDA(cudaGraphGetRootNodes(graph, listed, &count));
  EXPECT(count == 1 && listed[0] == one && !listed[4], true);
  CUDA(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
  EXPECT(count, 3);

  CUDA(cudaGraphClone(&clone, graph));
  CUDA(cudaGraphNodeFindInClone(&found, two, clone));
  CUDA(cudaGraphKernelNodeSetParams(found, Append(7)));
  CUDA(cudaGraphNodeFindInClone(&found, one, clone));
  CUDA(cudaGraphDestroyNode(found));
  EXPECT(run_once(clone), 7345);

  cudaGraphExec_t executable;
  cudaGraphInstantiateParams outcome = {};
  CUDA(cudaGraphAddDependencies(graph, &nested, &one, nullptr, 1));
  FAILS(cudaGraphInstantiateWithParams(&executable, graph, &outcome), cudaErrorInvalidValue);
  EXPECT(outcome.result_out, cudaGraphInstantiateInvalidStructure);
  CUDA(cudaGraphRemoveDependencies(graph, &nested, &one, nullptr, 1));
  EXPECT(run_once(graph), 12345);
  CUDA(cudaGraphDestroy(child));
}

static void transfers() {
  short *cells, result[4];
  CUDA(cudaMalloc(&cells, sizeof result));
  cudaGraph_t graph = chain({});
  cudaGraphNode_t fill, in, out;
  cudaMemsetParams pattern = {cells, 0, 0x1234, 2, 4, 1};
  CUDA(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &pattern));
  CUDA(cudaGraphAddMemcpyNodeToSymbol(&in, graph, &fill, 1, variable, cells, 4, 4, cudaMemcpyDeviceToDevice));
  CUDA(cudaGraphAddMemcpyNodeFromSymbol(&out, graph, &in, 1, number, variable, 8, 0, cudaMemcpyDeviceToHost));
  cudaGraphExec_t executable = instantiate(graph);
  EXPECT(run(executable), 0x1234123400000000);
  pattern.value = 0x0102;
  CUDA(cudaGraphExecMemsetNodeSetParams(executable, fill, &pattern));
  EXPECT(run(executable), 0x0102010200000000);
  CUDA(cudaGraphMemsetNodeGetParams(fill, &pattern));
  EXPECT(pattern.value, 0x1234);
  CUDA(cudaGraphExecDestroy(executable) | cudaGraphDestroy(graph) | cudaFree(cells));
}

// Launches are held back, so that every change comes while earlier ones are still queued.
static void updates() {
  static std::atomic<bool> destroyed;
  cudaGraph_t graph = chain({}), same = chain({5, 6}), longer = chain({1, 2, 3});
  cudaGraphNode_t one = add(graph, 1), two = add(graph, 2, one);
  cudaUserObject_t object;
  CUDA(cudaUserObjectCreate(&object, nullptr, [](void *) { destroyed = true; }, 1, cudaUserObjectNoDestructorSync));
  CUDA(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  cudaGraphExec_t executable = instantiate(graph);
  cudaGraphExecUpdateResultInfo info;
  *number = *flag = 0;
  wait_for<<<1, 1, 0, first>>>(flag);
  CUDA(cudaGraphLaunch(executable, first));
  CUDA(cudaGraphExecKernelNodeSetParams(executable, one, Append(3)));
  CUDA(cudaGraphLaunch(executable, second));
  CUDA(cudaGraphExecUpdate(executable, same, &info));
  FAILS(cudaGraphExecUpdate(executable, longer, &info), cudaErrorGraphExecUpdateFailure);
  EXPECT(info.result, cudaGraphExecUpdateErrorTopologyChanged);
  CUDA(cudaGraphLaunch(executable, second));
  CUDA(cudaGraphNodeSetEnabled(executable, two, 0));
  CUDA(cudaGraphLaunch(executable, first));

  cudaGraph_t other = chain({});
  cudaGraphNode_t empty;
  CUDA(cudaGraphAddEmptyNode(&empty, other, nullptr, 0));
  add(other, 1, empty);
  FAILS(cudaGraphExecUpdate(executable, other, &info), cudaErrorGraphExecUpdateFailure);
  EXPECT(info.result == cudaGraphExecUpdateErrorNodeTypeChanged && info.errorNode == empty, true);
  CUDA(cudaGraphExecDestroy(executable));
  for (cudaGraph_t each : {graph, same, longer, other}) CUDA(cudaGraphDestroy(each));
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT(destroyed, false);
  *flag = 1;
  FINISH();
  EXPECT(*number, 1232565);
  while (!destroyed) std::this_thread::yield();
}

// No kernel sets these conditions, so each has its default.
static long long branch(cudaGraphConditionalNodeType type, unsigned bodies, unsigned value) {
  cudaGraph_t graph = chain({});
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  CUDA(cudaGraphConditionalHandleCreate(&parameters.conditional.handle, graph, value, cudaGraphCondAssignDefault));
  parameters.conditional.type = type;
  parameters.conditional.size = bodies;
  cudaGraphNode_t node;
  CUDA(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters));
  for (unsigned i = 0; i < bodies; i++) add(parameters.conditional.phGraph_out[i], i + 1);
  add(graph, 9, node);
  return run_once(graph);
}

static void captures() {
  cudaEvent_t fork, middle;
  cudaGraph_t graph;
  CUDA(cudaEventCreate(&fork) | cudaEventCreate(&middle));
  CUDA(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, first>>>(number, 1);
  CUDA(cudaEventRecord(fork, first));
  CUDA(cudaStreamWaitEvent(second, fork));
  CUDA(cudaEventRecordWithFlags(middle, second, cudaEventRecordExternal));
  wait_for<<<1, 1, 0, second>>>(flag);
  append<<<1, 1, 0, second>>>(number, 2);
  cudaStreamCaptureStatus status;
  const cudaGraphNode_t *last;
  size_t count;
  CUDA(cudaStreamGetCaptureInfo(second, &status, nullptr, nullptr, &last, nullptr, &count));
  EXPECT(status == cudaStreamCaptureStatusActive && count == 1, true);
  cudaKernelNodeParams captured;
  CUDA(cudaGraphKernelNodeGetParams(*last, &captured));
  EXPECT(*(int *)captured.kernelParams[1], 2);
  EXPECT(captured.func, (void *)append);
  CUDA(cudaEventRecord(fork, second));
  CUDA(cudaStreamWaitEvent(first, fork));
  CUDA(cudaStreamEndCapture(first, &graph));

  // The event is reached in the middle of the graph, whose rest waits for the host.
  cudaGraphExec_t executable = instantiate(graph);
  *number = *flag = 0;
  CUDA(cudaGraphLaunch(executable, first));
  CUDA(cudaEventSynchronize(middle));
  EXPECT(*number, 1);
  *flag = 1;
  FINISH();
  EXPECT(*number, 12);
  CUDA(cudaGraphExecDestroy(executable) | cudaGraphDestroy(graph));

  auto breach = [&](auto offend, cudaError_t at_once, cudaError_t at_end) {
    CUDA(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    CUDA(cudaEventRecord(fork, first));
    FAILS(offend(), at_once);
    FAILS(cudaStreamEndCapture(first, &graph), at_end);
    EXPECT(graph, 0);
  };
  const cudaError_t invalidated = cudaErrorStreamCaptureInvalidated;
  breach([] { return cudaStreamSynchronize(first); }, cudaErrorStreamCaptureUnsupported, invalidated);
  breach([] { return cudaDeviceSynchronize(); }, cudaErrorStreamCaptureUnsupported, invalidated);
  breach([] { return cudaMemsetAsync(number, 0, 8); }, cudaErrorStreamCaptureImplicit, invalidated);
  breach([&] { return cudaEventQuery(fork); }, cudaErrorCapturedEvent, invalidated);
  breach([&] { return cudaStreamWaitEvent(first, middle); }, cudaErrorStreamCaptureIsolation, invalidated);
  breach([&] { return cudaStreamWaitEvent(second, fork), cudaMemsetAsync(number, 0, 8, second); }, cudaSuccess,
         cudaErrorStreamCaptureUnjoined);
  FAILS(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
}

static void memory() {
  cudaGraph_t graph = chain({}), freeing = chain({}), clone;
  cudaMemAllocNodeParams request = {};
  request.poolProps.allocType = cudaMemAllocationTypePinned;
  request.poolProps.location.type = cudaMemLocationTypeDevice;
  request.bytesize = 8;
  cudaGraphNode_t allocate, fill, release;
  CUDA(cudaGraphAddMemAllocNode(&allocate, graph, nullptr, 0, &request));
  cudaMemsetParams pattern = {request.dptr, 0, 1, 1, 8, 1};
  CUDA(cudaGraphAddMemsetNode(&fill, graph, &allocate, 1, &pattern));
  CUDA(cudaGraphAddMemFreeNode(&release, freeing, nullptr, 0, request.dptr));
  FAILS(cudaGraphAddMemFreeNode(&release, graph, &fill, 1, request.dptr), cudaErrorInvalidValue);
  FAILS(cudaGraphClone(&clone, graph), cudaErrorNotSupported);

  cudaGraphExec_t executable = instantiate(graph);
  run(executable);
  FAILS(cudaGraphLaunch(executable, first), cudaErrorInvalidValue); // Its memory is still allocated.
  run_once(freeing);
  CUDA(cudaGraphExecDestroy(executable));
  executable = instantiate(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  run(executable);
  run(executable);
  CUDA(cudaGraphExecDestroy(executable) | cudaGraphDestroy(graph));
  CUDA(cudaMemcpy(number, request.dptr, 8, cudaMemcpyDeviceToHost));
  EXPECT(*number, 0x0101010101010101);
  CUDA(cudaFree(request.dptr));
  unsigned long long reserved;
  CUDA(cudaDeviceGraphMemTrim(0));
  CUDA(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &reserved));
  EXPECT(reserved, 0);
}

int main() {
  CUDA(cudaMallocHost(&number, 8) | cudaMallocHost((void **)&flag, 4));
  CUDA(cudaStreamCreate(&first) | cudaStreamCreate(&second));
  structure();
  transfers();
  updates();
  EXPECT(branch(cudaGraphCondTypeIf, 1, 0), 9);
  EXPECT(branch(cudaGraphCondTypeIf, 2, 7), 19);
  EXPECT(branch(cudaGraphCondTypeIf, 2, 0), 29);
  EXPECT(branch(cudaGraphCondTypeWhile, 1, 0), 9);
  EXPECT(branch(cudaGraphCondTypeSwitch, 3, 2), 39);
  EXPECT(branch(cudaGraphCondTypeSwitch, 3, 3), 9);
  captures();
  memory();
  FINISH();
}
