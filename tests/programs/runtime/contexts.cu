// What the runtime's reference promises about a context's flags, limits and reset.
// ONE BUILD
// FLAGS: -lcuda
// NOT CLEAN: it makes mistakes on purpose.
#include "../expect.h"
#include <cuda.h>

__global__ void allocate(void **block) { free(*block = malloc(16)); }
__global__ void speak() { printf("spoken\n"); }

static void asking_for_flags_starts_nothing() {
  unsigned flags;
  int active;
  CUDA(cudaGetDeviceFlags(&flags));
  CUDA(cuInit(0) | cuDevicePrimaryCtxGetState(0, &flags, &active));
  EXPECT(active, 0);
}

static void a_context_of_the_driver() {
  int *cell, value = 7;
  unsigned flags;
  CUcontext context;
  CUDA(cudaMalloc(&cell, 4));
  CUDA(cudaMemcpy(cell, &value, 4, cudaMemcpyHostToDevice));
#if CUDA_VERSION >= 13000
  CUDA(cuCtxCreate(&context, nullptr, CU_CTX_SCHED_YIELD, 0));
#else
  CUDA(cuCtxCreate(&context, CU_CTX_SCHED_YIELD, 0));
#endif
  unsigned own;
  CUDA(cudaGetDeviceFlags(&flags));
  CUDA(cuCtxGetFlags(&own));
  EXPECT(flags, own);
  CUDA(cudaDeviceReset()); // It spares the primary context.
  CUDA(cuCtxDestroy(context));
  value = 0;
  CUDA(cudaMemcpy(&value, cell, 4, cudaMemcpyDeviceToHost));
  EXPECT(value, 7);
}

static void limits_are_fixed_by_their_first_use() {
  void **block;
  CUDA(cudaMalloc(&block, sizeof *block));
  CUDA(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20) | cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 2 << 20));
  allocate<<<1, 1>>>(block);
  EXPECT(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20), cudaErrorInvalidValue);
  speak<<<1, 1>>>();
  EXPECT(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20), cudaErrorInvalidValue);
  CUDA(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  CUDA(cudaDeviceReset());
  CUDA(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
}

int main() {
  asking_for_flags_starts_nothing();
  a_context_of_the_driver();
  limits_are_fixed_by_their_first_use();
}
