#include "device/array.h"

#include "base/bits.h"
#include "device/memory.h"

static HandleTable arrays = {.lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(Array)};

static void forget(Context *context) {
  for (uint32_t i = 0; i < arrays.count; i++) {
    Array *array = (Array *)arrays.objects[i];
    if (array->handled.handle && array->context == context && !array->whole) array_destroy(array);
  }
}

static unsigned shrinking_axes(const ArrayShape *shape) { return shape->layered || shape->cubemap ? 2 : 3; }

uint32_t array_full_levels(const ArrayShape *shape) {
  uint32_t sizes = 0;
  for (unsigned axis = 0; axis < shrinking_axes(shape); axis++) sizes |= shape->size[axis];
  return bit_length(sizes);
}

static ArrayShape level_shape(ArrayShape shape, uint32_t level) {
  for (unsigned axis = 0; axis < shrinking_axes(&shape); axis++)
    if (shape.size[axis]) shape.size[axis] = (uint32_t)max_u64(shape.size[axis] >> level, 1);
  return shape;
}

static size_t level_bytes(ArrayShape shape) {
  return (size_t)texel_bytes(shape.format) * shape.size[0] * array_extent(&shape, 1) * array_extent(&shape, 2);
}

static Array *add(Context *context, ArrayShape shape, char *start, Array *whole) {
  Array *array = (Array *)handle_create(&arrays);
  if (!array) return NULL;
  size_t row_pitch = (size_t)texel_bytes(shape.format) * shape.size[0];
  array->whole = whole;
  array->level_count = 0;
  array->shape = shape;
  array->texels = (Pitched){start, row_pitch, row_pitch * array_extent(&shape, 1)};
  array->context = context;
  return array;
}

Status array_create(Context *context, const ArrayShape *shape, uint32_t level_count, Array **array) {
  static ContextOwner owner = {.forget = forget};
  context_add_owner(&owner);
  size_t size = level_bytes(*shape);
  for (uint32_t level = 1; level < level_count; level++) size += level_bytes(level_shape(*shape, level));
  void *texels;
  TRY(memory_allocate(context, MEMORY_ARRAY, size, 0, &texels));
  Array *whole = *array = add(context, *shape, texels, NULL);
  if (!whole) {
    memory_release(texels, MEMORY_ARRAY);
    return STATUS_NO_MEMORY;
  }
  for (char *start = texels; whole->level_count < level_count;) {
    Array *level = add(context, level_shape(*shape, whole->level_count), start, whole);
    if (!level) {
      array_destroy(whole);
      return STATUS_NO_MEMORY;
    }
    whole->levels[whole->level_count++] = level;
    start += level_bytes(level->shape);
  }
  return STATUS_OK;
}

Status array_find(const void *handle, bool mipmapped, Array **array) {
  *array = (Array *)handle_find(&arrays, (uintptr_t)handle);
  return *array && ((*array)->level_count != 0) == mipmapped ? STATUS_OK : STATUS_INVALID_HANDLE;
}

static void discard(Array *array) {
  array->context = NULL;
  handle_destroy(&arrays, &array->handled);
}

void array_destroy(Array *array) {
  for (uint32_t level = 0; level < array->level_count; level++) discard(array->levels[level]);
  memory_release(array->texels.start, MEMORY_ARRAY);
  discard(array);
}
