// A texture or a surface, as running code sees it. The device makes it, and nothing changes it after that.
#pragma once
#include "exec/texel.h"

enum { MAX_TEXTURE_LEVELS = 18 };

typedef enum AddressMode { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER } AddressMode;

// What a fetch makes of an integer channel.
typedef enum TexelReading { READ_INTEGER, READ_FRACTION, READ_SRGB } TexelReading;

// All are counted in texels. No size is 0, and the last counts the layers and faces of a texture that has them.
typedef struct TextureLevel {
  uint32_t start, size[3], row_pitch, slice_pitch;
} TextureLevel;

typedef struct Texture Texture;
struct BuiltinCall;
typedef void TextureRoutine(const Texture *texture, const struct BuiltinCall *call);

struct Texture {
  // For the form of fetch that suits this texture, and for any. `texture_choose_routines` sets these three.
  TextureRoutine *usual, *general;
  uint64_t usual_form;

  uint8_t *texels; // There are fewer than 2^31.
  TexelFormat format;
  uint8_t axes; // Not counting layers or faces. 0 for linear memory.
  bool surface, layered, cubemap, mipmapped;

  TexelReading reading;
  AddressMode address_modes[3];
  bool normalised, seamless;
  bool linear, linear_levels; // Only if a fetch gives floats.
  uint32_t border[4];
  float level_bias, least_level, greatest_level;
  uint32_t level_count;
  TextureLevel levels[MAX_TEXTURE_LEVELS];
};

typedef struct TextureTable {
  const Texture *(*find)(uint64_t handle); // NULL for one that is stale or made up.
} TextureTable;
