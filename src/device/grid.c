#include "device/grid.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/bits.h"
#include "device/capture.h"
#include "device/faults.h"
#include "device/memory.h"
#include "device/metering.h"
#include "device/services.h"
#include "device/texture.h"

// Our frames are not a GPU's, so a limit that is enough there may not be here. Untouched stack costs nothing.
enum { RECURSIVE_STACK_BYTES = 64 << 10, STACK_LIMIT_FACTOR = 4 };

// What the kernel's source allows.
static uint32_t declared_threads(const Kernel *kernel) {
  const uint32_t *required = kernel->entry->required_block;
  uint64_t bound = required[0] ? (uint64_t)required[0] * required[1] * required[2] : kernel->entry->max_threads;
  return bound ? min_u64(bound, device.model.threads_per_block) : device.model.threads_per_block;
}

uint32_t kernel_max_threads(const Kernel *kernel) {
  uint32_t threads = declared_threads(kernel);
  while (threads && !model_occupancy(&device.model, threads, 0, kernel->registers))
    threads = (threads - 1) / WARP_SIZE * WARP_SIZE;
  return threads;
}

uint32_t kernel_max_dynamic_shared_bytes(const Kernel *kernel, uint32_t ordinal) {
  int asked = kernel->attributes[ordinal].dynamic_shared_limit;
  uint32_t limit = device.model.shared_bytes_per_block;
  return asked >= 0 ? (uint32_t)asked : limit - min_u64(limit, kernel->form->code.ir->declared_shared_bytes);
}

uint32_t kernel_occupancy(const Kernel *kernel, uint32_t ordinal, uint32_t threads, size_t dynamic_shared_bytes) {
  if (threads > declared_threads(kernel) || dynamic_shared_bytes > kernel_max_dynamic_shared_bytes(kernel, ordinal))
    return 0;
  return model_occupancy(&device.model, threads, kernel->form->code.ir->declared_shared_bytes + dynamic_shared_bytes,
                         kernel->registers);
}

int kernel_attribute(const Kernel *kernel, uint32_t ordinal, KernelAttribute attribute) {
  switch (attribute) {
  case KERNEL_MAX_THREADS: return kernel_max_threads(kernel);
  case KERNEL_SHARED_BYTES: return kernel->form->code.ir->declared_shared_bytes;
  case KERNEL_CONSTANT_BYTES: return image_constant_bytes(kernel->ptx);
  case KERNEL_LOCAL_BYTES: return kernel->form->code.ir->stack_bytes;
  case KERNEL_REGISTERS: return kernel->registers;
  case KERNEL_PTX_TARGET: return kernel->ptx->target;
  case KERNEL_BINARY_TARGET: return device.model.capability;
  case KERNEL_MAX_DYNAMIC_SHARED_BYTES: return kernel_max_dynamic_shared_bytes(kernel, ordinal);
  case KERNEL_SHARED_CARVEOUT: return kernel->attributes[ordinal].shared_carveout;
  default: return 0;
  }
}

static Status check_shape(const Kernel *kernel, uint32_t ordinal, const GridShape *shape, uint32_t *threads) {
  for (int axis = 0; axis < 3; axis++)
    if (shape->grid_size[axis] - 1 >= device.model.max_grid_size[axis] ||
        shape->block_size[axis] - 1 >= device.model.max_block_size[axis])
      return STATUS_INVALID_SHAPE;
  *threads = shape->block_size[0] * shape->block_size[1] * shape->block_size[2];
  if (*threads > device.model.threads_per_block) return STATUS_INVALID_SHAPE;
  const uint32_t *required = kernel->entry->required_block;
  if (*threads > declared_threads(kernel) ||
      shape->dynamic_shared_bytes > kernel_max_dynamic_shared_bytes(kernel, ordinal) ||
      (required[0] && memcmp(required, shape->block_size, sizeof shape->block_size) != 0))
    return STATUS_INVALID_VALUE;
  return STATUS_OK;
}

static uint32_t stack_bytes(const IrModule *ir, const Context *context) {
  if (!ir->recursive) return align_up(ir->stack_bytes, 16);
  uint64_t extra = max_u64(RECURSIVE_STACK_BYTES, context->limits[LIMIT_STACK] * STACK_LIMIT_FACTOR);
  return min_u64(align_up(ir->stack_bytes + extra, 16), device.model.local_bytes_per_thread);
}

static uint64_t count_blocks(const uint32_t *size) { return (uint64_t)size[0] * size[1] * size[2]; }

