// What the runtime's reference promises about sizes, flags, ranges and waiting.
// ONE BUILD
// RUN: --device a100 --devices 2
// NOT CLEAN: it makes mistakes on purpose.
#include "../expect.h"
#include <cstdint>
#include <sys/mman.h>
#include <thread>

#define REFUSED(call, error) (EXPECT(call, error), EXPECT(cudaGetLastError(), error))
#define INVALID(call) REFUSED(call, cudaErrorInvalidValue)

__global__ void wait_for(volatile int *flag) {
  while (!*flag) {
  }
}
__global__ void set(volatile int *cell, int value) { *cell = value; }
__global__ void fetch(cudaTextureObject_t texture, int *out) { *out = tex1Dfetch<int>(texture, 0); }

static int *flag, *cells, *buffer;

// Keeps a stream busy until `release`, or for a while if a call is expected to wait for it.
struct Held {
  std::thread timer;
  Held(cudaStream_t stream, bool briefly) {
    *flag = 0;
    wait_for<<<1, 1, 0, stream>>>(flag);
    if (briefly) timer = std::thread([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)), release(); });
  }
  static void release() { __atomic_store_n(flag, 1, __ATOMIC_SEQ_CST); }
  static bool is_over() { return __atomic_load_n(flag, __ATOMIC_SEQ_CST); }
  ~Held() {
    if (timer.joinable()) timer.join();
    release();
    FINISH();
  }
};

static void nothing_to_do() {
  void *pointer = &pointer;
  CUDA(cudaMalloc(&pointer, 0));
  EXPECT(pointer, nullptr);
  CUDA(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice) | cudaMemset(nullptr, 0, 0));
  CUDA(cudaMemcpy2D(buffer, 16, cells, 16, 16, 0, cudaMemcpyHostToDevice) | cudaMemset2D(buffer, 16, 0, 0, 4));
  CUDA(cudaMemset2D(buffer, 0, 0, 16, 1)); // One row needs no pitch.
  CUDA(cudaSetValidDevices(nullptr, 0));
}

