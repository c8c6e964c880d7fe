// Streams, events and host functions.
#include "api/api.h"
#include "device/callbacks.h"
#include "device/event.h"

// Priorities are kept and reported. Workers take streams in rotation whatever they are.
enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

static Status find_stream(cudaStream_t handle, Stream **stream) {
  if (!handle || handle == cudaStreamLegacy) return stream_legacy(stream);
  if (handle == cudaStreamPerThread) return stream_of_this_thread(stream);
  return stream_find((Handle)handle, stream);
}

Status api_stream(cudaStream_t handle, Stream **stream) {
  TRY(context_enter());
  return find_stream(handle, stream);
}

static Status find_event(cudaEvent_t handle, Event **event) {
  TRY(context_enter());
  return event_find((Handle)handle, event);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  if (least) *least = LEAST_PRIORITY;
  if (greatest) *greatest = GREATEST_PRIORITY;
  return api_finish(context_enter());
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority) {
  Stream *stream;
  CHECK(context_enter());
  REQUIRE_VALID(handle && !(flags & ~cudaStreamNonBlocking));
  if (priority > LEAST_PRIORITY) priority = LEAST_PRIORITY;
  if (priority < GREATEST_PRIORITY) priority = GREATEST_PRIORITY;
  CHECK(stream_create(!(flags & cudaStreamNonBlocking), priority, &stream));
  *handle = (cudaStream_t)stream->handled.handle;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned flags) {
  return cudaStreamCreateWithPriority(handle, flags, LEAST_PRIORITY);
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

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int *priority) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(priority);
  *priority = stream->priority;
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
  return cudaGetDevice(ordinal);
}

// No capture can begin, since Heddle has no graphs.
cudaError_t cudaStreamIsCapturing(cudaStream_t handle, enum cudaStreamCaptureStatus *status) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(status);
  *status = cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  Stream *stream;
  CHECK(device_check_caller()); // Even after a failure it waits, for the callbacks that report it.
  CHECK(context_choose());
  CHECK(find_stream(handle, &stream));
  return api_finish(milestone_synchronise(stream_end(stream)));
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  return api_finish(stream_query(stream));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event_handle, unsigned flags) {
  Stream *stream;
  Event *event;
  CHECK(api_stream(handle, &stream));
  CHECK(find_event(event_handle, &event));
  REQUIRE_VALID(!flags);
  stream_await(stream, event_milestone(event));
  return cudaSuccess;
}

static void run_host_function(const Call *call, Stream *stream) {
  if (!stream->context->failure) ((cudaHostFn_t)call->function)(call->pointer);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void *data) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  REQUIRE_VALID(function);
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
  return api_finish(callbacks_append(stream, (Call){run_callback, (void (*)(void))callback, data, (uintptr_t)handle}));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *handle, unsigned flags) {
  Handle created;
  CHECK(context_enter());
  REQUIRE_VALID(handle && !(flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)));
  REQUIRE_VALID(!(flags & cudaEventInterprocess) || (flags & cudaEventDisableTiming));
  CHECK(event_create(!(flags & cudaEventDisableTiming), &created));
  *handle = (cudaEvent_t)created;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *handle) { return cudaEventCreateWithFlags(handle, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
  Event *event;
  CHECK(find_event(handle, &event));
  event_destroy(event);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t stream_handle) {
  Stream *stream;
  Event *event;
  CHECK(find_event(handle, &event));
  CHECK(api_stream(stream_handle, &stream));
  event_record(event, stream);
  return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags) {
  REQUIRE_VALID(!flags);
  return cudaEventRecord(handle, stream_handle);
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  Event *event;
  CHECK(find_event(handle, &event));
  return api_finish(milestone_query(event_milestone(event)));
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  Event *event;
  CHECK(find_event(handle, &event));
  return api_finish(milestone_synchronise(event_milestone(event)));
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start_handle, cudaEvent_t end_handle) {
  Event *start, *end;
  int64_t nanoseconds;
  CHECK(find_event(start_handle, &start));
  CHECK(find_event(end_handle, &end));
  REQUIRE_VALID(milliseconds);
  CHECK(event_elapsed(start, end, &nanoseconds));
  *milliseconds = (float)((double)nanoseconds / 1e6);
  return cudaSuccess;
}

// clang-format off
TWIN(cudaEventElapsedTime_v2, (float *milliseconds, cudaEvent_t start, cudaEvent_t end),
     cudaEventElapsedTime(milliseconds, start, end))
PER_THREAD(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), (event, stream))
PER_THREAD(cudaEventRecordWithFlags, (cudaEvent_t event, cudaStream_t stream, unsigned flags), (event, stream, flags))
PER_THREAD(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *data), (stream, function, data))
PER_THREAD(cudaStreamAddCallback, (cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned flags),
           (stream, callback, data, flags))
PER_THREAD(cudaStreamGetDevice, (cudaStream_t stream, int *ordinal), (stream, ordinal))
PER_THREAD(cudaStreamGetFlags, (cudaStream_t stream, unsigned *flags), (stream, flags))
PER_THREAD(cudaStreamGetId, (cudaStream_t stream, unsigned long long *id), (stream, id))
PER_THREAD(cudaStreamGetPriority, (cudaStream_t stream, int *priority), (stream, priority))
PER_THREAD(cudaStreamIsCapturing, (cudaStream_t stream, enum cudaStreamCaptureStatus *status), (stream, status))
PER_THREAD(cudaStreamQuery, (cudaStream_t stream), (stream))
PER_THREAD(cudaStreamSynchronize, (cudaStream_t stream), (stream))
PER_THREAD(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags), (stream, event, flags))
// clang-format on
