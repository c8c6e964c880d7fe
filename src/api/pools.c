// Stream-ordered allocation, and the pools that serve it.
#include "api/devices.h"
#include "api/memory.h"
#include "base/lock.h"
#include "device/capture.h"
#include "device/imports.h"
#include "device/shared_file.h"
#include "device/tool.h"

// The pools of each place, pinned and managed. The devices come first, then the host, its NUMA node, and nowhere.
enum { PLACE_NUMA = HOST_ORDINAL + 1, PLACE_NONE, PLACE_COUNT };
static struct Choice {
  _Atomic Handle standard, chosen;
} choices[PLACE_COUNT][2];

static struct Choice *choice_for(const StreamPoolShape *shape) {
  return &choices[shape->place][shape->kind == MEMORY_MANAGED];
}

// Most calls about pools take it for a bad value, and not for a bad device.
static bool is_missing_device(struct cudaMemLocation location) {
  return location.type == cudaMemLocationTypeDevice && (uint32_t)location.id >= device.count;
}

static cudaError_t describe(const struct cudaMemLocation *location, enum cudaMemAllocationType type,
                            StreamPoolShape *shape) {
  CHECK(device_check_caller());
  bool managed = type == cudaMemAllocationTypeManaged;
  REQUIRE_VALID(location && location->type != cudaMemLocationTypeHostNumaCurrent &&
                (managed || type == cudaMemAllocationTypePinned));
  *shape = (StreamPoolShape){.kind = MEMORY_MANAGED, .ordinal = HOST_ORDINAL, .place = PLACE_NONE};
  if (managed && location->type == cudaMemLocationTypeNone) return cudaSuccess;
  REQUIRE_VALID(!is_missing_device(*location));
  TRY(memory_ordinal_at(*location, &shape->ordinal));
  shape->place = location->type == cudaMemLocationTypeHostNuma ? PLACE_NUMA : shape->ordinal;
  if (managed) shape->note = memory_preference(*location);
  else shape->kind = shape->ordinal == HOST_ORDINAL ? MEMORY_PINNED : MEMORY_DEVICE;
  return cudaSuccess;
}

static Status find_standard(StreamPoolShape shape, Handle *handle) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  struct Choice *choice = choice_for(&shape);
  if ((*handle = choice->standard)) return STATUS_OK;
  LOCK_UNTIL_RETURN(&lock);
  if ((*handle = choice->standard)) return STATUS_OK;
  shape.permanent = true;
  TRY(stream_pool_create(shape, handle));
  choice->standard = *handle;
  return STATUS_OK;
}

static cudaError_t get_pool(cudaMemPool_t *result, const struct cudaMemLocation *location,
                            enum cudaMemAllocationType type, bool standard) {
  StreamPoolShape shape = {0};
  TRY(describe(location, type, &shape));
  REQUIRE_VALID(result);
  Handle handle = choice_for(&shape)->chosen;
  if (standard || !stream_pool_find(handle)) CHECK(find_standard(shape, &handle));
  *result = (cudaMemPool_t)handle;
  return cudaSuccess;
}

cudaError_t memory_find_pool(cudaMemPool_t handle, StreamPool **pool) {
  CHECK(device_check_caller());
  REQUIRE_VALID(*pool = stream_pool_find((Handle)handle));
  return cudaSuccess;
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t *handle, struct cudaMemLocation *location,
                                     enum cudaMemAllocationType type) {
  return get_pool(handle, location, type, true);
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t *handle, struct cudaMemLocation *location,
                              enum cudaMemAllocationType type) {
  return get_pool(handle, location, type, false);
}

cudaError_t cudaMemSetMemPool(struct cudaMemLocation *location, enum cudaMemAllocationType type, cudaMemPool_t handle) {
  StreamPoolShape shape = {0};
  StreamPool *pool = NULL;
  TRY(describe(location, type, &shape));
  TRY(memory_find_pool(handle, &pool));
  REQUIRE_VALID(choice_for(stream_pool_shape(pool)) == choice_for(&shape) && !stream_pool_shape(pool)->imported);
  choice_for(&shape)->chosen = (Handle)handle;
  return cudaSuccess;
}

