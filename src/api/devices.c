// Choosing, configuring and resetting the device. There is one, whose ordinal is 0.
#include <stdio.h>

#include "api/api.h"
#include "base/bits.h"

static cudaError_t answer(int *result, int value) {
  REQUIRE_VALID(result);
  *result = value;
  return cudaSuccess;
}

static cudaError_t check_ordinal(int ordinal) {
  CHECK(device_configure());
  REQUIRE(ordinal >= 0 && (uint32_t)ordinal < device.count, cudaErrorInvalidDevice);
  return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaDriverGetVersion(int *version) { return answer(version, CUDART_VERSION); }

cudaError_t cudaGetDeviceCount(int *count) {
  TRY(answer(count, device_configure() ? 0 : (int)device.count));
  return api_finish(device_configure());
}

cudaError_t cudaGetDevice(int *ordinal) {
  CHECK(context_choose());
  return answer(ordinal, (int)context_current()->ordinal);
}

cudaError_t cudaSetDevice(int ordinal) {
  Context *context;
  TRY(check_ordinal(ordinal));
  CHECK(context_primary(ordinal, &context));
  context_make_current(context);
  return cudaSuccess;
}

cudaError_t cudaInitDevice(int ordinal, unsigned device_flags, unsigned flags) {
  TRY(check_ordinal(ordinal));
  return flags & cudaInitDeviceFlagsAreValid ? cudaSetDeviceFlags(device_flags) : cudaSuccess;
}

cudaError_t cudaChooseDevice(int *ordinal, const struct cudaDeviceProp *wanted) {
  REQUIRE_VALID(wanted);
  return cudaGetDevice(ordinal);
}

cudaError_t cudaSetValidDevices(int *ordinals, int count) {
  REQUIRE_VALID(count >= 0 && (ordinals || !count));
  for (int i = 0; i < count; i++) TRY(check_ordinal(ordinals[i]));
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int ordinal) {
  TRY(check_ordinal(ordinal));
  REQUIRE_VALID(text && size > 0 && snprintf(text, size, "0000:00:00.0") < size);
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int ordinal, int peer) {
  TRY(check_ordinal(ordinal));
  TRY(check_ordinal(peer));
  return answer(can, 0); // No device is its own peer.
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  CHECK(context_choose());
  unsigned schedule = flags & cudaDeviceScheduleMask;
  REQUIRE_VALID(!(flags & ~cudaDeviceMask) && (!schedule || is_power_of_two(schedule)));
  context_current()->flags = flags;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
  CHECK(context_choose());
  REQUIRE_VALID(flags);
  *flags = context_current()->flags | cudaDeviceMapHost;
  return cudaSuccess;
}

static cudaError_t find_limit(enum cudaLimit name, Limit *limit) {
  CHECK(context_enter());
  switch (name) {
  case cudaLimitStackSize: *limit = LIMIT_STACK; return cudaSuccess;
  case cudaLimitPrintfFifoSize: *limit = LIMIT_PRINTF; return cudaSuccess;
  case cudaLimitMallocHeapSize: *limit = LIMIT_HEAP; return cudaSuccess;
  case cudaLimitMaxL2FetchGranularity: *limit = LIMIT_L2_FETCH; return cudaSuccess;
  case cudaLimitDevRuntimeSyncDepth:
  case cudaLimitDevRuntimePendingLaunchCount:
  case cudaLimitPersistingL2CacheSize: return api_record(cudaErrorUnsupportedLimit);
  }
  return api_record(cudaErrorInvalidValue);
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit name, size_t value) {
  Limit limit = LIMIT_STACK;
  TRY(find_limit(name, &limit));
  REQUIRE_VALID(limit != LIMIT_STACK || value <= device.model.local_bytes_per_thread);
  REQUIRE_VALID(limit != LIMIT_L2_FETCH || value <= 128);
  CHECK(context_synchronise(context_current()));
  context_current()->limits[limit] = value;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit name) {
  Limit limit = LIMIT_STACK;
  TRY(find_limit(name, &limit));
  REQUIRE_VALID(value);
  *value = context_current()->limits[limit];
  return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference) {
  CHECK(context_enter());
  REQUIRE_VALID(preference <= cudaFuncCachePreferEqual);
  context_current()->cache_preference = preference;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference) {
  CHECK(context_enter());
  REQUIRE_VALID(preference);
  *preference = context_current()->cache_preference;
  return cudaSuccess;
}

// Banks are four bytes wide whatever is asked, as on every GPU since Maxwell.
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig banks) {
  REQUIRE_VALID(banks <= cudaSharedMemBankSizeEightByte);
  return api_finish(context_enter());
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *banks) {
  REQUIRE_VALID(banks);
  *banks = cudaSharedMemBankSizeFourByte;
  return api_finish(context_enter());
}

cudaError_t cudaDeviceSynchronize(void) {
  CHECK(device_check_caller());
  CHECK(context_choose());
  return api_finish(context_synchronise(context_current()));
}

cudaError_t cudaDeviceReset(void) {
  CHECK(device_check_caller());
  CHECK(context_choose());
  api_forget_failure(context_current());
  context_reset(context_current());
  return cudaSuccess;
}

// As on a GPU, these do nothing while no profiler is attached.
cudaError_t cudaProfilerStart(void) { return api_finish(context_enter()); }
cudaError_t cudaProfilerStop(void) { return api_finish(context_enter()); }

static cudaError_t give_version(int *version, int last_release) {
  TRY(cudaRuntimeGetVersion(version));
  *version = last_release;
  return cudaSuccess;
}

// clang-format off
TWIN(cudaThreadSynchronize, (void), cudaDeviceSynchronize())
TWIN(cudaThreadExit, (void), cudaDeviceReset())
TWIN(cudaThreadSetLimit, (enum cudaLimit name, size_t value), cudaDeviceSetLimit(name, value))
TWIN(cudaThreadGetLimit, (size_t *value, enum cudaLimit name), cudaDeviceGetLimit(value, name))
TWIN(cudaThreadSetCacheConfig, (enum cudaFuncCache preference), cudaDeviceSetCacheConfig(preference))
TWIN(cudaThreadGetCacheConfig, (enum cudaFuncCache *preference), cudaDeviceGetCacheConfig(preference))
TWIN(cudaRuntimeGetVersion_until11, (int *version), give_version(version, 11080))
TWIN(cudaRuntimeGetVersion_until12, (int *version), give_version(version, 12090))
// clang-format on
