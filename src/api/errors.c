// CUDA's rules for errors, and their names.
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/driver.h"
#include "base/log.h"
#include "device/tool.h"

static _Thread_local cudaError_t last_error;

cudaError_t api_error(Status status) {
  static const cudaError_t errors[STATUS_COUNT] = {
      [STATUS_OK] = cudaSuccess,
      [STATUS_NOT_READY] = cudaErrorNotReady,
      [STATUS_INVALID_VALUE] = cudaErrorInvalidValue,
      [STATUS_NO_MEMORY] = cudaErrorMemoryAllocation,
      [STATUS_CANNOT_START] = cudaErrorInitializationError,
      [STATUS_NOT_PERMITTED] = cudaErrorNotPermitted,
      [STATUS_NOT_SUPPORTED] = cudaErrorNotSupported,
      [STATUS_INVALID_HANDLE] = cudaErrorInvalidResourceHandle,
      [STATUS_UNKNOWN_KERNEL] = cudaErrorInvalidDeviceFunction,
      [STATUS_UNKNOWN_VARIABLE] = cudaErrorInvalidSymbol,
      [STATUS_INVALID_SHAPE] = cudaErrorInvalidConfiguration,
      [STATUS_OUT_OF_RESOURCES] = cudaErrorLaunchOutOfResources,
      [STATUS_NO_PTX] = cudaErrorNoKernelImageForDevice,
      [STATUS_INVALID_PTX] = cudaErrorInvalidPtx,
      [STATUS_NO_COMPILER] = cudaErrorJitCompilerNotFound,
      [STATUS_ALREADY_REGISTERED] = cudaErrorHostMemoryAlreadyRegistered,
      [STATUS_NOT_REGISTERED] = cudaErrorHostMemoryNotRegistered,
      [STATUS_NO_DEVICE] = cudaErrorNoDevice,
      [STATUS_INVALID_DEVICE] = cudaErrorInvalidDevice,
      [STATUS_INVALID_CONTEXT] = cudaErrorDeviceUninitialized,
      [STATUS_INVALID_IMAGE] = cudaErrorInvalidKernelImage,
      [STATUS_NOT_FOUND] = cudaErrorSymbolNotFound,
      [STATUS_ILLEGAL_STATE] = cudaErrorIllegalState,
      [STATUS_SYSTEM] = cudaErrorOperatingSystem,
      [STATUS_GRID_TOO_LARGE] = cudaErrorCooperativeLaunchTooLarge,
      [STATUS_CAPTURE_UNSUPPORTED] = cudaErrorStreamCaptureUnsupported,
      [STATUS_CAPTURE_INVALIDATED] = cudaErrorStreamCaptureInvalidated,
      [STATUS_CAPTURE_MERGE] = cudaErrorStreamCaptureMerge,
      [STATUS_CAPTURE_UNMATCHED] = cudaErrorStreamCaptureUnmatched,
      [STATUS_CAPTURE_UNJOINED] = cudaErrorStreamCaptureUnjoined,
      [STATUS_CAPTURE_ISOLATION] = cudaErrorStreamCaptureIsolation,
      [STATUS_CAPTURE_IMPLICIT] = cudaErrorStreamCaptureImplicit,
      [STATUS_CAPTURE_WRONG_THREAD] = cudaErrorStreamCaptureWrongThread,
      [STATUS_CAPTURED_EVENT] = cudaErrorCapturedEvent,
      [STATUS_INTERNAL] = cudaErrorUnknown,
      [STATUS_ILLEGAL_ADDRESS] = cudaErrorIllegalAddress,
      [STATUS_ASSERTION] = cudaErrorAssert,
      [STATUS_TRAP] = cudaErrorLaunchFailure,
      [STATUS_BAD_JUMP] = cudaErrorInvalidPc,
      [STATUS_STACK_OVERFLOW] = cudaErrorHardwareStackError,
      [STATUS_ILLEGAL_INSTRUCTION] = cudaErrorIllegalInstruction,
      [STATUS_INTERRUPTED] = cudaErrorLaunchTimeout,
      [STATUS_TOO_MANY_CHILDREN] = cudaErrorLaunchPendingCountExceeded,
  };
  return errors[status];
}

