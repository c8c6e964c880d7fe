// Grouped products, as one batch for each group.
#include "libs/blas/numbers.h"
#include "libs/blas/routines.h"
#include "libs/cublas/handle.h"

static cublasStatus_t check(const char *name, const Settings *settings, int64_t groups, bool has_arrays) {
  if (!settings) return CUBLAS_STATUS_NOT_INITIALIZED;
  Call call = {.name = name};
  require(&call, groups >= 0, "the number of groups must not be negative");
  require(&call, has_arrays || !groups, "one of its arrays is NULL");
  support(&call, settings->pointer_mode == CUBLAS_POINTER_MODE_HOST, "alpha and beta must be on the host");
  return has_arrays || groups <= 0 ? call.status : CUBLAS_STATUS_INVALID_VALUE;
}

#define MATRICES(X, ld) .X = {.name = #X, .start = X + first, .type = X##type, .indirect = true, .step = ld[group]}
#define SCALAR(x) .x = {.name = #x, .start = (const char *)x + group * scalar_size}

// All the groups are checked before any is queued, so that a refusal changes nothing.
#define RUN_GROUPS                                                                                                     \
  const Settings *settings = cublas_find(handle);                                                                      \
  cublasStatus_t status =                                                                                              \
      check(__func__, settings, groups,                                                                                \
            transa && transb && m && n && k && alpha && A && lda && B && ldb && beta && C && ldc && groupSize);        \
  size_t scalar_size = number_type(scale_type(computeType, number_type(Ctype)->is_complex))->size;                     \
  for (int queue = false; queue <= true; queue++)                                                                      \
    for (int64_t group = 0, first = 0; group < groups && !status; first += groupSize[group++]) {                       \
      Call call = {.name = __func__,                                                                                   \
                   .routine = &blas_gemm_mixed,                                                                        \
                   .trans = transa[group],                                                                             \
                   .transb = transb[group],                                                                            \
                   .m = m[group],                                                                                      \
                   .n = n[group],                                                                                      \
                   .k = k[group],                                                                                      \
                   .batch = groupSize[group],                                                                          \
                   .compute_type = computeType,                                                                        \
                   MATRICES(A, lda),                                                                                   \
                   MATRICES(B, ldb),                                                                                   \
                   MATRICES(C, ldc),                                                                                   \
                   SCALAR(alpha),                                                                                      \
                   SCALAR(beta)};                                                                                      \
      status = queue ? blas_submit(&call, settings->stream) : blas_plan(&call);                                        \
    }                                                                                                                  \
  return status;

#define TYPED(P, T, precision, Size, bits)                                                                             \
  __HEDDLE_GROUPED(P, T, Size, bits) {                                                                                 \
    cudaDataType Atype = CUDA_R_##precision, Btype = Atype, Ctype = Atype;                                             \
    cublasComputeType_t computeType = CUBLAS_COMPUTE_##precision;                                                      \
    RUN_GROUPS                                                                                                         \
  }
#define GROUPED(Size, bits)                                                                                            \
  TYPED(S, float, 32F, Size, bits) TYPED(D, double, 64F, Size, bits) __HEDDLE_GROUPED_EX(Size, bits) { RUN_GROUPS }
GROUPED(int, )
GROUPED(int64_t, _64)
