// What the entry points share. Each one validates, calls the device and records its error.
#pragma once
#include "cuda_runtime_api.h"
#include "device/stream.h"

// For entry points that no header declares: compilers' hooks, twins and older versions' names.
#define EXPORT __attribute__((visibility("default")))

// Makes an error the calling thread's last one, as far as CUDA's rules ask, and returns it. Within a call of the driver
// API it only translates the code. These return a plain number, since they serve both APIs.
unsigned api_record(unsigned error);

cudaError_t api_error(Status status);
static inline unsigned api_finish(Status status) { return status ? api_record(api_error(status)) : cudaSuccess; }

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
unsigned api_refuse(const char *feature);

// Comes before a reset clears the sticky error.
void api_forget_failure(const Context *context);

// Enters the context and finds the stream. A null handle is the legacy stream.
Status api_stream(cudaStream_t handle, Stream **stream);

// What a `_ptsz` twin makes of its stream.
static inline cudaStream_t per_thread(cudaStream_t stream) { return stream ? stream : cudaStreamPerThread; }

// Defines another name for an entry point of the runtime. Where CUDA changed a call and kept its name, NAME_untilNN is
// what the name meant up to major version NN, and the shims choose it.
#define TWIN(twin, parameters, call)                                                                                   \
  EXPORT cudaError_t twin parameters { return call; }

// Defines NAME_ptsz, in either API, for code built with per-thread default streams. `arguments` passes the parameter
// named `stream` on.
#define PER_THREAD(name, parameters, arguments)                                                                        \
  EXPORT unsigned name##_ptsz parameters {                                                                             \
    stream = per_thread(stream);                                                                                       \
    return name arguments;                                                                                             \
  }

// Called in place of an entry point that Heddle lacks. Returns cudaErrorNotSupported.
EXPORT int heddle_missing_call(const char *name);
