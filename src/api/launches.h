// What the two APIs' launches, and the graphs' kernel nodes, share.
#pragma once
#include "api/api.h"
#include "device/grid.h"

enum { FEW_ARGUMENTS = 32 };

// A pointer to each parameter's value. It must not be moved.
typedef struct LaunchArguments {
  void **at;
  void **many, *few[FEW_ARGUMENTS];
} LaunchArguments;

// Takes either form of the driver's arguments. After success, `launch_release_arguments` must follow.
Status launch_arguments(const Kernel *kernel, void **pointers, void **extra, LaunchArguments *arguments);
void launch_release_arguments(LaunchArguments *arguments);

// These record their errors. `extra` is the driver's, or NULL.
cudaError_t launch_kernel(const void *function, const GridShape *shape, void **pointers, void **extra,
                          cudaStream_t handle);
cudaError_t launch_configured(const cudaLaunchConfig_t *launch, const void *function, void **pointers, void **extra);

// These need no context. Only the second lowers the kernel.
Status api_identify_kernel(const void *function, Kernel **kernel);
Status api_kernel_on_device(const void *function, int ordinal, Kernel **kernel);
