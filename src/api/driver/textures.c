// Arrays, textures and surfaces, in the driver API.
#include <string.h>

#include "api/driver/forward.h"
#include "api/texel_formats.h"

static cudaError_t create_array(void *handle, const CUDA_ARRAY3D_DESCRIPTOR *shape, bool mipmapped, unsigned levels) {
  REQUIRE_VALID(shape);
  struct cudaChannelFormatDesc channels;
  TRY(channels_from_driver(shape->Format, shape->NumChannels, &channels));
  struct cudaExtent extent = {shape->Width, shape->Height, shape->Depth};
  return mipmapped ? cudaMallocMipmappedArray(handle, &channels, extent, levels, shape->Flags)
                   : cudaMalloc3DArray(handle, &channels, extent, shape->Flags);
}

FORWARD(IN_CONTEXT, cuArray3DCreate, (CUarray * array, const CUDA_ARRAY3D_DESCRIPTOR *shape),
        create_array(array, shape, false, 0))
FORWARD(IN_CONTEXT, cuMipmappedArrayCreate,
        (CUmipmappedArray * mipmap, const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels),
        create_array(mipmap, shape, true, levels))
FORWARD(IN_CONTEXT, cuArrayDestroy, (CUarray array),
        array ? cudaFreeArray((void *)array) : api_record(CUDA_ERROR_INVALID_HANDLE))
FORWARD(IN_CONTEXT, cuMipmappedArrayDestroy, (CUmipmappedArray mipmap),
        mipmap ? cudaFreeMipmappedArray((void *)mipmap) : api_record(CUDA_ERROR_INVALID_HANDLE))
FORWARD(IN_CONTEXT, cuMipmappedArrayGetLevel, (CUarray * array, CUmipmappedArray mipmap, unsigned level),
        cudaGetMipmappedArrayLevel((void *)array, (void *)mipmap, level))
FORWARD(IN_CONTEXT, cuArrayGetPlane, (CUarray * plane, CUarray array, unsigned index),
        cudaArrayGetPlane((void *)plane, (void *)array, index))
FORWARD(IN_CONTEXT, cuArrayGetSparseProperties, (CUDA_ARRAY_SPARSE_PROPERTIES * properties, CUarray array),
        cudaArrayGetSparseProperties((void *)properties, (void *)array))
FORWARD(IN_CONTEXT, cuMipmappedArrayGetSparseProperties,
        (CUDA_ARRAY_SPARSE_PROPERTIES * properties, CUmipmappedArray mipmap),
        cudaMipmappedArrayGetSparseProperties((void *)properties, (void *)mipmap))
FORWARD(IN_CONTEXT, cuArrayGetMemoryRequirements,
        (CUDA_ARRAY_MEMORY_REQUIREMENTS * needs, CUarray array, CUdevice ordinal),
        cudaArrayGetMemoryRequirements((void *)needs, (void *)array, ordinal))
FORWARD(IN_CONTEXT, cuMipmappedArrayGetMemoryRequirements,
        (CUDA_ARRAY_MEMORY_REQUIREMENTS * needs, CUmipmappedArray mipmap, CUdevice ordinal),
        cudaMipmappedArrayGetMemoryRequirements((void *)needs, (void *)mipmap, ordinal))
FORWARD(IN_CONTEXT, cuTexObjectDestroy, (CUtexObject texture), cudaDestroyTextureObject(texture))
FORWARD(IN_CONTEXT, cuSurfObjectDestroy, (CUsurfObject surface), cudaDestroySurfaceObject(surface))
FORWARD(IN_CONTEXT, cuTexObjectGetResourceViewDesc, (CUDA_RESOURCE_VIEW_DESC * view, CUtexObject texture),
        cudaGetTextureObjectResourceViewDesc((void *)view, texture))

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t *width, CUarray_format format, unsigned channels, CUdevice ordinal) {
  DRIVER_AFTER_INIT;
  struct cudaChannelFormatDesc texel;
  TRY(channels_from_driver(format, channels, &texel));
  return cudaDeviceGetTexture1DLinearMaxWidth(width, &texel, ordinal);
}

