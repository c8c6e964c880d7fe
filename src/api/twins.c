// Other names for the entry points.
//
// NAME_ptsz is for code built with per-thread default streams. Where CUDA changed a call and kept its name,
// NAME_untilNN is what the name meant up to major version NN, and the shims choose it.
#include <string.h>

#include "api/api.h"

#define TWIN(twin, parameters, call)                                                                                   \
  EXPORT cudaError_t twin parameters { return call; }

// `arguments` passes the parameter named `stream` on.
#define PER_THREAD(name, parameters, arguments)                                                                        \
  EXPORT cudaError_t name##_ptsz parameters {                                                                          \
    stream = per_thread(stream);                                                                                       \
    return name arguments;                                                                                             \
  }

#define LAUNCH_PARAMETERS                                                                                              \
  (const void *function, dim3 grid, dim3 block, void **arguments, size_t shared_bytes, cudaStream_t stream)
#define LAUNCH_ARGUMENTS (function, grid, block, arguments, shared_bytes, stream)
#define PREFETCH_PARAMETERS                                                                                            \
  (const void *pointer, size_t size, struct cudaMemLocation location, unsigned flags, cudaStream_t stream)
#define PREFETCH_ARGUMENTS (pointer, size, location, flags, stream)

static struct cudaMemLocation location_of(int ordinal) {
  return (struct cudaMemLocation){ordinal == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
                                  ordinal};
}

static cudaError_t give_version(int *version, int last_release) {
  TRY(cudaRuntimeGetVersion(version));
  *version = last_release;
  return cudaSuccess;
}

// clang-format off
TWIN(__cudaLaunchKernel, LAUNCH_PARAMETERS, cudaLaunchKernel LAUNCH_ARGUMENTS)
TWIN(cudaMemPrefetchAsync_v2, PREFETCH_PARAMETERS, cudaMemPrefetchAsync PREFETCH_ARGUMENTS)
TWIN(cudaMemAdvise_v2, (const void *pointer, size_t size, enum cudaMemoryAdvise advice, struct cudaMemLocation location),
     cudaMemAdvise(pointer, size, advice, location))
TWIN(cudaEventElapsedTime_v2, (float *milliseconds, cudaEvent_t start, cudaEvent_t end),
     cudaEventElapsedTime(milliseconds, start, end))
TWIN(cudaThreadSynchronize, (void), cudaDeviceSynchronize())
TWIN(cudaThreadExit, (void), cudaDeviceReset())
TWIN(cudaThreadSetLimit, (enum cudaLimit name, size_t value), cudaDeviceSetLimit(name, value))
TWIN(cudaThreadGetLimit, (size_t *value, enum cudaLimit name), cudaDeviceGetLimit(value, name))
TWIN(cudaThreadSetCacheConfig, (enum cudaFuncCache preference), cudaDeviceSetCacheConfig(preference))
TWIN(cudaThreadGetCacheConfig, (enum cudaFuncCache *preference), cudaDeviceGetCacheConfig(preference))

TWIN(cudaRuntimeGetVersion_until11, (int *version), give_version(version, 11080))
TWIN(cudaRuntimeGetVersion_until12, (int *version), give_version(version, 12090))
TWIN(cudaMemAdvise_until12, (const void *pointer, size_t size, enum cudaMemoryAdvise advice, int ordinal),
     cudaMemAdvise(pointer, size, advice, location_of(ordinal)))
TWIN(cudaMemPrefetchAsync_until12, (const void *pointer, size_t size, int ordinal, cudaStream_t stream),
     cudaMemPrefetchAsync(pointer, size, location_of(ordinal), 0, stream))
TWIN(cudaMemPrefetchAsync_ptsz_until12, (const void *pointer, size_t size, int ordinal, cudaStream_t stream),
     cudaMemPrefetchAsync_until12(pointer, size, ordinal, per_thread(stream)))

PER_THREAD(cudaLaunchKernel, LAUNCH_PARAMETERS, LAUNCH_ARGUMENTS)
PER_THREAD(__cudaLaunchKernel, LAUNCH_PARAMETERS, LAUNCH_ARGUMENTS)
PER_THREAD(cudaMemPrefetchAsync, PREFETCH_PARAMETERS, PREFETCH_ARGUMENTS)
PER_THREAD(cudaMemPrefetchAsync_v2, PREFETCH_PARAMETERS, PREFETCH_ARGUMENTS)
PER_THREAD(cudaMallocAsync, (void **pointer, size_t size, cudaStream_t stream), (pointer, size, stream))
PER_THREAD(cudaFreeAsync, (void *pointer, cudaStream_t stream), (pointer, stream))
PER_THREAD(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), (event, stream))
PER_THREAD(cudaEventRecordWithFlags, (cudaEvent_t event, cudaStream_t stream, unsigned flags), (event, stream, flags))
PER_THREAD(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *data), (stream, function, data))
PER_THREAD(cudaStreamAddCallback, (cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned flags),
           (stream, callback, data, flags))
PER_THREAD(cudaStreamAttachMemAsync, (cudaStream_t stream, void *pointer, size_t size, unsigned flags),
           (stream, pointer, size, flags))
PER_THREAD(cudaStreamGetDevice, (cudaStream_t stream, int *ordinal), (stream, ordinal))
PER_THREAD(cudaStreamGetFlags, (cudaStream_t stream, unsigned *flags), (stream, flags))
PER_THREAD(cudaStreamGetId, (cudaStream_t stream, unsigned long long *id), (stream, id))
PER_THREAD(cudaStreamGetPriority, (cudaStream_t stream, int *priority), (stream, priority))
PER_THREAD(cudaStreamIsCapturing, (cudaStream_t stream, enum cudaStreamCaptureStatus *status), (stream, status))
PER_THREAD(cudaStreamQuery, (cudaStream_t stream), (stream))
PER_THREAD(cudaStreamSynchronize, (cudaStream_t stream), (stream))
PER_THREAD(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags), (stream, event, flags))
// clang-format on

EXPORT cudaError_t cudaLaunchKernelExC_ptsz(const cudaLaunchConfig_t *launch, const void *function, void **arguments) {
  REQUIRE_VALID(launch);
  cudaLaunchConfig_t own = *launch;
  own.stream = per_thread(own.stream);
  return cudaLaunchKernelExC(&own, function, arguments);
}

// The structure was shorter then.
EXPORT cudaError_t cudaFuncGetAttributes_until11(void *result, const void *function) {
  struct cudaFuncAttributes attributes;
  TRY(cudaFuncGetAttributes(&attributes, function));
  REQUIRE_VALID(result);
  memcpy(result, &attributes, offsetof(struct cudaFuncAttributes, clusterDimMustBeSet));
  return cudaSuccess;
}
