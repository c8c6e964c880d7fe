// Virtual memory, which only this API has.
#include "device/virtual.h"
#include "api/driver.h"
#include "api/memory.h"
#include "base/bits.h"

enum { COMPRESSIBLE_CAPABILITY = 80 };

static bool is_granular(uint64_t bits) { return !(bits % VIRTUAL_GRANULE_BYTES); }

static cudaError_t ordinal_at(const CUmemLocation *location, uint32_t *ordinal) {
  REQUIRE_VALID(location);
  return memory_ordinal_at((struct cudaMemLocation){location->type, location->id}, ordinal);
}

// Compression changes no result, so where a GPU would grant it, it is only remembered.
static cudaError_t describe(const CUmemAllocationProp *properties, Backing *backing) {
  CHECK(device_check_caller());
  REQUIRE_VALID(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED);
  TRY(ordinal_at(&properties->location, &backing->ordinal));
  backing->place = properties->location.type;
  backing->exportable = properties->requestedHandleTypes != CU_MEM_HANDLE_TYPE_NONE;
  backing->hints = device.model.capability >= COMPRESSIBLE_CAPABILITY ? properties->allocFlags.compressionType : 0;
  REQUIRE_VALID(backing->place != CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT &&
                properties->allocFlags.compressionType <= CU_MEM_ALLOCATION_COMP_GENERIC);
  REQUIRE_VALID(!backing->exportable || backing->place != CU_MEM_LOCATION_TYPE_HOST);
  return cudaSuccess;
}

static Status await_users(CUdeviceptr address) {
  TRY(device_check_caller());
  MemoryObject object = memory_find((void *)address);
  return object.kind == MEMORY_MAPPED ? memory_await_users(object) : STATUS_INVALID_VALUE;
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
  DRIVER_AFTER_INIT;
  CHECK(device_check_caller());
  REQUIRE_VALID(address && size && !((size | hint) % PAGE_BYTES) && (!alignment || is_power_of_two(alignment)) &&
                !flags);
  return api_finish(virtual_reserve(size, alignment, (char *)hint, (char **)address));
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
  DRIVER_AFTER_INIT;
  return api_finish(virtual_unreserve((char *)address, size));
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags option) {
  DRIVER_AFTER_INIT;
  TRY(describe(properties, &(Backing){0}));
  REQUIRE_VALID(granularity && option <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
  *granularity = VIRTUAL_GRANULE_BYTES;
  return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *properties,
                     unsigned long long flags) {
  DRIVER_AFTER_INIT;
  Backing backing = {.size = size};
  REQUIRE_VALID(handle && properties && size && is_granular(size) && !flags);
  TRY(describe(properties, &backing));
  if (backing.exportable) TRY(memory_check_handle_type(properties->requestedHandleTypes));
  if (properties->allocFlags.usage) return api_refuse("memory for sparse arrays or hardware decompression");
  Status status = virtual_create(backing, (Handle *)handle);
  return api_finish(status && stream_pools_make_room() ? virtual_create(backing, (Handle *)handle) : status);
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  DRIVER_AFTER_INIT;
  return api_finish(virtual_release(handle));
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *pointer) {
  DRIVER_AFTER_INIT;
  REQUIRE_VALID(handle);
  return api_finish(virtual_retain(pointer, (Handle *)handle));
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties, CUmemGenericAllocationHandle handle) {
  DRIVER_AFTER_INIT;
  Backing backing;
  REQUIRE_VALID(properties);
  CHECK(virtual_describe(handle, &backing));
  *properties = (CUmemAllocationProp){
      .type = CU_MEM_ALLOCATION_TYPE_PINNED,
      .requestedHandleTypes = backing.exportable ? CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR : CU_MEM_HANDLE_TYPE_NONE,
      .location = {backing.place, backing.ordinal == HOST_ORDINAL ? 0 : (int)backing.ordinal},
      .allocFlags.compressionType = (unsigned char)backing.hints};
  return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  DRIVER_AFTER_INIT;
  REQUIRE_VALID(is_granular(address | size | offset) && !flags);
  REQUIRE(!offset, CUDA_ERROR_NOT_SUPPORTED); // Nor does CUDA support one.
  return api_finish(virtual_map((char *)address, size, handle));
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
  DRIVER_AFTER_INIT;
  CHECK(await_users(address));
  return api_finish(virtual_unmap((char *)address, size));
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *grants, size_t count) {
  DRIVER_AFTER_INIT;
  Grants mask = 0, bits = 0;
  REQUIRE_VALID(count);
  TRY(memory_read_grants((const struct cudaMemAccessDesc *)grants, count, &mask, &bits));
  for (size_t i = 0; i < count; i++)
    REQUIRE_VALID(grants[i].location.type != CU_MEM_LOCATION_TYPE_HOST_NUMA ||
                  virtual_find((void *)address).backing.place == CU_MEM_LOCATION_TYPE_HOST_NUMA);
  if (mask != bits) CHECK(await_users(address));
  return api_finish(virtual_grant((char *)address, size, mask, bits));
}

CUresult cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location, CUdeviceptr address) {
  DRIVER_AFTER_INIT;
  uint32_t ordinal = 0;
  TRY(ordinal_at(location, &ordinal));
  VirtualAddress found = virtual_find((void *)address);
  REQUIRE_VALID(flags && found.backing.size);
  *flags = grants_get(found.grants, ordinal);
  return CUDA_SUCCESS;
}

CUresult cuMemExportToShareableHandle(void *file, CUmemGenericAllocationHandle handle, CUmemAllocationHandleType type,
                                      unsigned long long flags) {
  DRIVER_AFTER_INIT;
  REQUIRE_VALID(file && type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && !flags);
  return api_finish(virtual_export(handle, file));
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle, void *file,
                                        CUmemAllocationHandleType type) {
  DRIVER_AFTER_INIT;
  REQUIRE_VALID(handle);
  TRY(memory_check_handle_type(type));
  return api_finish(virtual_import((int)(intptr_t)file, (Handle *)handle));
}
