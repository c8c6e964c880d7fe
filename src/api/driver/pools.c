// Stream-ordered allocation, and sharing buffers and pools between processes.
#include <string.h>

#include "api/driver/forward.h"

// clang-format off
FORWARD_STREAM(cuMemAllocAsync, (CUdeviceptr *address, size_t size, CUstream stream),
               cudaMallocAsync((void **)address, size, stream))
FORWARD_STREAM(cuMemAllocFromPoolAsync, (CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream),
               cudaMallocFromPoolAsync((void **)address, size, pool, stream))
FORWARD_STREAM(cuMemFreeAsync, (CUdeviceptr address, CUstream stream), cudaFreeAsync((void *)address, stream))
FORWARD(AFTER_INIT, cuDeviceGetDefaultMemPool, (CUmemoryPool *pool, CUdevice ordinal),
        cudaDeviceGetDefaultMemPool(pool, ordinal))
FORWARD(AFTER_INIT, cuDeviceGetMemPool, (CUmemoryPool *pool, CUdevice ordinal), cudaDeviceGetMemPool(pool, ordinal))
FORWARD(AFTER_INIT, cuDeviceSetMemPool, (CUdevice ordinal, CUmemoryPool pool), cudaDeviceSetMemPool(ordinal, pool))
FORWARD(AFTER_INIT, cuMemGetDefaultMemPool, (CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type),
        cudaMemGetDefaultMemPool(pool, (struct cudaMemLocation *)location, type))
FORWARD(AFTER_INIT, cuMemGetMemPool, (CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type),
        cudaMemGetMemPool(pool, (struct cudaMemLocation *)location, type))
FORWARD(AFTER_INIT, cuMemSetMemPool, (CUmemLocation *location, CUmemAllocationType type, CUmemoryPool pool),
        cudaMemSetMemPool((struct cudaMemLocation *)location, type, pool))
FORWARD(AFTER_INIT, cuMemPoolCreate, (CUmemoryPool *pool, const CUmemPoolProps *properties),
        cudaMemPoolCreate(pool, (const struct cudaMemPoolProps *)properties))
FORWARD(AFTER_INIT, cuMemPoolDestroy, (CUmemoryPool pool), cudaMemPoolDestroy(pool))
FORWARD(AFTER_INIT, cuMemPoolTrimTo, (CUmemoryPool pool, size_t kept_bytes), cudaMemPoolTrimTo(pool, kept_bytes))
FORWARD(AFTER_INIT, cuMemPoolGetAttribute, (CUmemoryPool pool, CUmemPool_attribute attribute, void *value),
        cudaMemPoolGetAttribute(pool, attribute, value))
FORWARD(AFTER_INIT, cuMemPoolSetAttribute, (CUmemoryPool pool, CUmemPool_attribute attribute, void *value),
        cudaMemPoolSetAttribute(pool, attribute, value))
FORWARD(AFTER_INIT, cuMemPoolGetAccess, (CUmemAccess_flags *flags, CUmemoryPool pool, CUmemLocation *location),
        cudaMemPoolGetAccess((enum cudaMemAccessFlags *)flags, pool, (struct cudaMemLocation *)location))
FORWARD(AFTER_INIT, cuMemPoolSetAccess, (CUmemoryPool pool, const CUmemAccessDesc *grants, size_t count),
        cudaMemPoolSetAccess(pool, (const struct cudaMemAccessDesc *)grants, count))
FORWARD(AFTER_INIT, cuMemPoolExportToShareableHandle, (void *file, CUmemoryPool pool, CUmemAllocationHandleType type,
         unsigned long long flags),
        cudaMemPoolExportToShareableHandle(file, pool, type, flags != 0))
FORWARD(AFTER_INIT, cuMemPoolImportFromShareableHandle, (CUmemoryPool *pool, void *file, CUmemAllocationHandleType type,
         unsigned long long flags),
        cudaMemPoolImportFromShareableHandle(pool, file, type, flags != 0))
FORWARD(AFTER_INIT, cuMemPoolExportPointer, (CUmemPoolPtrExportData *data, CUdeviceptr address),
        cudaMemPoolExportPointer((struct cudaMemPoolPtrExportData *)data, (void *)address))
FORWARD(AFTER_INIT, cuMemPoolImportPointer, (CUdeviceptr *address, CUmemoryPool pool, CUmemPoolPtrExportData *data),
        cudaMemPoolImportPointer((void **)address, pool, (struct cudaMemPoolPtrExportData *)data))
FORWARD(IN_CONTEXT, cuIpcGetMemHandle, (CUipcMemHandle *handle, CUdeviceptr address),
        cudaIpcGetMemHandle((cudaIpcMemHandle_t *)handle, (void *)address))
// clang-format on

CUresult cuIpcOpenMemHandle(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags) {
  DRIVER_IN_CONTEXT;
  cudaIpcMemHandle_t same;
  memcpy(&same, &handle, sizeof same);
  return cudaIpcOpenMemHandle((void **)address, same, flags);
}

#undef cuIpcOpenMemHandle
DRIVER_ALIAS(cuIpcOpenMemHandle, cuIpcOpenMemHandle_v2);

// clang-format off
FORWARD(IN_CONTEXT, cuIpcCloseMemHandle, (CUdeviceptr address), cudaIpcCloseMemHandle((void *)address))
// clang-format on
