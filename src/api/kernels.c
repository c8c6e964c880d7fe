// Questions about kernels, and their attributes. A cudaKernel_t is a kernel's handle, or the address of its host stub.
#include <string.h>

#include "api/launches.h"

static uint32_t current_ordinal(void) { return context_current()->ordinal; }

static Status find_kernel(const void *function, Kernel **kernel) {
  TRY(context_enter());
  return module_find_kernel(function, kernel);
}

Status api_identify_kernel(const void *function, Kernel **kernel) {
  TRY(device_check_caller());
  TRY(device_configure());
  return module_identify_kernel(function, kernel);
}

Status api_kernel_on_device(const void *function, int ordinal, Kernel **kernel) {
  TRY(api_identify_kernel(function, kernel));
  return (unsigned)ordinal < device.count ? module_find_kernel(function, kernel) : STATUS_INVALID_DEVICE;
}

cudaError_t cudaGetKernel(cudaKernel_t *handle, const void *function) {
  Kernel *kernel;
  CHECK(context_enter());
  CHECK(module_identify_kernel(function, &kernel));
  REQUIRE_VALID(handle);
  *handle = (cudaKernel_t)kernel_handle(kernel);
  return cudaSuccess;
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *handle, const void *function) {
  return cudaGetKernel((cudaKernel_t *)handle, function);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function) {
  Kernel *kernel;
  CHECK(find_kernel(function, &kernel));
  REQUIRE_VALID(attributes);
  uint32_t ordinal = current_ordinal();
  *attributes = (struct cudaFuncAttributes){
      .sharedSizeBytes = kernel_attribute(kernel, ordinal, KERNEL_SHARED_BYTES),
      .constSizeBytes = kernel_attribute(kernel, ordinal, KERNEL_CONSTANT_BYTES),
      .localSizeBytes = kernel_attribute(kernel, ordinal, KERNEL_LOCAL_BYTES),
      .maxThreadsPerBlock = kernel_attribute(kernel, ordinal, KERNEL_MAX_THREADS),
      .numRegs = kernel_attribute(kernel, ordinal, KERNEL_REGISTERS),
      .ptxVersion = kernel_attribute(kernel, ordinal, KERNEL_PTX_TARGET),
      .binaryVersion = kernel_attribute(kernel, ordinal, KERNEL_BINARY_TARGET),
      .maxDynamicSharedSizeBytes = kernel_attribute(kernel, ordinal, KERNEL_MAX_DYNAMIC_SHARED_BYTES),
      .preferredShmemCarveout = kernel_attribute(kernel, ordinal, KERNEL_SHARED_CARVEOUT),
  };
  return cudaSuccess;
}

// The structure was shorter then.
EXPORT cudaError_t cudaFuncGetAttributes_until11(void *result, const void *function) {
  struct cudaFuncAttributes attributes;
  TRY(cudaFuncGetAttributes(&attributes, function));
  REQUIRE_VALID(result);
  memcpy(result, &attributes, offsetof(struct cudaFuncAttributes, clusterDimMustBeSet));
  return cudaSuccess;
}

static cudaError_t set_attribute(const void *handle, enum cudaFuncAttribute attribute, int value, int ordinal,
                                 bool for_function) {
  Kernel *kernel;
  CHECK(api_kernel_on_device(handle, ordinal, &kernel));
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    REQUIRE_VALID(value >= 0 &&
                  kernel->form->code.ir->shared_bytes + value <= device.model.shared_bytes_per_block_optin);
    kernel_set_attribute(kernel, ordinal, SETTING_DYNAMIC_SHARED_LIMIT, value, for_function);
  } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    REQUIRE_VALID(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
    kernel_set_attribute(kernel, ordinal, SETTING_SHARED_CARVEOUT, value, for_function);
  } else {
    REQUIRE_VALID(attribute > cudaFuncAttributeClusterDimMustBeSet && attribute < cudaFuncAttributeMax);
    if (value) return api_refuse("launching clusters");
  }
  return cudaSuccess;
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t handle, enum cudaFuncAttribute attribute, int value,
                                            int ordinal) {
  return set_attribute(handle, attribute, value, ordinal, false);
}

cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute, int value) {
  CHECK(context_enter());
  return set_attribute(function, attribute, value, current_ordinal(), true);
}

cudaError_t cudaFuncSetCacheConfig(const void *function, enum cudaFuncCache preference) {
  Kernel *kernel;
  REQUIRE_VALID(preference <= cudaFuncCachePreferEqual);
  return api_finish(find_kernel(function, &kernel));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *function, enum cudaSharedMemConfig banks) {
  Kernel *kernel;
  REQUIRE_VALID(banks <= cudaSharedMemBankSizeEightByte);
  return api_finish(find_kernel(function, &kernel));
}

cudaError_t cudaFuncGetName(const char **name, const void *function) {
  Kernel *kernel;
  CHECK(api_identify_kernel(function, &kernel));
  REQUIRE_VALID(name);
  *name = kernel->name;
  return cudaSuccess;
}

cudaError_t cudaFuncGetParamInfo(const void *function, size_t index, size_t *offset, size_t *size) {
  Kernel *kernel;
  CHECK(api_identify_kernel(function, &kernel));
  REQUIRE_VALID(offset && index < kernel->entry->parameters.count);
  *offset = kernel->entry->parameters.at[index].offset;
  if (size) *size = kernel->entry->parameters.at[index].size;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *function, int threads,
                                                                   size_t shared_bytes, unsigned flags) {
  Kernel *kernel;
  CHECK(find_kernel(function, &kernel));
  REQUIRE_VALID(blocks && threads > 0 && !(flags & ~cudaOccupancyDisableCachingOverride));
  *blocks = kernel_occupancy(kernel, current_ordinal(), threads, shared_bytes);
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function, int threads,
                                                          size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes,
                                                                cudaOccupancyDefault);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, const void *function, int blocks,
                                                      int threads) {
  Kernel *kernel;
  CHECK(find_kernel(function, &kernel));
  REQUIRE_VALID(shared_bytes && blocks > 0 && threads > 0 &&
                kernel_occupancy(kernel, current_ordinal(), threads, 0) >= (uint32_t)blocks);
  size_t fits = 0, too_much = (size_t)kernel_max_dynamic_shared_bytes(kernel, current_ordinal()) + 1;
  while (too_much - fits > 1) {
    size_t middle = (fits + too_much) / 2;
    if (kernel_occupancy(kernel, current_ordinal(), threads, middle) >= (uint32_t)blocks) fits = middle;
    else too_much = middle;
  }
  *shared_bytes = fits;
  return cudaSuccess;
}
