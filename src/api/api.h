// What the runtime's entry points share. Each one validates, calls the device and records its error.
#pragma once
#include "cuda_runtime_api.h"
#include "device/device.h"
#include "device/stream.h"

// For entry points that no header declares: compilers' hooks, twins and older versions' names.
#define EXPORT __attribute__((visibility("default")))

// Makes an error the calling thread's last one, as far as CUDA's rules ask.
void api_remember(cudaError_t error);
static inline cudaError_t api_record(cudaError_t error) {
  api_remember(error);
  return error;
}

cudaError_t api_error(Status status);
static inline cudaError_t api_finish(Status status) { return status ? api_record(api_error(status)) : cudaSuccess; }

// Each returns from the entry point, with the error recorded, unless all is well.
#define CHECK(expression)                                                                                              \
  do {                                                                                                                 \
    Status checked = (expression);                                                                                     \
    if (checked) return api_finish(checked);                                                                           \
  } while (0)
#define REQUIRE(condition, error)                                                                                      \
  do {                                                                                                                 \
    if (!(condition)) return api_record(error);                                                                        \
  } while (0)
#define REQUIRE_VALID(condition) REQUIRE(condition, cudaErrorInvalidValue)

// Says once that Heddle lacks `feature`, and records and returns cudaErrorNotSupported.
cudaError_t api_refuse(const char *feature);

// For a sticky error that a reset has cleared.
void api_forget_failure(void);

// Enters the device and finds the stream. A null handle is the legacy stream.
Status api_stream(cudaStream_t handle, Stream **stream);

// What a `_ptsz` twin makes of its stream.
static inline cudaStream_t per_thread(cudaStream_t stream) { return stream ? stream : cudaStreamPerThread; }

// Called in place of an entry point that Heddle lacks. Returns cudaErrorNotSupported.
EXPORT int heddle_missing_call(const char *name);
