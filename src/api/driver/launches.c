// Launching kernels.
#include "api/launches.h"

#include <stdlib.h>
#include <string.h>

#include "api/driver/forward.h"

#define LAUNCH_PARAMETERS                                                                                              \
  CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,          \
      unsigned block_z, unsigned shared_bytes, CUstream stream, void **arguments
#define LAUNCH_ARGUMENTS function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, arguments

CUresult cuLaunchKernel(LAUNCH_PARAMETERS, void **extra) {
  DRIVER_IN_STREAM(stream);
  GridShape shape = {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, false};
  return launch_kernel(function, &shape, arguments, extra, stream);
}

CUresult cuLaunchCooperativeKernel(LAUNCH_PARAMETERS) {
  DRIVER_IN_STREAM(stream);
  GridShape shape = {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, true};
  return launch_kernel(function, &shape, arguments, NULL, stream);
}

// clang-format off
PER_THREAD(cuLaunchKernel, (LAUNCH_PARAMETERS, void **extra), (LAUNCH_ARGUMENTS, extra))
PER_THREAD(cuLaunchCooperativeKernel, (LAUNCH_PARAMETERS), (LAUNCH_ARGUMENTS))
// clang-format on

// The two APIs' attributes have one layout.
CUresult cuLaunchKernelEx(const CUlaunchConfig *launch, CUfunction function, void **arguments, void **extra) {
  DRIVER_IN_STREAM(launch ? launch->hStream : NULL);
  REQUIRE_VALID(launch);
  cudaLaunchConfig_t own = {{launch->gridDimX, launch->gridDimY, launch->gridDimZ},
                            {launch->blockDimX, launch->blockDimY, launch->blockDimZ},
                            launch->sharedMemBytes,
                            launch->hStream,
                            (cudaLaunchAttribute *)launch->attrs,
                            launch->numAttrs};
  return launch_configured(&own, function, arguments, extra);
}

EXPORT CUresult cuLaunchKernelEx_ptsz(const CUlaunchConfig *launch, CUfunction function, void **arguments,
                                      void **extra) {
  if (!launch) return cuLaunchKernelEx(launch, function, arguments, extra);
  CUlaunchConfig own = *launch;
  own.hStream = per_thread(own.hStream);
  return cuLaunchKernelEx(&own, function, arguments, extra);
}

// Before CUDA 4, a launch was put together in the function, one call at a time.
enum { MAX_PARAMETER_BYTES = 32764 };

typedef struct StagedLaunch {
  GridShape shape;
  size_t size;
  char parameters[MAX_PARAMETER_BYTES];
} StagedLaunch;

static Status find_staged(CUfunction function, StagedLaunch **staged) {
  Kernel *kernel;
  TRY(api_identify_kernel(function, &kernel));
  if (kernel->context && kernel->context != context_current()) return STATUS_INVALID_HANDLE;
  if (!kernel->staged) kernel->staged = calloc(1, sizeof *kernel->staged);
  *staged = kernel->staged;
  return *staged ? STATUS_OK : STATUS_NO_MEMORY;
}

#define STAGING(staged)                                                                                                \
  DRIVER_IN_CONTEXT;                                                                                                   \
  StagedLaunch *staged;                                                                                                \
  CHECK(find_staged(function, &(staged)))

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
  STAGING(staged);
  uint32_t size[] = {x, y, z};
  for (int axis = 0; axis < 3; axis++) REQUIRE_VALID(size[axis] - 1 < device.model.max_block_size[axis]);
  memcpy(staged->shape.block_size, size, sizeof size);
  return CUDA_SUCCESS;
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
  STAGING(staged);
  staged->shape.dynamic_shared_bytes = bytes;
  return CUDA_SUCCESS;
}

CUresult cuParamSetSize(CUfunction function, unsigned bytes) {
  STAGING(staged);
  REQUIRE_VALID(bytes <= MAX_PARAMETER_BYTES);
  staged->size = bytes;
  return CUDA_SUCCESS;
}

CUresult cuParamSetv(CUfunction function, int offset, void *value, unsigned bytes) {
  STAGING(staged);
  REQUIRE_VALID((value || !bytes) && offset >= 0 && (uint64_t)offset + bytes <= MAX_PARAMETER_BYTES);
  if (bytes) memcpy(staged->parameters + offset, value, bytes);
  return CUDA_SUCCESS;
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
  STAGING(staged);
  GridShape shape = staged->shape;
  memcpy(shape.grid_size, (uint32_t[]){width, height, 1}, sizeof shape.grid_size);
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, staged->parameters, CU_LAUNCH_PARAM_BUFFER_SIZE, &staged->size,
                   CU_LAUNCH_PARAM_END};
  return launch_kernel(function, &shape, NULL, extra, stream);
}

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  return cuLaunchGridAsync(function, width, height, NULL);
}

CUresult cuLaunch(CUfunction function) { return cuLaunchGrid(function, 1, 1); }