CUresult cuArrayCreate(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape) {
  DRIVER_IN_CONTEXT;
  REQUIRE_VALID(shape);
  return create_array(array,
                      &(CUDA_ARRAY3D_DESCRIPTOR){shape->Width, shape->Height, 0, shape->Format, shape->NumChannels, 0},
                      false, 0);
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array) {
  DRIVER_IN_CONTEXT;
  REQUIRE_VALID(shape);
  struct cudaChannelFormatDesc channels;
  struct cudaExtent extent;
  unsigned flags;
  TRY(cudaArrayGetInfo(&channels, &extent, &flags, (cudaArray_t)array));
  *shape = (CUDA_ARRAY3D_DESCRIPTOR){extent.width, extent.height, extent.depth, .Flags = flags};
  channels_to_driver(channels, &shape->Format, &shape->NumChannels);
  return CUDA_SUCCESS;
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR *shape, CUarray array) {
  DRIVER_IN_CONTEXT;
  CUDA_ARRAY3D_DESCRIPTOR whole = {0};
  TRY(cuArray3DGetDescriptor(&whole, array));
  REQUIRE_VALID(shape && !whole.Depth);
  *shape = (CUDA_ARRAY_DESCRIPTOR){whole.Width, whole.Height, whole.Format, whole.NumChannels};
  return CUDA_SUCCESS;
}

static cudaError_t resource_from_driver(const CUDA_RESOURCE_DESC *given, struct cudaResourceDesc *resource) {
  REQUIRE_VALID(given && !given->flags);
  *resource = (struct cudaResourceDesc){.resType = given->resType};
  switch (given->resType) {
  case CU_RESOURCE_TYPE_ARRAY: resource->res.array.array = (void *)given->res.array.hArray; return cudaSuccess;
  case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
    resource->res.mipmap.mipmap = (void *)given->res.mipmap.hMipmappedArray;
    return cudaSuccess;
  case CU_RESOURCE_TYPE_LINEAR:
    resource->res.linear.devPtr = (void *)given->res.linear.devPtr;
    resource->res.linear.sizeInBytes = given->res.linear.sizeInBytes;
    return channels_from_driver(given->res.linear.format, given->res.linear.numChannels, &resource->res.linear.desc);
  case CU_RESOURCE_TYPE_PITCH2D:
    resource->res.pitch2D.devPtr = (void *)given->res.pitch2D.devPtr;
    resource->res.pitch2D.width = given->res.pitch2D.width;
    resource->res.pitch2D.height = given->res.pitch2D.height;
    resource->res.pitch2D.pitchInBytes = given->res.pitch2D.pitchInBytes;
    return channels_from_driver(given->res.pitch2D.format, given->res.pitch2D.numChannels, &resource->res.pitch2D.desc);
  }
  return api_record(cudaErrorInvalidValue);
}

static cudaError_t get_resource(cudaError_t get(struct cudaResourceDesc *, unsigned long long),
                                unsigned long long handle, CUDA_RESOURCE_DESC *result) {
  struct cudaResourceDesc resource;
  REQUIRE_VALID(result);
  TRY(get(&resource, handle));
  memset(result, 0, sizeof *result);
  result->resType = resource.resType;
  switch (resource.resType) {
  case cudaResourceTypeArray: result->res.array.hArray = (void *)resource.res.array.array; break;
  case cudaResourceTypeMipmappedArray: result->res.mipmap.hMipmappedArray = (void *)resource.res.mipmap.mipmap; break;
  case cudaResourceTypeLinear:
    result->res.linear.devPtr = (uintptr_t)resource.res.linear.devPtr;
    result->res.linear.sizeInBytes = resource.res.linear.sizeInBytes;
    channels_to_driver(resource.res.linear.desc, &result->res.linear.format, &result->res.linear.numChannels);
    break;
  case cudaResourceTypePitch2D:
    result->res.pitch2D.devPtr = (uintptr_t)resource.res.pitch2D.devPtr;
    result->res.pitch2D.width = resource.res.pitch2D.width;
    result->res.pitch2D.height = resource.res.pitch2D.height;
    result->res.pitch2D.pitchInBytes = resource.res.pitch2D.pitchInBytes;
    channels_to_driver(resource.res.pitch2D.desc, &result->res.pitch2D.format, &result->res.pitch2D.numChannels);
    break;
  }
  return cudaSuccess;
}

