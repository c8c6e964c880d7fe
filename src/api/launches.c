// Launching kernels, and questions about them. A cudaKernel_t is the address of the kernel's host stub.
#include <string.h>

#include "api/api.h"
#include "device/grid.h"

// A launch's arguments are evaluated between its push and its pop, and may launch kernels themselves.
enum { MAX_NESTED_LAUNCHES = 16 };

// A kernel has no registers to count here. With this many, they never limit occupancy.
enum { REPORTED_REGISTERS = 32 };

static _Thread_local struct Configurations {
  unsigned count;
  struct Configuration {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
  } at[MAX_NESTED_LAUNCHES];
} configurations;

EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  struct Configurations *stack = &configurations;
  if (stack->count == MAX_NESTED_LAUNCHES) return api_refuse("nesting more than 16 launches in each other's arguments");
  stack->at[stack->count++] = (struct Configuration){grid, block, shared_bytes, stream};
  return cudaSuccess;
}

EXPORT cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, cudaStream_t *stream) {
  struct Configurations *stack = &configurations;
  REQUIRE(stack->count, cudaErrorMissingConfiguration);
  struct Configuration top = stack->at[--stack->count];
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *stream = top.stream;
  return cudaSuccess;
}

// The stub keeps this handle for good, so any error is left for each launch to report.
EXPORT cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *function) {
  *kernel = (cudaKernel_t)function;
  return cudaSuccess;
}

static Status find_kernel(const void *function, Kernel **kernel) {
  TRY(context_enter());
  return module_find_kernel(function, kernel);
}

cudaError_t cudaGetKernel(cudaKernel_t *handle, const void *function) {
  Kernel *kernel;
  CHECK(find_kernel(function, &kernel));
  REQUIRE_VALID(handle);
  return __cudaGetKernel(handle, function);
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t handle) {
  Stream *stream;
  Kernel *kernel;
  CHECK(api_stream(handle, &stream));
  CHECK(module_find_kernel(function, &kernel));
  GridShape shape = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, false};
  return api_finish(grid_launch(kernel, &shape, arguments, stream));
}

static cudaError_t check_attribute(const cudaLaunchAttribute *attribute) {
  const uint3 *cluster = &attribute->val.clusterDim;
  switch (attribute->id) {
  case cudaLaunchAttributeCooperative:
    return attribute->val.cooperative ? api_refuse("cooperative launch") : cudaSuccess;
  case cudaLaunchAttributeClusterDimension:
    return cluster->x > 1 || cluster->y > 1 || cluster->z > 1 ? api_refuse("launching clusters") : cudaSuccess;
  case cudaLaunchAttributeProgrammaticEvent:
  case cudaLaunchAttributeLaunchCompletionEvent: return api_refuse("an event as a launch attribute");
  case cudaLaunchAttributeDeviceUpdatableKernelNode: return api_refuse("a device-updatable kernel node");
  default: return cudaSuccess; // The rest are hints.
  }
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *launch, const void *function, void **arguments) {
  REQUIRE_VALID(launch && (launch->attrs || !launch->numAttrs));
  for (unsigned i = 0; i < launch->numAttrs; i++) TRY(check_attribute(&launch->attrs[i]));
  return cudaLaunchKernel(function, launch->gridDim, launch->blockDim, arguments, launch->dynamicSmemBytes,
                          launch->stream);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function) {
  Kernel *kernel;
  CHECK(find_kernel(function, &kernel));
  REQUIRE_VALID(attributes);
  *attributes = (struct cudaFuncAttributes){
      .sharedSizeBytes = kernel->code.ir->shared_bytes,
      .localSizeBytes = kernel->code.ir->stack_bytes,
      .maxThreadsPerBlock = kernel_max_threads(kernel),
      .numRegs = REPORTED_REGISTERS,
      .ptxVersion = kernel->ptx->target,
      .binaryVersion = device.model.capability,
      .maxDynamicSharedSizeBytes = kernel_max_dynamic_shared_bytes(kernel),
      .preferredShmemCarveout = kernel->shared_carveout,
  };
  VEC_EACH (variable, &kernel->ptx->variables)
    if (variable.space == IR_SPACE_CONSTANT) attributes->constSizeBytes += variable.size;
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute, int value) {
  Kernel *kernel;
  CHECK(find_kernel(function, &kernel));
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    REQUIRE_VALID(value >= 0 && kernel->code.ir->shared_bytes + value <= device.model.shared_bytes_per_block_optin);
    kernel->dynamic_shared_limit = value;
  } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    REQUIRE_VALID(value >= -1 && value <= 100);
    kernel->shared_carveout = value;
  } else {
    REQUIRE_VALID(attribute >= cudaFuncAttributeClusterDimMustBeSet && attribute < cudaFuncAttributeMax);
    return api_refuse("launching clusters");
  }
  return cudaSuccess;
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
  CHECK(find_kernel(function, &kernel));
  REQUIRE_VALID(name);
  *name = kernel->name;
  return cudaSuccess;
}

cudaError_t cudaFuncGetParamInfo(const void *function, size_t index, size_t *offset, size_t *size) {
  Kernel *kernel;
  CHECK(find_kernel(function, &kernel));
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
  *blocks = kernel_occupancy(kernel, threads, shared_bytes);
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
  REQUIRE_VALID(shared_bytes && blocks > 0 && threads > 0 && kernel_occupancy(kernel, threads, 0) >= (uint32_t)blocks);
  size_t fits = 0, too_much = (size_t)kernel_max_dynamic_shared_bytes(kernel) + 1;
  while (too_much - fits > 1) {
    size_t middle = (fits + too_much) / 2;
    if (kernel_occupancy(kernel, threads, middle) >= (uint32_t)blocks) fits = middle;
    else too_much = middle;
  }
  *shared_bytes = fits;
  return cudaSuccess;
}

#define LAUNCH_PARAMETERS                                                                                              \
  (const void *function, dim3 grid, dim3 block, void **arguments, size_t shared_bytes, cudaStream_t stream)
#define LAUNCH_ARGUMENTS (function, grid, block, arguments, shared_bytes, stream)

// clang-format off
TWIN(__cudaLaunchKernel, LAUNCH_PARAMETERS, cudaLaunchKernel LAUNCH_ARGUMENTS)
PER_THREAD(cudaLaunchKernel, LAUNCH_PARAMETERS, LAUNCH_ARGUMENTS)
PER_THREAD(__cudaLaunchKernel, LAUNCH_PARAMETERS, LAUNCH_ARGUMENTS)
// clang-format on

EXPORT cudaError_t cudaLaunchKernelExC_ptsz(const cudaLaunchConfig_t *launch, const void *function, void **arguments) {
  REQUIRE_VALID(launch);
  cudaLaunchConfig_t own = *launch;
  own.stream = per_thread(own.stream);
  return cudaLaunchKernelExC(&own, function, arguments);
}

// The structure was shorter then.
EXPORT cudaError_t cudaFuncGetAttributes_until11(void *result, const void *function) {
  struct cudaFuncAttributes attributes;
  TRY(cudaFuncGetAttributes(&attributes, function));
  REQUIRE_VALID(result);
  memcpy(result, &attributes, offsetof(struct cudaFuncAttributes, clusterDimMustBeSet));
  return cudaSuccess;
}
