// Contexts in the driver API: the primary ones, those that a program makes, and each thread's stack of them.
#include "api/devices.h"
#include "api/driver/forward.h"

enum { CONTEXT_API_VERSION = 3020 };

static CUcontext handle_of(const Context *context) { return (CUcontext)context->handled.handle; }

static CUresult find(CUcontext handle, Context **context) {
  DRIVER_AFTER_INIT;
  return api_finish(context_find((Handle)handle, context));
}

static CUresult find_usable(CUcontext handle, Context **context) {
  DRIVER_AFTER_INIT;
  *context = context_current();
  if (handle && (Handle)handle != context_current_handle()) TRY(find(handle, context));
  return driver_check_context(*context);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *handle, CUdevice ordinal) {
  DRIVER_AFTER_INIT;
  Context *context;
  REQUIRE_VALID(handle);
  TRY(api_primary_context(ordinal, &context));
  context->references++;
  context->active = true;
  *handle = handle_of(context);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice ordinal) {
  DRIVER_AFTER_INIT;
  Context *context;
  TRY(api_primary_context(ordinal, &context));
  CHECK(device_check_caller());
  unsigned references = context->references;
  do {
    REQUIRE(references, CUDA_ERROR_INVALID_CONTEXT);
  } while (!atomic_compare_exchange_weak(&context->references, &references, references - 1));
  return references == 1 && !context->held_by_runtime ? api_reset_context(context) : cudaSuccess;
}

CUresult cuDevicePrimaryCtxReset(CUdevice ordinal) {
  DRIVER_AFTER_INIT;
  Context *context;
  TRY(api_primary_context(ordinal, &context));
  return api_reset_context(context);
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice ordinal, unsigned flags) {
  DRIVER_AFTER_INIT;
  Context *context;
  TRY(api_primary_context(ordinal, &context));
  TRY(api_check_context_flags(flags));
  context->flags = flags;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice ordinal, unsigned *flags, int *active) {
  DRIVER_AFTER_INIT;
  Context *context;
  TRY(api_primary_context(ordinal, &context));
  REQUIRE_VALID(flags && active);
  *flags = context->flags;
  *active = context->active;
  return CUDA_SUCCESS;
}

CUresult cuCtxCreate(CUcontext *handle, CUctxCreateParams *parameters, unsigned flags, CUdevice ordinal) {
  DRIVER_AFTER_INIT;
  REQUIRE_VALID(handle);
  TRY(api_check_device(ordinal));
  TRY(api_check_context_flags(flags));
  CHECK(device_check_caller());
  if (parameters && parameters->cigParams) return api_refuse("A context shared with a graphics API");
  int affinities = parameters ? parameters->numExecAffinityParams : 0;
  REQUIRE_VALID(!affinities || (affinities > 0 && parameters->execAffinityParams));
  REQUIRE(!affinities, CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY);
  Context *context;
  CHECK(context_create(ordinal, &context));
  context->flags = flags;
  Status status = context_push(context);
  if (status) context_destroy(context);
  else *handle = handle_of(context);
  return api_finish(status);
}

EXPORT CUresult cuCtxCreate_v3(CUcontext *handle, CUexecAffinityParam *affinities, int count, unsigned flags,
                               CUdevice ordinal) {
  return cuCtxCreate(handle, &(CUctxCreateParams){affinities, count, NULL}, flags, ordinal);
}

EXPORT CUresult cuCtxCreate_v2(CUcontext *handle, unsigned flags, CUdevice ordinal) {
  return cuCtxCreate(handle, NULL, flags, ordinal);
}

CUresult cuCtxDestroy(CUcontext handle) {
  DRIVER_AFTER_INIT;
  Context *context;
  REQUIRE_VALID(handle);
  TRY(find(handle, &context));
  REQUIRE(!context->primary, CUDA_ERROR_INVALID_CONTEXT);
  CHECK(device_check_caller());
  api_forget_failure(context);
  context_destroy(context);
  if (context_current_handle() == (Handle)handle) context_pop();
  return CUDA_SUCCESS;
}

CUresult cuCtxAttach(CUcontext *handle, unsigned flags) {
  DRIVER_IN_CONTEXT;
  REQUIRE_VALID(handle && !flags);
  context_current()->references++;
  *handle = handle_of(context_current());
  return CUDA_SUCCESS;
}

CUresult cuCtxDetach(CUcontext handle) {
  DRIVER_IN_CONTEXT;
  Context *context = context_current();
  REQUIRE(handle == handle_of(context), CUDA_ERROR_INVALID_CONTEXT);
  if (context->primary) return cuDevicePrimaryCtxRelease((CUdevice)context->ordinal);
  return --context->references ? CUDA_SUCCESS : cuCtxDestroy(handle);
}

CUresult cuCtxPushCurrent(CUcontext handle) {
  DRIVER_AFTER_INIT;
  Context *context;
  REQUIRE_VALID(handle);
  TRY(find(handle, &context));
  return api_finish(context_push(context));
}

CUresult cuCtxPopCurrent(CUcontext *handle) {
  DRIVER_AFTER_INIT;
  REQUIRE(context_current_handle(), CUDA_ERROR_INVALID_CONTEXT);
  if (handle) *handle = (CUcontext)context_current_handle();
  context_pop();
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  DRIVER_AFTER_INIT;
  Context *context = NULL;
  if (handle) TRY(find(handle, &context));
  if (context) context_make_current(context);
  else context_pop();
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *handle) {
  DRIVER_AFTER_INIT;
  REQUIRE_VALID(handle);
  *handle = (CUcontext)context_current_handle();
  return CUDA_SUCCESS;
}

