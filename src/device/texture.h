// The table of texture and surface objects. Any thread may call.
#pragma once
#include "device/array.h"
#include "exec/texture.h"

extern const TextureTable device_textures;

typedef struct TextureObject {
  Handled handled;
  Context *context;
  void *description;  // The API's, from malloc.
  const void *memory; // Its texels, at the program's address for them.
  Texture texture;
  atomic_bool retired; // The program has destroyed it, but kernels that were queued before may still use it.
} TextureObject;

// The part of an array that a texture shows. A cubemap's six faces are one layer.
typedef struct ArrayView {
  uint32_t first_level, last_level, first_layer, last_layer;
} ArrayView;

ArrayView array_whole_view(const Array *array);

// Sets all that a texture takes from its array. False if the array has too many texels.
bool texture_show_array(Texture *texture, const Array *array, ArrayView view);

// Copies `texture` and `description`.
Status texture_create(Context *context, const Texture *texture, const void *description, size_t description_bytes,
                      Handle *handle);

// NULL unless the handle names an object of that kind.
TextureObject *texture_find(Handle handle, bool surface);

// No queued work may still use it.
void texture_destroy(TextureObject *object);
