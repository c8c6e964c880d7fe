// Fetches from a texture, as the programming guide's chapter on texture fetching defines them. There is one algorithm,
// built once in full and once more for each common case. Every index is brought into range, whatever a lane holds.
#include <math.h>
#include <pthread.h>

#include "base/bits.h"
#include "base/error.h"
#include "builtins/sampler/cube.h"
#include "builtins/sampler/texels.h"

float srgb_to_linear[256];

// Each lane's TextureLevel.
typedef struct Level {
  Ints start, size[3], row_pitch, slice_pitch;
} Level;

// Where lanes want to read. On a cubemap there are two coordinates, in a face.
typedef struct Position {
  Ints coordinates[3], offsets[3], layer, face;
} Position;

// The texels that a filter reads along one axis, and the second one's weight.
typedef struct Span {
  Ints index[2], outside[2];
  Floats weight;
} Span;

SIMD_INLINE unsigned axes_of(Fetch fetch) { return fetch.form.cube ? 2 : fetch.form.axes; }
SIMD_INLINE bool is_normalised(Fetch fetch) { return fetch.form.cube || fetch.texture->normalised; }
SIMD_INLINE bool crosses_seams(Fetch fetch) { return fetch.form.cube && fetch.linear && fetch.texture->seamless; }

// One group's part of a column.
typedef struct Operands {
  const Column *columns;
  unsigned first_lane;
} Operands;

SIMD_INLINE Ints operand(Operands operands, unsigned index) {
  return *(const StoredInts *)&operands.columns[index].i32[operands.first_lane];
}

SIMD_INLINE Level base_level(const Texture *texture) {
  const TextureLevel *level = texture->levels;
  return (Level){all_ints(level->start),
                 {all_ints(level->size[0]), all_ints(level->size[1]), all_ints(level->size[2])},
                 all_ints(level->row_pitch),
                 all_ints(level->slice_pitch)};
}

SIMD_INLINE Level level_numbered(const Texture *texture, Ints number) {
  Level result = {0};
  for (unsigned i = 0; i < GROUP; i++) {
    const TextureLevel *level = &texture->levels[number[i]];
    result.start[i] = (int32_t)level->start;
    result.row_pitch[i] = (int32_t)level->row_pitch;
    result.slice_pitch[i] = (int32_t)level->slice_pitch;
    for (unsigned axis = 0; axis < 3; axis++) result.size[axis][i] = (int32_t)level->size[axis];
  }
  return result;
}

SIMD_INLINE Ints addressed(AddressMode mode, Ints index, Ints size) {
  if (mode == ADDRESS_WRAP || mode == ADDRESS_MIRROR) {
    Floats period = to_floats(mode == ADDRESS_MIRROR ? 2 * size : size), at = bounded(to_floats(index), 0x1p22F);
    index = truncated(at - period * to_floats(floored(at / period)));
    return choose(size > index, index, 2 * size - 1 - index);
  }
  return clamp_index(index, size);
}

SIMD_INLINE void find_span(Fetch fetch, const Position *position, unsigned axis, Ints size, Span *span) {
  AddressMode mode = fetch.texture->address_modes[axis];
  Ints first = position->coordinates[axis];
  if (!fetch.form.integers) {
    Floats at = (Floats)first;
    if (is_normalised(fetch)) {
      // Dropping whole periods is exact, and keeps the fraction of a large coordinate.
      if (mode == ADDRESS_WRAP || mode == ADDRESS_MIRROR) {
        at = bounded(at, 0x1p30F);
        at -= to_floats(truncated(at * 0.5F)) * 2;
      }
      at *= to_floats(size);
    }
    if (fetch.linear) {
      Ints fixed = to_fixed(at) - FIXED_ONE / 2;
      first = fixed >> FRACTION_BITS;
      span->weight = fraction_of(fixed);
    } else {
      first = floored(bounded(at, 0x1p30F));
    }
  }
  UNROLLED (i, 2, 1U + fetch.linear) {
    Ints index = (Ints)((Words)first + (Words)position->offsets[axis] + i);
    span->index[i] = crosses_seams(fetch) ? index : addressed(mode, index, size);
    span->outside[i] = (span->index[i] != index) & all_ints(mode == ADDRESS_BORDER ? UINT32_MAX : 0);
  }
}

