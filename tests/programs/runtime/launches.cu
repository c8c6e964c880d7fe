// Grids, their limits, and the blocks that the device promises to hold at once.
#include <cooperative_groups.h>

#include "../expect.h"

struct Large {
  int words[8180];
};

__global__ void visit(int *visits) {
  atomicAdd(&visits[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x], 1);
}
__global__ void pick(char skipped, Large large, int *out) { *out += large.words[8179] + skipped; }
__global__ void __launch_bounds__(64) bounded() {}

__global__ void far_end(int *out, int words) {
  extern __shared__ int dynamic[];
  if (threadIdx.x == 0) dynamic[words - 1] = 9;
  __syncthreads();
  if (threadIdx.x == 1) *out = dynamic[words - 1];
}

__global__ void meet(int *arrived) {
  if (threadIdx.x) return;
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < gridDim.x) {
  }
}

__global__ void rotate(int *ranks, int *right) {
  if (!threadIdx.x) ranks[blockIdx.x] = blockIdx.x + 1;
  cooperative_groups::this_grid().sync();
  if (!threadIdx.x && ranks[(blockIdx.x + 1) % gridDim.x] == (blockIdx.x + 1) % gridDim.x + 1) atomicAdd(right, 1);
}

static void cooperate(int multiprocessors) {
  int resident;
  CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, rotate, 64, 0));
  unsigned blocks = multiprocessors * resident;
  Managed<int> first(blocks), second(blocks), right(1);
  void *arguments[] = {&first.data, &right.data};
  EXPECT(cudaLaunchCooperativeKernel(rotate, blocks + 1, 64, arguments), cudaErrorCooperativeLaunchTooLarge);
  EXPECT(cudaGetLastError(), cudaErrorCooperativeLaunchTooLarge);
  CUDA(cudaLaunchCooperativeKernel(rotate, blocks, 64, arguments));
  cudaLaunchAttribute together = {cudaLaunchAttributeCooperative};
  together.val.cooperative = 1;
  cudaLaunchConfig_t launch = {blocks, 64, 0, 0, &together, 1};
  CUDA(cudaLaunchKernelEx(&launch, rotate, second.data, right.data));
  FINISH();
  EXPECT(*right, 2 * blocks);
}

int main() {
  Managed<int> visits(37 * 11 * 29), out(1);
  visit<<<dim3(37, 11, 29), 2>>>(visits);
  FINISH();
  for (int i = 0; i < 37 * 11 * 29; i++) EXPECT(visits[i], 2);

  Large large;
  for (large.words[8179] = 0; large.words[8179] < 2000; large.words[8179]++) pick<<<1, 1>>>(1, large, out);
  FINISH();
  EXPECT(*out, 2000 * 2001 / 2);

  cudaFuncAttributes attributes;
  CUDA(cudaFuncGetAttributes(&attributes, bounded));
  EXPECT(attributes.maxThreadsPerBlock, 64);
  bounded<<<1, 65>>>();
  EXPECT(cudaGetLastError() != cudaSuccess, true);

  far_end<<<1, 2, 64 << 10>>>(out, 16 << 10);
  EXPECT(cudaGetLastError(), cudaErrorInvalidValue);
  CUDA(cudaFuncSetAttribute(far_end, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10));
  cudaLaunchConfig_t launch = {1, 2, 64 << 10};
  CUDA(cudaLaunchKernelEx(&launch, far_end, out.data, 16 << 10));
  FINISH();
  EXPECT(*out, 9);

  int multiprocessors, resident;
  CUDA(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  cooperate(multiprocessors);
  for (int threads : {32, 1024}) {
    CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, meet, threads, 0));
    *out = 0;
    meet<<<multiprocessors * resident, threads>>>(out);
    FINISH();
    EXPECT(*out, multiprocessors * resident);
  }
}