#define ON_DEVICE(ordinal) &(struct cudaMemLocation){cudaMemLocationTypeDevice, ordinal}, cudaMemAllocationTypePinned

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *handle, int ordinal) {
  TRY(api_check_device(ordinal));
  return cudaMemGetDefaultMemPool(handle, ON_DEVICE(ordinal));
}
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *handle, int ordinal) {
  return cudaMemGetMemPool(handle, ON_DEVICE(ordinal));
}
cudaError_t cudaDeviceSetMemPool(int ordinal, cudaMemPool_t handle) {
  TRY(api_check_device(ordinal));
  return cudaMemSetMemPool(ON_DEVICE(ordinal), handle);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *handle, const struct cudaMemPoolProps *properties) {
  StreamPoolShape shape = {0};
  Handle made;
  REQUIRE_VALID(handle && properties);
  TRY(describe(&properties->location, properties->allocType, &shape));
  REQUIRE_VALID(shape.kind != MEMORY_MANAGED || !properties->maxSize);
  if (properties->usage) return api_refuse("a memory pool for hardware decompression");
  if (properties->handleTypes) {
    REQUIRE_VALID(shape.kind != MEMORY_MANAGED && shape.place != HOST_ORDINAL);
    TRY(memory_check_handle_type(properties->handleTypes));
    if (shape.kind != MEMORY_DEVICE) return api_refuse("sharing a pool of host memory between processes");
    shape.token = shared_file_token();
  }
  shape.limit = properties->maxSize;
  CHECK(stream_pool_create(shape, &made));
  *handle = (cudaMemPool_t)made;
  return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle) {
  StreamPool *pool = NULL;
  TRY(memory_find_pool(handle, &pool));
  REQUIRE_VALID(!stream_pool_shape(pool)->permanent);
  stream_pool_destroy(pool);
  return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t handle, size_t kept_bytes) {
  StreamPool *pool = NULL;
  TRY(memory_find_pool(handle, &pool));
  stream_pool_trim(pool, kept_bytes);
  return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, enum cudaMemPoolAttr attribute, void *value) {
  StreamPool *pool = NULL;
  TRY(memory_find_pool(handle, &pool));
  REQUIRE_VALID(value && attribute && attribute <= cudaMemPoolAttrUsedMemHigh);
  uint64_t number = stream_pool_get(pool, (StreamPoolValue)attribute);
  if (attribute < cudaMemPoolAttrReleaseThreshold) *(int *)value = (int)number;
  else *(uint64_t *)value = number;
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, enum cudaMemPoolAttr attribute, void *value) {
  StreamPool *pool = NULL;
  TRY(memory_find_pool(handle, &pool));
  bool is_peak = attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
  REQUIRE_VALID(value && attribute && (is_peak || attribute <= cudaMemPoolAttrReleaseThreshold));
  uint64_t number = attribute < cudaMemPoolAttrReleaseThreshold ? *(int *)value != 0 : *(uint64_t *)value;
  REQUIRE_VALID(!is_peak || !number);
  stream_pool_set(pool, (StreamPoolValue)attribute, UINT64_MAX, number);
  return cudaSuccess;
}

