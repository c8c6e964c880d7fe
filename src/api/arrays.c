// Arrays and mipmapped arrays, in the runtime API.
#include "api/arrays.h"

#include "api/memory.h"
#include "api/texel_formats.h"
#include "base/bits.h"
#include "device/array.h"
#include "device/capture.h"

bool within_limits(enum cudaDeviceAttr first, const size_t *sizes, unsigned count) {
  for (unsigned i = 0; i < count; i++) {
    int limit;
    if (cudaDeviceGetAttribute(&limit, first + i, (int)context_current()->ordinal) || sizes[i] > (size_t)limit)
      return false;
  }
  return true;
}

typedef enum Geometry { ROW, ROWS, PLANE, PLANES, VOLUME, CUBE, CUBES } Geometry;

static bool is_allowed(struct cudaExtent extent, unsigned flags, bool mipmapped) {
#define LIMITS(name, mipmap)                                                                                           \
  {cudaDevAttrMaxTexture##name##Width, cudaDevAttrMaxTexture##mipmap##Width, cudaDevAttrMaxSurface##name##Width}
  static const struct Limits {
    enum cudaDeviceAttr texture, mipmap, surface;
  } all[] = {[ROW] = LIMITS(1D, 1DMipmapped),
             [ROWS] = LIMITS(1DLayered, 1DLayered),
             [PLANE] = LIMITS(2D, 2DMipmapped),
             [PLANES] = LIMITS(2DLayered, 2DLayered),
             [VOLUME] = LIMITS(3D, 3D),
             [CUBE] = LIMITS(Cubemap, Cubemap),
             [CUBES] = LIMITS(CubemapLayered, CubemapLayered)};
  bool layered = flags & cudaArrayLayered, cube = flags & cudaArrayCubemap;
  if (!extent.width || (layered ? !extent.depth : extent.depth && !extent.height)) return false;
  if (cube && (extent.width != extent.height || (layered ? extent.depth % 6 : extent.depth != 6))) return false;
  Geometry geometry = cube            ? (layered ? CUBES : CUBE)
                      : layered       ? (extent.height ? PLANES : ROWS)
                      : extent.depth  ? VOLUME
                      : extent.height ? PLANE
                                      : ROW;
  size_t sizes[3] = {extent.width};
  unsigned count = 1;
  if (extent.height && !cube) sizes[count++] = extent.height;
  if (extent.depth && geometry != CUBE) sizes[count++] = extent.depth;
  const struct Limits *limits = &all[geometry];
  if ((flags & cudaArraySurfaceLoadStore) && !within_limits(limits->surface, sizes, count)) return false;
  if ((flags & cudaArrayTextureGather) &&
      (geometry != PLANE || !within_limits(cudaDevAttrMaxTexture2DGatherWidth, sizes, count)))
    return false;
  return within_limits(mipmapped ? limits->mipmap : limits->texture, sizes, count) ||
         (geometry == VOLUME && within_limits(cudaDevAttrMaxTexture3DWidthAlt, sizes, count));
}

// `levels` is 0 for a plain array.
static cudaError_t allocate(const struct cudaChannelFormatDesc *channels, struct cudaExtent extent, unsigned levels,
                            unsigned flags, void **handle) {
  CHECK(context_enter());
  CHECK(capture_check_unsafe_call());
  REQUIRE_VALID(handle && flags < 2 * CUDA_ARRAY3D_VIDEO_ENCODE_DECODE);
  ArrayShape shape = {.size = {(uint32_t)extent.width, (uint32_t)extent.height, (uint32_t)extent.depth},
                      .layered = flags & cudaArrayLayered,
                      .cubemap = flags & cudaArrayCubemap,
                      .flags = flags};
  TRY(format_of_channels(channels, &shape.format));
  if (flags & (cudaArraySparse | cudaArrayDeferredMapping))
    return api_refuse("sparse arrays, or arrays that are mapped later");
  REQUIRE_VALID(is_allowed(extent, flags, levels));
  Array *array;
  levels = (unsigned)min_u64(levels, array_full_levels(&shape));
  if (array_create(context_current(), &shape, levels, &array)) {
    memory_make_room();
    CHECK(array_create(context_current(), &shape, levels, &array));
  }
  *handle = (void *)array->handled.handle;
  return cudaSuccess;
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
                              unsigned flags) {
  return allocate(format, extent, 0, flags, (void **)array);
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format, size_t width, size_t height,
                            unsigned flags) {
  return cudaMalloc3DArray(array, format, (struct cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap, const struct cudaChannelFormatDesc *format,
                                     struct cudaExtent extent, unsigned levels, unsigned flags) {
  return allocate(format, extent, levels ? levels : 1, flags, (void **)mipmap);
}

static Status find(const void *handle, bool mipmapped, Array **array) {
  TRY(context_enter());
  return array_find(handle, mipmapped, array);
}

static cudaError_t release(const void *handle, bool mipmapped) {
  if (!handle) return api_finish(context_enter());
  Array *array;
  CHECK(find(handle, mipmapped, &array));
  // A level goes only with its mipmapped array.
  if (array->whole) return cudaSuccess;
  CHECK(capture_check_unsafe_call());
  CHECK(context_synchronise(array->context));
  array_destroy(array);
  return cudaSuccess;
}

cudaError_t cudaFreeArray(cudaArray_t array) { return release(array, false); }
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) { return release(mipmap, true); }

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *array, cudaMipmappedArray_const_t mipmap, unsigned level) {
  Array *whole;
  CHECK(find(mipmap, true, &whole));
  REQUIRE_VALID(array && level < whole->level_count);
  *array = (cudaArray_t)whole->levels[level]->handled.handle;
  return cudaSuccess;
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent, unsigned *flags,
                             cudaArray_t array) {
  Array *found;
  CHECK(find(array, false, &found));
  const ArrayShape *shape = &found->shape;
  if (format) *format = format_as_channels(shape->format);
  if (extent) *extent = (struct cudaExtent){shape->size[0], shape->size[1], shape->size[2]};
  if (flags) *flags = shape->flags;
  return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array) {
  REQUIRE_VALID(format);
  return cudaArrayGetInfo(format, NULL, NULL, (cudaArray_t)array);
}

// These ask about kinds of array that cannot be made here, and are errors for any other.
static cudaError_t is_of_another_kind(const void *handle, bool mipmapped) {
  CHECK(find(handle, mipmapped, &(Array *){0}));
  return api_record(cudaErrorInvalidValue);
}

#define UNUSED __attribute__((unused))
TWIN(cudaArrayGetPlane, (UNUSED cudaArray_t * plane, cudaArray_t array, UNUSED unsigned index),
     is_of_another_kind(array, false))
TWIN(cudaArrayGetSparseProperties, (UNUSED struct cudaArraySparseProperties * properties, cudaArray_t array),
     is_of_another_kind(array, false))
TWIN(cudaMipmappedArrayGetSparseProperties,
     (UNUSED struct cudaArraySparseProperties * properties, cudaMipmappedArray_t mipmap),
     is_of_another_kind(mipmap, true))
TWIN(cudaArrayGetMemoryRequirements,
     (UNUSED struct cudaArrayMemoryRequirements * needs, cudaArray_t array, UNUSED int ordinal),
     is_of_another_kind(array, false))
TWIN(cudaMipmappedArrayGetMemoryRequirements,
     (UNUSED struct cudaArrayMemoryRequirements * needs, cudaMipmappedArray_t mipmap, UNUSED int ordinal),
     is_of_another_kind(mipmap, true))
