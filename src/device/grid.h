// Checks a launch against the device's and the kernel's limits, and queues it.
#pragma once
#include "device/module.h"
#include "device/operation.h"

typedef struct GridShape {
  uint32_t grid_size[3], block_size[3];
  size_t dynamic_shared_bytes;
} GridShape;

// `arguments` points to each parameter's value. They are copied before this returns.
Status grid_launch(Kernel *kernel, const GridShape *shape, void *const *arguments, Stream *stream);

uint32_t kernel_max_threads(const Kernel *kernel);
uint32_t kernel_max_dynamic_shared_bytes(const Kernel *kernel);

// How many such blocks one multiprocessor holds at once: 0 if they cannot be launched.
uint32_t kernel_occupancy(const Kernel *kernel, uint32_t threads, size_t dynamic_shared_bytes);
