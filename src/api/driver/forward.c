#include "api/driver/forward.h"

// A primary context that has been reset, or released for the last time, is unusable until it is retained again.
unsigned driver_check_context(const Context *context) {
  REQUIRE(context || context_current_handle(), CUDA_ERROR_INVALID_CONTEXT);
  REQUIRE(context && (context->active || !context->primary), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return CUDA_SUCCESS;
}

Status driver_borrow_context(Context *context, bool *pushed) {
  Context *current = context_current();
  if (current && (!context || context == current)) return STATUS_OK;
  if (!context) TRY(context_primary(context_default_ordinal, &context));
  TRY(context_push(context));
  *pushed = true;
  return STATUS_OK;
}

unsigned driver_context_of_stream(CUstream handle, Context **context) {
  *context = context_current();
  if ((uintptr_t)handle <= (uintptr_t)CU_STREAM_PER_THREAD) return driver_check_context(*context);
  Stream *stream;
  if (stream_find((Handle)handle, &stream)) {
    if (context_current_handle()) TRY(driver_check_context(*context)); // The stream may have gone with it.
    return api_finish(STATUS_INVALID_HANDLE);
  }
  *context = stream->context;
  return CUDA_SUCCESS;
}
