// Texture and surface objects, in the runtime API.
#include <string.h>

#include "api/arrays.h"
#include "api/texel_formats.h"
#include "base/bits.h"
#include "base/error.h"
#include "device/memory.h"
#include "device/texture.h"
#include "device/trailing.h"

enum { PITCH_ALIGNMENT = 32 };

// What an object was made from.
typedef struct Description {
  struct cudaResourceDesc resource;
  struct cudaTextureDesc sampling;
  struct cudaResourceViewDesc view;
  bool has_view;
} Description;

// Later versions of CUDA added to the ends of these structures. No more than an older one has is ever read.
enum {
  RESOURCE_BYTES_UNTIL_12 = offsetof(struct cudaResourceDesc, res.pitch2D.pitchInBytes) + sizeof(size_t),
  VIEW_BYTES_UNTIL_12 = offsetof(struct cudaResourceViewDesc, reserved),
  SAMPLING_BYTES_UNTIL_11 = offsetof(struct cudaTextureDesc, seamlessCubemap),
};

static cudaError_t apply_view(const struct cudaResourceViewDesc *given, const ArrayShape *shape, ArrayView *view,
                              TexelFormat *format) {
  if (given->format) TRY(format_of_view(given->format, format));
  REQUIRE_VALID(texel_bytes(*format) == texel_bytes(shape->format));
  REQUIRE_VALID(given->width == shape->size[0] && max_u64(given->height, 1) == array_extent(shape, 1) &&
                max_u64(given->depth, 1) == array_extent(shape, 2));
  REQUIRE_VALID(given->firstMipmapLevel <= given->lastMipmapLevel && given->lastMipmapLevel <= view->last_level);
  REQUIRE_VALID(given->firstLayer <= given->lastLayer && given->lastLayer <= view->last_layer);
  *view = (ArrayView){given->firstMipmapLevel, given->lastMipmapLevel, given->firstLayer, given->lastLayer};
  return cudaSuccess;
}

static cudaError_t refuse_size(void) { return api_refuse("textures or surfaces of 2^31 texels or more"); }

static cudaError_t show_array(const Description *given, const void *handle, bool mipmapped, Texture *texture) {
  Array *array;
  CHECK(array_find(handle, mipmapped, &array));
  ArrayView view = array_whole_view(array);
  TexelFormat format = array->shape.format;
  if (given->has_view) TRY(apply_view(&given->view, &array->shape, &view, &format));
  if (!texture_show_array(texture, array, view)) return refuse_size();
  texture->format = format;
  return cudaSuccess;
}

static cudaError_t show_memory(void *start, const struct cudaChannelFormatDesc *channels, Texture *texture,
                               MemoryObject *object) {
  TRY(format_of_channels(channels, &texture->format));
  *object = memory_find(start);
  REQUIRE_VALID(object->kind && (uintptr_t)start % MEMORY_ALIGNMENT == 0);
  texture->texels = start;
  texture->level_count = 1;
  return cudaSuccess;
}

static cudaError_t show_linear(const struct cudaResourceDesc *resource, Texture *texture) {
  static _Alignas(16) uint8_t zeros[16];
  MemoryObject object = {0};
  TRY(show_memory(resource->res.linear.devPtr, &resource->res.linear.desc, texture, &object));
  size_t size = resource->res.linear.sizeInBytes, bytes = texel_bytes(texture->format);
  INVARIANT(bytes);
  REQUIRE_VALID(within_limits(cudaDevAttrMaxTexture1DLinearWidth, &(size_t){size / bytes}, 1));
  // A GPU does not mind a range that overruns its allocation, so long as nothing is fetched from there.
  if (!memory_holds(object, texture->texels, size))
    size = object.size - (size_t)((char *)texture->texels - object.start);
  if (size < bytes) texture->texels = zeros;
  texture->levels[0] = (TextureLevel){.size = {(uint32_t)max_u64(size / bytes, 1), 1, 1}};
  return cudaSuccess;
}

