// The driver's copies and fills.
#include "api/copies.h"

#include "api/driver/forward.h"

static CopyEnd on_device(CUdeviceptr address, size_t size) { return in_memory((void *)address, size); }

// A box in an array starts at an element.
static cudaError_t check_start(CopyEnd end) {
  size_t bytes = 1;
  TRY(copy_element_bytes(&(Copy){.to = end}, &bytes));
  REQUIRE_VALID(end.at.x % bytes == 0);
  return cudaSuccess;
}

// Between an array and the device's memory, or two arrays, whose elements must then be of one size.
static cudaError_t copy_elements(CopyEnd to, CopyEnd from, size_t size, Queueing queueing) {
  size_t bytes = 1;
  TRY(copy_element_bytes(&(Copy){.to = to, .from = from}, &bytes));
  REQUIRE_VALID(size % bytes == 0 && (uintptr_t)to.memory.ptr % bytes == 0);
  return copy_1d(to, from, size, cudaMemcpyDeviceToDevice, queueing);
}

static cudaError_t copy_3d(const CUDA_MEMCPY3D *parameters, Queueing queueing) {
  Copy copy;
  TRY(copy_of_driver(parameters, &copy));
  TRY(check_start(copy.to));
  TRY(check_start(copy.from));
  return copy_submit(&copy, queueing);
}

#define SIDE_2D(side)                                                                                                  \
  .side##XInBytes = copy->side##XInBytes, .side##Y = copy->side##Y, .side##MemoryType = copy->side##MemoryType,        \
  .side##Host = copy->side##Host, .side##Device = copy->side##Device, .side##Array = copy->side##Array,                \
  .side##Pitch = copy->side##Pitch
#define SIDE_3D(side)                                                                                                  \
  SIDE_2D(side), .side##Z = copy->side##Z, .side##LOD = copy->side##LOD, .side##Height = copy->side##Height

static cudaError_t copy_rectangle(const CUDA_MEMCPY2D *copy, Queueing queueing) {
  REQUIRE_VALID(copy);
  return copy_3d(&(CUDA_MEMCPY3D){SIDE_2D(src), SIDE_2D(dst), .WidthInBytes = copy->WidthInBytes,
                                  .Height = copy->Height, .Depth = 1},
                 queueing);
}

// Addresses are unified, so a peer's context may be left out.
static cudaError_t check_peer(CUcontext handle) {
  return handle ? api_finish(context_find((uintptr_t)handle, &(Context *){0})) : cudaSuccess;
}

static cudaError_t copy_peer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                             size_t size, Queueing queueing) {
  TRY(check_peer(to_context));
  TRY(check_peer(from_context));
  return copy_1d(on_device(to, size), on_device(from, size), size, cudaMemcpyDeviceToDevice, queueing);
}

static cudaError_t copy_3d_peer(const CUDA_MEMCPY3D_PEER *copy, Queueing queueing) {
  REQUIRE_VALID(copy);
  TRY(check_peer(copy->dstContext));
  TRY(check_peer(copy->srcContext));
  return copy_3d(&(CUDA_MEMCPY3D){SIDE_3D(src), SIDE_3D(dst), .WidthInBytes = copy->WidthInBytes,
                                  .Height = copy->Height, .Depth = copy->Depth},
                 queueing);
}

