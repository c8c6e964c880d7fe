// Arrays: texels that only copies, textures and surfaces reach. They lie in plain rows with no gaps, and the levels of
// a mipmapped array follow each other in one allocation. Any thread may call.
#pragma once
#include "device/context.h"
#include "device/operation.h"
#include "exec/texture.h"

typedef struct ArrayShape {
  TexelFormat format;
  uint32_t size[3]; // 0 for a dimension that it lacks. The last counts the layers and faces of one that has them.
  bool layered, cubemap;
  unsigned flags; // The API's.
} ArrayShape;

typedef struct Array {
  Handled handled;
  Context *context;
  ArrayShape shape;
  Pitched texels;
  struct Array *whole;  // The mipmapped array of which this is a level, and with which it goes.
  uint32_t level_count; // 0 unless it is mipmapped.
  struct Array *levels[MAX_TEXTURE_LEVELS];
} Array;

// The number of texels along an axis, which is at least 1.
static inline uint32_t array_extent(const ArrayShape *shape, unsigned axis) {
  return shape->size[axis] ? shape->size[axis] : 1;
}

// How many levels it takes to reach a single texel.
uint32_t array_full_levels(const ArrayShape *shape);

// `level_count` is 0 for a plain array. The caller has held the shape to the device's limits.
Status array_create(Context *context, const ArrayShape *shape, uint32_t level_count, Array **array);

// A level counts as a plain array.
Status array_find(const void *handle, bool mipmapped, Array **array);

// It is not a level, and no queued work may still use it.
void array_destroy(Array *array);
