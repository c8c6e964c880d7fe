// From a texel's index to its channels. Every read of a texture's memory is made by `load_words`.
#pragma once
#include "builtins/sampler/vectors.h"
#include "ir/narrow_floats.h"

// What a fetch does. A specialised routine passes constants, and the branches on them disappear.
typedef struct Fetch {
  const Texture *texture;
  TextureForm form;
  unsigned channel_bytes, channels;
  bool linear; // It reads two texels along each axis.
} Fetch;

typedef struct Texel {
  Ints channels[4];
} Texel;

extern float srgb_to_linear[256];

// Bytes [offset, offset + 4) of each texel, or the whole of a smaller one. Neighbouring threads mostly read
// neighbouring texels, which takes one load.
SIMD_INLINE Words load_words(const uint8_t *texels, Words index, size_t bytes, size_t offset) {
  typedef uint16_t __attribute__((may_alias)) Short;
  typedef uint32_t __attribute__((may_alias)) Word;
#define LANE(i) (i)
#define BYTE(i) texels[index[i]]
#define SHORT(i) ((const Short *)texels)[index[i]]
#define WORD(i) *(const Word *)(texels + offset + index[i] * bytes)
#define NEXT_BYTE(i) run[i]
  if (bytes == 2) return (Words)EACH_OF_GROUP(SHORT);
  if (bytes <= 4 && all_zero(index - (Words)EACH_OF_GROUP(LANE) - index[0])) {
    const uint8_t *run = texels + index[0] * bytes;
    if (bytes == 4) return (Words) * (const StoredInts *)run;
    return (Words)EACH_OF_GROUP(NEXT_BYTE);
  }
  return bytes == 1 ? (Words)EACH_OF_GROUP(BYTE) : (Words)EACH_OF_GROUP(WORD);
}

SIMD_INLINE Floats widen_halves(Words tops) {
  Floats wide;
  for (unsigned i = 0; i < GROUP; i++) wide[i] = widen_half(tops[i]);
  return wide;
}

// A channel of fewer than 32 bits, from the word that holds it.
SIMD_INLINE Ints unpack(Fetch fetch, Words word, unsigned channel) {
  const Texture *texture = fetch.texture;
  unsigned bits = 8 * fetch.channel_bytes;
  Words raised = word << (32 - bits - channel * bits % 32);
  if (texture->format.kind == CHANNEL_SIGNED) {
    Ints value = (Ints)raised >> (32 - bits);
    int32_t greatest = (1 << (bits - 1)) - 1;
    return texture->reading == READ_INTEGER ? value : (Ints)(to_floats(value - (value < -greatest)) / (float)greatest);
  }
  Ints value = (Ints)(raised >> (32 - bits));
  if (bits == 16 && texture->format.kind == CHANNEL_FLOAT) return (Ints)widen_halves((Words)value << 16);
  if (texture->reading == READ_INTEGER) return value;
#define DECODED(i) srgb_to_linear[value[i]]
  if (bits == 8 && texture->reading == READ_SRGB && channel < 3) return (Ints)(Floats)EACH_OF_GROUP(DECODED);
  return (Ints)(to_floats(value) / (float)((1 << bits) - 1));
}

// Lanes that are `outside` get the border's colour. Their indices are in range all the same.
SIMD_INLINE void read_texel(Fetch fetch, Words index, Ints outside, Texel *texel) {
  Words word = {0};
  for (unsigned channel = 0; channel < fetch.channels; channel++) {
    unsigned offset = channel * fetch.channel_bytes;
    if (offset % 4 == 0)
      word = load_words(fetch.texture->texels, index, (size_t)fetch.channel_bytes * fetch.channels, offset);
    Ints value = fetch.channel_bytes == 4 ? (Ints)word : unpack(fetch, word, channel);
    texel->channels[channel] = choose(outside, all_ints(fetch.texture->border[channel]), value);
  }
}

// A texel without weight has no effect even if it is not a number, and equal texels mix to exactly their value.
SIMD_INLINE void mix_texels(Fetch fetch, Texel *first, const Texel *second, Floats weight) {
  for (unsigned channel = 0; channel < fetch.channels; channel++) {
    Floats a = (Floats)first->channels[channel], b = (Floats)second->channels[channel];
    first->channels[channel] = (Ints)choose_floats((weight == 0) | (a == b), a, a * (1 - weight) + b * weight);
  }
}