FORWARD(IN_CONTEXT, cuTexObjectGetResourceDesc, (CUDA_RESOURCE_DESC * resource, CUtexObject texture),
        get_resource(cudaGetTextureObjectResourceDesc, texture, resource))
FORWARD(IN_CONTEXT, cuSurfObjectGetResourceDesc, (CUDA_RESOURCE_DESC * resource, CUsurfObject surface),
        get_resource(cudaGetSurfaceObjectResourceDesc, surface, resource))

CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource) {
  DRIVER_IN_CONTEXT;
  struct cudaResourceDesc converted;
  TRY(resource_from_driver(resource, &converted));
  return cudaCreateSurfaceObject(surface, &converted);
}

// The fields that both APIs' descriptions of sampling have.
#define SHARED_FIELDS(from)                                                                                            \
  .addressMode = {(from).addressMode[0], (from).addressMode[1], (from).addressMode[2]},                                \
  .filterMode = (from).filterMode, .maxAnisotropy = (from).maxAnisotropy, .mipmapFilterMode = (from).mipmapFilterMode, \
  .mipmapLevelBias = (from).mipmapLevelBias, .minMipmapLevelClamp = (from).minMipmapLevelClamp,                        \
  .maxMipmapLevelClamp = (from).maxMipmapLevelClamp

CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource, const CUDA_TEXTURE_DESC *sampling,
                           const CUDA_RESOURCE_VIEW_DESC *view) {
  DRIVER_IN_CONTEXT;
  struct cudaResourceDesc source;
  TRY(resource_from_driver(resource, &source));
  REQUIRE_VALID(sampling);
  struct cudaTextureDesc converted = {
      SHARED_FIELDS(*sampling),
      .readMode = sampling->flags & CU_TRSF_READ_AS_INTEGER ? cudaReadModeElementType : cudaReadModeNormalizedFloat,
      .normalizedCoords = !!(sampling->flags & CU_TRSF_NORMALIZED_COORDINATES),
      .sRGB = !!(sampling->flags & CU_TRSF_SRGB),
      .disableTrilinearOptimization = !!(sampling->flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
      .seamlessCubemap = !!(sampling->flags & CU_TRSF_SEAMLESS_CUBEMAP),
  };
  memcpy(converted.borderColor, sampling->borderColor, sizeof converted.borderColor);
  return cudaCreateTextureObject(texture, &source, &converted, (const void *)view);
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *sampling, CUtexObject texture) {
  DRIVER_IN_CONTEXT;
  struct cudaTextureDesc kept;
  REQUIRE_VALID(sampling);
  TRY(cudaGetTextureObjectTextureDesc(&kept, texture));
  *sampling = (CUDA_TEXTURE_DESC){
      SHARED_FIELDS(kept),
      .flags = (kept.readMode ? 0 : CU_TRSF_READ_AS_INTEGER) |
               (kept.normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0) | (kept.sRGB ? CU_TRSF_SRGB : 0) |
               (kept.disableTrilinearOptimization ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0) |
               (kept.seamlessCubemap ? CU_TRSF_SEAMLESS_CUBEMAP : 0),
  };
  memcpy(sampling->borderColor, kept.borderColor, sizeof sampling->borderColor);
  return CUDA_SUCCESS;
}
