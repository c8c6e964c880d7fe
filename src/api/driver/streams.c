// Streams, events and host functions.
#include "api/driver/graphs.h"
#include "device/graph/capturing.h"

static CUresult get_context(CUstream handle, CUcontext *context, CUgreenCtx *green) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  if (context) *context = (CUcontext)stream->context->handled.handle;
  if (green) *green = NULL;
  REQUIRE_VALID(context || green);
  return CUDA_SUCCESS;
}

// A stream that lasts for this call gathers what the event or the context is to wait for.
static CUresult order_with_context(CUcontext context, CUevent handle, bool records) {
  Event *event;
  Stream *stream;
  REQUIRE(context, CUDA_ERROR_INVALID_CONTEXT);
  BORROW_CONTEXT(context, NULL);
  TRY(driver_check_context(borrowed));
  CHECK(api_event(handle, &event));
  REQUIRE(!records || event_context(event) == borrowed, CUDA_ERROR_INVALID_HANDLE);
  CHECK(capture_check_context(borrowed));
  Recording recording = event_latest(event);
  REQUIRE(records || !capture_check_recording(&recording), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  CHECK(stream_create(false, &stream));
  if (records) {
    stream_await_context(stream);
    event_record(event, stream);
  } else {
    recording_await(&recording, stream);
    stream_hold_context(stream);
  }
  stream_destroy(stream);
  return CUDA_SUCCESS;
}

static CUresult open_event(CUevent *event, const CUipcEventHandle *shared) {
  cudaIpcEventHandle_t same;
  memcpy(&same, shared, sizeof same);
  return cudaIpcOpenEventHandle(event, same);
}

// An event brings its own context, and with it that context's failure and no other's.
static Context *context_of_event(CUevent handle) {
  Event *event;
  return event_find((Handle)handle, &event) ? NULL : (Context *)event_context(event);
}

#define FORWARD_EVENT(event, name, parameters, call)                                                                   \
  EXPORT CUresult name parameters {                                                                                    \
    DRIVER_AFTER_INIT;                                                                                                 \
    BORROW(context_of_event(event));                                                                                   \
    return call;                                                                                                       \
  }

#undef cuStreamDestroy
#undef cuEventDestroy
#undef cuEventElapsedTime

// clang-format off
FORWARD(IN_CONTEXT, cuStreamCreate, (CUstream *stream, unsigned flags), cudaStreamCreateWithFlags(stream, flags))
FORWARD(IN_CONTEXT, cuStreamCreateWithPriority, (CUstream *stream, unsigned flags, int priority),
        cudaStreamCreateWithPriority(stream, flags, priority))
FORWARD_STREAM(cuStreamGetPriority, (CUstream stream, int *priority), cudaStreamGetPriority(stream, priority))
FORWARD_STREAM(cuStreamGetDevice, (CUstream stream, CUdevice *ordinal), cudaStreamGetDevice(stream, ordinal))
FORWARD_STREAM(cuStreamGetFlags, (CUstream stream, unsigned *flags), cudaStreamGetFlags(stream, flags))
FORWARD_STREAM(cuStreamGetId, (CUstream stream, unsigned long long *id), cudaStreamGetId(stream, id))
FORWARD_STREAM(cuStreamGetCtx, (CUstream stream, CUcontext *context), get_context(stream, context, NULL))
FORWARD_STREAM(cuStreamGetCtx_v2, (CUstream stream, CUcontext *context, CUgreenCtx *green),
               get_context(stream, context, green))
FORWARD_STREAM(cuStreamQuery, (CUstream stream), cudaStreamQuery(stream))
FORWARD_STREAM(cuStreamSynchronize, (CUstream stream), cudaStreamSynchronize(stream))
FORWARD_STREAM(cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags),
               cudaStreamWaitEvent(stream, event, flags))
FORWARD_STREAM(cuStreamAddCallback, (CUstream stream, CUstreamCallback callback, void *data, unsigned flags),
               cudaStreamAddCallback(stream, (cudaStreamCallback_t)(void (*)(void))callback, data, flags))
FORWARD_STREAM(cuLaunchHostFunc, (CUstream stream, CUhostFn function, void *data),
               cudaLaunchHostFunc(stream, function, data))
FORWARD_STREAM(cuStreamGetAttribute, (CUstream stream, CUstreamAttrID id, CUstreamAttrValue *value),
               cudaStreamGetAttribute(stream, id, (void *)value))
FORWARD_STREAM(cuStreamSetAttribute, (CUstream stream, CUstreamAttrID id, const CUstreamAttrValue *value),
               cudaStreamSetAttribute(stream, id, (const void *)value))

FORWARD(IN_CONTEXT, cuEventCreate, (CUevent *event, unsigned flags), cudaEventCreateWithFlags(event, flags))
FORWARD_EVENT(event, cuEventDestroy_v2, (CUevent event), cudaEventDestroy(event))
FORWARD_STREAM(cuEventRecord, (CUevent event, CUstream stream), cudaEventRecord(event, stream))
FORWARD_STREAM(cuEventRecordWithFlags, (CUevent event, CUstream stream, unsigned flags),
               cudaEventRecordWithFlags(event, stream, flags))
FORWARD_EVENT(event, cuEventQuery, (CUevent event), cudaEventQuery(event))
FORWARD_EVENT(event, cuEventSynchronize, (CUevent event), cudaEventSynchronize(event))
FORWARD_EVENT(start, cuEventElapsedTime_v2, (float *milliseconds, CUevent start, CUevent end),
              cudaEventElapsedTime(milliseconds, start, end))
FORWARD(AFTER_INIT, cuCtxRecordEvent, (CUcontext context, CUevent event), order_with_context(context, event, true))
FORWARD(AFTER_INIT, cuCtxWaitEvent, (CUcontext context, CUevent event), order_with_context(context, event, false))
FORWARD(IN_CONTEXT, cuIpcGetEventHandle, (CUipcEventHandle *shared, CUevent event),
        cudaIpcGetEventHandle((void *)shared, event))
FORWARD(IN_CONTEXT, cuIpcOpenEventHandle, (CUevent *event, CUipcEventHandle shared), open_event(event, &shared))
// clang-format on

CUresult cuStreamDestroy_v2(CUstream stream) {
  DRIVER_IN_STREAM(stream);
  return cudaStreamDestroy(stream);
}

// Either may be a default stream, which is the caller's context's.
CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  DRIVER_IN_STREAM((uintptr_t)to < (uintptr_t)from ? to : from);
  return cudaStreamCopyAttributes(to, from);
}

EXPORT CUresult cuStreamCopyAttributes_ptsz(CUstream to, CUstream from) {
  return cuStreamCopyAttributes(per_thread(to), per_thread(from));
}

DRIVER_ALIAS(cuStreamDestroy, cuStreamDestroy_v2);
DRIVER_ALIAS(cuEventDestroy, cuEventDestroy_v2);
DRIVER_ALIAS(cuEventElapsedTime, cuEventElapsedTime_v2);