static cudaError_t show_pitched(const struct cudaResourceDesc *resource, Texture *texture) {
  MemoryObject object = {0};
  TRY(show_memory(resource->res.pitch2D.devPtr, &resource->res.pitch2D.desc, texture, &object));
  size_t width = resource->res.pitch2D.width, height = resource->res.pitch2D.height;
  size_t pitch = resource->res.pitch2D.pitchInBytes, bytes = texel_bytes(texture->format);
  INVARIANT(bytes);
  REQUIRE_VALID(width && height &&
                within_limits(cudaDevAttrMaxTexture2DLinearWidth, (size_t[]){width, height, pitch}, 3));
  REQUIRE_VALID(pitch % PITCH_ALIGNMENT == 0 && width * bytes <= pitch);
  REQUIRE_VALID(memory_holds(object, texture->texels, (height - 1) * pitch + width * bytes));
  if (pitch / bytes * height > INT32_MAX) return refuse_size();
  texture->axes = 2;
  texture->levels[0] =
      (TextureLevel){.size = {(uint32_t)width, (uint32_t)height, 1}, .row_pitch = (uint32_t)(pitch / bytes)};
  return cudaSuccess;
}

static cudaError_t show_resource(const Description *given, Texture *texture) {
  const struct cudaResourceDesc *resource = &given->resource;
  if (resource->resType == cudaResourceTypeArray) return show_array(given, resource->res.array.array, false, texture);
  REQUIRE_VALID(!texture->surface);
  if (resource->resType == cudaResourceTypeMipmappedArray)
    return show_array(given, resource->res.mipmap.mipmap, true, texture);
  REQUIRE_VALID(!given->has_view && resource->resType <= cudaResourceTypePitch2D);
  return resource->resType == cudaResourceTypeLinear ? show_linear(resource, texture) : show_pitched(resource, texture);
}

static cudaError_t set_sampling(const struct cudaTextureDesc *given, Texture *texture) {
  TexelFormat format = texture->format;
  REQUIRE_VALID(given->readMode <= cudaReadModeNormalizedFloat);
  if (format.normalised || (given->readMode && format.kind != CHANNEL_FLOAT && format.channel_bytes < 4))
    texture->reading =
        given->sRGB && format.kind == CHANNEL_UNSIGNED && format.channel_bytes == 1 ? READ_SRGB : READ_FRACTION;
  if (!texture->axes) {
    // Linear memory is never filtered, and has zeros all around it.
    for (int axis = 0; axis < 3; axis++) texture->address_modes[axis] = ADDRESS_BORDER;
    return cudaSuccess;
  }
  REQUIRE_VALID(given->filterMode <= cudaFilterModeLinear &&
                (!texture->mipmapped || given->mipmapFilterMode <= cudaFilterModeLinear));
  REQUIRE_VALID((given->normalizedCoords || !texture->mipmapped) && (texture->cubemap || !given->seamlessCubemap));
  texture->normalised = given->normalizedCoords;
  texture->seamless = given->seamlessCubemap;
  texture->linear = given->filterMode;
  texture->linear_levels = texture->mipmapped && given->mipmapFilterMode;
  REQUIRE(format.kind == CHANNEL_FLOAT || texture->reading || !(texture->linear || texture->linear_levels),
          cudaErrorInvalidFilterSetting);
  for (int axis = 0; axis < 3; axis++) {
    AddressMode mode = (AddressMode)given->addressMode[axis];
    REQUIRE_VALID(mode <= ADDRESS_BORDER || axis >= texture->axes);
    bool holds = axis < texture->axes && !texture->seamless && (texture->normalised || mode == ADDRESS_BORDER);
    texture->address_modes[axis] = holds ? mode : ADDRESS_CLAMP;
  }
  memcpy(texture->border, given->borderColor, sizeof texture->border);
  texture->level_bias = given->mipmapLevelBias;
  texture->least_level = given->minMipmapLevelClamp;
  texture->greatest_level = given->maxMipmapLevelClamp;
  return cudaSuccess;
}

