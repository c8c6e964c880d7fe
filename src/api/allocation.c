// Allocating and freeing memory, and questions about it.
#include "api/memory.h"
#include "base/bits.h"
#include "device/capture.h"
#include "device/module.h"
#include "device/tool.h"
#include "device/trailing.h"
#include "device/virtual.h"

bool memory_is_hosts(const void *start, size_t size, bool writes) {
  return !host_lacks_memory(start, 1, writes) && !host_lacks_memory((const char *)start + (size - 1), 1, writes);
}

void memory_make_room(void) {
  trailing_finish(context_current());
  stream_pools_make_room();
}

static cudaError_t allocate(void **pointer, size_t size, MemoryKind kind, unsigned flags) {
  CHECK(context_enter());
  REQUIRE_VALID(pointer);
  *pointer = NULL;
  CHECK(capture_check_unsafe_call());
  if (!size) return cudaSuccess;
  if (!memory_allocate(context_current(), kind, size, flags, pointer)) return cudaSuccess;
  memory_make_room();
  return api_finish(memory_allocate(context_current(), kind, size, flags, pointer));
}

static bool can_reach(const Context *context, MemoryObject object) {
  return context == object.context || context == context_current() || !(object.kind & MEMORY_DEVICE_ONLY) ||
         object.kind == MEMORY_MAPPED || (context->peers >> object.context->ordinal & 1) ||
         (object.copiers >> context->ordinal & 1);
}

Status memory_await_users(MemoryObject object) {
  for (uint32_t i = 0; i < streams.count; i++) {
    Milestone end = {stream_at(i), stream_at(i)->submitted};
    if (end.count && (tool || !milestone_is_past(end)) && can_reach(end.stream->context, object))
      milestone_synchronise(end);
  }
  output_flush();
  return context_current() ? context_current()->failure : STATUS_OK;
}

cudaError_t memory_refuse_free(const void *pointer, MemoryKind kinds) {
  if (kinds == MEMORY_REGISTERED) return api_record(cudaErrorHostMemoryNotRegistered);
  if (tool) tool->bad_free(pointer, kinds);
  return api_record(cudaErrorInvalidValue);
}

// It gives the thread no context, since the object has one.
static cudaError_t release(void *pointer, MemoryKind kinds) {
  CHECK(context_current() ? context_enter() : device_check_caller());
  MemoryObject object = memory_find(pointer);
  if (object.pool && kinds & MEMORY_DEVICE) kinds |= MEMORY_PINNED; // A pool on the host is freed like any other.
  if (!(object.kind & kinds) || object.start != pointer || (object.kind == MEMORY_IMPORTED && !object.pool))
    return memory_refuse_free(pointer, kinds);
  CHECK(capture_check_unsafe_call());
  // CUDA does not wait for a pool's memory, and there a late access meets pages that are still mapped.
  Stream *later = object.pool && object.kind == MEMORY_DEVICE ? trailing_stream(object.context) : NULL;
  if (!later) CHECK(memory_await_users(object));
  if (object.pool) return memory_free_pooled(pointer, later);
  bool released = object.kind == MEMORY_GRAPH ? graph_release_allocation(pointer) : memory_release(pointer, kinds);
  return released ? cudaSuccess : memory_refuse_free(pointer, kinds);
}

cudaError_t cudaMalloc(void **pointer, size_t size) { return allocate(pointer, size, MEMORY_DEVICE, 0); }

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
  REQUIRE_VALID(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
  return allocate(pointer, size, MEMORY_MANAGED, flags);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  size_t row = align_up(width, MEMORY_PITCH_ALIGNMENT), size;
  REQUIRE_VALID(pitch && row >= width);
  REQUIRE(!__builtin_mul_overflow(row, height, &size), cudaErrorMemoryAllocation);
  TRY(cudaMalloc(pointer, size));
  *pitch = row;
  return cudaSuccess;
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *box, struct cudaExtent extent) {
  REQUIRE_VALID(box);
  size_t rows;
  if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) rows = SIZE_MAX;
  *box = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
  return cudaMallocPitch(&box->ptr, &box->pitch, extent.width, rows);
}

cudaError_t cudaFree(void *pointer) {
  if (!pointer) return api_finish(context_enter());
  return release(pointer, MEMORY_DEVICE | MEMORY_MANAGED | MEMORY_GRAPH | MEMORY_IMPORTED);
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
  REQUIRE_VALID(!(flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined)));
  return allocate(pointer, size, MEMORY_PINNED, flags);
}

cudaError_t cudaMallocHost(void **pointer, size_t size) { return cudaHostAlloc(pointer, size, cudaHostAllocDefault); }

cudaError_t cudaFreeHost(void *pointer) {
  return pointer ? release(pointer, MEMORY_PINNED) : api_finish(context_enter());
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
  const unsigned known =
      cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory | cudaHostRegisterReadOnly;
  CHECK(context_enter());
  REQUIRE_VALID(pointer && size && size <= -(uintptr_t)pointer && !(flags & ~known));
  REQUIRE_VALID((flags & cudaHostRegisterIoMemory) ||
                memory_is_hosts(pointer, size, !(flags & cudaHostRegisterReadOnly)));
  return api_finish(memory_list((MemoryObject){pointer, size, MEMORY_REGISTERED, flags, .context = context_current()}));
}

cudaError_t cudaHostUnregister(void *pointer) {
  REQUIRE_VALID(pointer);
  return release(pointer, MEMORY_REGISTERED);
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
  stream_pools_settle();
  if (free_bytes) *free_bytes = memory_free_bytes(context_current()->ordinal);
  if (total_bytes) *total_bytes = device.model.memory_bytes;
  return cudaSuccess;
}

enum cudaMemoryType memory_type_of(MemoryObject object) {
  if (object.kind == MEMORY_MAPPED && virtual_find(object.start).backing.ordinal == HOST_ORDINAL)
    return cudaMemoryTypeHost;
  return object.kind & MEMORY_DEVICE_ONLY   ? cudaMemoryTypeDevice
         : object.kind & MEMORY_ANY_MANAGED ? cudaMemoryTypeManaged
         : object.kind & MEMORY_ANY_HOST    ? cudaMemoryTypeHost
                                            : cudaMemoryTypeUnregistered;
}

// Access to pools and mappings is granted by other means.
static bool needs_peer_access(MemoryObject object) {
  const Context *context = context_current();
  return (object.kind & (MEMORY_DEVICE | MEMORY_VARIABLE)) && !object.pool &&
         object.context->ordinal != context->ordinal && !(context->peers >> object.context->ordinal & 1);
}

// Leaves `reserved` alone, since the structure ended before it until CUDA 13.
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer) {
  CHECK(context_enter());
  REQUIRE_VALID(attributes);
  MemoryObject object = memory_find(pointer);
  attributes->type = memory_type_of(object);
  attributes->device = object.kind ? (int)object.context->ordinal : cudaInvalidDeviceId;
  attributes->devicePointer = object.kind && !needs_peer_access(object) ? (void *)pointer : NULL;
  attributes->hostPointer = attributes->type == cudaMemoryTypeDevice ? NULL : (void *)pointer;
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
