// Allocating and freeing memory.
#include "api/driver.h"

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  DRIVER_IN_CONTEXT;
  REQUIRE_VALID(size);
  return cudaMalloc((void **)address, size);
}

CUresult cuMemAllocPitch(CUdeviceptr *address, size_t *pitch, size_t width, size_t height, unsigned element_bytes) {
  DRIVER_IN_CONTEXT;
  REQUIRE_VALID(width && height && (element_bytes == 4 || element_bytes == 8 || element_bytes == 16));
  return cudaMallocPitch((void **)address, pitch, width, height);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
  DRIVER_IN_CONTEXT;
  REQUIRE_VALID(size);
  return cudaMallocManaged((void **)address, size, flags);
}

// The memory knows its context, so the thread needs none: a garbage collector's seldom has one.
CUresult cuMemFree(CUdeviceptr address) {
  DRIVER_AFTER_INIT;
  return address ? cudaFree((void *)address) : cudaSuccess;
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags) {
  DRIVER_IN_CONTEXT;
  return cudaHostAlloc(pointer, size, flags);
}

CUresult cuMemAllocHost(void **pointer, size_t size) { return cuMemHostAlloc(pointer, size, 0); }

CUresult cuMemFreeHost(void *pointer) {
  DRIVER_AFTER_INIT;
  return pointer ? cudaFreeHost(pointer) : cudaSuccess;
}

CUresult cuMemHostRegister(void *pointer, size_t size, unsigned flags) {
  DRIVER_IN_CONTEXT;
  return cudaHostRegister(pointer, size, flags);
}

// This one had no 32-bit argument.
#undef cuMemHostRegister
DRIVER_ALIAS(cuMemHostRegister, cuMemHostRegister_v2);

CUresult cuMemHostUnregister(void *pointer) {
  DRIVER_AFTER_INIT;
  return cudaHostUnregister(pointer);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *pointer, unsigned flags) {
  DRIVER_IN_CONTEXT;
  return cudaHostGetDevicePointer((void **)address, pointer, flags);
}

CUresult cuMemHostGetFlags(unsigned *flags, void *pointer) {
  DRIVER_IN_CONTEXT;
  return cudaHostGetFlags(flags, pointer);
}

CUresult cuMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  DRIVER_IN_CONTEXT;
  return cudaMemGetInfo(free_bytes, total_bytes);
}