// It answers for an inactive primary context too: that is how a program learns which to retain.
CUresult cuCtxGetDevice_v2(CUdevice *ordinal, CUcontext handle) {
  DRIVER_AFTER_INIT;
  Context *context = context_current();
  if (handle) TRY(find(handle, &context));
  if (!context) return driver_check_context(NULL);
  return api_answer(ordinal, (int)context->ordinal);
}

CUresult cuCtxGetDevice(CUdevice *ordinal) { return cuCtxGetDevice_v2(ordinal, NULL); }

CUresult cuCtxGetId(CUcontext handle, unsigned long long *id) {
  DRIVER_ALWAYS;
  Context *context;
  TRY(find_usable(handle, &context));
  REQUIRE_VALID(id);
  *id = context->id;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetApiVersion(CUcontext handle, unsigned *version) {
  DRIVER_ALWAYS;
  Context *context;
  TRY(find_usable(handle, &context));
  return api_answer((int *)version, CONTEXT_API_VERSION);
}

CUresult cuCtxGetFlags(unsigned *flags) {
  DRIVER_IN_CONTEXT;
  return api_answer((int *)flags, (int)context_current()->flags);
}

CUresult cuCtxSynchronize_v2(CUcontext handle) {
  DRIVER_ALWAYS;
  Context *context;
  TRY(find_usable(handle, &context));
  return api_synchronise_context(context);
}

CUresult cuCtxSynchronize(void) { return cuCtxSynchronize_v2(NULL); }

CUresult cuCtxGetExecAffinity(CUexecAffinityParam *affinity, CUexecAffinityType type) {
  DRIVER_IN_CONTEXT;
  REQUIRE_VALID(affinity);
  REQUIRE(type == CU_EXEC_AFFINITY_TYPE_SM_COUNT, CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY);
  *affinity = (CUexecAffinityParam){type, {{device.model.multiprocessors}}};
  return CUDA_SUCCESS;
}

static CUresult set_peer_access(CUcontext handle, unsigned flags, bool allowed) {
  DRIVER_IN_CONTEXT;
  Context *peer;
  TRY(find(handle, &peer));
  REQUIRE(peer->active || !peer->primary, CUDA_ERROR_INVALID_CONTEXT);
  REQUIRE_VALID(!flags);
  REQUIRE(peer != context_current(), CUDA_ERROR_INVALID_CONTEXT);
  REQUIRE(!allowed || peer->ordinal != context_current()->ordinal, CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
  return api_set_peer_access(peer, allowed);
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) { return set_peer_access(peer, flags, true); }
CUresult cuCtxDisablePeerAccess(CUcontext peer) { return set_peer_access(peer, 0, false); }

// clang-format off
FORWARD(IN_CONTEXT, cuCtxSetFlags, (unsigned flags), cudaSetDeviceFlags(flags))
FORWARD(IN_CONTEXT, cuCtxSetLimit, (CUlimit limit, size_t value), cudaDeviceSetLimit(limit, value))
FORWARD(IN_CONTEXT, cuCtxGetLimit, (size_t *value, CUlimit limit), cudaDeviceGetLimit(value, limit))
FORWARD(IN_CONTEXT, cuCtxSetCacheConfig, (CUfunc_cache preference), cudaDeviceSetCacheConfig(preference))
FORWARD(IN_CONTEXT, cuCtxGetCacheConfig, (CUfunc_cache *preference), cudaDeviceGetCacheConfig((void *)preference))
FORWARD(IN_CONTEXT, cuCtxSetSharedMemConfig, (CUsharedconfig banks), cudaDeviceSetSharedMemConfig(banks))
FORWARD(IN_CONTEXT, cuCtxGetSharedMemConfig, (CUsharedconfig *banks), cudaDeviceGetSharedMemConfig((void *)banks))
FORWARD(IN_CONTEXT, cuCtxGetStreamPriorityRange, (int *least, int *greatest),
        cudaDeviceGetStreamPriorityRange(least, greatest))
FORWARD(IN_CONTEXT, cuCtxResetPersistingL2Cache, (void), cudaCtxResetPersistingL2Cache())
FORWARD(IN_CONTEXT, cuProfilerStart, (void), cudaProfilerStart())
FORWARD(IN_CONTEXT, cuProfilerStop, (void), cudaProfilerStop())
// clang-format on

#undef cuDevicePrimaryCtxRelease
#undef cuDevicePrimaryCtxReset
#undef cuDevicePrimaryCtxSetFlags
#undef cuCtxDestroy
#undef cuCtxPushCurrent
#undef cuCtxPopCurrent
DRIVER_ALIAS(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2);
DRIVER_ALIAS(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2);
DRIVER_ALIAS(cuDevicePrimaryCtxSetFlags, cuDevicePrimaryCtxSetFlags_v2);
DRIVER_ALIAS(cuCtxDestroy, cuCtxDestroy_v2);
DRIVER_ALIAS(cuCtxPushCurrent, cuCtxPushCurrent_v2);
DRIVER_ALIAS(cuCtxPopCurrent, cuCtxPopCurrent_v2);
