// What a TEXTURE builtin does. Its operands are the i64 handle and then, as far as its form has them: a layer, the
// coordinates, a level or two gradients, offsets, and the values to write. Those of 32 bits or fewer are i32.
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef enum TextureAction {
  TEXTURE_FETCH,  // Gives four channels.
  TEXTURE_GATHER, // Gives channel `detail` of the four texels that a linear filter would mix.
  TEXTURE_QUERY,  // `detail` is a TextureQuery.
  SURFACE_LOAD,
  SURFACE_STORE,
  SURFACE_REDUCE, // `detail` is a SurfaceReduction.
  SURFACE_QUERY,
} TextureAction;

typedef enum TextureLevelChoice { LEVEL_BASE, LEVEL_GIVEN, LEVEL_FROM_GRADIENTS } TextureLevelChoice;
typedef enum SurfaceBounds { BOUNDS_TRAP, BOUNDS_CLAMP, BOUNDS_ZERO } SurfaceBounds;
typedef enum SurfaceReduction { REDUCE_SUM, REDUCE_LEAST, REDUCE_GREATEST, REDUCE_ALL, REDUCE_ANY } SurfaceReduction;

typedef enum TextureQuery {
  QUERY_WIDTH,
  QUERY_HEIGHT,
  QUERY_DEPTH,
  QUERY_CHANNEL_TYPE,
  QUERY_CHANNEL_ORDER,
  QUERY_LAYERS,
  QUERY_NORMALISED,
  QUERY_LEVELS,
  QUERY_SAMPLES,
  QUERY_FILTER,
  QUERY_ADDRESS_X,
  QUERY_ADDRESS_Y,
  QUERY_ADDRESS_Z,
  QUERY_LAYOUT,
  QUERY_EXISTS, // The only one that any handle may be asked.
} TextureQuery;

// X(name). Each takes four bits of the builtin's form.
#define TEXTURE_FORM_FIELDS(X)                                                                                         \
  X(action)                                                                                                            \
  X(detail)                                                                                                            \
  X(level)                                                                                                             \
  X(layered) X(cube) X(offsets) X(bounds) X(value_bytes) X(values) X(axes) X(integers) X(formatted) X(is_signed)

typedef struct TextureForm {
  unsigned action, detail, level;
  unsigned axes; // How many coordinates there are. A cubemap has three.
  bool layered, cube, offsets;
  bool integers; // The coordinates and the level are not floats.
  // The rest is for surfaces.
  unsigned bounds, value_bytes, values;
  bool formatted; // Its x does not count bytes, and its format says what the values mean.
  bool is_signed;
} TextureForm;

_Static_assert(QUERY_EXISTS < 16, "a detail fits four bits");

enum {
#define X(name) TEXTURE_FIELD_##name,
  TEXTURE_FORM_FIELDS(X)
#undef X
};

static inline uint64_t texture_form_word(TextureForm form) {
#define X(name) | (uint64_t)form.name << 4 * TEXTURE_FIELD_##name
  return 0 TEXTURE_FORM_FIELDS(X);
#undef X
}

static inline TextureForm texture_form(uint64_t word) {
#define X(name) .name = word >> 4 * TEXTURE_FIELD_##name & 15,
  return (TextureForm){TEXTURE_FORM_FIELDS(X)};
#undef X
}

// Where each kind of operand starts.
enum { TEXTURE_LAYER_OPERAND = 1, TEXTURE_MAX_OPERANDS = 14 };
static inline unsigned texture_coordinates_at(TextureForm form) { return 1U + form.layered; }
static inline unsigned texture_level_at(TextureForm form) { return texture_coordinates_at(form) + form.axes; }
static inline unsigned texture_values_at(TextureForm form) { return texture_level_at(form); }
static inline unsigned texture_offsets_at(TextureForm form) {
  return texture_level_at(form) + (form.level == LEVEL_FROM_GRADIENTS ? 2U * form.axes : form.level);
}

static inline unsigned texture_result_count(TextureForm form) {
  if (form.action == TEXTURE_QUERY || form.action == SURFACE_QUERY) return 1;
  return form.action == SURFACE_LOAD ? form.values : form.action <= TEXTURE_GATHER ? 4 : 0;
}