// Bit `axis` of `corner` says which of that span's texels to read.
SIMD_INLINE void read_corner(Fetch fetch, const Position *position, const Level *level, const Span *spans,
                             unsigned corner, Texel *texel) {
  Ints at[3] = {{0}, {0}, position->layer}, outside = {0}, face = position->face;
  UNROLLED (axis, 3, axes_of(fetch)) {
    at[axis] = spans[axis].index[corner >> axis & 1];
    outside |= spans[axis].outside[corner >> axis & 1];
  }
  if (crosses_seams(fetch)) cross_seam(&face, &at[0], &at[1], level->size[0]);
  if (fetch.form.cube) at[2] = clamp_index(6 * at[2] + face, level->size[2]);
  Words index = (Words)level->start + (Words)at[0] + (Words)at[1] * (Words)level->row_pitch +
                (Words)at[2] * (Words)level->slice_pitch;
  read_texel(fetch, index, outside, texel);
}

SIMD_INLINE void sample_level(Fetch fetch, const Position *position, const Level *level, Texel *result) {
  Span spans[3];
  UNROLLED (axis, 3, 3) spans[axis].weight = (Floats){0};
  Texel corners[8];
  unsigned axes = axes_of(fetch), count = fetch.linear ? 1U << axes : 1;
  INVARIANT(axes >= 1 && axes <= 3);
  UNROLLED (axis, 3, axes) find_span(fetch, position, axis, level->size[axis], &spans[axis]);
  if (__builtin_constant_p(count) && count == 4) {
    UNROLLED (corner, 4, 4) read_corner(fetch, position, level, spans, corner, &corners[corner]);
  } else {
    for (unsigned corner = 0; corner < count; corner++)
      read_corner(fetch, position, level, spans, corner, &corners[corner]);
  }
  if (fetch.form.action == TEXTURE_GATHER) {
    static const uint8_t anticlockwise[] = {2, 3, 1, 0};
    INVARIANT(count == 4);
    UNROLLED (i, 4, 4)
      result->channels[i] =
          fetch.form.detail < fetch.channels ? corners[anticlockwise[i]].channels[fetch.form.detail] : (Ints){0};
    return;
  }
  UNROLLED (axis, 3, axes)
    for (unsigned step = 1U << axis, i = 0; i + step < count; i += 2 * step)
      mix_texels(fetch, &corners[i], &corners[i + step], spans[axis].weight);
  UNROLLED (i, 4, 4) result->channels[i] = i < fetch.channels ? corners[0].channels[i] : (Ints){0};
}

SIMD_INLINE OnFace operands_on_face(Operands operands, unsigned first, Ints face) {
  Floats v[] = {(Floats)operand(operands, first), (Floats)operand(operands, first + 1),
                (Floats)operand(operands, first + 2)};
  return onto_face(face, v);
}

SIMD_INLINE void find_position(Fetch fetch, Operands operands, Position *position) {
  TextureForm form = fetch.form;
  position->layer = position->face = (Ints){0};
  UNROLLED (axis, 3, 3) {
    position->coordinates[axis] = axis < form.axes ? operand(operands, texture_coordinates_at(form) + axis) : (Ints){0};
    position->offsets[axis] =
        axis < form.axes && form.offsets ? operand(operands, texture_offsets_at(form) + axis) : (Ints){0};
  }
  if (form.layered) {
    uint32_t slices = fetch.texture->levels->size[2];
    position->layer =
        clamp_index(operand(operands, TEXTURE_LAYER_OPERAND), all_ints(form.cube ? (slices + 5) / 6 : slices));
  }
  if (!form.cube) return;
  const Ints *given = position->coordinates;
  Floats direction[] = {(Floats)given[0], (Floats)given[1], (Floats)given[2]};
  position->face = face_of(direction);
  OnFace point = onto_face(position->face, direction);
  position->coordinates[0] = (Ints)((bounded(point.s / point.out, 1) + 1) * 0.5F);
  position->coordinates[1] = (Ints)((bounded(point.t / point.out, 1) + 1) * 0.5F);
}

