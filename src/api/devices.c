// Choosing, configuring and resetting devices.
#include "api/devices.h"

#include <stdio.h>

#include "base/bits.h"
#include "cuda.h"
#include "device/capture.h"

enum { MAX_SYNC_DEPTH = 24, MAX_L2_FETCH_BYTES = 128 };

cudaError_t api_answer(int *result, int value) {
  REQUIRE_VALID(result);
  *result = value;
  return cudaSuccess;
}

cudaError_t api_check_device(int ordinal) {
  CHECK(device_check_process());
  REQUIRE(device.count, cudaErrorNoDevice);
  TRY(cuInit(0));
  REQUIRE(ordinal >= 0 && (uint32_t)ordinal < device.count, cudaErrorInvalidDevice);
  return cudaSuccess;
}

cudaError_t api_primary_context(int ordinal, Context **context) {
  TRY(api_check_device(ordinal));
  return api_finish(context_primary(ordinal, context));
}

cudaError_t cudaRuntimeGetVersion(int *version) { return api_answer(version, CUDART_VERSION); }
cudaError_t cudaDriverGetVersion(int *version) { return api_answer(version, CUDART_VERSION); }

cudaError_t cudaGetDeviceCount(int *count) {
  TRY(api_answer(count, device_check_process() ? 0 : (int)device.count));
  return api_check_device(0);
}

cudaError_t cudaGetDevice(int *ordinal) {
  const Context *context = context_current();
  if (!context || device.forked) TRY(api_check_device(0));
  return api_answer(ordinal, (int)(context ? context->ordinal : context_default_ordinal));
}

cudaError_t cudaSetDevice(int ordinal) {
  Context *context;
  TRY(api_primary_context(ordinal, &context));
  context_make_current(context);
  return api_finish(context_choose());
}

cudaError_t api_check_context_flags(unsigned flags) {
  unsigned schedule = flags & cudaDeviceScheduleMask;
  REQUIRE_VALID(!(flags & ~cudaDeviceMask) && (!schedule || is_power_of_two(schedule)));
  return cudaSuccess;
}

cudaError_t cudaInitDevice(int ordinal, unsigned device_flags, unsigned flags) {
  Context *context;
  TRY(api_primary_context(ordinal, &context));
  REQUIRE_VALID(!(flags & ~cudaInitDeviceFlagsAreValid));
  if (flags) {
    TRY(api_check_context_flags(device_flags));
    context->flags = device_flags;
  }
  context->active = context->held_by_runtime = true;
  return cudaSuccess;
}

// All are of one model, so none matches better than the first.
cudaError_t cudaChooseDevice(int *ordinal, const struct cudaDeviceProp *wanted) {
  REQUIRE_VALID(wanted);
  TRY(api_check_device(0));
  return api_answer(ordinal, 0);
}

// No device is ever busy, so the first in the list is the one.
cudaError_t cudaSetValidDevices(int *ordinals, int count) {
  TRY(api_check_device(0));
  REQUIRE_VALID((unsigned)count <= device.count && (ordinals || !count));
  for (int i = 0; i < count; i++) TRY(api_check_device(ordinals[i]));
  context_default_ordinal = count ? ordinals[0] : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int ordinal) {
  TRY(api_check_device(ordinal));
  REQUIRE_VALID(text && size > 0 &&
                snprintf(text, size, "0000:%02X:00.0", identity_pci_bus(device.numbers[ordinal])) < size);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetByPCIBusId(int *ordinal, const char *text) {
  TRY(api_check_device(0));
  uint32_t number;
  REQUIRE_VALID(ordinal && text && identity_read_pci(text, &number));
  for (uint32_t i = 0; i < device.count; i++)
    if (device.numbers[i] == number) return api_answer(ordinal, (int)i);
  return api_record(cudaErrorInvalidDevice);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  CHECK(context_choose());
  TRY(api_check_context_flags(flags));
  context_current()->flags = flags;
  return cudaSuccess;
}

// It starts no context.
cudaError_t cudaGetDeviceFlags(unsigned *flags) {
  Context *context = context_current();
  if (!context || device.forked) TRY(api_primary_context((int)context_default_ordinal, &context));
  return api_answer((int *)flags, (int)context->flags | (context->primary ? cudaDeviceMapHost : 0));
}

static cudaError_t find_limit(enum cudaLimit name, Limit *limit) {
  CHECK(context_enter());
  switch (name) {
  case cudaLimitStackSize: *limit = LIMIT_STACK; return cudaSuccess;
  case cudaLimitPrintfFifoSize: *limit = LIMIT_PRINTF; return cudaSuccess;
  case cudaLimitMallocHeapSize: *limit = LIMIT_HEAP; return cudaSuccess;
  case cudaLimitMaxL2FetchGranularity: *limit = LIMIT_L2_FETCH; return cudaSuccess;
  case cudaLimitDevRuntimePendingLaunchCount: *limit = LIMIT_PENDING_LAUNCHES; return cudaSuccess;
  case cudaLimitDevRuntimeSyncDepth:
    *limit = LIMIT_SYNC_DEPTH;
    REQUIRE(device.model.capability < 90, cudaErrorUnsupportedLimit);
    return cudaSuccess;
  case cudaLimitPersistingL2CacheSize:
    *limit = LIMIT_PERSISTING_L2;
    REQUIRE(model_persisting_l2_bytes(&device.model), cudaErrorUnsupportedLimit);
    return cudaSuccess;
  }
  return api_record((unsigned)name < CU_LIMIT_MAX ? cudaErrorUnsupportedLimit : cudaErrorInvalidValue);
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit name, size_t value) {
  Limit limit = LIMIT_STACK;
  TRY(find_limit(name, &limit));
  REQUIRE_VALID(limit != LIMIT_STACK || value <= device.model.local_bytes_per_thread);
  REQUIRE_VALID(limit != LIMIT_L2_FETCH || value <= MAX_L2_FETCH_BYTES);
  REQUIRE_VALID(limit != LIMIT_SYNC_DEPTH || value <= MAX_SYNC_DEPTH);
  if (limit == LIMIT_PERSISTING_L2) value = min_u64(value, model_persisting_l2_bytes(&device.model));
  // The two about the cache are hints, and need not wait.
  if (limit != LIMIT_PERSISTING_L2 && limit != LIMIT_L2_FETCH) TRY(api_synchronise_context(context_current()));
  REQUIRE_VALID(!context_current()->limits_used[limit]);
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

// No line of the cache ever persists.
cudaError_t cudaCtxResetPersistingL2Cache(void) { return api_finish(context_enter()); }

cudaError_t api_synchronise_context(Context *context) {
  CHECK(device_check_caller());
  CHECK(capture_check_context(context));
  CHECK(capture_check_unsafe_call());
  return api_finish(context_synchronise(context));
}

cudaError_t cudaDeviceSynchronize(void) {
  CHECK(context_choose());
  return api_synchronise_context(context_current());
}

cudaError_t api_reset_context(Context *context) {
  CHECK(device_check_caller());
  api_forget_failure(context);
  context_reset(context);
  return cudaSuccess;
}

cudaError_t cudaDeviceReset(void) {
  int ordinal = 0;
  Context *context = context_current();
  // A context that the driver made loses only what the runtime keeps for it, and here that is nothing.
  if (context && !context->primary) return api_finish(device_check_caller());
  TRY(cudaGetDevice(&ordinal));
  TRY(api_primary_context(ordinal, &context));
  return api_reset_context(context);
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
