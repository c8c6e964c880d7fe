// ONE BUILD
// FLAGS: -lcuda -Wno-deprecated-declarations
// The driver's contexts, and how the runtime shares them.
#include <cuda.h>

#include <thread>

#include "../expect.h"

__global__ void store(int *place, int value) { *place = value; }

static CUcontext current() {
  CUcontext context;
  CUDA(cuCtxGetCurrent(&context));
  return context;
}

static CUcontext create(unsigned flags = 0) {
  CUcontext context;
#if CUDA_VERSION >= 13000
  CUDA(cuCtxCreate(&context, nullptr, flags, 0));
#else
  CUDA(cuCtxCreate(&context, flags, 0));
#endif
  return context;
}

static bool primary_is_active() {
  unsigned flags;
  int active;
  CUDA(cuDevicePrimaryCtxGetState(0, &flags, &active));
  return active;
}

static void before_initialising() {
  int number;
  const char *text;
  EXPECT(cuDeviceGetCount(&number), CUDA_ERROR_NOT_INITIALIZED);
  CUDA(cuDriverGetVersion(&number));
  CUDA(cuGetErrorName(CUDA_ERROR_INVALID_CONTEXT, &text));
  EXPECT(strcmp(text, "CUDA_ERROR_INVALID_CONTEXT"), 0);
  EXPECT(cuGetErrorString((CUresult)1000, &text), CUDA_ERROR_INVALID_VALUE);
  EXPECT(text, nullptr);
}

static void both_describe_one_device() {
  cudaDeviceProp properties;
  CUDA(cudaGetDeviceProperties(&properties, 0));
  char name[256];
  CUuuid uuid;
  size_t bytes;
  int value, count;
  CUDA(cuDeviceGetName(name, sizeof name, 0));
  CUDA(cuDeviceGetUuid(&uuid, 0));
  CUDA(cuDeviceTotalMem(&bytes, 0));
  CUDA(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS, 0));
  EXPECT(strcmp(name, properties.name), 0);
  EXPECT(memcmp(&uuid, &properties.uuid, sizeof uuid), 0);
  EXPECT(bytes, properties.totalGlobalMem);
  EXPECT(value, 2048);
  EXPECT(properties.maxTexture2DLayered[2], 2048);
  CUDA(cuDeviceGetCount(&count));
  EXPECT(cuDeviceGet(&value, count), CUDA_ERROR_INVALID_DEVICE);
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  size_t width, driver_width;
  CUDA(cudaDeviceGetTexture1DLinearMaxWidth(&width, &format, 0));
  CUDA(cuDeviceGetTexture1DLinearMaxWidth(&driver_width, CU_AD_FORMAT_FLOAT, 1, 0));
  EXPECT(width >= 1 << 27 && width == driver_width, true);
}

static void the_stack() {
  CUcontext popped;
  EXPECT(cuCtxPopCurrent(&popped), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT(cuCtxSynchronize(), CUDA_ERROR_INVALID_CONTEXT);
  CUcontext first = create(), second = create(CU_CTX_SCHED_YIELD);
  unsigned flags;
  unsigned long long ids[2];
  size_t limit;
  CUDA(cuCtxGetFlags(&flags));
  EXPECT(flags & CU_CTX_SCHED_MASK, CU_CTX_SCHED_YIELD);
  CUDA(cuCtxGetId(first, &ids[0]));
  CUDA(cuCtxGetId(nullptr, &ids[1]));
  EXPECT(ids[0] != ids[1], true);
  CUDA(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 4096));
  CUDA(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  EXPECT(limit, 4096);

  std::thread([&] {
    EXPECT(current(), nullptr);
    for (int i = 0; i < 5; i++) CUDA(cuCtxPushCurrent(first));
  }).join();
  CUDA(cuCtxPushCurrent(second));
  CUDA(cuCtxSetCurrent(first));
  CUDA(cuCtxGetLimit(&limit, CU_LIMIT_STACK_SIZE));
  EXPECT(limit, 1024);
  CUDA(cuCtxPopCurrent(&popped));
  EXPECT(popped, first);
  EXPECT(current(), second);
  CUDA(cuCtxDestroy(second));
  EXPECT(current(), first);
  CUDA(cuCtxSetCurrent(nullptr));
  EXPECT(current(), nullptr);
  CUDA(cuCtxPushCurrent(first));
  std::thread([&] { CUDA(cuCtxDestroy(first)); }).join();
  EXPECT(cuCtxSynchronize(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  CUDA(cuCtxSetCurrent(nullptr));
}

static void the_primary_context() {
  CUcontext primary, again;
  EXPECT(primary_is_active(), false);
  EXPECT(cuDevicePrimaryCtxRelease(0), CUDA_ERROR_INVALID_CONTEXT);
  CUDA(cuDevicePrimaryCtxRetain(&primary, 0));
  CUDA(cuDevicePrimaryCtxRetain(&again, 0));
  EXPECT(again, primary);
  EXPECT(current(), nullptr);
  CUDA(cuDevicePrimaryCtxRelease(0));
  EXPECT(primary_is_active(), true);
  CUDA(cuDevicePrimaryCtxRelease(0));
  EXPECT(primary_is_active(), false);

  // The runtime's own reference keeps its memory alive.
  CUDA(cuDevicePrimaryCtxRetain(&primary, 0));
  Managed<int> result(1);
  EXPECT(current(), primary);
  CUDA(cuDevicePrimaryCtxRelease(0));
  EXPECT(primary_is_active(), true);
  store<<<1, 1>>>(result, 7);
  CUDA(cuCtxSynchronize());
  EXPECT(result[0], 7);
}

int main() {
  before_initialising();
  CUDA(cuInit(0));
  both_describe_one_device();
  the_stack();
  the_primary_context();
  FINISH();
}