Status grid_prepare(Kernel *kernel, const GridShape *shape, const Context *context, KernelRun *run) {
  uint32_t epoch = modules_epoch;
  KernelForm *form;
  TRY(kernel_form(kernel, &form));
  const IrModule *ir = form->code.ir;
  *run = (KernelRun){.launch = {.services = &device_services,
                                .textures = &device_textures,
                                .dynamic_shared_bytes = shape->dynamic_shared_bytes,
                                .stack_bytes = stack_bytes(ir, context),
                                .multiprocessor_count = device.model.multiprocessors},
                     .kernel = kernel,
                     .epoch = epoch,
                     .shared_bytes = ir->shared_bytes + shape->dynamic_shared_bytes,
                     .cooperative = shape->cooperative};
  const IrModule *measured = meter ? form->code.measurable->ir : NULL;
  if (measured) {
    run->launch.stack_bytes = max_u64(run->launch.stack_bytes, stack_bytes(measured, context));
    run->shared_bytes = max_u64(run->shared_bytes, measured->shared_bytes + shape->dynamic_shared_bytes);
  }
  if (kernel->context && kernel->context != context) return STATUS_INVALID_HANDLE;
  TRY(check_shape(kernel, context->ordinal, shape, &run->launch.threads));
  run->residency = kernel_occupancy(kernel, context->ordinal, run->launch.threads, shape->dynamic_shared_bytes);
  if (!run->residency || ir->stack_bytes > device.model.local_bytes_per_thread) return STATUS_OUT_OF_RESOURCES;
  if (shape->cooperative && count_blocks(shape->grid_size) > (uint64_t)run->residency * device.model.multiprocessors)
    return STATUS_GRID_TOO_LARGE;
  // The workers hold all the blocks that the model's multiprocessors would.
  run->residency *= (device.model.multiprocessors + device.settings.threads - 1) / device.settings.threads;

  JitSpecialisation specialisation = {.huge_buffers = memory_has_huge_buffers(),
                                      .huge_grid = (uint64_t)shape->grid_size[0] * shape->block_size[0] > INT32_MAX};
  for (int axis = 0; axis < 3; axis++) {
    run->launch.grid_size[axis] = shape->grid_size[axis];
    run->launch.block_size[axis] = specialisation.block_size[axis] = shape->block_size[axis];
  }
  TRY(kernel_symbols_in(kernel, form, context, &run->launch.symbols));
  TRY(kernel_specialise(kernel, form, specialisation, &run->variant));
  run->stats = variant_stats(run->variant);
  faults_claim_signals();
  return STATUS_OK;
}

static bool explain_sizes(const char *what, const uint32_t *sizes, const uint32_t *limits, char *text, size_t size) {
  for (int axis = 0; axis < 3; axis++) {
    if (!sizes[axis]) return snprintf(text, size, "its %s's size in %c is 0", what, 'x' + axis);
    if (sizes[axis] > limits[axis])
      return snprintf(text, size, "its %s's size in %c is %u, over the limit of %u", what, 'x' + axis, sizes[axis],
                      limits[axis]);
  }
  return false;
}

bool grid_explain(const Kernel *kernel, const GridShape *shape, uint32_t ordinal, char *text, size_t size) {
  const uint32_t *required = kernel->entry->required_block;
  uint64_t threads = count_blocks(shape->block_size), blocks = count_blocks(shape->grid_size);
  uint32_t most_threads = kernel_max_threads(kernel), most_shared = kernel_max_dynamic_shared_bytes(kernel, ordinal);
  if (threads > most_threads)
    return snprintf(text, size, "a block of %" PRIu64 " threads is over the limit of %u", threads, most_threads);
  if (explain_sizes("block", shape->block_size, device.model.max_block_size, text, size) ||
      explain_sizes("grid", shape->grid_size, device.model.max_grid_size, text, size))
    return true;
  if (required[0] && memcmp(required, shape->block_size, sizeof shape->block_size) != 0)
    return snprintf(text, size, "it requires blocks of (%u,%u,%u) threads", required[0], required[1], required[2]);
  if (shape->dynamic_shared_bytes > most_shared)
    return snprintf(text, size, "%zu bytes of dynamic shared memory are over the limit of %u",
                    shape->dynamic_shared_bytes, most_shared);
  uint64_t resident =
      (uint64_t)kernel_occupancy(kernel, ordinal, threads, shape->dynamic_shared_bytes) * device.model.multiprocessors;
  return shape->cooperative && blocks > resident &&
         snprintf(text, size, "a cooperative grid of %" PRIu64 " blocks is over the limit of %" PRIu64, blocks,
                  resident);
}

void grid_pack(const Kernel *kernel, void *const *arguments, uint8_t *parameters) {
  VEC_EACH (parameter, &kernel->entry->parameters)
    memcpy(parameters + parameter.offset, arguments[parameter_index], parameter.size);
}

uint8_t *grid_write(Operation *operation, const KernelRun *run, uint32_t parameter_bytes) {
  static atomic_uint launches;
  uint8_t *parameters = operation_parameters(operation, parameter_bytes);
  if (!parameters) return NULL;
  variant_note_launch(run->variant);
  operation->kind = OPERATION_KERNEL;
  operation->units = count_blocks(run->launch.grid_size);
  KernelRun *own = &operation->kernel;
  *own = *run;
  own->launch.parameters = parameters;
  own->launch.parameter_bytes = parameter_bytes;
  own->launch.number = ++launches;
  if (run->cooperative) own->launch.workspace = (uintptr_t)own->workspace;
  return parameters;
}

Status grid_launch(Kernel *kernel, const GridShape *shape, void *const *arguments, Stream *stream) {
  KernelRun run;
  TRY(grid_prepare(kernel, shape, stream->context, &run));
  for (uint32_t i = 0; i < kernel->entry->parameters.count; i++)
    if (!arguments || !arguments[i]) return STATUS_INVALID_VALUE;
  TRY(capture_check_submission(stream));
  if (stream->capture) return capture_kernel(stream, kernel, shape, arguments);
  uint8_t *parameters = grid_write(stream_append(stream, OPERATION_KERNEL), &run, kernel->entry->parameter_bytes);
  if (!parameters) {
    stream_cancel(stream);
    return STATUS_NO_MEMORY;
  }
  if (arguments) grid_pack(kernel, arguments, parameters);
  stream_submit(stream);
  return STATUS_OK;
}
