// Allocating and freeing memory, and questions about it.
#include "api/api.h"
#include "base/bits.h"
#include "device/memory.h"
#include "device/module.h"

static cudaError_t allocate(void **pointer, size_t size, MemoryKind kind, unsigned flags) {
  CHECK(context_enter());
  REQUIRE_VALID(pointer);
  *pointer = NULL;
  return size ? api_finish(memory_allocate(context_current(), kind, size, flags, pointer)) : cudaSuccess;
}

static bool is_start_of(const void *pointer, MemoryKind kinds) {
  MemoryObject object = memory_find(pointer);
  return (object.kind & kinds) && object.start == pointer;
}

static cudaError_t release(void *pointer, MemoryKind kinds, cudaError_t otherwise) {
  CHECK(context_enter());
  REQUIRE(is_start_of(pointer, kinds), otherwise);
  CHECK(context_synchronise(context_current()));
  REQUIRE(memory_release(pointer, kinds), otherwise);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t size) { return allocate(pointer, size, MEMORY_DEVICE, 0); }

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
  REQUIRE_VALID(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
  return allocate(pointer, size, MEMORY_MANAGED, flags);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  REQUIRE_VALID(pitch);
  size_t row = align_up(width, MEMORY_PITCH_ALIGNMENT), size;
  REQUIRE(row >= width && !__builtin_mul_overflow(row, height, &size), cudaErrorMemoryAllocation);
  TRY(cudaMalloc(pointer, row * height));
  *pitch = row;
  return cudaSuccess;
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *box, struct cudaExtent extent) {
  REQUIRE_VALID(box);
  size_t rows;
  REQUIRE(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
  *box = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
  return cudaMallocPitch(&box->ptr, &box->pitch, extent.width, rows);
}

cudaError_t cudaFree(void *pointer) {
  if (!pointer) return api_finish(context_enter());
  return release(pointer, MEMORY_DEVICE | MEMORY_MANAGED, cudaErrorInvalidValue);
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t handle) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  return cudaMalloc(pointer, size);
}

static void release_in_turn(const Call *call, Stream *stream) {
  (void)stream;
  memory_release(call->pointer, MEMORY_DOOMED);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t handle) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  if (!pointer) return cudaSuccess;
  REQUIRE_VALID(memory_doom(pointer, MEMORY_DEVICE).kind);
  stream_call(stream, OPERATION_ACTION, (Call){.run = release_in_turn, .pointer = pointer});
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
  REQUIRE_VALID(!(flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined)));
  return allocate(pointer, size, MEMORY_PINNED, flags);
}

cudaError_t cudaMallocHost(void **pointer, size_t size) { return cudaHostAlloc(pointer, size, cudaHostAllocDefault); }

cudaError_t cudaFreeHost(void *pointer) {
  return pointer ? release(pointer, MEMORY_PINNED, cudaErrorInvalidValue) : api_finish(context_enter());
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
  const unsigned known =
      cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory | cudaHostRegisterReadOnly;
  CHECK(context_enter());
  REQUIRE_VALID(pointer && size && size <= -(uintptr_t)pointer && !(flags & ~known));
  return api_finish(memory_list((MemoryObject){pointer, size, MEMORY_REGISTERED, flags, .context = context_current()}));
}

cudaError_t cudaHostUnregister(void *pointer) {
  REQUIRE_VALID(pointer);
  return release(pointer, MEMORY_REGISTERED, cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags) {
  CHECK(context_enter());
  REQUIRE_VALID(on_device && !flags && (memory_find(on_host).kind & (MEMORY_ANY_HOST | MEMORY_ANY_MANAGED)));
  *on_device = on_host;
  return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer) {
  CHECK(context_enter());
  MemoryObject object = memory_find(pointer);
  REQUIRE_VALID(flags && (object.kind & MEMORY_ANY_HOST));
  *flags = object.flags | cudaHostAllocMapped; // Addressing is unified, so all of it is mapped.
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  CHECK(context_enter());
  if (free_bytes) *free_bytes = memory_free_bytes(context_current()->ordinal);
  if (total_bytes) *total_bytes = device.model.memory_bytes;
  return cudaSuccess;
}

// Leaves `reserved` alone, since the structure ended before it until CUDA 13.
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer) {
  CHECK(context_enter());
  REQUIRE_VALID(attributes);
  MemoryKind kind = memory_find(pointer).kind;
  attributes->type = kind & MEMORY_DEVICE_ONLY   ? cudaMemoryTypeDevice
                     : kind & MEMORY_ANY_MANAGED ? cudaMemoryTypeManaged
                     : kind & MEMORY_ANY_HOST    ? cudaMemoryTypeHost
                                                 : cudaMemoryTypeUnregistered;
  attributes->device = kind ? 0 : cudaInvalidDeviceId;
  attributes->devicePointer = kind ? (void *)pointer : NULL;
  attributes->hostPointer = kind & MEMORY_DEVICE_ONLY ? NULL : (void *)pointer;
  return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol) {
  size_t size;
  CHECK(context_enter());
  REQUIRE_VALID(address);
  return api_finish(module_find_variable(symbol, address, &size));
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
  void *address;
  CHECK(context_enter());
  REQUIRE_VALID(size);
  return api_finish(module_find_variable(symbol, &address, size));
}

