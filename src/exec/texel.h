// How one element of an array or a texture is stored.
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef enum ChannelKind { CHANNEL_UNSIGNED, CHANNEL_SIGNED, CHANNEL_FLOAT } ChannelKind;

typedef struct TexelFormat {
  ChannelKind kind;
  uint8_t channel_bytes, channels; // Each is 1, 2 or 4.
  bool normalised;                 // Integers that always stand for fractions.
} TexelFormat;

static inline uint32_t texel_bytes(TexelFormat format) { return (uint32_t)format.channel_bytes * format.channels; }
