// Streams and host functions.
#include "api/api.h"
#include "device/callbacks.h"
#include "device/graph/capturing.h"

static Status find_stream(cudaStream_t handle, Stream **stream) {
  if (!handle || handle == cudaStreamLegacy) return stream_legacy(stream);
  if (handle == cudaStreamPerThread) return stream_of_this_thread(stream);
  return stream_find((Handle)handle, stream);
}

Status api_stream(cudaStream_t handle, Stream **stream) {
  TRY(context_enter());
  return find_stream(handle, stream);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority) {
  Stream *stream;
  CHECK(context_enter());
  REQUIRE_VALID(handle && !(flags & ~cudaStreamNonBlocking));
  CHECK(stream_create(!(flags & cudaStreamNonBlocking), &stream));
  *handle = (cudaStream_t)stream->handled.handle;
  return cudaStreamSetAttribute(*handle, cudaLaunchAttributePriority,
                                &(cudaLaunchAttributeValue){.priority = priority});
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned flags) {
  return cudaStreamCreateWithPriority(handle, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *handle) { return cudaStreamCreateWithFlags(handle, cudaStreamDefault); }

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  Stream *stream;
  CHECK(context_enter());
  CHECK(stream_find((Handle)handle, &stream));
  stream_destroy(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned *flags) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(flags);
  *flags = !handle || handle == cudaStreamLegacy || stream->blocking ? cudaStreamDefault : cudaStreamNonBlocking;
  return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long *id) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(id);
  *id = stream->handled.handle;
  return cudaSuccess;
}

cudaError_t cudaStreamGetDevice(cudaStream_t handle, int *ordinal) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(ordinal);
  *ordinal = (int)stream->context->ordinal;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  Stream *stream;
  CHECK(device_check_caller()); // Even after a failure it waits, for the callbacks that report it.
  CHECK(context_choose());
  CHECK(find_stream(handle, &stream));
  CHECK(capture_check_wait(stream));
  CHECK(capture_check_unsafe_call());
  return api_finish(milestone_synchronise(stream_end(stream)));
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  CHECK(capture_check_wait(stream));
  CHECK(capture_check_unsafe_call());
  return api_finish(stream_query(stream));
}

static void run_host_function(const Call *call, Stream *stream) {
  if (!stream->context->failure) ((cudaHostFn_t)call->function)(call->pointer);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void *data) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(function);
  CHECK(capture_check_submission(stream));
  if (stream->capture) {
    Work *work;
    CHECK(work_host(function, data, &work));
    return api_finish(capture_work(stream, work));
  }
  return api_finish(callbacks_append(stream, (Call){run_host_function, (void (*)(void))function, data, 0}));
}

static void run_callback(const Call *call, Stream *stream) {
  ((cudaStreamCallback_t)call->function)((cudaStream_t)call->number, api_error(stream->context->failure),
                                         call->pointer);
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t callback, void *data, unsigned flags) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(callback && !flags);
  CHECK(capture_check_wait(stream));
  return api_finish(callbacks_append(stream, (Call){run_callback, (void (*)(void))callback, data, (uintptr_t)handle}));
}

// clang-format off
PER_THREAD(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *data), (stream, function, data))
PER_THREAD(cudaStreamAddCallback, (cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned flags),
           (stream, callback, data, flags))
PER_THREAD(cudaStreamGetDevice, (cudaStream_t stream, int *ordinal), (stream, ordinal))
PER_THREAD(cudaStreamGetFlags, (cudaStream_t stream, unsigned *flags), (stream, flags))
PER_THREAD(cudaStreamGetId, (cudaStream_t stream, unsigned long long *id), (stream, id))
PER_THREAD(cudaStreamQuery, (cudaStream_t stream), (stream))
PER_THREAD(cudaStreamSynchronize, (cudaStream_t stream), (stream))
// clang-format on
