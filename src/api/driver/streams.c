// Streams, events and host functions.
#include "api/driver/forward.h"

static CUresult get_context(CUstream handle, CUcontext *context, CUgreenCtx *green) {
  Stream *stream;
  CHECK(api_stream(handle, &stream));
  if (context) *context = (CUcontext)stream->context->handled.handle;
  if (green) *green = NULL;
  REQUIRE_VALID(context || green);
  return CUDA_SUCCESS;
}

#undef cuStreamDestroy
#undef cuEventDestroy
#undef cuEventElapsedTime

// clang-format off
FORWARD(IN_CONTEXT, cuStreamCreate, (CUstream *stream, unsigned flags), cudaStreamCreateWithFlags(stream, flags))
FORWARD(IN_CONTEXT, cuStreamCreateWithPriority, (CUstream *stream, unsigned flags, int priority),
        cudaStreamCreateWithPriority(stream, flags, priority))
FORWARD(AFTER_INIT, cuStreamDestroy_v2, (CUstream stream), cudaStreamDestroy(stream))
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

FORWARD(IN_CONTEXT, cuEventCreate, (CUevent *event, unsigned flags), cudaEventCreateWithFlags(event, flags))
FORWARD(AFTER_INIT, cuEventDestroy_v2, (CUevent event), cudaEventDestroy(event))
FORWARD_STREAM(cuEventRecord, (CUevent event, CUstream stream), cudaEventRecord(event, stream))
FORWARD_STREAM(cuEventRecordWithFlags, (CUevent event, CUstream stream, unsigned flags),
               cudaEventRecordWithFlags(event, stream, flags))
FORWARD(AFTER_INIT, cuEventQuery, (CUevent event), cudaEventQuery(event))
FORWARD(AFTER_INIT, cuEventSynchronize, (CUevent event), cudaEventSynchronize(event))
FORWARD(AFTER_INIT, cuEventElapsedTime_v2, (float *milliseconds, CUevent start, CUevent end),
        cudaEventElapsedTime(milliseconds, start, end))
// clang-format on

DRIVER_ALIAS(cuStreamDestroy, cuStreamDestroy_v2);
DRIVER_ALIAS(cuEventDestroy, cuEventDestroy_v2);
DRIVER_ALIAS(cuEventElapsedTime, cuEventElapsedTime_v2);