static void ranges() {
  int count, many[64] = {};
  CUDA(cudaGetDeviceCount(&count));
  INVALID(cudaSetValidDevices(many, count + 1));

  Managed<char> managed(8192);
  CUDA(cudaStreamAttachMemAsync(0, managed.data, 8192, cudaMemAttachGlobal));
  CUDA(cudaStreamAttachMemAsync(0, managed.data, 0, cudaMemAttachGlobal));
  INVALID(cudaStreamAttachMemAsync(0, managed.data, 4096, cudaMemAttachGlobal));

  void *pages = mmap(nullptr, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  INVALID(cudaHostRegister(pages, 8192, cudaHostRegisterDefault));
  mprotect(pages, 8192, PROT_NONE);
  INVALID(cudaHostRegister(pages, 8192, cudaHostRegisterReadOnly));

  int most;
  cudaStreamAttrValue hint = {};
  CUDA(cudaDeviceGetAttribute(&most, cudaDevAttrMaxAccessPolicyWindowSize, 0));
  hint.accessPolicyWindow = {buffer, size_t(most) + 1, 1};
  if (most) INVALID(cudaStreamSetAttribute(cudaStreamPerThread, cudaStreamAttributeAccessPolicyWindow, &hint));

  cudaMemPool_t pool;
  INVALID(cudaDeviceGetMemPool(&pool, count));
  REFUSED(cudaDeviceGetDefaultMemPool(&pool, count), cudaErrorInvalidDevice);
}

static void products_that_overflow() {
  void *pointer;
  size_t pitch;
  cudaPitchedPtr box;
  const size_t half = size_t(1) << 32;
  INVALID(cudaMallocPitch(&pointer, &pitch, SIZE_MAX, 1));
  REFUSED(cudaMallocPitch(&pointer, &pitch, 1024, size_t(1) << 54), cudaErrorMemoryAllocation);
  REFUSED(cudaMalloc3D(&box, make_cudaExtent(1, half, half)), cudaErrorMemoryAllocation);
  INVALID(cudaMemset2D(buffer, 16, 0, 16, (size_t(1) << 60) + 1));

  // Modulo 2^64, each slice or row would lie on the first.
  box = make_cudaPitchedPtr(buffer, 16, 16, size_t(1) << 60);
  INVALID(cudaMemset3D(box, 0, make_cudaExtent(16, 1, 2)));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(cells, 16, 16, 1), copy.dstPtr = box;
  copy.extent = make_cudaExtent(16, 1, 2), copy.kind = cudaMemcpyHostToDevice;
  INVALID(cudaMemcpy3D(&copy));
  copy.dstPtr.ysize = 1, copy.extent.depth = 1, copy.dstPos.y = size_t(1) << 60;
  INVALID(cudaMemcpy3D(&copy));

  int *other;
  CUDA(cudaMalloc(&other, 4096));
  copy.dstPtr.ptr = other < buffer ? other : buffer, copy.dstPos.y = llabs((char *)other - (char *)buffer) / 16;
  INVALID(cudaMemcpy3D(&copy));
  CUDA(cudaFree(other));
}

static void directions_of_arrays() {
  cudaArray_t array;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  int sent[4] = {1, 2, 3, 4}, back[4] = {};
  CUDA(cudaMallocArray(&array, &format, 4, 1));
  cudaMemcpy3DParms in = {}, out = {};
  in.srcPtr = make_cudaPitchedPtr(sent, 16, 4, 1), in.dstArray = array;
  out.dstPtr = make_cudaPitchedPtr(back, 16, 4, 1), out.srcArray = array;
  in.extent = out.extent = make_cudaExtent(4, 1, 1);
  in.kind = out.kind = cudaMemcpyHostToHost; // A 3D copy corrects that for an array.
  CUDA(cudaMemcpy3D(&in));
  CUDA(cudaMemcpy3D(&out));
  EXPECT(memcmp(sent, back, sizeof sent), 0);
  CUDA(cudaFreeArray(array));
}

static void calls_that_wait(cudaStream_t stream) {
  {
    Held held(stream, true);
    cells[0] = 5, cells[1] = 0;
    CUDA(cudaMemcpyAsync(cells + 1, cells, 4, cudaMemcpyHostToHost, stream));
    EXPECT(cells[1], 5);
  }
  {
    Held held(0, true);
    CUDA(cudaMemset(cells, 0, 4));
    EXPECT(Held::is_over(), true);
  }
  CUDA(cudaSetDeviceFlags(cudaDeviceSyncMemops));
  for (int copies = 0; copies < 2; copies++) {
    Held held(0, true);
    CUDA(copies ? cudaMemcpy(buffer, buffer + 1, 4, cudaMemcpyDeviceToDevice) : cudaMemset(buffer, 0, 4));
    EXPECT(Held::is_over(), true);
  }
  CUDA(cudaSetDeviceFlags(0));
}

static void calls_that_do_not(cudaStream_t stream) {
  int *pooled, seven = 7;
  cudaTextureObject_t texture;
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  cudaTextureDesc sampling = {};
  resource.res.linear = {buffer, cudaCreateChannelDesc<int>(), 16};
  CUDA(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  CUDA(cudaMallocAsync(&pooled, 4 << 20, stream) | cudaMemcpy(buffer, &seven, 4, cudaMemcpyHostToDevice));
  fetch<<<1, 1>>>(texture, cells + 1);
  FINISH();
  {
    Held held(stream, false);
    CUDA(cudaMemset(buffer + 1, 0, 4) | cudaMemcpy(buffer + 2, buffer + 3, 4, cudaMemcpyDeviceToDevice));
    CUDA(cudaFree(pooled));
    fetch<<<1, 1, 0, stream>>>(texture, cells);
    CUDA(cudaDestroyTextureObject(texture));
  }
  EXPECT(cells[0], 7);
}

static void a_prefetch_orders_blocking_streams(cudaStream_t stream) {
  Managed<char> managed(4096);
  cudaStream_t other;
  CUDA(cudaStreamCreate(&other));
  Held held(stream, false);
#if CUDART_VERSION >= 13000
  CUDA(cudaMemPrefetchAsync(managed.data, 4096, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0, 0));
#else
  CUDA(cudaMemPrefetchAsync(managed.data, 4096, 0, 0));
#endif
  set<<<1, 1, 0, other>>>(cells, 1);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT(cudaStreamQuery(other), cudaErrorNotReady);
}

static void events_of_a_launch(cudaStream_t stream) {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeLaunchCompletionEvent};
  cudaLaunchConfig_t launch = {1, 1, 0, stream, &attribute, 1};
  CUDA(cudaEventCreate(&attribute.val.launchCompletionEvent.event));
  *cells = 0;
  INVALID(cudaLaunchKernelEx(&launch, set, cells, 1));
  FINISH();
  EXPECT(*cells, 0);
}

static void another_device(cudaStream_t stream) {
  int can = 0;
  cudaPointerAttributes attributes;
  if (cudaDeviceCanAccessPeer(&can, 1, 0) || !can) return (void)cudaGetLastError();
  CUDA(cudaSetDevice(1));
  set<<<1, 1, 0, stream>>>(cells, 1);
  EXPECT(cudaGetLastError(), cudaErrorInvalidResourceHandle);
  CUDA(cudaPointerGetAttributes(&attributes, buffer));
  EXPECT(attributes.device == 0 && attributes.devicePointer == nullptr, true);
  CUDA(cudaDeviceEnablePeerAccess(0, 0) | cudaPointerGetAttributes(&attributes, buffer));
  EXPECT(attributes.devicePointer, buffer);
  CUDA(cudaSetDevice(0));
}

int main() {
  cudaStream_t stream;
  CUDA(cudaStreamCreate(&stream) | cudaMallocHost(&flag, 4) | cudaMallocHost(&cells, 64) | cudaMalloc(&buffer, 4096));
  set<<<1, 1>>>(flag, 1); // Loading a kernel may wait for running ones, so all are loaded first.
  wait_for<<<1, 1>>>(flag);
  FINISH();
  nothing_to_do();
  ranges();
  products_that_overflow();
  directions_of_arrays();
  calls_that_wait(stream);
  calls_that_do_not(stream);
  a_prefetch_orders_blocking_streams(stream);
  events_of_a_launch(stream);
  another_device(stream);
  FINISH();
}
