#include "plan.h"

enum { BLOCK_THREADS = 128, MOST_SHARED_BYTES = 16384 };

static Side side_of(cufftXtCallbackType type) { return type < CUFFT_CB_ST_COMPLEX ? INPUT : OUTPUT; }

static cufftResult check_type(const Plan *plan, cufftXtCallbackType type, const char *call) {
  if (!plan || !plan->transform) return CUFFT_INVALID_PLAN;
  if (type >= CUFFT_CB_UNDEFINED) return CUFFT_INVALID_TYPE;
  const Problem *problem = transform_problem(plan->transform);
  if (plan->gpu_count || problem->precision < SINGLE) {
    heddleExplain("%s: a plan for several GPUs or for 16-bit numbers takes no callbacks. Use a kernel of your own",
                  call);
    return CUFFT_NOT_SUPPORTED;
  }
  unsigned element = problem->sides[side_of(type)].real ? CUFFT_CB_LD_REAL : CUFFT_CB_LD_COMPLEX;
  if (type % CUFFT_CB_ST_COMPLEX == element + (problem->precision == DOUBLE)) return CUFFT_SUCCESS;
  heddleExplain("%s: the plan's %s has another type of element than the callback", call,
                side_of(type) == INPUT ? "input" : "output");
  return CUFFT_INVALID_TYPE;
}

cufftResult heddleFftSetCallback(const void *kernel, cufftHandle plan, void **routines, cufftXtCallbackType type,
                                 void **infos) {
  Plan *found = plan_find(plan);
  cufftResult result = check_type(found, type, "cufftXtSetCallback");
  if (result) return result;
  if (!routines || !routines[0]) return CUFFT_INVALID_VALUE;
  Callback *callback = &found->callbacks[side_of(type)];
  Layout packed = layout_packed(layout_of(transform_problem(found->transform), side_of(type), false));
  if (!callback->packed && cudaMalloc(&callback->packed, layout_span(&packed))) return CUFFT_ALLOC_FAILED;
  *callback = (Callback){kernel, type, routines[0], infos ? infos[0] : NULL, callback->packed, callback->shared_bytes};
  return CUFFT_SUCCESS;
}

cufftResult cufftXtSetCallback(cufftHandle plan, void **routines, cufftXtCallbackType type, void **infos) {
  (void)routines, (void)type, (void)infos;
  if (!plan_find(plan)) return CUFFT_INVALID_PLAN;
  heddleExplain("cufftXtSetCallback works only in a .cu file that Heddle compiles. Build that file with `heddle cc`");
  return CUFFT_NOT_IMPLEMENTED;
}

cufftResult cufftXtClearCallback(cufftHandle plan, cufftXtCallbackType type) {
  Plan *found = plan_find(plan);
  cufftResult result = check_type(found, type, __func__);
  if (!result) found->callbacks[side_of(type)] = (Callback){.packed = found->callbacks[side_of(type)].packed};
  return result;
}

cufftResult cufftXtSetCallbackSharedSize(cufftHandle plan, cufftXtCallbackType type, size_t bytes) {
  Plan *found = plan_find(plan);
  cufftResult result = check_type(found, type, __func__);
  if (result) return result;
  if (bytes > MOST_SHARED_BYTES) return CUFFT_ALLOC_FAILED;
  found->callbacks[side_of(type)].shared_bytes = bytes;
  return CUFFT_SUCCESS;
}

cudaError_t callback_launch(const Callback *callback, const Layout *layout, void *data, cudaStream_t stream) {
  heddleFftSweep sweep = {.type = callback->type,
                          .hasShared = callback->shared_bytes > 0,
                          .routine = callback->routine,
                          .data = data,
                          .info = callback->info,
                          .packed = callback->packed,
                          .total = 1};
  for (int axis = 0; axis < AXES; axis++) {
    sweep.total *= sweep.counts[axis] = layout->counts[axis];
    sweep.pitches[axis] = layout->pitches[axis] / layout_element_bytes(layout);
  }
  dim3 grid = {(unsigned)((sweep.total + BLOCK_THREADS - 1) / BLOCK_THREADS), 1, 1}, block = {BLOCK_THREADS, 1, 1};
  return cudaLaunchKernel(callback->kernel, grid, block, (void *[]){&sweep}, callback->shared_bytes, stream);
}