cudaError_t memory_read_grants(const struct cudaMemAccessDesc *list, size_t count, Grants *mask, Grants *grants) {
  REQUIRE_VALID(list || !count);
  *mask = *grants = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t ordinal = 0;
    TRY(memory_ordinal_at(list[i].location, &ordinal));
    REQUIRE_VALID(list[i].flags <= cudaMemAccessFlagsProtRead || list[i].flags == cudaMemAccessFlagsProtReadWrite);
    *mask |= grants_of(ordinal, ACCESS_ALL);
    *grants = (*grants & ~grants_of(ordinal, ACCESS_ALL)) | grants_of(ordinal, (Access)list[i].flags);
  }
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t handle, const struct cudaMemAccessDesc *grants, size_t count) {
  StreamPool *pool = NULL;
  Grants mask = 0, bits = 0;
  TRY(memory_find_pool(handle, &pool));
  TRY(memory_read_grants(grants, count, &mask, &bits));
  // Memory is always accessible where it lies.
  REQUIRE(!grants_get(mask & ~bits, stream_pool_shape(pool)->ordinal), cudaErrorInvalidDevice);
  stream_pool_set(pool, POOL_GRANTS, mask, bits);
  return cudaSuccess;
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t handle,
                                 struct cudaMemLocation *location) {
  StreamPool *pool = NULL;
  uint32_t ordinal = 0;
  TRY(memory_find_pool(handle, &pool));
  REQUIRE_VALID(flags && location && !is_missing_device(*location));
  TRY(memory_ordinal_at(*location, &ordinal));
  *flags = (enum cudaMemAccessFlags)grants_get(stream_pool_get(pool, POOL_GRANTS), ordinal);
  return cudaSuccess;
}

static cudaError_t allocate(void **pointer, size_t size, cudaMemPool_t from, Stream *stream) {
  StreamPool *pool = NULL;
  TRY(memory_find_pool(from, &pool));
  REQUIRE_VALID(pointer && !stream_pool_shape(pool)->imported);
  *pointer = NULL;
  CHECK(capture_check_submission(stream));
  if (!size) return cudaSuccess;
  if (!stream->capture) return api_finish(stream_pool_allocate(pool, stream, size, pointer));
  if (stream_pool_shape(pool)->kind != MEMORY_DEVICE)
    return api_refuse("capturing an allocation of host or managed memory");
  return api_finish(capture_allocation(stream, size, pointer));
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t from, cudaStream_t handle) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  return allocate(pointer, size, from, stream);
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t handle) {
  Stream *stream;
  cudaMemPool_t current = NULL;
  CHECK(api_stream(handle, &stream));
  TRY(cudaDeviceGetMemPool(&current, (int)stream->context->ordinal));
  return allocate(pointer, size, current, stream);
}

static void release_in_turn(const Call *call, Stream *stream) {
  (void)stream;
  if (call->number == MEMORY_IMPORTED) import_close(call->pointer);
  else memory_release(call->pointer, MEMORY_DOOMED);
}

cudaError_t memory_free_pooled(void *pointer, Stream *stream) {
  MemoryKind kinds = MEMORY_DEVICE | MEMORY_MANAGED | MEMORY_PINNED | MEMORY_IMPORTED;
  MemoryObject object = memory_doom(pointer, kinds);
  if (!object.kind) return memory_refuse_free(pointer, kinds);
  if (stream) tool_queue_life(stream, pointer, false);
  else if (tool) tool->expire(pointer);
  Call call = {.run = release_in_turn, .pointer = pointer, .number = object.kind};
  if (object.pool && object.kind != MEMORY_IMPORTED) stream_pool_free(object, stream);
  else if (stream) stream_call(stream, OPERATION_ACTION, call);
  else release_in_turn(&call, NULL);
  return cudaSuccess;
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t handle) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  CHECK(capture_check_submission(stream));
  if (!pointer) return cudaSuccess;
  if (stream->capture) return api_finish(capture_release(stream, pointer));
  MemoryObject object = memory_find(pointer);
  MemoryKind kinds = MEMORY_DEVICE | MEMORY_GRAPH;
  if (!object.pool && !(object.kind & kinds)) return memory_refuse_free(pointer, kinds);
  if (object.kind != MEMORY_GRAPH) return memory_free_pooled(pointer, stream);
  return graph_release_allocation_in(stream, pointer) ? cudaSuccess : memory_refuse_free(pointer, kinds);
}

// clang-format off
PER_THREAD(cudaMallocAsync, (void **pointer, size_t size, cudaStream_t stream), (pointer, size, stream))
PER_THREAD(cudaMallocFromPoolAsync, (void **pointer, size_t size, cudaMemPool_t from, cudaStream_t stream),
           (pointer, size, from, stream))
PER_THREAD(cudaFreeAsync, (void *pointer, cudaStream_t stream), (pointer, stream))
// clang-format on
