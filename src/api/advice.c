// Hints about managed memory. It is always where both sides want it, so they are only checked and remembered.
#include "api/memory.h"
#include "base/bits.h"
#include "device/capture.h"

// The fields of a page's note. A location is its type, then its id. The lowest bits say who accesses it, by ordinal.
enum { READ_MOSTLY = 31, PREFERRED = 32, PREFETCHED = 48, LOCATION_BITS = 16, TYPE_BITS = 4 };
_Static_assert((int)HOST_ORDINAL < (int)READ_MOSTLY, "each device has a bit");

static uint64_t location_mask(unsigned field) { return low_bits(LOCATION_BITS) << field; }

static uint64_t encode(struct cudaMemLocation location, unsigned field) {
  uint64_t type = location.type == cudaMemLocationTypeHostNumaCurrent ? cudaMemLocationTypeHostNuma : location.type;
  return (type | (type == cudaMemLocationTypeDevice ? (uint64_t)location.id << TYPE_BITS : 0)) << field;
}

uint64_t memory_preference(struct cudaMemLocation location) { return encode(location, PREFERRED); }

cudaError_t memory_ordinal_at(struct cudaMemLocation location, uint32_t *ordinal) {
  REQUIRE_VALID(location.type >= cudaMemLocationTypeDevice && location.type <= cudaMemLocationTypeHostNumaCurrent);
  REQUIRE_VALID(location.type != cudaMemLocationTypeHostNuma || location.id == 0);
  bool on_device = location.type == cudaMemLocationTypeDevice;
  REQUIRE(!on_device || (uint32_t)location.id < device.count, cudaErrorInvalidDevice);
  *ordinal = on_device ? (uint32_t)location.id : HOST_ORDINAL;
  return cudaSuccess;
}

static cudaError_t check_managed(const void *pointer, size_t size) {
  CHECK(context_enter());
  MemoryObject object = memory_find(pointer);
  REQUIRE_VALID(size && (object.kind & MEMORY_ANY_MANAGED) && memory_holds(object, pointer, size));
  return cudaSuccess;
}

// Even work that does nothing, in the legacy stream, puts the other streams' later work after their earlier work.
static Status take_turn(Stream *stream) {
  TRY(capture_check_submission(stream));
  if (!stream->capture) stream_end(stream);
  return STATUS_OK;
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location) {
  REQUIRE_VALID(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy);
  TRY(check_managed(pointer, size));
  uint32_t ordinal = 0;
  if (advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy)
    TRY(memory_ordinal_at(location, &ordinal));
  REQUIRE_VALID(advice < cudaMemAdviseSetAccessedBy || location.type <= cudaMemLocationTypeHost);
  uint64_t mask = advice <= cudaMemAdviseUnsetReadMostly          ? UINT64_C(1) << READ_MOSTLY
                  : advice <= cudaMemAdviseUnsetPreferredLocation ? location_mask(PREFERRED)
                                                                  : UINT64_C(1) << ordinal;
  uint64_t bits = advice == cudaMemAdviseSetPreferredLocation ? memory_preference(location) : mask;
  return api_finish(memory_write_notes(pointer, size, mask, advice % 2 ? bits : 0)); // Odd ones set.
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, struct cudaMemLocation location, unsigned flags,
                                 cudaStream_t handle) {
  Stream *stream;
  uint32_t ordinal;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(!flags);
  TRY(check_managed(pointer, size));
  TRY(memory_ordinal_at(location, &ordinal));
  CHECK(take_turn(stream));
  return api_finish(memory_write_notes(pointer, size, location_mask(PREFETCHED), encode(location, PREFETCHED)));
}

// What is discarded has no certain value afterwards, so it may keep the one that it has.
cudaError_t cudaMemDiscardBatchAsync(void **pointers, size_t *sizes, size_t count, unsigned long long flags,
                                     cudaStream_t handle) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(pointers && sizes && count && !flags && stream != stream->context->legacy);
  for (size_t i = 0; i < count; i++) TRY(check_managed(pointers[i], sizes[i]));
  return cudaSuccess;
}

#define BATCH_PARAMETERS                                                                                               \
  (void **pointers, size_t *sizes, size_t count, struct cudaMemLocation *locations, size_t *firsts,                    \
   size_t location_count, unsigned long long flags, cudaStream_t stream)
#define BATCH_ARGUMENTS (pointers, sizes, count, locations, firsts, location_count, flags, stream)

cudaError_t cudaMemPrefetchBatchAsync(void **pointers, size_t *sizes, size_t count, struct cudaMemLocation *locations,
                                      size_t *firsts, size_t location_count, unsigned long long flags,
                                      cudaStream_t handle) {
  TRY(cudaMemDiscardBatchAsync(pointers, sizes, count, flags, handle));
  REQUIRE_VALID(locations && firsts && location_count);
  for (size_t i = 0; i < location_count; i++) {
    uint32_t ordinal;
    REQUIRE_VALID(i ? firsts[i] > firsts[i - 1] && firsts[i] < count : !firsts[i]);
    TRY(memory_ordinal_at(locations[i], &ordinal));
  }
  for (size_t i = 0, run = 0; i < count; i++) {
    run += run + 1 < location_count && firsts[run + 1] == i;
    TRY(cudaMemPrefetchAsync(pointers[i], sizes[i], locations[run], 0, handle));
  }
  return cudaSuccess;
}

