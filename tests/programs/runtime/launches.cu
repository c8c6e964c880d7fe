// Grids, their limits, and the blocks that the device promises to hold at once.
#include "../expect.h"

struct Large {
  int words[900];
};

__global__ void visit(int *visits) {
  atomicAdd(&visits[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x], 1);
}
__global__ void pick(char skipped, Large large, int *out) { *out += large.words[899] + skipped; }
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

int main() {
  Managed<int> visits(37 * 11 * 29), out(1);
  visit<<<dim3(37, 11, 29), 2>>>(visits);
  FINISH();
  for (int i = 0; i < 37 * 11 * 29; i++) EXPECT(visits[i], 2);

  Large large;
  for (large.words[899] = 0; large.words[899] < 2000; large.words[899]++) pick<<<1, 1>>>(1, large, out);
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
  for (int threads : {32, 1024}) {
    CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, meet, threads, 0));
    *out = 0;
    meet<<<multiprocessors * resident, threads>>>(out);
    FINISH();
    EXPECT(*out, multiprocessors * resident);
  }
}
