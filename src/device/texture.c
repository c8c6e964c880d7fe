#include "device/texture.h"

#include <stdlib.h>
#include <string.h>

#include "builtins/texture.h"
#include "device/tool.h"
#include "exec/displacement.h"

static HandleTable objects = {.lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(TextureObject)};

static const Texture *find_for_kernel(uint64_t handle) {
  const TextureObject *object = (TextureObject *)handle_find(&objects, handle);
  if (object && tool) tool->samples(object->memory);
  return object ? &object->texture : NULL;
}

const TextureTable device_textures = {find_for_kernel};

static uint32_t faces_of(const ArrayShape *shape) { return shape->cubemap ? 6 : 1; }

ArrayView array_whole_view(const Array *array) {
  return (ArrayView){.last_level = array->level_count ? array->level_count - 1 : 0,
                     .last_layer = array->shape.layered ? array->shape.size[2] / faces_of(&array->shape) - 1 : 0};
}

bool texture_show_array(Texture *texture, const Array *array, ArrayView view) {
  const ArrayShape *shape = &array->shape;
  size_t bytes = texel_bytes(shape->format);
  texture->texels = (uint8_t *)array->texels.start;
  texture->format = shape->format;
  texture->layered = shape->layered;
  texture->cubemap = shape->cubemap;
  texture->mipmapped = array->level_count;
  texture->axes = !shape->size[1] ? 1 : !shape->size[2] || shape->layered || shape->cubemap ? 2 : 3;
  texture->level_count = view.last_level - view.first_level + 1;
  for (uint32_t i = 0; i < texture->level_count; i++) {
    const Array *level = array->level_count ? array->levels[view.first_level + i] : array;
    size_t slice = level->texels.slice_pitch / bytes;
    size_t start =
        (size_t)(level->texels.start - array->texels.start) / bytes + slice * view.first_layer * faces_of(shape);
    uint32_t slices =
        shape->layered ? (view.last_layer - view.first_layer + 1) * faces_of(shape) : array_extent(&level->shape, 2);
    if (start + slice * slices > INT32_MAX) return false;
    texture->levels[i] = (TextureLevel){(uint32_t)start,
                                        {level->shape.size[0], array_extent(&level->shape, 1), slices},
                                        level->shape.size[0],
                                        (uint32_t)slice};
  }
  return true;
}

static void forget(Context *context) {
  for (uint32_t i = 0; i < objects.count; i++) {
    TextureObject *object = (TextureObject *)objects.objects[i];
    if (object->handled.handle && object->context == context) texture_destroy(object);
  }
}

Status texture_create(Context *context, const Texture *texture, const void *description, size_t description_bytes,
                      Handle *handle) {
  static ContextOwner owner = {.forget = forget};
  context_add_owner(&owner);
  void *copy = malloc(description_bytes);
  TextureObject *object = copy ? (TextureObject *)handle_create(&objects) : NULL;
  if (!object) {
    free(copy);
    return STATUS_NO_MEMORY;
  }
  object->description = memcpy(copy, description, description_bytes);
  object->memory = texture->texels;
  object->texture = *texture;
  object->texture.texels = displaced(texture->texels);
  texture_choose_routines(&object->texture, simd_level());
  object->context = context;
  object->retired = false;
  *handle = object->handled.handle;
  return STATUS_OK;
}

TextureObject *texture_find(Handle handle, bool surface) {
  TextureObject *object = (TextureObject *)handle_find(&objects, handle);
  return object && !object->retired && object->texture.surface == surface ? object : NULL;
}

void texture_destroy(TextureObject *object) {
  free(object->description);
  object->description = NULL;
  object->context = NULL;
  handle_destroy(&objects, &object->handled);
}
