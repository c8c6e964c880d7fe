// cublasLtMatrixTransform, which is geam between any types and orders.
#include "libs/blas/numbers.h"
#include "libs/blas/routines.h"
#include "libs/cublasLt/descriptors.h"

// A term that is left out stands as C, with a scalar that must be zero.
static cublasOperation_t describe_term(Call *call, Operand *term, const char *name, const void *start,
                                       const Layout *layout, cublasOperation_t trans, const Layout *result) {
  *term = describe_matrix(call, name, start, layout ? layout : result);
  if (!layout) {
    term->start = NULL;
    return CUBLAS_OP_N;
  }
  require_size(call, name, layout, trans, result->rows, result->columns);
  support(call, number_type(term->type)->is_complex == number_type(call->C.type)->is_complex,
          "%s and C must both be real or both be complex", name);
  return stored_operation(call, term, trans, call->C.by_rows);
}

static void require_layout(Call *call, const Operand *term, const void *layout, const Operand *factor) {
  if (layout || call->scalars_on_device || !factor->start || !number_type(factor->type)->size) return;
  require(call, number_load(factor->type, factor->start, 0) == 0, "%s has no descriptor, so %s must be zero",
          term->name, factor->name);
}

cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t operation,
                                       const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc, const void *beta,
                                       const void *B, cublasLtMatrixLayout_t Bdesc, void *C,
                                       cublasLtMatrixLayout_t Cdesc, cudaStream_t stream) {
  if (!is_live(handle)) return CUBLAS_STATUS_NOT_INITIALIZED;
  Call call = {.name = __func__, .routine = &blas_geam};
  if (!is_descriptor(HANDLE_TRANSFORM, operation) || !is_descriptor(HANDLE_LAYOUT, Cdesc) ||
      (Adesc && !is_descriptor(HANDLE_LAYOUT, Adesc)) || (Bdesc && !is_descriptor(HANDLE_LAYOUT, Bdesc)))
    return refuse_missing(&call);
  const Transform *transform = (const Transform *)operation;
  const Layout *result = (const Layout *)Cdesc;
  call.batch = result->batch;
  call.C = describe_matrix(&call, "C", C, result);
  call.m = call.C.by_rows ? result->columns : result->rows;
  call.n = call.C.by_rows ? result->rows : result->columns;
  call.trans = describe_term(&call, &call.A, "A", A, (const Layout *)Adesc, transform->transa, result);
  call.transb = describe_term(&call, &call.B, "B", B, (const Layout *)Bdesc, transform->transb, result);
  take_pointer_mode(&call, transform->pointer_mode);
  static const Number zero;
  call.alpha = (Operand){.name = "alpha", .start = alpha, .type = transform->scale_type};
  call.beta = (Operand){
      .name = "beta", .start = beta || B || call.scalars_on_device ? beta : &zero, .type = transform->scale_type};
  require_layout(&call, &call.A, Adesc, &call.alpha);
  require_layout(&call, &call.B, Bdesc, &call.beta);
  return blas_submit(&call, stream);
}
