// The calls that queue a plan's transform in its stream.
#include "plan.h"

typedef struct Execution {
  Transform *transform;
  Layout layouts[SIDES];
  char *data[SIDES];
  bool inverse;
} Execution;

static cudaError_t perform(heddleWorkRun *run, const void *arguments) {
  const Execution *execution = arguments;
  const Layout *layouts = execution->layouts;
  // On a GPU, a transform to real numbers overwrites its input.
  heddleOperandUse use = layouts[OUTPUT].parts == 1 ? heddleUpdates : heddleReads;
  const char *input = layout_reach(&layouts[INPUT], run, "idata", execution->data[INPUT], use);
  char *output = input ? layout_reach(&layouts[OUTPUT], run, "odata", execution->data[OUTPUT], heddleWrites) : NULL;
  if (!output || transform_run(execution->transform, layouts, input, output, execution->inverse)) return cudaSuccess;
  heddleExplain("the host has too little memory for cuFFT's scratch space");
  return cudaErrorMemoryAllocation;
}

static void release(const void *arguments) { transform_release(((const Execution *)arguments)->transform); }

// A side that has a callback is transformed in that callback's packed array.
static cudaError_t queue(const Plan *plan, const char *call, void *input, void *output, bool inverse) {
  Execution execution = {.data = {input, output}, .inverse = inverse};
  Layout given[SIDES];
  for (Side side = INPUT; side < SIDES; side++) {
    execution.layouts[side] = given[side] = layout_of(transform_problem(plan->transform), side, input == output);
    if (!plan->callbacks[side].kernel) continue;
    execution.layouts[side] = layout_packed(given[side]), execution.data[side] = plan->callbacks[side].packed;
  }
  const Callback *load = &plan->callbacks[INPUT], *store = &plan->callbacks[OUTPUT];
  cudaError_t error = load->kernel ? callback_launch(load, &given[INPUT], input, plan->stream) : cudaSuccess;
  if (error) return error;
  execution.transform = transform_hold(plan->transform);
  error = heddleLaunchWork(plan->stream, call, perform, &execution, sizeof execution, release);
  return !error && store->kernel ? callback_launch(store, &given[OUTPUT], output, plan->stream) : error;
}

static cufftResult execute(const char *call, cufftHandle handle, cufftType type, void *input, void *output,
                           int direction) {
  const Plan *plan = plan_find(handle);
  cufftResult result = plan_check_call(plan, call, type, &direction);
  if (result) return result;
  if (plan->gpu_count) {
    heddleExplain("%s: the plan is for several GPUs, and so takes cufftXtExecDescriptor", call);
    return CUFFT_INVALID_PLAN;
  }
  if (!input || !output) return CUFFT_INVALID_VALUE;
  const Problem *problem = transform_problem(plan->transform);
  size_t alignment = layout_element_bytes(&(Layout){.precision = problem->precision, .parts = 2});
  if (((uintptr_t)input | (uintptr_t)output) % alignment) {
    heddleExplain("%s: idata and odata, even if real, must be aligned as complex numbers are, to %zu bytes", call,
                  alignment);
    return CUFFT_INVALID_VALUE;
  }
  cudaError_t error = queue(plan, call, input, output, direction == CUFFT_INVERSE);
  if (error == cudaErrorMemoryAllocation) return CUFFT_ALLOC_FAILED;
  return error ? CUFFT_EXEC_FAILED : CUFFT_SUCCESS;
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex *idata, cufftComplex *odata, int direction) {
  return execute(__func__, plan, CUFFT_C2C, idata, odata, direction);
}

cufftResult cufftExecR2C(cufftHandle plan, cufftReal *idata, cufftComplex *odata) {
  return execute(__func__, plan, CUFFT_R2C, idata, odata, 0);
}

cufftResult cufftExecC2R(cufftHandle plan, cufftComplex *idata, cufftReal *odata) {
  return execute(__func__, plan, CUFFT_C2R, idata, odata, 0);
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleComplex *odata, int direction) {
  return execute(__func__, plan, CUFFT_Z2Z, idata, odata, direction);
}

cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal *idata, cufftDoubleComplex *odata) {
  return execute(__func__, plan, CUFFT_D2Z, idata, odata, 0);
}

cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleReal *odata) {
  return execute(__func__, plan, CUFFT_Z2D, idata, odata, 0);
}

cufftResult cufftXtExec(cufftHandle plan, void *input, void *output, int direction) {
  return execute(__func__, plan, 0, input, output, direction);
}
