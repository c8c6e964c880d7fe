// Dynamic parallelism: the order of children, the device-side runtime's calls and errors, and the device heap.
// FLAGS: -rdc=true -lcudadevrt
// ONE BUILD
// NVCC ONLY
#include "../expect.h"

__managed__ int failed_line, logged, entries[16];
#define CHECK(condition) ((condition) ? (void)0 : (void)atomicCAS(&failed_line, 0, __LINE__))

// Appends its number, and then has a child append the next if `generations` asks.
__global__ void note(int number, int generations) {
  entries[atomicAdd(&logged, 1)] = number;
  if (generations) note<<<1, 1>>>(number + 1, generations - 1);
}

__global__ void order() {
  note<<<1, 1, 0, cudaStreamTailLaunch>>>(6, 1);
  note<<<1, 1, 0, cudaStreamTailLaunch>>>(8, 0);
  cudaStream_t first, second;
  cudaEvent_t event;
  CHECK(!cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
  CHECK(!cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking) && first != second);
  CHECK(!cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  note<<<1, 1, 0, first>>>(1, 2);
  note<<<1, 1, 0, first>>>(4, 0);
  CHECK(!cudaEventRecord(event, first) && !cudaStreamWaitEvent(second, event, 0));
  int *parameters = (int *)cudaGetParameterBuffer(alignof(int), 2 * sizeof(int));
  parameters[0] = 5, parameters[1] = 0;
  CHECK(!cudaLaunchDevice((void *)note, parameters, 1, 1, 0, second));
  CHECK(!cudaStreamDestroy(first) && !cudaStreamDestroy(second) && !cudaEventDestroy(event));
}

// Too large for an operation's own room for parameters.
struct Wide {
  int values[100];
};

__global__ void take_wide(char before, Wide wide) { CHECK(before == 7 && wide.values[threadIdx.x] == threadIdx.x); }

__global__ void errors() {
  Wide wide;
  for (int i = 0; i < 100; i++) wide.values[i] = i;
  bool bad = (threadIdx.x + blockIdx.x) % 3 == 0;
  take_wide<<<1, bad ? 2048 : 100>>>(7, wide);
  __syncthreads();
  cudaError_t error = cudaPeekAtLastError();
  CHECK(error == (bad ? cudaErrorInvalidConfiguration : cudaSuccess));
  CHECK(cudaGetLastError() == error && !cudaGetLastError());
  CHECK(cudaGetErrorName(error)[4] == (bad ? 'E' : 'S') && cudaGetErrorString(error)[0] == (bad ? 'i' : 'n'));
}

__global__ void queries(int host_registers, int host_blocks, size_t heap) {
  __shared__ int in_shared;
  int value = -1;
  size_t limit = 0;
  cudaFuncAttributes attributes;
  CHECK(!cudaGetDevice(&value) && value == 0);
  CHECK(!cudaDeviceGetAttribute(&in_shared, cudaDevAttrWarpSize, 0) && in_shared == 32);
  CHECK(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99) == cudaErrorInvalidDevice);
  CHECK(!cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize) && limit == heap);
  CHECK(!cudaFuncGetAttributes(&attributes, (void *)note) && attributes.numRegs == host_registers);
  CHECK(!cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, (void *)note, 128, 0) && value == host_blocks);
  void *huge;
  CHECK(cudaMalloc(&huge, 2 * heap) == cudaErrorMemoryAllocation && !malloc(2 * heap));
}

__global__ void release(void *bytes) { CHECK(!cudaFree(bytes)); }

// `out` is two slices of four rows of eight bytes.
__global__ void transfers(char *out) {
  char *bytes;
  CHECK(!cudaMalloc((void **)&bytes, 64));
  CHECK(!cudaMemsetAsync(bytes, '.', 64, 0));
  CHECK(!cudaMemset2DAsync(bytes + 1, 8, 'a', 2, 3, 0));
  CHECK(!cudaMemset3DAsync({bytes + 4, 8, 8, 4}, 'b', {1, 2, 2}, 0));
  CHECK(!cudaMemcpyAsync(out, bytes, 64, cudaMemcpyDeviceToDevice, 0));
  CHECK(!cudaMemcpy2DAsync(out + 30, 16, bytes + 1, 8, 1, 2, cudaMemcpyDeviceToDevice, 0));
  cudaMemcpy3DParms box = {};
  box.srcPtr = {bytes + 4, 8, 8, 4}, box.dstPtr = {out + 7, 8, 8, 4};
  box.extent = {1, 1, 2}, box.kind = cudaMemcpyDeviceToDevice;
  CHECK(!cudaMemcpy3DAsync(&box, 0));
  release<<<1, 1, 0, cudaStreamTailLaunch>>>(bytes);
}

__global__ void add(int *sum, int *amount) {
  atomicAdd(sum, *amount);
  delete amount;
}

__global__ void fan_out(int *sum) { add<<<1, 1, 0, cudaStreamFireAndForget>>>(sum, new int(threadIdx.x)); }

__global__ void count_down(int *sum, int left) {
  ++*sum;
  if (left) count_down<<<1, 1, 0, cudaStreamTailLaunch>>>(sum, left - 1);
}

// Asks in all for many times the heap, and checks that no two threads ever share bytes.
__global__ void churn() {
  unsigned self = blockIdx.x * blockDim.x + threadIdx.x, count = 1 + self % 200;
  size_t size = count * sizeof(unsigned), alignment = 1 << self % 9;
  volatile unsigned *words = (unsigned *)(self % 2 ? malloc(size) : __nv_aligned_device_malloc(size, alignment));
  CHECK(words && (size_t)words % (self % 2 ? 16 : alignment) == 0);
  words[0] = words[count - 1] = self;
  __syncthreads();
  CHECK(words[0] == self && words[count - 1] == self);
  free((void *)words);
}

__global__ void crash() { __trap(); }

__global__ void crash_first() {
  crash<<<1, 1>>>();
  note<<<1, 1>>>(0, 0);
}

int main() {
  CUDA(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 32768));
  order<<<1, 1>>>();
  note<<<1, 1>>>(9, 0);
  FINISH();
  EXPECT(logged, 9);
  for (int i = 0; i < 9; i++) EXPECT(entries[i], i + 1);

  cudaFuncAttributes attributes;
  int blocks;
  size_t heap;
  CUDA(cudaFuncGetAttributes(&attributes, note));
  CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, note, 128, 0));
  CUDA(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize));
  Managed<char> out(65);
  Managed<int> sums(2);
  errors<<<3, 40>>>();
  queries<<<1, 1>>>(attributes.numRegs, blocks, heap);
  transfers<<<1, 1>>>(out);
  fan_out<<<200, 100>>>(sums);
  count_down<<<1, 1>>>(sums + 1, 4999);
  for (int i = 0; i < 8; i++) churn<<<64, 128>>>();
  CUDA(cudaDeviceSynchronize());
  FINISH();
  EXPECT(failed_line, 0);
  EXPECT(strcmp(out, ".aa.b..b"
                     ".aa.b..."
                     ".aa....."
                     "......a."
                     "....b..b"
                     "....b.a."
                     "........"
                     "........"),
         0);
  EXPECT(sums[0], 200 * 4950);
  EXPECT(sums[1], 5000);

  crash_first<<<1, 1>>>();
  EXPECT(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
}