int api_enter_driver(void) { return (int)context_driver_depth++; }
void api_leave_driver(const int *depth) { context_driver_depth = (unsigned)*depth; }

// Most codes have one number in both APIs.
static unsigned driver_code(cudaError_t error) {
  switch (error) {
  case cudaErrorInvalidConfiguration:
  case cudaErrorInvalidPitchValue:
  case cudaErrorInvalidMemcpyDirection:
  case cudaErrorInvalidChannelDescriptor:
  case cudaErrorInvalidFilterSetting:
  case cudaErrorInvalidNormSetting:
  case cudaErrorInvalidDevicePointer:
  case cudaErrorInvalidHostPointer: return CUDA_ERROR_INVALID_VALUE;
  case cudaErrorInvalidDeviceFunction: return CUDA_ERROR_INVALID_HANDLE;
  case cudaErrorInvalidSymbol: return CUDA_ERROR_NOT_FOUND;
  case cudaErrorLaunchPendingCountExceeded: return CUDA_ERROR_LAUNCH_FAILED;
  default: return error;
  }
}

unsigned api_record(unsigned error) {
  if (tool && !tool_block && error && error != cudaErrorNotReady) tool->call_failed(cudaGetErrorName(error));
  Context *context = context_current();
  if (context && error == api_error(context->failure)) context->failure_seen = true;
  if (context_driver_depth) return driver_code((cudaError_t)error);
  if (error != cudaErrorNotReady) last_error = (cudaError_t)error;
  return error;
}

void api_forget_failure(const Context *context) {
  if (last_error == api_error(context->failure)) last_error = cudaSuccess;
}

cudaError_t cudaPeekAtLastError(void) {
  if (tool) tool->error_fetched();
  const Context *context = context_current();
  return last_error || !context || !context->failure_seen ? last_error : api_error(context->failure);
}

cudaError_t cudaGetLastError(void) {
  cudaError_t error = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return error;
}

static const char unknown_code[] = "unrecognized error code";

const char *cudaGetErrorName(cudaError_t error) {
  switch (error) {
#define HEDDLE_ERROR(name, value, description)                                                                         \
  case name: return #name;
#include "heddle/errors.h"
#undef HEDDLE_ERROR
  }
  return unknown_code;
}

const char *cudaGetErrorString(cudaError_t error) {
  switch (error) {
#define HEDDLE_ERROR(name, value, description)                                                                         \
  case name: return description;
#include "heddle/errors.h"
#undef HEDDLE_ERROR
  }
  return unknown_code;
}

static const char *result_name(CUresult error) {
  switch (error) {
#define HEDDLE_RESULT(name, value)                                                                                     \
  case name: return #name;
#include "heddle/driver/results.h"
#undef HEDDLE_RESULT
  }
  return NULL;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
  if (name) *name = result_name(error);
  return name && *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

// A code that only the driver has is described by its name.
CUresult cuGetErrorString(CUresult error, const char **description) {
  TRY(cuGetErrorName(error, description));
  if (cudaGetErrorString(error) != unknown_code) *description = cudaGetErrorString(error);
  return CUDA_SUCCESS;
}

static int compare_text(const void *a, const void *b) { return strcmp(a, b); }

static bool is_first_mention(const char *feature) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static void *mentioned;
  char *copy = strdup(feature);
  if (!copy) return true;
  pthread_mutex_lock(&lock);
  char **node = tsearch(copy, &mentioned, compare_text);
  bool kept = node && *node == copy;
  pthread_mutex_unlock(&lock);
  if (!kept) free(copy);
  return kept || !node;
}

unsigned api_refuse(const char *feature) {
  if (device.forked) return api_finish(device_check_process());
  if (is_first_mention(feature))
    log_message("%s is not implemented yet and fails with cudaErrorNotSupported; avoid it, or run on a GPU", feature);
  return api_record(cudaErrorNotSupported);
}

int heddle_missing_call(const char *name) { return api_refuse(name); }
