// Sorts a warp's lanes by the texture that they name, and answers queries.
#include "builtins/texture.h"

#include "base/bits.h"

// PTX gives a format the numbers that OpenCL does.
static uint32_t channel_type(const Texture *texture) {
  enum { SNORM_8 = 0x10d0, UNORM_8 = 0x10d2, SIGNED_8 = 0x10d7, UNSIGNED_8 = 0x10da, HALF = 0x10dd };
  uint32_t doublings = trailing_zeros(texture->format.channel_bytes);
  bool is_signed = texture->format.kind == CHANNEL_SIGNED;
  if (texture->format.kind == CHANNEL_FLOAT) return HALF + doublings - 1;
  if (texture->reading == READ_INTEGER) return (is_signed ? SIGNED_8 : UNSIGNED_8) + doublings;
  return (is_signed ? SNORM_8 : UNORM_8) + doublings;
}

static uint32_t answer(const Texture *texture, TextureQuery question, uint32_t level) {
  static const uint32_t orders[] = {[1] = 0x10b0, [2] = 0x10b2, [4] = 0x10b5};
  static const uint32_t modes[] = {[ADDRESS_WRAP] = 0, [ADDRESS_MIRROR] = 1, [ADDRESS_CLAMP] = 3, [ADDRESS_BORDER] = 4};
  const uint32_t *size = texture->levels[min_u64(level, texture->level_count - 1)].size;
  switch (question) {
  case QUERY_WIDTH: return size[0];
  case QUERY_HEIGHT: return size[1];
  case QUERY_DEPTH: return texture->axes == 3 ? size[2] : 1;
  case QUERY_CHANNEL_TYPE: return channel_type(texture);
  case QUERY_CHANNEL_ORDER: return orders[texture->format.channels];
  case QUERY_LAYERS: return texture->layered ? size[2] / (texture->cubemap ? 6 : 1) : 0;
  case QUERY_NORMALISED: return texture->normalised;
  case QUERY_LEVELS: return texture->mipmapped ? texture->level_count : 0;
  case QUERY_FILTER: return texture->linear;
  case QUERY_SAMPLES:
  case QUERY_LAYOUT: return 0;
  case QUERY_EXISTS: return 1;
  default: return modes[texture->address_modes[question - QUERY_ADDRESS_X]];
  }
}

static void serve(const BuiltinCall *call, uint64_t handle) {
  Block *block = call->lanes->block;
  const Texture *texture = block->launch->textures->find(handle);
  if (texture && call->form == texture->usual_form && !texture->surface) {
    texture->usual(texture, call);
    return;
  }
  TextureForm form = texture_form(call->form);
  bool asks = form.action == TEXTURE_QUERY || form.action == SURFACE_QUERY;
  if (!texture || texture->surface != (form.action >= SURFACE_LOAD)) {
    if (asks && form.detail == QUERY_EXISTS) *call->results = (Column){0};
    else
      block->launch->services->fault(block, FAULT_BAD_TEXTURE, call->lanes->first_thread + trailing_zeros(call->mask));
  } else if (asks) {
    EACH_LANE (lane, call->mask)
      call->results->u32[lane] =
          answer(texture, form.detail, form.level ? call->operands[texture_level_at(form)].u32[lane] : 0);
  } else if (texture->surface) {
    surface_access(texture, call);
  } else {
    texture->general(texture, call);
  }
}

// A routine may write over the results of lanes that are not its own, so each gets columns to itself.
__attribute__((noinline)) static void serve_each_handle(const BuiltinCall *call) {
  TextureForm form = texture_form(call->form);
  const uint64_t *handles = call->operands->u64;
  for (uint32_t rest = call->mask; rest;) {
    uint64_t handle = handles[trailing_zeros(rest)];
    Column results[4];
    BuiltinCall part = {call->lanes, 0, call->form, call->operands, results};
    EACH_LANE (lane, rest) part.mask |= (uint32_t)(handles[lane] == handle) << lane;
    serve(&part, handle);
    for (unsigned i = 0; i < texture_result_count(form); i++)
      EACH_LANE (lane, part.mask) {
        if (form.value_bytes == 8) call->results[i].u64[lane] = results[i].u64[lane];
        else call->results[i].u32[lane] = results[i].u32[lane];
      }
    rest &= ~part.mask;
  }
}

void builtin_texture(const BuiltinCall *call) {
  if (!call->mask) return;
  const uint64_t *handles = call->operands->u64;
  uint64_t handle = handles[trailing_zeros(call->mask)], differences = 0;
  if (call->mask == UINT32_MAX) {
#pragma GCC unroll 16
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) differences |= handles[lane] ^ handle;
  } else {
    EACH_LANE (lane, call->mask) differences |= handles[lane] ^ handle;
  }
  if (differences) serve_each_handle(call);
  else serve(call, handle);
}
