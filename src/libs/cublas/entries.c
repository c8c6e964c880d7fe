// The entry point of every routine in heddle/cublas/routines.h.
#include "libs/cublas/entry.h"
#include "libs/cublas/handle.h"

static cublasStatus_t submit(cublasHandle_t handle, Call *call) {
  const Settings *settings = cublas_find(handle);
  if (!settings) return CUBLAS_STATUS_NOT_INITIALIZED;
  call->scalars_on_device = settings->pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
  return blas_submit(call, settings->stream);
}

#define __HEDDLE_BLAS(called, symbol, operation, ...)                                                                  \
  cublasStatus_t symbol(cublasHandle_t handle, __VA_ARGS__) {                                                          \
    DESCRIBE_CALL(called, operation);                                                                                  \
    return submit(handle, &call);                                                                                      \
  }
#include "heddle/cublas/routines.h"
