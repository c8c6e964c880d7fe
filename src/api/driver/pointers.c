// Questions about an address. Few need the thread to have a context.
#include <string.h>

#include "api/driver.h"
#include "api/memory.h"
#include "device/virtual.h"

typedef struct Answer {
  size_t size; // Zero if there is no such attribute.
  uint64_t value;
} Answer;

// CUDA does not say how wide these are. One byte overruns nothing, and suits any integer that starts as zero.
static Answer truth(bool value) { return (Answer){sizeof(bool), value}; }
static Answer narrow(uint32_t value) { return (Answer){sizeof value, value}; }
static Answer wide(uint64_t value) { return (Answer){sizeof value, value}; }

static Access access_to(MemoryObject object, const VirtualAddress *place) {
  if (!object.kind) return ACCESS_NONE;
  uint32_t ordinal = (context_current() ? context_current() : object.context)->ordinal;
  if (object.kind == MEMORY_MAPPED) return grants_get(place->grants, ordinal);
  if (object.pool) return grants_get(stream_pool_get(object.pool, POOL_GRANTS), ordinal);
  return object.kind == MEMORY_REGISTERED && (object.flags & CU_MEMHOSTREGISTER_READ_ONLY) ? ACCESS_READ : ACCESS_ALL;
}

static Answer answer(CUpointer_attribute attribute, CUdeviceptr address, MemoryObject object,
                     const VirtualAddress *place) {
  enum cudaMemoryType type = memory_type_of(object);
  bool has_context = object.kind && !object.pool && object.kind != MEMORY_MAPPED;
  bool exportable = place->backing.exportable || (object.pool && stream_pool_shape(object.pool)->token);
  switch (attribute) {
  case CU_POINTER_ATTRIBUTE_CONTEXT: return wide(has_context ? object.context->handled.handle : 0);
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: return narrow(type == cudaMemoryTypeManaged ? cudaMemoryTypeDevice : type);
  case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return wide(type ? address : 0);
  case CU_POINTER_ATTRIBUTE_HOST_POINTER: return wide(type && type != cudaMemoryTypeDevice ? address : 0);
  case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return narrow(object.synchronous);
  case CU_POINTER_ATTRIBUTE_BUFFER_ID: return wide(object.id);
  case CU_POINTER_ATTRIBUTE_IS_MANAGED: return narrow(type == cudaMemoryTypeManaged);
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    return narrow(object.kind ? object.context->ordinal : (uint32_t)cudaInvalidDeviceId);
  case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE: return truth(object.kind == MEMORY_DEVICE && !object.pool);
  case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    return wide((uintptr_t)(place->reserved_bytes ? place->reservation : object.start));
  case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return wide(place->reserved_bytes ? place->reserved_bytes : object.size);
  case CU_POINTER_ATTRIBUTE_MAPPED: return truth(object.kind);
  case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    return narrow(exportable ? CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR : 0);
  case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS: return narrow(access_to(object, place));
  case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return wide(object.pool ? stream_pool_handle(object.pool) : 0);
  case CU_POINTER_ATTRIBUTE_MAPPING_SIZE: return wide(object.size);
  case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR: return wide((uintptr_t)object.start);
  case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID: return wide(place->handle ? place->handle : object.id);
  case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
  case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE: return truth(false);
  default: return (Answer){0};
  }
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values, CUdeviceptr address) {
  DRIVER_AFTER_INIT;
  REQUIRE_VALID(count && attributes && values);
  MemoryObject object = memory_find((void *)address);
  VirtualAddress place = virtual_find((void *)address);
  for (unsigned i = 0; i < count; i++) {
    if (attributes[i] == CU_POINTER_ATTRIBUTE_P2P_TOKENS) return api_refuse("GPUDirect's tokens");
    Answer found = answer(attributes[i], address, object, &place);
    REQUIRE_VALID(found.size && values[i]);
    memcpy(values[i], &found.value, found.size);
  }
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  DRIVER_AFTER_INIT;
  enum cudaMemoryType type = memory_type_of(memory_find((void *)address));
  bool is_of_range = attribute >= CU_POINTER_ATTRIBUTE_RANGE_START_ADDR && attribute <= CU_POINTER_ATTRIBUTE_MAPPED;
  REQUIRE_VALID(type || (is_of_range && virtual_find((void *)address).reserved_bytes));
  if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_POINTER) TRY(driver_check_context(context_current()));
  REQUIRE_VALID(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || type != cudaMemoryTypeDevice);
  return cuPointerGetAttributes(1, &attribute, &value, address);
}

CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  DRIVER_AFTER_INIT;
  CHECK(device_check_caller());
  MemoryObject object = memory_find((void *)address);
  REQUIRE_VALID(value && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS && object.kind);
  bool wanted = *(const unsigned *)value;
  memory_set_synchronous((void *)address, wanted);
  return wanted && !object.synchronous ? api_finish(memory_await_users(object)) : CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *start, size_t *size, CUdeviceptr address) {
  DRIVER_IN_CONTEXT;
  MemoryObject object = memory_find((void *)address);
  REQUIRE(object.kind, CUDA_ERROR_NOT_FOUND);
  if (start) *start = (uintptr_t)object.start;
  if (size) *size = object.size;
  return CUDA_SUCCESS;
}