// Managed memory is always where both sides want it, so hints about it need only be valid.
static cudaError_t check_managed(const void *pointer, size_t size) {
  CHECK(context_enter());
  MemoryObject object = memory_find(pointer);
  REQUIRE_VALID((object.kind & MEMORY_ANY_MANAGED) && memory_holds(object, pointer, size));
  return cudaSuccess;
}

static cudaError_t check_location(struct cudaMemLocation location) {
  REQUIRE_VALID(location.type >= cudaMemLocationTypeDevice && location.type <= cudaMemLocationTypeHostNumaCurrent);
  REQUIRE(location.type != cudaMemLocationTypeDevice || location.id == 0, cudaErrorInvalidDevice);
  return cudaSuccess;
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, struct cudaMemLocation location, unsigned flags,
                                 cudaStream_t handle) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(size && !flags);
  TRY(check_managed(pointer, size));
  return check_location(location);
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location) {
  REQUIRE_VALID(size && advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy);
  TRY(check_managed(pointer, size));
  bool names_location = advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
  return names_location ? check_location(location) : cudaSuccess;
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void *pointer, size_t size, unsigned flags) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle);
  return check_managed(pointer, size);
}

#define PREFETCH_PARAMETERS                                                                                            \
  (const void *pointer, size_t size, struct cudaMemLocation location, unsigned flags, cudaStream_t stream)
#define PREFETCH_ARGUMENTS (pointer, size, location, flags, stream)

static struct cudaMemLocation location_of(int ordinal) {
  return (struct cudaMemLocation){ordinal == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
                                  ordinal};
}

// clang-format off
TWIN(cudaMemPrefetchAsync_v2, PREFETCH_PARAMETERS, cudaMemPrefetchAsync PREFETCH_ARGUMENTS)
TWIN(cudaMemAdvise_v2, (const void *pointer, size_t size, enum cudaMemoryAdvise advice, struct cudaMemLocation location),
     cudaMemAdvise(pointer, size, advice, location))
TWIN(cudaMemAdvise_until12, (const void *pointer, size_t size, enum cudaMemoryAdvise advice, int ordinal),
     cudaMemAdvise(pointer, size, advice, location_of(ordinal)))
TWIN(cudaMemPrefetchAsync_until12, (const void *pointer, size_t size, int ordinal, cudaStream_t stream),
     cudaMemPrefetchAsync(pointer, size, location_of(ordinal), 0, stream))
TWIN(cudaMemPrefetchAsync_ptsz_until12, (const void *pointer, size_t size, int ordinal, cudaStream_t stream),
     cudaMemPrefetchAsync_until12(pointer, size, ordinal, per_thread(stream)))
PER_THREAD(cudaMemPrefetchAsync, PREFETCH_PARAMETERS, PREFETCH_ARGUMENTS)
PER_THREAD(cudaMemPrefetchAsync_v2, PREFETCH_PARAMETERS, PREFETCH_ARGUMENTS)
PER_THREAD(cudaMallocAsync, (void **pointer, size_t size, cudaStream_t stream), (pointer, size, stream))
PER_THREAD(cudaFreeAsync, (void *pointer, cudaStream_t stream), (pointer, stream))
PER_THREAD(cudaStreamAttachMemAsync, (cudaStream_t stream, void *pointer, size_t size, unsigned flags),
           (stream, pointer, size, flags))
// clang-format on
