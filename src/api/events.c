// Events, and streams' waits for them.
#include "api/graphs.h"
#include "device/graph/capturing.h"

_Static_assert(sizeof(TallyName) <= sizeof(cudaIpcEventHandle_t), "an interprocess handle holds a tally's name");

Status api_event(cudaEvent_t handle, Event **event) {
  TRY(context_enter());
  return event_find((Handle)handle, event);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *handle, unsigned flags) {
  Handle created;
  CHECK(context_enter());
  REQUIRE_VALID(handle && !(flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)));
  REQUIRE_VALID(!(flags & cudaEventInterprocess) || (flags & cudaEventDisableTiming));
  CHECK(event_create(flags & cudaEventInterprocess    ? EVENT_INTERPROCESS
                     : flags & cudaEventDisableTiming ? EVENT_UNTIMED
                                                      : EVENT_TIMED,
                     &created));
  *handle = (cudaEvent_t)created;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *handle) { return cudaEventCreateWithFlags(handle, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
  Event *event;
  CHECK(api_event(handle, &event));
  event_destroy(event);
  return cudaSuccess;
}

static cudaError_t capture_as_node(Stream *stream, NodeKind kind, cudaEvent_t event) {
  Work *work;
  CHECK(work_event(kind, (Handle)event, &work));
  return api_finish(capture_work(stream, work));
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags) {
  Stream *stream;
  Event *event;
  CHECK(api_event(handle, &event));
  CHECK(api_stream(stream_handle, &stream));
  REQUIRE_VALID(flags <= cudaEventRecordExternal);
  REQUIRE(event_context(event) == stream->context, cudaErrorInvalidResourceHandle);
  CHECK(capture_check_submission(stream));
  if (stream->capture)
    return flags ? capture_as_node(stream, NODE_RECORD, handle) : api_finish(capture_record(stream, event));
  REQUIRE(!flags, cudaErrorIllegalState);
  event_record(event, stream);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event_handle, unsigned flags) {
  Stream *stream;
  Event *event;
  CHECK(api_stream(handle, &stream));
  CHECK(api_event(event_handle, &event));
  REQUIRE_VALID(flags <= cudaEventWaitExternal);
  CHECK(capture_check_submission(stream));
  if (flags)
    return stream->capture ? capture_as_node(stream, NODE_WAIT, event_handle) : api_finish(STATUS_ILLEGAL_STATE);
  Recording recording = event_latest(event);
  if (stream->capture || recording.capture) return api_finish(capture_wait(stream, &recording));
  recording_await(&recording, stream);
  return cudaSuccess;
}

// For the host to ask about.
static Status find_recording(cudaEvent_t handle, Event **event, Recording *recording) {
  TRY(api_event(handle, event));
  *recording = event_latest(*event);
  return capture_check_recording(recording);
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  Event *event;
  Recording recording;
  CHECK(find_recording(handle, &event, &recording));
  CHECK(capture_check_unsafe_call());
  return api_finish(recording_query(&recording));
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  Event *event;
  Recording recording;
  CHECK(find_recording(handle, &event, &recording));
  CHECK(capture_check_unsafe_call());
  return api_finish(recording_synchronise(&recording));
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start_handle, cudaEvent_t end_handle) {
  Event *start, *end;
  Recording recording;
  int64_t nanoseconds;
  CHECK(find_recording(start_handle, &start, &recording));
  CHECK(find_recording(end_handle, &end, &recording));
  REQUIRE_VALID(milliseconds);
  CHECK(event_elapsed(start, end, &nanoseconds));
  *milliseconds = (float)((double)nanoseconds / 1e6);
  return cudaSuccess;
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *shared, cudaEvent_t handle) {
  Event *event;
  TallyName name;
  CHECK(api_event(handle, &event));
  REQUIRE_VALID(shared);
  CHECK(event_share(event, &name));
  *shared = (cudaIpcEventHandle_t){0};
  memcpy(shared, &name, sizeof name);
  return cudaSuccess;
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *handle, cudaIpcEventHandle_t shared) {
  TallyName name;
  Handle opened;
  CHECK(context_enter());
  REQUIRE_VALID(handle);
  memcpy(&name, &shared, sizeof name);
  CHECK(event_open(&name, &opened));
  *handle = (cudaEvent_t)opened;
  return cudaSuccess;
}

// clang-format off
TWIN(cudaEventElapsedTime_v2, (float *milliseconds, cudaEvent_t start, cudaEvent_t end),
     cudaEventElapsedTime(milliseconds, start, end))
PER_THREAD(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), (event, stream))
PER_THREAD(cudaEventRecordWithFlags, (cudaEvent_t event, cudaStream_t stream, unsigned flags), (event, stream, flags))
PER_THREAD(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags), (stream, event, flags))
// clang-format on
