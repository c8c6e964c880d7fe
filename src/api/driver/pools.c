// Stream-ordered allocation, and sharing buffers and pools between processes.
#include <string.h>

#include "api/driver/forward.h"

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream) {
  DRIVER_IN_STREAM(stream);
  return cudaMallocAsync((void **)address, size, stream);
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream) {
  DRIVER_IN_STREAM(stream);
  return cudaMallocFromPoolAsync((void **)address, size, pool, stream);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  DRIVER_IN_STREAM(stream);
  return cudaFreeAsync((void *)address, stream);
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice ordinal) {
  DRIVER_AFTER_INIT;
  return cudaDeviceGetDefaultMemPool(pool, ordinal);
}

CUresult cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice ordinal) {
  DRIVER_AFTER_INIT;
  return cudaDeviceGetMemPool(pool, ordinal);
}

CUresult cuDeviceSetMemPool(CUdevice ordinal, CUmemoryPool pool) {
  DRIVER_AFTER_INIT;
  return cudaDeviceSetMemPool(ordinal, pool);
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type) {
  DRIVER_AFTER_INIT;
  return cudaMemGetDefaultMemPool(pool, (struct cudaMemLocation *)location, type);
}

CUresult cuMemGetMemPool(CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type) {
  DRIVER_AFTER_INIT;
  return cudaMemGetMemPool(pool, (struct cudaMemLocation *)location, type);
}

CUresult cuMemSetMemPool(CUmemLocation *location, CUmemAllocationType type, CUmemoryPool pool) {
  DRIVER_AFTER_INIT;
  return cudaMemSetMemPool((struct cudaMemLocation *)location, type, pool);
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  DRIVER_AFTER_INIT;
  return cudaMemPoolCreate(pool, (const struct cudaMemPoolProps *)properties);
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  DRIVER_AFTER_INIT;
  return cudaMemPoolDestroy(pool);
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t kept_bytes) {
  DRIVER_AFTER_INIT;
  return cudaMemPoolTrimTo(pool, kept_bytes);
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
  DRIVER_AFTER_INIT;
  return cudaMemPoolGetAttribute(pool, attribute, value);
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
  DRIVER_AFTER_INIT;
  return cudaMemPoolSetAttribute(pool, attribute, value);
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool pool, CUmemLocation *location) {
  DRIVER_AFTER_INIT;
  return cudaMemPoolGetAccess((enum cudaMemAccessFlags *)flags, pool, (struct cudaMemLocation *)location);
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc *grants, size_t count) {
  DRIVER_AFTER_INIT;
  return cudaMemPoolSetAccess(pool, (const struct cudaMemAccessDesc *)grants, count);
}

CUresult cuMemPoolExportToShareableHandle(void *file, CUmemoryPool pool, CUmemAllocationHandleType type,
                                          unsigned long long flags) {
  DRIVER_AFTER_INIT;
  return cudaMemPoolExportToShareableHandle(file, pool, type, flags != 0);
}

CUresult cuMemPoolImportFromShareableHandle(CUmemoryPool *pool, void *file, CUmemAllocationHandleType type,
                                            unsigned long long flags) {
  DRIVER_AFTER_INIT;
  return cudaMemPoolImportFromShareableHandle(pool, file, type, flags != 0);
}

CUresult cuMemPoolExportPointer(CUmemPoolPtrExportData *data, CUdeviceptr address) {
  DRIVER_AFTER_INIT;
  return cudaMemPoolExportPointer((struct cudaMemPoolPtrExportData *)data, (void *)address);
}

CUresult cuMemPoolImportPointer(CUdeviceptr *address, CUmemoryPool pool, CUmemPoolPtrExportData *data) {
  DRIVER_AFTER_INIT;
  return cudaMemPoolImportPointer((void **)address, pool, (struct cudaMemPoolPtrExportData *)data);
}

CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address) {
  DRIVER_IN_CONTEXT;
  return cudaIpcGetMemHandle((cudaIpcMemHandle_t *)handle, (void *)address);
}

CUresult cuIpcOpenMemHandle(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags) {
  DRIVER_IN_CONTEXT;
  cudaIpcMemHandle_t same;
  memcpy(&same, &handle, sizeof same);
  return cudaIpcOpenMemHandle((void **)address, same, flags);
}

#undef cuIpcOpenMemHandle
DRIVER_ALIAS(cuIpcOpenMemHandle, cuIpcOpenMemHandle_v2);

CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
  DRIVER_IN_CONTEXT;
  return cudaIpcCloseMemHandle((void *)address);
}

// clang-format off
PER_THREAD(cuMemAllocAsync, (CUdeviceptr *address, size_t size, CUstream stream), (address, size, stream))
PER_THREAD(cuMemAllocFromPoolAsync, (CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream), (address,
           size, pool, stream))
PER_THREAD(cuMemFreeAsync, (CUdeviceptr address, CUstream stream), (address, stream))
// clang-format on
