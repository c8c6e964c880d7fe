// CUDA's rules for errors, and their names.
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/api.h"
#include "base/log.h"

static _Thread_local cudaError_t last_error;

// The device's failure, once a call has returned it. Until then the program cannot know that its kernel has run.
static _Atomic cudaError_t sticky_error;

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
      [STATUS_INTERNAL] = cudaErrorUnknown,
      [STATUS_ILLEGAL_ADDRESS] = cudaErrorIllegalAddress,
      [STATUS_ASSERTION] = cudaErrorAssert,
      [STATUS_TRAP] = cudaErrorLaunchFailure,
      [STATUS_BAD_JUMP] = cudaErrorInvalidPc,
      [STATUS_STACK_OVERFLOW] = cudaErrorHardwareStackError,
      [STATUS_ILLEGAL_INSTRUCTION] = cudaErrorIllegalInstruction,
  };
  return errors[status];
}

void api_remember(cudaError_t error) {
  if (error == cudaErrorNotReady) return;
  if (error == api_error(device.failure)) sticky_error = error;
  last_error = error;
}

void api_forget_failure(void) {
  if (atomic_exchange(&sticky_error, cudaSuccess) == last_error) last_error = cudaSuccess;
}

cudaError_t cudaPeekAtLastError(void) { return last_error ? last_error : sticky_error; }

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

cudaError_t api_refuse(const char *feature) {
  if (is_first_mention(feature))
    log_message("%s is not implemented yet and fails with cudaErrorNotSupported; avoid it, or run on a GPU", feature);
  return api_record(cudaErrorNotSupported);
}

int heddle_missing_call(const char *name) { return api_refuse(name); }
