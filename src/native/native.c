#include "native/native.h"

#include <stdlib.h>

#include "base/bits.h"
#include "native/compiled.h"
#include "native/object.h"

typedef struct NativeProgram {
  Program program;
  MappedObject object;
  const CompiledKernel *kernel;
  uint32_t callee_value_bytes;
} NativeProgram;

static void step(Warp *warp, Group group) {
  const CompiledFunction *function = group.frame->function;
  function->points[group.point](warp, group.frame, group.mask);
}

static BlockStatus resume(Block *block) { return schedule_run(block, step); }

static BlockStatus start(Block *block) {
  const NativeProgram *native = (const NativeProgram *)block->launch->program;
  schedule_start(block, compiled_layout(native->kernel->functions), native->kernel->function_count > 1,
                 native->callee_value_bytes);
  return resume(block);
}

static size_t state_bytes(const Launch *launch) {
  const NativeProgram *native = (const NativeProgram *)launch->program;
  const CompiledKernel *kernel = native->kernel;
  if (kernel->run_block) return 0;
  return schedule_state_bytes(launch, kernel->functions->value_bytes, kernel->function_count > 1,
                              native->callee_value_bytes);
}

static const struct IrPlace *locate(const Block *block) { return block->position; }

static void destroy(Program *program) {
  object_unmap(((NativeProgram *)program)->object);
  free(program);
}

Program *native_load(const void *object, size_t size, Error *error) {
  MappedObject mapped;
  if (!object_map(object, size, COMPILED_KERNEL_SYMBOL, &mapped, error)) return NULL;
  NativeProgram *native = malloc(sizeof *native);
  if (!native) {
    object_unmap(mapped);
    error_set(error, ERROR_NO_MEMORY, "out of memory");
    return NULL;
  }
  const CompiledKernel *kernel = mapped.entry;
  *native = (NativeProgram){.object = mapped, .kernel = kernel};
  native->program = (Program){.start = kernel->run_block ? kernel->run_block : start,
                              .resume = kernel->run_block ? NULL : resume,
                              .state_bytes = state_bytes,
                              .destroy = destroy,
                              .locate = locate,
                              .code = mapped.start,
                              .code_bytes = mapped.size,
                              .form = kernel->form,
                              .slow_paths = kernel->slow_paths,
                              .slow_path_count = kernel->slow_path_count};
  for (uint32_t i = 1; i < kernel->function_count; i++)
    native->callee_value_bytes = (uint32_t)max_u64(native->callee_value_bytes, kernel->functions[i].value_bytes);
  return &native->program;
}
