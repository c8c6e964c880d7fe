#include "device/grid.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "device/device.h"
#include "device/faults.h"
#include "device/memory.h"
#include "device/services.h"
#include "device/stream.h"

// Our frames are not a GPU's, so a limit that is enough there may not be here. Untouched stack costs nothing.
enum { RECURSIVE_STACK_BYTES = 64 << 10, STACK_LIMIT_FACTOR = 4 };

uint32_t kernel_max_threads(const Kernel *kernel) {
  const uint32_t *required = kernel->entry->required_block;
  uint64_t bound = required[0] ? (uint64_t)required[0] * required[1] * required[2] : kernel->entry->max_threads;
  return bound ? min_u64(bound, device.model.threads_per_block) : device.model.threads_per_block;
}

uint32_t kernel_max_dynamic_shared_bytes(const Kernel *kernel) {
  int asked = kernel->dynamic_shared_limit;
  uint32_t limit = device.model.shared_bytes_per_block;
  return asked >= 0 ? (uint32_t)asked : limit - min_u64(limit, kernel->code.ir->shared_bytes);
}

uint32_t kernel_occupancy(const Kernel *kernel, uint32_t threads, size_t dynamic_shared_bytes) {
  if (threads > kernel_max_threads(kernel) || dynamic_shared_bytes > kernel_max_dynamic_shared_bytes(kernel)) return 0;
  return model_resident_blocks(&device.model, threads, kernel->code.ir->shared_bytes + dynamic_shared_bytes);
}

static Status check_shape(const Kernel *kernel, const GridShape *shape, uint32_t *threads) {
  for (int axis = 0; axis < 3; axis++)
    if (shape->grid_size[axis] - 1 >= device.model.max_grid_size[axis] ||
        shape->block_size[axis] - 1 >= device.model.max_block_size[axis])
      return STATUS_INVALID_SHAPE;
  *threads = shape->block_size[0] * shape->block_size[1] * shape->block_size[2];
  if (*threads > device.model.threads_per_block) return STATUS_INVALID_SHAPE;
  const uint32_t *required = kernel->entry->required_block;
  if (*threads > kernel_max_threads(kernel) || shape->dynamic_shared_bytes > kernel_max_dynamic_shared_bytes(kernel) ||
      (required[0] && memcmp(required, shape->block_size, sizeof shape->block_size) != 0))
    return STATUS_INVALID_VALUE;
  return STATUS_OK;
}

static uint32_t stack_bytes(const IrModule *ir) {
  if (!ir->recursive) return align_up(ir->stack_bytes, 16);
  uint64_t extra = max_u64(RECURSIVE_STACK_BYTES, device.limits[LIMIT_STACK] * STACK_LIMIT_FACTOR);
  return min_u64(align_up(ir->stack_bytes + extra, 16), device.model.local_bytes_per_thread);
}

static uint8_t *room_for_parameters(Operation *operation, uint32_t size) {
  if (size <= sizeof operation->parameters) return operation->parameters;
  if (size > operation->spill_bytes) {
    free(operation->spill);
    operation->spill = aligned_alloc(CACHE_LINE_BYTES, align_up(size, CACHE_LINE_BYTES));
    operation->spill_bytes = operation->spill ? size : 0;
  }
  return operation->spill;
}

Status grid_launch(Kernel *kernel, const GridShape *shape, void *const *arguments, Stream *stream) {
  static atomic_uint launches;
  const IrModule *ir = kernel->code.ir;
  KernelRun run = {.launch = {.services = &device_services,
                              .symbols = kernel->symbols,
                              .dynamic_shared_bytes = shape->dynamic_shared_bytes,
                              .stack_bytes = stack_bytes(ir),
                              .multiprocessor_count = device.model.multiprocessors},
                   .shared_bytes = ir->shared_bytes + shape->dynamic_shared_bytes};
  TRY(check_shape(kernel, shape, &run.launch.threads));
  uint32_t argument_count = kernel->entry->parameters.count;
  if (!arguments && argument_count) return STATUS_INVALID_VALUE;
  run.residency = model_resident_blocks(&device.model, run.launch.threads, run.shared_bytes);
  if (!run.residency || ir->stack_bytes > device.model.local_bytes_per_thread) return STATUS_OUT_OF_RESOURCES;

  JitSpecialisation specialisation = {.huge_buffers = memory_has_huge_buffers(),
                                      .huge_grid = (uint64_t)shape->grid_size[0] * shape->block_size[0] > INT32_MAX};
  for (int axis = 0; axis < 3; axis++) {
    run.launch.grid_size[axis] = shape->grid_size[axis];
    run.launch.block_size[axis] = specialisation.block_size[axis] = shape->block_size[axis];
  }
  TRY(kernel_specialise(kernel, specialisation, &run.variant));
  variant_note_launch(run.variant);
  run.stats = variant_stats(run.variant);
  faults_claim_signals();

  Operation *operation = stream_append(stream, OPERATION_KERNEL);
  uint8_t *parameters = room_for_parameters(operation, kernel->entry->parameter_bytes);
  if (!parameters) {
    stream_cancel(stream);
    return STATUS_NO_MEMORY;
  }
  for (uint32_t i = 0; i < argument_count; i++) {
    PtxParameter parameter = kernel->entry->parameters.at[i];
    memcpy(parameters + parameter.offset, arguments[i], parameter.size);
  }
  run.launch.parameters = parameters;
  run.launch.number = ++launches;
  operation->kernel = run;
  operation->units = (uint64_t)shape->grid_size[0] * shape->grid_size[1] * shape->grid_size[2];
  stream_submit(stream);
  return STATUS_OK;
}