#define LIST(...) __VA_ARGS__
#define WAITING(name, parameters, function, arguments)                                                                 \
  FORWARD(IN_CONTEXT, name, parameters, function(LIST arguments, waiting_on(cudaStreamLegacy)))                        \
  FORWARD(IN_CONTEXT, name##_ptds, parameters, function(LIST arguments, waiting_on(cudaStreamPerThread)))
#define BOTH(name, queued_name, parameters, function, arguments)                                                       \
  WAITING(name, parameters, function, arguments)                                                                       \
  FORWARD_STREAM(queued_name, (LIST parameters, CUstream stream), function(LIST arguments, queued_on(stream)))

BOTH(cuMemcpy, cuMemcpyAsync, (CUdeviceptr to, CUdeviceptr from, size_t size), copy_1d,
     (on_device(to, size), on_device(from, size), size, cudaMemcpyDefault))
BOTH(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, (CUdeviceptr to, const void *from, size_t size), copy_1d,
     (on_device(to, size), in_memory(from, size), size, cudaMemcpyHostToDevice))
BOTH(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, (void *to, CUdeviceptr from, size_t size), copy_1d,
     (in_memory(to, size), on_device(from, size), size, cudaMemcpyDeviceToHost))
BOTH(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, (CUdeviceptr to, CUdeviceptr from, size_t size), copy_1d,
     (on_device(to, size), on_device(from, size), size, cudaMemcpyDeviceToDevice))
BOTH(cuMemcpyHtoA_v2, cuMemcpyHtoAAsync_v2, (CUarray to, size_t offset, const void *from, size_t size), copy_1d,
     (in_array(to, offset, 0), in_memory(from, size), size, cudaMemcpyHostToDevice))
BOTH(cuMemcpyAtoH_v2, cuMemcpyAtoHAsync_v2, (void *to, CUarray from, size_t offset, size_t size), copy_1d,
     (in_memory(to, size), in_array(from, offset, 0), size, cudaMemcpyDeviceToHost))
WAITING(cuMemcpyDtoA_v2, (CUarray to, size_t offset, CUdeviceptr from, size_t size), copy_elements,
        (in_array(to, offset, 0), on_device(from, size), size))
WAITING(cuMemcpyAtoD_v2, (CUdeviceptr to, CUarray from, size_t offset, size_t size), copy_elements,
        (on_device(to, size), in_array(from, offset, 0), size))
WAITING(cuMemcpyAtoA_v2, (CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size), copy_elements,
        (in_array(to, to_offset, 0), in_array(from, from_offset, 0), size))
BOTH(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, (const CUDA_MEMCPY2D *copy), copy_rectangle, (copy))
WAITING(cuMemcpy2DUnaligned_v2, (const CUDA_MEMCPY2D *copy), copy_rectangle, (copy))
BOTH(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, (const CUDA_MEMCPY3D *copy), copy_3d, (copy))
BOTH(cuMemcpyPeer, cuMemcpyPeerAsync,
     (CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size), copy_peer,
     (to, to_context, from, from_context, size))
BOTH(cuMemcpy3DPeer, cuMemcpy3DPeerAsync, (const CUDA_MEMCPY3D_PEER *copy), copy_3d_peer, (copy))

#define FILLS(bits, Element)                                                                                           \
  BOTH(cuMemsetD##bits##_v2, cuMemsetD##bits##Async, (CUdeviceptr to, Element value, size_t count), fill_2d,           \
       ((void *)to, 0, value, sizeof value, count, 1))                                                                 \
  BOTH(cuMemsetD2D##bits##_v2, cuMemsetD2D##bits##Async,                                                               \
       (CUdeviceptr to, size_t pitch, Element value, size_t width, size_t height), fill_2d,                            \
       ((void *)to, pitch, value, sizeof value, width, height))
FILLS(8, unsigned char)
FILLS(16, unsigned short)
FILLS(32, unsigned)

// A batch's structures are laid out as the runtime's. The names without a version are CUDA 12's.
#undef cuMemcpyBatchAsync
#undef cuMemcpy3DBatchAsync
#define RUNS                                                                                                           \
  CUdeviceptr *to, CUdeviceptr *from, size_t *sizes, size_t count, CUmemcpyAttributes *attributes,                     \
      size_t *first_copies, size_t attribute_count
#define COPY_RUNS(failed)                                                                                              \
  copy_batch((void *)to, (void *)from, sizes, count, (void *)attributes, first_copies, attribute_count, failed, stream)
#define BOXES size_t count, CUDA_MEMCPY3D_BATCH_OP *copies

// clang-format off
FORWARD_STREAM(cuMemcpyBatchAsync_v2, (RUNS, CUstream stream), COPY_RUNS(NULL))
FORWARD_STREAM(cuMemcpyBatchAsync, (RUNS, size_t *failed, CUstream stream), COPY_RUNS(failed))
FORWARD_STREAM(cuMemcpy3DBatchAsync_v2, (BOXES, unsigned long long flags, CUstream stream),
               copy_batch_3d(count, (void *)copies, NULL, flags, stream))
FORWARD_STREAM(cuMemcpy3DBatchAsync, (BOXES, size_t *failed, unsigned long long flags, CUstream stream),
               copy_batch_3d(count, (void *)copies, failed, flags, stream))
// clang-format on
