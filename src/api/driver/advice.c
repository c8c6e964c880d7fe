// Hints about managed memory.
#include "api/driver.h"
#include "api/memory.h"

static struct cudaMemLocation same(CUmemLocation location) {
  return (struct cudaMemLocation){location.type, location.id};
}

CUresult cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation location) {
  DRIVER_IN_CONTEXT;
  return cudaMemAdvise((void *)address, size, advice, same(location));
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUmemLocation location, unsigned flags, CUstream stream) {
  DRIVER_IN_CONTEXT;
  return cudaMemPrefetchAsync((void *)address, size, same(location), flags, stream);
}

CUresult cuMemPrefetchBatchAsync(CUdeviceptr *addresses, size_t *sizes, size_t count, CUmemLocation *locations,
                                 size_t *firsts, size_t location_count, unsigned long long flags, CUstream stream) {
  DRIVER_IN_CONTEXT;
  return cudaMemPrefetchBatchAsync((void **)addresses, sizes, count, (struct cudaMemLocation *)locations, firsts,
                                   location_count, flags, stream);
}

CUresult cuMemDiscardBatchAsync(CUdeviceptr *addresses, size_t *sizes, size_t count, unsigned long long flags,
                                CUstream stream) {
  DRIVER_IN_CONTEXT;
  return cudaMemDiscardBatchAsync((void **)addresses, sizes, count, flags, stream);
}

CUresult cuMemDiscardAndPrefetchBatchAsync(CUdeviceptr *addresses, size_t *sizes, size_t count,
                                           CUmemLocation *locations, size_t *firsts, size_t location_count,
                                           unsigned long long flags, CUstream stream) {
  DRIVER_IN_CONTEXT;
  return cudaMemDiscardAndPrefetchBatchAsync((void **)addresses, sizes, count, (struct cudaMemLocation *)locations,
                                             firsts, location_count, flags, stream);
}

CUresult cuMemRangeGetAttribute(void *value, size_t value_size, CUmem_range_attribute attribute, CUdeviceptr address,
                                size_t size) {
  DRIVER_IN_CONTEXT;
  return cudaMemRangeGetAttribute(value, value_size, attribute, (void *)address, size);
}

CUresult cuMemRangeGetAttributes(void **values, size_t *value_sizes, CUmem_range_attribute *attributes, size_t count,
                                 CUdeviceptr address, size_t size) {
  DRIVER_IN_CONTEXT;
  return cudaMemRangeGetAttributes(values, value_sizes, (enum cudaMemRangeAttribute *)attributes, count,
                                   (void *)address, size);
}

CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t size, unsigned flags) {
  DRIVER_IN_CONTEXT;
  return cudaStreamAttachMemAsync(stream, (void *)address, size, flags);
}

#undef cuMemAdvise
EXPORT CUresult cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice ordinal) {
  DRIVER_IN_CONTEXT;
  return cudaMemAdvise((void *)address, size, advice, memory_location_of(ordinal));
}

#undef cuMemPrefetchAsync
EXPORT CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUdevice ordinal, CUstream stream) {
  DRIVER_IN_CONTEXT;
  return cudaMemPrefetchAsync((void *)address, size, memory_location_of(ordinal), 0, stream);
}

// clang-format off
PER_THREAD(cuMemPrefetchAsync, (CUdeviceptr address, size_t size, CUdevice ordinal, CUstream stream),
           (address, size, ordinal, stream))
PER_THREAD(cuMemPrefetchAsync_v2, (CUdeviceptr address, size_t size, CUmemLocation location, unsigned flags, CUstream
           stream), (address, size, location, flags, stream))
PER_THREAD(cuMemPrefetchBatchAsync, (CUdeviceptr *addresses, size_t *sizes, size_t count, CUmemLocation *locations,
           size_t *firsts, size_t location_count, unsigned long long flags, CUstream stream), (addresses, sizes, count,
           locations, firsts, location_count, flags, stream))
PER_THREAD(cuMemDiscardBatchAsync, (CUdeviceptr *addresses, size_t *sizes, size_t count, unsigned long long flags,
           CUstream stream), (addresses, sizes, count, flags, stream))
PER_THREAD(cuMemDiscardAndPrefetchBatchAsync, (CUdeviceptr *addresses, size_t *sizes, size_t count, CUmemLocation
           *locations, size_t *firsts, size_t location_count, unsigned long long flags, CUstream stream), (addresses,
           sizes, count, locations, firsts, location_count, flags, stream))
PER_THREAD(cuStreamAttachMemAsync, (CUstream stream, CUdeviceptr address, size_t size, unsigned flags), (stream,
           address, size, flags))
// clang-format on