// The square of a gradient's length, in texels of the first level.
SIMD_INLINE Floats squared_length(Fetch fetch, Operands operands, unsigned first, Ints face) {
  const uint32_t *size = fetch.texture->levels->size;
  Floats sum = {0};
  if (fetch.form.cube) {
    OnFace point = operands_on_face(operands, texture_coordinates_at(fetch.form), face),
           step = operands_on_face(operands, first, face);
    Floats scale = 0.5F * (float)size[0] / point.out, closer = step.out / point.out;
    Floats s = (step.s - point.s * closer) * scale, t = (step.t - point.t * closer) * scale;
    return s * s + t * t;
  }
  for (unsigned axis = 0; axis < fetch.form.axes; axis++) {
    Floats step = (Floats)operand(operands, first + axis) * (float)size[axis];
    sum += step * step;
  }
  return sum;
}

// In fixed point, and within the texture's levels.
SIMD_INLINE Ints level_of_detail(Fetch fetch, Operands operands, Ints face) {
  const Texture *texture = fetch.texture;
  unsigned first = texture_level_at(fetch.form);
  Floats level = fetch.form.integers ? to_floats(operand(operands, first)) : (Floats)operand(operands, first);
  if (fetch.form.level == LEVEL_FROM_GRADIENTS) {
    Floats x = squared_length(fetch, operands, first, face),
           y = squared_length(fetch, operands, first + fetch.form.axes, face);
    Floats longer = choose_floats(x > y, x, y) + 0x1p-100F; // The logarithm of 0 would set errno.
    for (unsigned i = 0; i < GROUP; i++) level[i] = 0.5F * log2f(longer[i]);
  }
  level += texture->level_bias;
  level = choose_floats(level > texture->least_level, level, all_floats(texture->least_level));
  level = choose_floats(level < texture->greatest_level, level, all_floats(texture->greatest_level));
  return clamp_index(to_fixed(level), all_ints((texture->level_count - 1) * FIXED_ONE + 1));
}

SIMD_INLINE void sample(Fetch fetch, Operands operands, Texel *result) {
  const Texture *texture = fetch.texture;
  Position position;
  find_position(fetch, operands, &position);
  bool chooses = fetch.form.level != LEVEL_BASE && texture->level_count > 1, mixes = chooses && texture->linear_levels;
  Ints detail = chooses ? level_of_detail(fetch, operands, position.face) : (Ints){0};
  const unsigned count = mixes && !all_zero((Words)detail % FIXED_ONE) ? 2 : 1;
  Texel texels[2];
  for (unsigned i = 0; i < count; i++) {
    int32_t rounding = !mixes ? FIXED_ONE / 2 : i ? FIXED_ONE - 1 : 0;
    Level level = chooses ? level_numbered(texture, (detail + rounding) >> FRACTION_BITS) : base_level(texture);
    // A layered fetch may be made from a 3D texture, whose levels grow shallower.
    if (chooses && !fetch.form.cube) position.layer = clamp_index(position.layer, level.size[2]);
    sample_level(fetch, &position, &level, &texels[i]);
  }
  if (count == 2) mix_texels(fetch, &texels[0], &texels[1], fraction_of(detail));
  UNROLLED (i, 4, 4) result->channels[i] = texels[0].channels[i];
}

