// Hints about managed memory.
#include "api/driver/forward.h"
#include "api/memory.h"

static struct cudaMemLocation same(CUmemLocation location) {
  return (struct cudaMemLocation){location.type, location.id};
}

#define BATCH_PARAMETERS                                                                                               \
  (CUdeviceptr * addresses, size_t *sizes, size_t count, CUmemLocation *locations, size_t *firsts,                     \
   size_t location_count, unsigned long long flags, CUstream stream)
#define BATCH_ARGUMENTS                                                                                                \
  ((void **)addresses, sizes, count, (struct cudaMemLocation *)locations, firsts, location_count, flags, stream)

// clang-format off
FORWARD(IN_CONTEXT, cuMemAdvise, (CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation location),
        cudaMemAdvise((void *)address, size, advice, same(location)))
FORWARD_STREAM(cuMemPrefetchAsync_v2, (CUdeviceptr address, size_t size, CUmemLocation location, unsigned flags,
                CUstream stream),
               cudaMemPrefetchAsync((void *)address, size, same(location), flags, stream))
FORWARD_STREAM(cuMemPrefetchBatchAsync, BATCH_PARAMETERS, cudaMemPrefetchBatchAsync BATCH_ARGUMENTS)
FORWARD_STREAM(cuMemDiscardAndPrefetchBatchAsync, BATCH_PARAMETERS, cudaMemDiscardAndPrefetchBatchAsync BATCH_ARGUMENTS)
FORWARD_STREAM(cuMemDiscardBatchAsync,
               (CUdeviceptr *addresses, size_t *sizes, size_t count, unsigned long long flags, CUstream stream),
               cudaMemDiscardBatchAsync((void **)addresses, sizes, count, flags, stream))
FORWARD(IN_CONTEXT, cuMemRangeGetAttribute, (void *value, size_t value_size, CUmem_range_attribute attribute,
         CUdeviceptr address, size_t size),
        cudaMemRangeGetAttribute(value, value_size, attribute, (void *)address, size))
FORWARD(IN_CONTEXT, cuMemRangeGetAttributes, (void **values, size_t *value_sizes, CUmem_range_attribute *attributes,
         size_t count, CUdeviceptr address, size_t size),
        cudaMemRangeGetAttributes(values, value_sizes, (enum cudaMemRangeAttribute *)attributes, count, (void *)address,
            size))
FORWARD_STREAM(cuStreamAttachMemAsync, (CUstream stream, CUdeviceptr address, size_t size, unsigned flags),
               cudaStreamAttachMemAsync(stream, (void *)address, size, flags))

// The unsuffixed names take an ordinal.
#undef cuMemAdvise
#undef cuMemPrefetchAsync
FORWARD(IN_CONTEXT, cuMemAdvise, (CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice ordinal),
        cudaMemAdvise((void *)address, size, advice, memory_location_of(ordinal)))
FORWARD_STREAM(cuMemPrefetchAsync, (CUdeviceptr address, size_t size, CUdevice ordinal, CUstream stream),
               cudaMemPrefetchAsync((void *)address, size, memory_location_of(ordinal), 0, stream))
// clang-format on
