// Each context has its own variables of a library and of the program. Managed ones are shared.
// FLAGS: -lcuda
// ONE BUILD
#include <cuda.h>

#include "../expect.h"

static const char text[] = R"(.version 7.0
.target sm_75
.address_size 64
.visible .global .align 4 .u32 own = 10;
.visible .global .attribute(.managed) .align 4 .u32 common = 20;
.visible .entry count() { red.global.add.u32 [own], 1; red.global.add.u32 [common], 1; ret; })";

__device__ int own = 30;
__device__ int *pointer = &own;
__managed__ int common = 40;
__global__ void count() { ++*pointer, ++common; }

static CUlibrary library;
static CUkernel kernel;

static void run(int here, int anywhere) {
  CUdeviceptr address;
  int value;
  CUDA(cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  count<<<1, 1>>>();
  FINISH();
  CUDA(cuLibraryGetGlobal(&address, nullptr, library, "own"));
  CUDA(cuMemcpyDtoH(&value, address, sizeof value));
  EXPECT(value, 10 + here);
  CUDA(cuLibraryGetManaged(&address, nullptr, library, "common"));
  EXPECT(*(int *)address, 20 + anywhere);
  CUDA(cudaMemcpyFromSymbol(&value, own, sizeof value));
  EXPECT(value, 30 + here);
  EXPECT(common, 40 + anywhere);
}

int main() {
  CUcontext first, second;
  CUDA(cuInit(0));
  CUDA(cuLibraryLoadData(&library, text, nullptr, nullptr, 0, nullptr, nullptr, 0));
  CUDA(cuLibraryGetKernel(&kernel, library, "count"));
  CUDA(cuCtxCreate(&first, nullptr, 0, 0));
  run(1, 1);
  CUDA(cuCtxCreate(&second, nullptr, 0, 0));
  run(1, 2);
  CUDA(cuCtxDestroy(second));
  run(2, 3);
  CUDA(cuCtxCreate(&second, nullptr, 0, 0));
  run(1, 4);
  CUDA(cudaSetDevice(0));
  run(1, 5);
  CUDA(cuCtxDestroy(first));
  run(2, 6);
  CUDA(cuLibraryUnload(library));
  CUDA(cuCtxDestroy(second));
}