// A surface has no bytes of `sampling`.
static cudaError_t create(unsigned long long *result, const struct cudaResourceDesc *resource,
                          const struct cudaTextureDesc *sampling, size_t sampling_bytes,
                          const struct cudaResourceViewDesc *view) {
  CHECK(context_enter());
  REQUIRE_VALID(result && resource && (sampling || !sampling_bytes));
  Description given = {.has_view = view};
  memcpy(&given.resource, resource, RESOURCE_BYTES_UNTIL_12);
  if (sampling) memcpy(&given.sampling, sampling, sampling_bytes);
  if (view) memcpy(&given.view, view, VIEW_BYTES_UNTIL_12);
  Texture texture = {.surface = !sampling};
  TRY(show_resource(&given, &texture));
  TRY(set_sampling(&given.sampling, &texture));
  Handle handle;
  CHECK(texture_create(context_current(), &texture, &given, sizeof given, &handle));
  *result = handle;
  return cudaSuccess;
}

static void destroy_in_turn(const Call *call, Stream *stream) {
  (void)stream;
  texture_destroy(call->pointer);
}

// Programs destroy an object straight after the launch that uses it, and on a GPU that works without a wait.
static cudaError_t destroy(Handle handle, bool surface) {
  CHECK(context_enter());
  if (!handle) return cudaSuccess;
  TextureObject *object = texture_find(handle, surface);
  REQUIRE_VALID(object);
  object->retired = true;
  Stream *later = trailing_stream(object->context);
  if (later) {
    stream_call(later, OPERATION_ACTION, (Call){.run = destroy_in_turn, .pointer = object});
  } else {
    streams_wait(object->context);
    texture_destroy(object);
  }
  return cudaSuccess;
}

static cudaError_t describe(Handle handle, bool surface, size_t offset, size_t size, void *part) {
  CHECK(context_enter());
  const TextureObject *object = texture_find(handle, surface);
  REQUIRE_VALID(object && part);
  const Description *given = object->description;
  REQUIRE_VALID(offset != offsetof(Description, view) || given->has_view);
  memcpy(part, (const char *)given + offset, size);
  return cudaSuccess;
}

#define CREATE_TEXTURE(name, sampling_bytes)                                                                           \
  TWIN(name,                                                                                                           \
       (cudaTextureObject_t * texture, const struct cudaResourceDesc *resource,                                        \
        const struct cudaTextureDesc *sampling, const struct cudaResourceViewDesc *view),                              \
       create(texture, resource, sampling, sampling_bytes, view))
CREATE_TEXTURE(cudaCreateTextureObject, sizeof *sampling)
CREATE_TEXTURE(cudaCreateTextureObject_v2, sizeof *sampling)
CREATE_TEXTURE(cudaCreateTextureObject_until11, SAMPLING_BYTES_UNTIL_11)

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface, const struct cudaResourceDesc *resource) {
  return create(surface, resource, NULL, 0, NULL);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) { return destroy(texture, false); }
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) { return destroy(surface, true); }

#define GETTER(name, surface, Part, part, size)                                                                        \
  TWIN(name, (struct Part * result, unsigned long long handle),                                                        \
       describe(handle, surface, offsetof(Description, part), size, result))
GETTER(cudaGetTextureObjectResourceDesc, false, cudaResourceDesc, resource, sizeof *result)
GETTER(cudaGetTextureObjectResourceDesc_until12, false, cudaResourceDesc, resource, RESOURCE_BYTES_UNTIL_12)
GETTER(cudaGetSurfaceObjectResourceDesc, true, cudaResourceDesc, resource, sizeof *result)
GETTER(cudaGetSurfaceObjectResourceDesc_until12, true, cudaResourceDesc, resource, RESOURCE_BYTES_UNTIL_12)
GETTER(cudaGetTextureObjectTextureDesc, false, cudaTextureDesc, sampling, sizeof *result)
GETTER(cudaGetTextureObjectTextureDesc_v2, false, cudaTextureDesc, sampling, sizeof *result)
GETTER(cudaGetTextureObjectTextureDesc_until11, false, cudaTextureDesc, sampling, SAMPLING_BYTES_UNTIL_11)
GETTER(cudaGetTextureObjectResourceViewDesc, false, cudaResourceViewDesc, view, sizeof *result)
GETTER(cudaGetTextureObjectResourceViewDesc_until12, false, cudaResourceViewDesc, view, VIEW_BYTES_UNTIL_12)
