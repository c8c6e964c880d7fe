// Conditions that kernels set, and nodes whose kernels launch others.
// FLAGS: -rdc=true
// ONE BUILD
// NVCC ONLY
// NOT CLEAN
#include "../expect.h"

__global__ void count_down(cudaGraphConditionalHandle handle, int *counts) {
  counts[1]++;
  cudaGraphSetConditional(handle, --counts[0] > 0);
}
__global__ void idle() {}
__global__ void parent() { idle<<<1, 1>>>(); }

static int *counts;

static cudaGraphNode_t add(cudaGraph_t graph, void *kernel, void **arguments = nullptr) {
  cudaGraphNode_t node;
  cudaKernelNodeParams launch = {kernel, 1, 1, 0, arguments, nullptr};
  CUDA(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  return node;
}

static cudaGraph_t loop(unsigned first) {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphNodeParams repeat = {cudaGraphNodeTypeConditional};
  CUDA(cudaGraphCreate(&graph, 0));
  CUDA(cudaGraphConditionalHandleCreate(&repeat.conditional.handle, graph, first, cudaGraphCondAssignDefault));
  repeat.conditional.type = cudaGraphCondTypeWhile, repeat.conditional.size = 1;
  CUDA(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &repeat));
  void *arguments[] = {&repeat.conditional.handle, &counts};
  add(repeat.conditional.phGraph_out[0], (void *)count_down, arguments);
  return graph;
}

static int trips(cudaGraphExec_t executable, int wanted) {
  counts[0] = wanted, counts[1] = 0;
  CUDA(cudaGraphLaunch(executable, nullptr));
  FINISH();
  return counts[1];
}

int main() {
  cudaGraphExec_t executable;
  cudaGraphExecUpdateResultInfo info;
  CUDA(cudaMallocHost(&counts, 8));
  CUDA(cudaGraphInstantiate(&executable, loop(1)));
  EXPECT(trips(executable, 5), 5);
  EXPECT(trips(executable, 3), 3);
  CUDA(cudaGraphExecUpdate(executable, loop(0), &info));
  EXPECT(trips(executable, 3), 0);
  CUDA(cudaGraphExecUpdate(executable, loop(1), &info));
  EXPECT(trips(executable, 4), 4);

  cudaGraph_t plain, launching;
  CUDA(cudaGraphCreate(&plain, 0) | cudaGraphCreate(&launching, 0));
  add(plain, (void *)idle);
  cudaGraphNode_t node = add(launching, (void *)parent);
  CUDA(cudaGraphInstantiate(&executable, plain));
  EXPECT(cudaGraphExecUpdate(executable, launching, &info), cudaErrorGraphExecUpdateFailure);
  EXPECT(info.result == cudaGraphExecUpdateErrorUnsupportedFunctionChange && info.errorNode == node, true);
  cudaGraphInstantiateParams outcome = {cudaGraphInstantiateFlagDeviceLaunch};
  EXPECT(cudaGraphInstantiateWithParams(&executable, launching, &outcome) != cudaSuccess, true);
  EXPECT(outcome.result_out, cudaGraphInstantiateNodeOperationNotSupported);
  CUDA(cudaGraphInstantiate(&executable, launching));
  CUDA(cudaGraphExecUpdate(executable, plain, &info));
}
