// Launching kernels.
#include "api/launches.h"

#include <stdlib.h>

#include "cuda.h"
#include "device/event.h"
#include "device/tool.h"

// A launch's arguments are evaluated between its push and its pop, and may launch kernels themselves.
enum { MAX_NESTED_LAUNCHES = 16 };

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

static Status unpack(const Kernel *kernel, const void *buffer, size_t size, LaunchArguments *arguments) {
  const PtxKernel *entry = kernel->entry;
  uint32_t count = entry->parameters.count;
  if (count && (!buffer || size < VEC_LAST(&entry->parameters).offset + VEC_LAST(&entry->parameters).size))
    return STATUS_INVALID_VALUE;
  arguments->at = arguments->few;
  if (count > FEW_ARGUMENTS && !(arguments->at = arguments->many = (void **)calloc(count, sizeof(void *))))
    return STATUS_NO_MEMORY;
  VEC_EACH (parameter, &entry->parameters) arguments->at[parameter_index] = (char *)buffer + parameter.offset;
  return STATUS_OK;
}

Status launch_arguments(const Kernel *kernel, void **pointers, void **extra, LaunchArguments *arguments) {
  arguments->at = pointers;
  arguments->many = NULL;
  if (!extra) return STATUS_OK;
  const void *buffer = NULL;
  const size_t *size = NULL;
  for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
    else if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE) size = extra[1];
    else return STATUS_INVALID_VALUE;
  }
  return pointers ? STATUS_INVALID_VALUE : unpack(kernel, buffer, size ? *size : 0, arguments);
}

void launch_release_arguments(LaunchArguments *arguments) { free((void *)arguments->many); }

// `kernel` is NULL if it could not be had.
static cudaError_t finish_launch(Status status, const Kernel *kernel, const GridShape *shape) {
  if (status && tool) {
    char why[160];
    bool explained = kernel && grid_explain(kernel, shape, context_current()->ordinal, why, sizeof why);
    tool->launch_refused(kernel ? kernel->name : NULL, cudaGetErrorName(api_error(status)), explained ? why : NULL);
  }
  return api_finish(status);
}

cudaError_t launch_kernel(const void *function, const GridShape *shape, void **pointers, void **extra,
                          cudaStream_t handle) {
  Stream *stream;
  Kernel *kernel;
  LaunchArguments arguments;
  CHECK(api_stream(handle, &stream));
  Status status = module_find_kernel(function, &kernel);
  if (status) return finish_launch(status, NULL, shape);
  // The driver takes a launch to its stream's device, and so does a kernel's handle. A host's stub cannot leave its
  // own.
  if (stream->context->ordinal != context_current()->ordinal && function != kernel_handle(kernel) &&
      !context_driver_depth)
    return finish_launch(STATUS_INVALID_HANDLE, NULL, shape);
  if (!extra) return finish_launch(grid_launch(kernel, shape, pointers, stream), kernel, shape);
  CHECK(launch_arguments(kernel, pointers, extra, &arguments));
  status = grid_launch(kernel, shape, arguments.at, stream);
  launch_release_arguments(&arguments);
  return finish_launch(status, kernel, shape);
}

static GridShape shape_of(dim3 grid, dim3 block, size_t shared_bytes, bool cooperative) {
  return (GridShape){{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, cooperative};
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t handle) {
  GridShape shape = shape_of(grid, block, shared_bytes, false);
  return launch_kernel(function, &shape, arguments, NULL, handle);
}

cudaError_t cudaLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t handle) {
  GridShape shape = shape_of(grid, block, shared_bytes, true);
  return launch_kernel(function, &shape, arguments, NULL, handle);
}

static bool has_event(const cudaLaunchAttribute *attribute) {
  return attribute->id == cudaLaunchAttributeProgrammaticEvent ||
         attribute->id == cudaLaunchAttributeLaunchCompletionEvent;
}

static cudaError_t check_event(cudaEvent_t handle, cudaStream_t stream_handle) {
  Stream *stream;
  Event *event;
  CHECK(api_stream(stream_handle, &stream));
  CHECK(event_find((Handle)handle, &event));
  REQUIRE(event_context(event) == stream->context, cudaErrorInvalidResourceHandle);
  REQUIRE_VALID(event_kind(event) == EVENT_UNTIMED);
  return cudaSuccess;
}

static cudaError_t apply_attribute(const cudaLaunchAttribute *attribute, cudaStream_t stream, GridShape *shape) {
  const cudaLaunchAttributeValue *value = &attribute->val;
  if (has_event(attribute)) return check_event(value->programmaticEvent.event, stream);
  switch (attribute->id) {
  case cudaLaunchAttributeCooperative: shape->cooperative = value->cooperative; return cudaSuccess;
  case cudaLaunchAttributeClusterDimension:
    return (value->clusterDim.x | value->clusterDim.y | value->clusterDim.z) > 1 ? api_refuse("launching clusters")
                                                                                 : cudaSuccess;
  case cudaLaunchAttributeDeviceUpdatableKernelNode:
    return value->deviceUpdatableKernelNode.deviceUpdatable ? api_refuse("a device-updatable kernel node")
                                                            : cudaSuccess;
  default: return cudaSuccess; // The rest are hints.
  }
}

// A launch's events may come as late as the end of its kernel, and here they do.
cudaError_t launch_configured(const cudaLaunchConfig_t *launch, const void *function, void **pointers, void **extra) {
  REQUIRE_VALID(launch && (launch->attrs || !launch->numAttrs));
  GridShape shape = shape_of(launch->gridDim, launch->blockDim, launch->dynamicSmemBytes, false);
  for (unsigned i = 0; i < launch->numAttrs; i++) TRY(apply_attribute(&launch->attrs[i], launch->stream, &shape));
  TRY(launch_kernel(function, &shape, pointers, extra, launch->stream));
  for (unsigned i = 0; i < launch->numAttrs; i++)
    if (has_event(&launch->attrs[i]))
      TRY(cudaEventRecord(launch->attrs[i].val.programmaticEvent.event, launch->stream));
  return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *launch, const void *function, void **arguments) {
  return launch_configured(launch, function, arguments, NULL);
}

#define LAUNCH_PARAMETERS                                                                                              \
  (const void *function, dim3 grid, dim3 block, void **arguments, size_t shared_bytes, cudaStream_t stream)
#define LAUNCH_ARGUMENTS (function, grid, block, arguments, shared_bytes, stream)

// clang-format off
TWIN(__cudaLaunchKernel, LAUNCH_PARAMETERS, cudaLaunchKernel LAUNCH_ARGUMENTS)
PER_THREAD(cudaLaunchKernel, LAUNCH_PARAMETERS, LAUNCH_ARGUMENTS)
PER_THREAD(__cudaLaunchKernel, LAUNCH_PARAMETERS, LAUNCH_ARGUMENTS)
PER_THREAD(cudaLaunchCooperativeKernel, LAUNCH_PARAMETERS, LAUNCH_ARGUMENTS)
// clang-format on

EXPORT cudaError_t cudaLaunchKernelExC_ptsz(const cudaLaunchConfig_t *launch, const void *function, void **arguments) {
  REQUIRE_VALID(launch);
  cudaLaunchConfig_t own = *launch;
  own.stream = per_thread(own.stream);
  return cudaLaunchKernelExC(&own, function, arguments);
}