static int location_part(uint64_t all, uint64_t any, unsigned field, enum cudaMemRangeAttribute part) {
  uint64_t code = (all ^ any) & location_mask(field) ? 0 : (all & location_mask(field)) >> field;
  int type = (int)(code & low_bits(TYPE_BITS)), id = (int)(code >> TYPE_BITS);
  if (part == cudaMemRangeAttributePreferredLocationType) return type;
  if (!type) return cudaInvalidDeviceId;
  bool has_id = type == cudaMemLocationTypeDevice ||
                (type == cudaMemLocationTypeHostNuma && part == cudaMemRangeAttributePreferredLocationId);
  return has_id ? id : cudaCpuDeviceId;
}

static void list_accessors(int *list, size_t count, uint64_t all) {
  size_t found = 0;
  for (int ordinal = 0; ordinal <= HOST_ORDINAL && found < count; ordinal++)
    if (all >> ordinal & 1) list[found++] = ordinal == HOST_ORDINAL ? cudaCpuDeviceId : ordinal;
  while (found < count) list[found++] = cudaInvalidDeviceId;
}

cudaError_t cudaMemRangeGetAttribute(void *value, size_t value_size, enum cudaMemRangeAttribute attribute,
                                     const void *pointer, size_t size) {
  uint64_t all, any;
  int *answer = value;
  TRY(check_managed(pointer, size));
  REQUIRE_VALID(value && value_size && !(value_size % sizeof *answer));
  REQUIRE_VALID(value_size == sizeof *answer || attribute == cudaMemRangeAttributeAccessedBy);
  CHECK(memory_read_notes(pointer, size, &all, &any));
  switch (attribute) {
  case cudaMemRangeAttributeReadMostly: *answer = (int)(all >> READ_MOSTLY & 1); break;
  case cudaMemRangeAttributeAccessedBy: list_accessors(answer, value_size / sizeof *answer, all); break;
  case cudaMemRangeAttributePreferredLocation:
  case cudaMemRangeAttributePreferredLocationType:
  case cudaMemRangeAttributePreferredLocationId: *answer = location_part(all, any, PREFERRED, attribute); break;
  // Each of these is two after its counterpart above.
  case cudaMemRangeAttributeLastPrefetchLocation:
  case cudaMemRangeAttributeLastPrefetchLocationType:
  case cudaMemRangeAttributeLastPrefetchLocationId: *answer = location_part(all, any, PREFETCHED, attribute - 2); break;
  default: return api_record(cudaErrorInvalidValue);
  }
  return cudaSuccess;
}

cudaError_t cudaMemRangeGetAttributes(void **values, size_t *value_sizes, enum cudaMemRangeAttribute *attributes,
                                      size_t count, const void *pointer, size_t size) {
  REQUIRE_VALID(values && value_sizes && attributes && count);
  for (size_t i = 0; i < count; i++)
    TRY(cudaMemRangeGetAttribute(values[i], value_sizes[i], attributes[i], pointer, size));
  return cudaSuccess;
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void *pointer, size_t size, unsigned flags) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                (flags == cudaMemAttachSingle && stream != stream->context->legacy));
  TRY(check_managed(pointer, size ? size : 1));
  REQUIRE_VALID(!size || size == memory_find(pointer).size);
  return api_finish(take_turn(stream));
}

cudaError_t cudaMemDiscardAndPrefetchBatchAsync(void **pointers, size_t *sizes, size_t count,
                                                struct cudaMemLocation *locations, size_t *firsts,
                                                size_t location_count, unsigned long long flags, cudaStream_t handle) {
  return cudaMemPrefetchBatchAsync(pointers, sizes, count, locations, firsts, location_count, flags, handle);
}

#define PREFETCH_PARAMETERS                                                                                            \
  (const void *pointer, size_t size, struct cudaMemLocation location, unsigned flags, cudaStream_t stream)
#define PREFETCH_ARGUMENTS (pointer, size, location, flags, stream)

// clang-format off
TWIN(cudaMemPrefetchAsync_v2, PREFETCH_PARAMETERS, cudaMemPrefetchAsync PREFETCH_ARGUMENTS)
TWIN(cudaMemAdvise_v2, (const void *pointer, size_t size, enum cudaMemoryAdvise advice, struct cudaMemLocation location),
     cudaMemAdvise(pointer, size, advice, location))
TWIN(cudaMemAdvise_until12, (const void *pointer, size_t size, enum cudaMemoryAdvise advice, int ordinal),
     cudaMemAdvise(pointer, size, advice, memory_location_of(ordinal)))
TWIN(cudaMemPrefetchAsync_until12, (const void *pointer, size_t size, int ordinal, cudaStream_t stream),
     cudaMemPrefetchAsync(pointer, size, memory_location_of(ordinal), 0, stream))
TWIN(cudaMemPrefetchAsync_ptsz_until12, (const void *pointer, size_t size, int ordinal, cudaStream_t stream),
     cudaMemPrefetchAsync_until12(pointer, size, ordinal, per_thread(stream)))
PER_THREAD(cudaMemPrefetchAsync, PREFETCH_PARAMETERS, PREFETCH_ARGUMENTS)
PER_THREAD(cudaMemPrefetchAsync_v2, PREFETCH_PARAMETERS, PREFETCH_ARGUMENTS)
PER_THREAD(cudaMemPrefetchBatchAsync, BATCH_PARAMETERS, BATCH_ARGUMENTS)
PER_THREAD(cudaMemDiscardAndPrefetchBatchAsync, BATCH_PARAMETERS, BATCH_ARGUMENTS)
PER_THREAD(cudaMemDiscardBatchAsync,
           (void **pointers, size_t *sizes, size_t count, unsigned long long flags, cudaStream_t stream),
           (pointers, sizes, count, flags, stream))
PER_THREAD(cudaStreamAttachMemAsync, (cudaStream_t stream, void *pointer, size_t size, unsigned flags),
           (stream, pointer, size, flags))
// clang-format on
