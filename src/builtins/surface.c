// Loads, stores and reductions on a surface, whose memory is in little-endian order.
#include <math.h>
#include <string.h>

#include "base/bits.h"
#include "builtins/texture.h"

// Returns NULL for an access that is to be dropped. `bytes` is a power of two.
static uint8_t *locate(const Texture *surface, TextureForm form, const BuiltinCall *call, uint32_t lane,
                       uint32_t bytes) {
  const TextureLevel *level = surface->levels;
  const Column *given = &call->operands[texture_coordinates_at(form)];
  int64_t texel = texel_bytes(surface->format), x = (int64_t)given[0].i32[lane] * (form.formatted ? bytes : 1);
  int64_t at[3] = {x & -(int64_t)bytes, form.axes > 1 ? given[1].i32[lane] : 0, form.axes > 2 ? given[2].i32[lane] : 0};
  if (form.layered) at[2] = call->operands[TEXTURE_LAYER_OPERAND].u32[lane];
  int64_t last[3] = {(level->size[0] * texel & -(int64_t)bytes) - bytes, level->size[1] - 1, level->size[2] - 1};
  bool inside = at[0] >= 0 && at[0] <= last[0] && at[1] >= 0 && at[1] <= last[1] && at[2] >= 0 && at[2] <= last[2];
  Block *block = call->lanes->block;
  if (form.bounds == BOUNDS_TRAP && (!inside || at[0] != x))
    block->launch->services->fault(block, FAULT_SURFACE_BOUNDS, call->lanes->first_thread + lane);
  if (!inside) {
    if (form.bounds != BOUNDS_CLAMP || last[0] < 0) return NULL;
    for (int axis = 0; axis < 3; axis++) at[axis] = at[axis] < 0 ? 0 : at[axis] < last[axis] ? at[axis] : last[axis];
  }
  return surface->texels + (at[2] * level->slice_pitch + at[1] * level->row_pitch) * texel + at[0];
}

// Each size is one move, not a call.
SIMD_INLINE void move(void *to, const void *from, uint32_t bytes) {
  if (bytes == 4) memcpy(to, from, 4);
  else if (bytes == 1) memcpy(to, from, 1);
  else if (bytes == 2) memcpy(to, from, 2);
  else memcpy(to, from, 8);
}

static uint32_t to_channel(TexelFormat format, const Column *value, uint32_t lane) {
  if (format.channel_bytes == 4) return value->u32[lane];
  if (format.kind == CHANNEL_FLOAT)
    return (union {
             _Float16 half;
             uint16_t bits;
           }){(_Float16)value->f32[lane]}
        .bits;
  bool is_signed = format.kind == CHANNEL_SIGNED;
  double greatest = (double)low_bits(8U * format.channel_bytes - is_signed);
  double least = !is_signed ? 0 : format.normalised ? -greatest : -greatest - 1;
  double wanted = format.normalised ? rint(value->f32[lane] * greatest)
                  : is_signed       ? (double)value->i32[lane]
                                    : value->u32[lane];
  return isnan(wanted) ? 0 : (uint32_t)(int32_t)fmin(fmax(wanted, least), greatest);
}

static uint64_t reduced(SurfaceReduction reduction, uint64_t old, uint64_t value, uint64_t sign) {
  switch (reduction) {
  case REDUCE_SUM: return old + value;
  case REDUCE_LEAST: return min_u64(old ^ sign, value ^ sign) ^ sign;
  case REDUCE_GREATEST: return max_u64(old ^ sign, value ^ sign) ^ sign;
  case REDUCE_ALL: return old & value;
  default: return old | value;
  }
}

#define REDUCE(Type, value)                                                                                            \
  for (Type old = __atomic_load_n((Type *)place, __ATOMIC_RELAXED), sign = (Type)is_signed << (8 * sizeof old - 1);    \
       !__atomic_compare_exchange_n((Type *)place, &old, (Type)reduced(form.detail, old, value, sign), true,           \
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);)                                              \
  continue

PROGRAM_MEMORY static void reduce(TexelFormat format, TextureForm form, void *place, const Column *value,
                                  uint32_t lane) {
  bool is_signed = form.formatted ? format.kind == CHANNEL_SIGNED : form.is_signed;
  if (form.value_bytes == 8) REDUCE(uint64_t, value->u64[lane]);
  else REDUCE(uint32_t, value->u32[lane]);
}

void surface_access(const Texture *surface, const BuiltinCall *call) {
  TextureForm form = texture_form(call->form);
  TexelFormat format = surface->format;
  const Column *values = &call->operands[texture_values_at(form)];
  bool converts = form.formatted && form.action == SURFACE_STORE;
  uint32_t each = converts ? format.channel_bytes : form.value_bytes, count = converts ? format.channels : form.values;
  EACH_LANE (lane, call->mask) {
    uint8_t *place = locate(surface, form, call, lane, each * count);
    for (size_t i = 0; i < count; i++) {
      uint64_t bits = 0;
      if (form.action == SURFACE_LOAD) {
        if (place) move(&bits, place + i * each, each);
        if (each == 8) call->results[i].u64[lane] = bits;
        else call->results[i].u32[lane] = (uint32_t)bits;
      } else if (place && form.action == SURFACE_REDUCE) {
        reduce(format, form, place, values, lane);
      } else if (place) {
        if (i < form.values)
          bits = converts    ? to_channel(format, &values[i], lane)
                 : each == 8 ? values[i].u64[lane]
                             : values[i].u32[lane];
        move(place + i * each, &bits, each);
      }
    }
  }
}
