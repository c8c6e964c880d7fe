// The calls that fill memory with random numbers: at once for a host generator, or else in stream order.
#include "generator.h"
#include <heddle/library_work.h>
#include <stdlib.h>

typedef struct Request {
  Sequence *sequence;
  Distribution distribution;
  void *output;
  size_t count;
} Request;

static cudaError_t fill(heddleWorkRun *run, const void *arguments) {
  const Request *request = arguments;
  size_t bytes = request->count * distribution_bytes(&request->distribution);
  void *output =
      heddleReach(run, &(heddleOperand){"outputPtr", request->output, bytes, 1, 1, bytes, bytes, heddleWrites});
  if (output) sequence_fill(request->sequence, &request->distribution, output, request->count);
  return cudaSuccess;
}

static void release(const void *arguments) {
  const Request *request = arguments;
  sequence_release(request->sequence);
  free(request->distribution.cumulative);
}

static curandStatus_t generate(const char *call, curandGenerator_t handle, void *output, size_t count,
                               Distribution distribution) {
  Generator *generator = generator_find(handle);
  if (!generator) return CURAND_STATUS_NOT_INITIALIZED;
  if (count && distribution.law == LAW_BITS && distribution.wide != (generator->kind->bits == 64))
    return CURAND_STATUS_TYPE_ERROR;
  if (!distribution_is_in_range(&distribution)) return CURAND_STATUS_OUT_OF_RANGE;
  size_t multiple = sequence_multiple(generator->kind, &generator->options, &distribution);
  if (count % multiple) return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
  if (count > SIZE_MAX / sizeof(double)) return CURAND_STATUS_OUT_OF_RANGE;
  curandStatus_t status = generator->sequence ? CURAND_STATUS_SUCCESS : curandGenerateSeeds(handle);
  if (status || count == 0) return status;
  if (!output) {
    heddleExplain("%s: outputPtr is NULL", call);
    return CURAND_STATUS_OUT_OF_RANGE;
  }
  if (!distribution_prepare(&distribution)) return CURAND_STATUS_ALLOCATION_FAILED;

  generator->taken += count / multiple;
  Request request = {sequence_hold(generator->sequence), distribution, output, count};
  if (generator->on_host) {
    sequence_fill(request.sequence, &distribution, output, count);
    release(&request);
    return CURAND_STATUS_SUCCESS;
  }
  cudaError_t error = heddleLaunchWork(generator->stream, call, fill, &request, sizeof request, release);
  if (error == cudaErrorMemoryAllocation) return CURAND_STATUS_ALLOCATION_FAILED;
  return error ? CURAND_STATUS_LAUNCH_FAILURE : CURAND_STATUS_SUCCESS;
}

#define GENERATE(...)                                                                                                  \
  generate(__func__, generator, output, count, (Distribution){.wide = sizeof *output == 8, __VA_ARGS__})
#define PLAIN(name, Value, chosen)                                                                                     \
  curandStatus_t name(curandGenerator_t generator, Value output[], size_t count) { return GENERATE(.law = (chosen)); }
#define SCALED(name, Value, chosen)                                                                                    \
  curandStatus_t name(curandGenerator_t generator, Value output[], size_t count, Value mean, Value deviation) {        \
    return GENERATE(.law = (chosen), .mean = mean, .deviation = deviation);                                            \
  }

PLAIN(curandGenerate, unsigned, LAW_BITS)
PLAIN(curandGenerateLongLong, unsigned long long, LAW_BITS)
PLAIN(curandGenerateUniform, float, LAW_UNIFORM)
PLAIN(curandGenerateUniformDouble, double, LAW_UNIFORM)
SCALED(curandGenerateNormal, float, LAW_NORMAL)
SCALED(curandGenerateNormalDouble, double, LAW_NORMAL)
SCALED(curandGenerateLogNormal, float, LAW_LOG_NORMAL)
SCALED(curandGenerateLogNormalDouble, double, LAW_LOG_NORMAL)

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned *output, size_t count, double lambda) {
  return GENERATE(.law = LAW_POISSON, .mean = lambda);
}

// The methods differ in speed and in how closely they approximate. Inversion is exact, and so serves for all.
curandStatus_t curandGeneratePoissonMethod(curandGenerator_t generator, unsigned *output, size_t count, double lambda,
                                           curandMethod_t method) {
  return method > CURAND_POISSON ? CURAND_STATUS_OUT_OF_RANGE : GENERATE(.law = LAW_POISSON, .mean = lambda);
}
