// Making and destroying plans, and their settings.
#include "plan.h"
#include "libs/common/handles.h"
#include "libs/common/library.h"

ASSERT_FITS_OBJECT(Plan);

Plan *plan_find(cufftHandle handle) { return small_handle_find(HANDLE_PLAN, handle); }

static cufftType type_of(const Problem *problem) {
  if (problem->precision < SINGLE) return 0;
  bool wide = problem->precision == DOUBLE;
  if (problem->sides[INPUT].real) return wide ? CUFFT_D2Z : CUFFT_R2C;
  if (problem->sides[OUTPUT].real) return wide ? CUFFT_Z2D : CUFFT_C2R;
  return wide ? CUFFT_Z2Z : CUFFT_C2C;
}

cufftResult plan_check_call(const Plan *plan, const char *call, cufftType type, int *direction) {
  if (!plan || !plan->transform) return CUFFT_INVALID_PLAN;
  const Problem *problem = transform_problem(plan->transform);
  if (type && type != type_of(problem)) {
    heddleExplain("%s: the plan was made for another type of transform", call);
    return CUFFT_INVALID_PLAN;
  }
  if (problem->sides[INPUT].real) *direction = CUFFT_FORWARD;
  if (problem->sides[OUTPUT].real) *direction = CUFFT_INVERSE;
  return *direction == CUFFT_FORWARD || *direction == CUFFT_INVERSE ? CUFFT_SUCCESS : CUFFT_INVALID_VALUE;
}

cufftResult cufftCreate(cufftHandle *plan) {
  if (!plan) return CUFFT_INVALID_VALUE;
  Plan *made = object_create(HANDLE_PLAN);
  *plan = made ? small_handle_of(made) : CUFFT_PLAN_NULL;
  return made ? CUFFT_SUCCESS : CUFFT_ALLOC_FAILED;
}

cufftResult cufftDestroy(cufftHandle plan) {
  Plan *found = plan_find(plan), last = found ? *found : (Plan){0};
  if (!object_destroy(HANDLE_PLAN, found)) return CUFFT_INVALID_PLAN;
  transform_release(last.transform);
  for (Side side = INPUT; side < SIDES; side++)
    if (last.callbacks[side].packed) cudaFree(last.callbacks[side].packed);
  return CUFFT_SUCCESS;
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  Plan *found = plan_find(plan);
  if (!found) return CUFFT_INVALID_PLAN;
  found->stream = stream;
  return CUFFT_SUCCESS;
}

// Scratch space is the host's, so every plan needs a work area of no bytes, and any area or policy will do.

cufftResult cufftGetSize(cufftHandle plan, size_t *workSize) {
  const Plan *found = plan_find(plan);
  if (!found) return CUFFT_INVALID_PLAN;
  if (!workSize) return CUFFT_INVALID_VALUE;
  for (int i = 0; i == 0 || i < found->gpu_count; i++) workSize[i] = 0;
  return CUFFT_SUCCESS;
}

cufftResult cufftSetWorkArea(cufftHandle plan, void *workArea) {
  (void)workArea;
  return plan_find(plan) ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

cufftResult cufftXtSetWorkArea(cufftHandle plan, void **workAreas) { return cufftSetWorkArea(plan, (void *)workAreas); }

cufftResult cufftSetAutoAllocation(cufftHandle plan, int autoAllocate) {
  (void)autoAllocate;
  return plan_find(plan) ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is cuFFT's.
cufftResult cufftXtSetWorkAreaPolicy(cufftHandle plan, cufftXtWorkAreaPolicy policy, size_t *workSize) {
  (void)workSize;
  if (!plan_find(plan)) return CUFFT_INVALID_PLAN;
  return policy > CUFFT_WORKAREA_PERFORMANCE ? CUFFT_INVALID_VALUE : CUFFT_SUCCESS;
}

// The properties tune how a GPU's plan is compiled, so they are only kept.
static cufftResult check_property(const Plan *plan, cufftProperty property) {
  if (!plan) return CUFFT_INVALID_PLAN;
  return property && property <= NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS ? CUFFT_SUCCESS : CUFFT_INVALID_VALUE;
}

cufftResult cufftSetPlanPropertyInt64(cufftHandle plan, cufftProperty property, long long value) {
  Plan *found = plan_find(plan);
  cufftResult result = check_property(found, property);
  if (!result) found->properties[property] = value;
  return result;
}

cufftResult cufftGetPlanPropertyInt64(cufftHandle plan, cufftProperty property, long long *value) {
  const Plan *found = plan_find(plan);
  cufftResult result = value ? check_property(found, property) : CUFFT_INVALID_VALUE;
  if (!result) *value = found->properties[property];
  return result;
}

cufftResult cufftResetPlanProperty(cufftHandle plan, cufftProperty property) {
  return cufftSetPlanPropertyInt64(plan, property, 0);
}

// The last releases under the older sonames.
static int minor_version(void) { return library_version == 10 ? 9 : library_version == 11 ? 4 : CUFFT_VER_MINOR; }

cufftResult cufftGetVersion(int *version) {
  if (!version) return CUFFT_INVALID_VALUE;
  *version = library_version * 1000 + minor_version() * 100;
  return CUFFT_SUCCESS;
}

cufftResult cufftGetProperty(libraryPropertyType type, int *value) {
  if (type > PATCH_LEVEL) return CUFFT_INVALID_TYPE;
  if (!value) return CUFFT_INVALID_VALUE;
  *value = type == MAJOR_VERSION ? library_version : type == MINOR_VERSION ? minor_version() : 0;
  return CUFFT_SUCCESS;
}
