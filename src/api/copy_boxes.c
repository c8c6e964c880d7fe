// Between the APIs' descriptions of a 3D copy and ours. The runtime counts an array's rows in elements, and the driver
// in bytes.
#include "api/copies.h"
#include "device/array.h"

static cudaError_t element_bytes(const void *handle, size_t *bytes) {
  Array *array = NULL;
  if (handle) CHECK(array_find(handle, false, &array));
  *bytes = array ? texel_bytes(array->shape.format) : 1;
  return cudaSuccess;
}

cudaError_t copy_element_bytes(const Copy *copy, size_t *bytes) {
  size_t to = 1, from = 1;
  TRY(element_bytes(copy->to.array, &to));
  TRY(element_bytes(copy->from.array, &from));
  REQUIRE_VALID(to == from || !copy->to.array || !copy->from.array);
  *bytes = copy->to.array ? to : from;
  return cudaSuccess;
}

cudaError_t copy_of_runtime(const struct cudaMemcpy3DParms *given, Copy *copy) {
  REQUIRE_VALID(given && !(given->dstArray && given->dstPtr.ptr) && !(given->srcArray && given->srcPtr.ptr));
  *copy = (Copy){{given->dstArray, given->dstPtr, .at = given->dstPos},
                 {given->srcArray, given->srcPtr, .at = given->srcPos},
                 given->extent,
                 given->kind};
  size_t bytes = 1;
  TRY(copy_element_bytes(copy, &bytes));
  REQUIRE_VALID(!__builtin_mul_overflow(copy->extent.width, bytes, &copy->extent.width) &&
                !__builtin_mul_overflow(copy->to.at.x, copy->to.array ? bytes : 1, &copy->to.at.x) &&
                !__builtin_mul_overflow(copy->from.at.x, copy->from.array ? bytes : 1, &copy->from.at.x));
  return cudaSuccess;
}

// `end` comes with every field that the program gave. The driver asks for no pitch or height that a copy does not use.
static bool narrow_end(CopyEnd *end, CUmemorytype type, const void *host, struct cudaExtent extent) {
  if (type == CU_MEMORYTYPE_ARRAY) {
    end->memory = (struct cudaPitchedPtr){0};
    return end->array;
  }
  end->array = NULL;
  if (type == CU_MEMORYTYPE_HOST) end->memory.ptr = (void *)host;
  if (!end->memory.pitch) end->memory.pitch = end->at.x + extent.width;
  if (!end->memory.ysize) end->memory.ysize = end->at.y + extent.height;
  return type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED;
}

cudaError_t copy_of_driver(const CUDA_MEMCPY3D *given, Copy *copy) {
  REQUIRE_VALID(given && !given->srcLOD && !given->dstLOD);
  CUmemorytype to = given->dstMemoryType, from = given->srcMemoryType;
  size_t width = given->WidthInBytes;
  *copy = (Copy){
      .to = {given->dstArray,
             {(void *)given->dstDevice, given->dstPitch, width, given->dstHeight},
             .at = {given->dstXInBytes, given->dstY, given->dstZ}},
      .from = {given->srcArray,
               {(void *)given->srcDevice, given->srcPitch, width, given->srcHeight},
               .at = {given->srcXInBytes, given->srcY, given->srcZ}},
      .extent = {width, given->Height, given->Depth},
      .kind = from == CU_MEMORYTYPE_HOST
                  ? (to == CU_MEMORYTYPE_HOST ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice)
                  : (to == CU_MEMORYTYPE_HOST ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice),
  };
  if (to == CU_MEMORYTYPE_UNIFIED || from == CU_MEMORYTYPE_UNIFIED) copy->kind = cudaMemcpyDefault;
  REQUIRE_VALID(narrow_end(&copy->to, to, given->dstHost, copy->extent) &&
                narrow_end(&copy->from, from, given->srcHost, copy->extent));
  return cudaSuccess;
}

cudaError_t copy_3d_from_driver(const CUDA_MEMCPY3D *given, struct cudaMemcpy3DParms *result) {
  Copy copy = {0};
  size_t bytes = 1;
  TRY(copy_of_driver(given, &copy));
  TRY(copy_element_bytes(&copy, &bytes));
  size_t *in_elements[] = {&copy.extent.width, copy.to.array ? &copy.to.at.x : NULL,
                           copy.from.array ? &copy.from.at.x : NULL};
  for (int i = 0; i < 3; i++) {
    if (!in_elements[i]) continue;
    REQUIRE_VALID(*in_elements[i] % bytes == 0);
    *in_elements[i] /= bytes;
  }
  *result = (struct cudaMemcpy3DParms){(cudaArray_t)copy.from.array,
                                       copy.from.at,
                                       copy.from.memory,
                                       (cudaArray_t)copy.to.array,
                                       copy.to.at,
                                       copy.to.memory,
                                       copy.extent,
                                       copy.kind};
  return cudaSuccess;
}

static CUmemorytype memory_type(const CopyEnd *end, enum cudaMemcpyKind kind, enum cudaMemcpyKind on_host) {
  if (end->array) return CU_MEMORYTYPE_ARRAY;
  if (kind == cudaMemcpyDefault) return CU_MEMORYTYPE_UNIFIED;
  return kind == cudaMemcpyHostToHost || kind == on_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

cudaError_t copy_3d_to_driver(const struct cudaMemcpy3DParms *given, CUDA_MEMCPY3D *result) {
  Copy copy = {0};
  TRY(copy_of_runtime(given, &copy));
#define SIDE(side, end, on_host)                                                                                       \
  .side##XInBytes = (end).at.x, .side##Y = (end).at.y, .side##Z = (end).at.z, .side##Array = (CUarray)(end).array,     \
  .side##MemoryType = memory_type(&(end), copy.kind, on_host), .side##Pitch = (end).memory.pitch,                      \
  .side##Height = (end).memory.ysize
  *result =
      (CUDA_MEMCPY3D){SIDE(src, copy.from, cudaMemcpyHostToDevice), SIDE(dst, copy.to, cudaMemcpyDeviceToHost),
                      .WidthInBytes = copy.extent.width, .Height = copy.extent.height, .Depth = copy.extent.depth};
  if (result->srcMemoryType == CU_MEMORYTYPE_HOST) result->srcHost = copy.from.memory.ptr;
  else result->srcDevice = (uintptr_t)copy.from.memory.ptr;
  if (result->dstMemoryType == CU_MEMORYTYPE_HOST) result->dstHost = copy.to.memory.ptr;
  else result->dstDevice = (uintptr_t)copy.to.memory.ptr;
  return cudaSuccess;
}