SIMD_INLINE void fetch_lanes(Fetch fetch, const BuiltinCall *call) {
  for (unsigned lane = 0; lane < WARP_SIZE; lane += GROUP) {
    if (!(call->mask >> lane & low_bits(GROUP))) continue;
    Texel texel;
    sample(fetch, (Operands){call->operands, lane}, &texel);
    UNROLLED (i, 4, 4) *(StoredInts *)&call->results[i].i32[lane] = texel.channels[i];
  }
}

SIMD_INLINE void fetch_in_general(const Texture *texture, const BuiltinCall *call) {
  TextureForm form = texture_form(call->form);
  bool linear = form.action == TEXTURE_GATHER || (texture->linear && !form.integers);
  fetch_lanes((Fetch){texture, form, texture->format.channel_bytes, texture->format.channels, linear}, call);
}

#define GENERAL(level, attributes, name)                                                                               \
  attributes static void name##_##level(const Texture *texture, const BuiltinCall *call) {                             \
    fetch_in_general(texture, call);                                                                                   \
  }
SIMD_EACH(GENERAL, general)

// X(name, the texture's axes, whether it is filtered, bytes in a channel, channels). A 0 in the last two is any.
#define USUAL_CASES(X)                                                                                                 \
  X(buffer_words, 0, false, 4, 1)                                                                                      \
  X(buffer, 0, false, 0, 0)                                                                                            \
  X(nearest_words, 2, false, 4, 1)                                                                                     \
  X(nearest_bytes, 2, false, 1, 1)                                                                                     \
  X(nearest, 2, false, 0, 0)                                                                                           \
  X(bilinear_words, 2, true, 4, 1)                                                                                     \
  X(bilinear_bytes, 2, true, 1, 1) X(bilinear_colours, 2, true, 1, 4) X(trilinear_words, 3, true, 4, 1)

SIMD_INLINE TextureForm usual_form(unsigned axes) { return (TextureForm){.axes = axes ? axes : 1, .integers = !axes}; }

#define USUAL(level, attributes, name, axes, linear, bytes, count)                                                     \
  attributes static void name##_##level(const Texture *texture, const BuiltinCall *call) {                             \
    TexelFormat format = texture->format;                                                                              \
    fetch_lanes((Fetch){texture, usual_form(axes), (bytes) ? (bytes) : format.channel_bytes,                           \
                        (count) ? (count) : format.channels, linear},                                                  \
                call);                                                                                                 \
  }
#define DEFINE(...) SIMD_EACH(USUAL, __VA_ARGS__)
USUAL_CASES(DEFINE)

static void tabulate_srgb(void) {
  for (unsigned i = 0; i < COUNT_OF(srgb_to_linear); i++) {
    double encoded = i / 255.0;
    srgb_to_linear[i] = (float)(encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4));
  }
}

void texture_choose_routines(Texture *texture, SimdLevel level) {
  // The first level has no registers that hold a group, so its code is large and gains little from constants.
#define VARIANT(level, attributes, name) sizeof #attributes > 1 ? name##_##level : general_##level,
#define ROW(name, ...) {{SIMD_EACH(VARIANT, name)}, __VA_ARGS__},
  static const struct UsualCase {
    TextureRoutine *routines[SIMD_LEVEL_COUNT];
    uint8_t axes;
    bool linear;
    uint8_t channel_bytes, channels;
  } cases[] = {USUAL_CASES(ROW)};
  static TextureRoutine *const general[] = SIMD_VARIANTS(general);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (texture->reading == READ_SRGB) pthread_once(&once, tabulate_srgb);
  texture->usual = texture->general = general[level];
  texture->usual_form = texture_form_word(usual_form(texture->axes));
  for (const struct UsualCase *row = cases; row < cases + COUNT_OF(cases); row++) {
    bool format_suits = !row->channels || (row->channels == texture->format.channels &&
                                           row->channel_bytes == texture->format.channel_bytes);
    if (!format_suits || row->axes != texture->axes || row->linear != texture->linear) continue;
    texture->usual = row->routines[level];
    return;
  }
}
