// cublasLtMatmul: D = epilogue(alpha A B + beta C).
#include "libs/blas/numbers.h"
#include "libs/blas/openblas.h"
#include "libs/blas/routines.h"
#include "libs/cublasLt/descriptors.h"
#include <stdlib.h>
#include <string.h>

// An epilogue's number is a set of these.
enum { RELU = 2, BIAS = 4, DRELU = 8, SUM_D = 16, GELU = 32, DGELU = 64, AUX = 128, SUM_A = 256, SUM_B = 512 };

static bool is_epilogue(int epilogue) {
  int forward = epilogue & ~(BIAS | AUX), backward = epilogue & ~SUM_D;
  return epilogue == CUBLASLT_EPILOGUE_DEFAULT || epilogue == BIAS || epilogue == SUM_A || epilogue == SUM_B ||
         forward == RELU || forward == GELU || backward == (DRELU | AUX) || backward == (DGELU | AUX);
}

// The epilogue converts each of these operands' elements as it goes.
static void plan_side(Call *call, Operand *operand, int64_t rows, int64_t columns, heddleOperandUse use) {
  plan_matrix(call, operand, operand->by_rows ? CUBLAS_OP_T : CUBLAS_OP_N, rows, columns, use);
  operand->exact = true;
  support(call, number_type(operand->type)->size, "the type of %s is not supported", operand->name);
}

static void plan_epilogue(Call *call) {
  int epilogue = call->epilogue;
  require(call, is_epilogue(epilogue), "%d is not an epilogue", epilogue);
  support(call, epilogue == CUBLASLT_EPILOGUE_DEFAULT || !number_type(call->D.type)->is_complex,
          "a complex product has no epilogue");
  if (epilogue & (BIAS | SUM_A | SUM_B | SUM_D)) {
    int64_t length = epilogue & SUM_B ? call->n : call->m;
    call->bias.step = larger(length, 1);
    plan_side(call, &call->bias, length, 1, epilogue & BIAS ? heddleReads : heddleWrites);
  }
  if (!(epilogue & AUX)) return;
  int64_t rows = call->m;
  if (epilogue & (RELU | DRELU)) {
    require(call, call->aux.step % 128 == 0 && call->aux.stride % 128 == 0,
            "the steps of ReLU's mask, in bits, must be multiples of 128");
    call->aux.type = CUDA_R_8I;
    call->aux.step /= 8;
    call->aux.stride /= 8;
    rows = (rows + 7) / 8;
  }
  plan_side(call, &call->aux, rows, call->n, epilogue & (RELU | GELU) ? heddleWrites : heddleReads);
}

static void plan_matmul(Call *call) {
  bool is_integer = scale_type(call->compute_type, false) == CUDA_R_32I;
  bool to_bytes = is_integer && call->alpha.type == CUDA_R_32F && call->A.type == CUDA_R_8I &&
                  call->B.type == CUDA_R_8I && call->C.type == CUDA_R_8I;
  if (!to_bytes && support_product(call))
    support(call, (int)call->alpha.type == scale_type(call->compute_type, number_type(call->C.type)->is_complex),
            "the scale type does not suit the compute type");
  support(call, call->C.type == call->D.type, "C and D must have the same type");
  call->idle = !call->m || !call->n;
  plan_matrix(call, &call->A, call->trans, call->m, call->k, heddleReads);
  plan_matrix(call, &call->B, call->transb, call->k, call->n, heddleReads);
  plan_side(call, &call->C, call->m, call->n, heddleReads);
  plan_side(call, &call->D, call->m, call->n, heddleWrites);
  plan_scalars(call, &call->alpha, 1, heddleReads);
  plan_scalars(call, &call->beta, 1, heddleReads);
  plan_epilogue(call);
}

static void trim_matmul(Call *call) {
  if (scalar(&call->beta) == 0) call->C.use = 0;
  if (scalar(&call->alpha) == 0 && !(call->epilogue & (SUM_A | SUM_B))) call->A.use = call->B.use = 0;
}

// GELU, by the approximation that the manual gives, is x times this.
static const double GELU_SCALE = 0.7978845608028654, GELU_CUBIC = 0.044715;
static double gate(double x) { return 1 / (1 + exp(-2 * GELU_SCALE * (x + GELU_CUBIC * x * x * x))); }
static double gelu_slope(double x) {
  double open = gate(x);
  return open + x * open * (1 - open) * 2 * GELU_SCALE * (1 + 3 * GELU_CUBIC * x * x);
}

static double activate(const Call *call, int64_t i, int64_t j, double value) {
  int epilogue = call->epilogue;
  if (epilogue & BIAS) value += creal(get(&call->bias, i, 0));
  if (epilogue & DGELU) return value * gelu_slope(creal(get(&call->aux, i, j)));
  if (epilogue & GELU) {
    if (epilogue & AUX) put(&call->aux, i, j, value);
    return value * gate(value);
  }
  if (epilogue & AUX) {
    uint8_t *mask = (uint8_t *)call->aux.at + position(&call->aux, i / 8, j);
    if (epilogue & DRELU) return *mask >> i % 8 & 1 ? value : 0;
    *mask = (i % 8 ? *mask : 0) | (value > 0) << i % 8;
  }
  return epilogue & RELU && value < 0 ? 0 : value;
}

static void sum_rows(const Operand *sums, cublasOperation_t trans, const Operand *matrix, int64_t length) {
  for (int64_t i = 0; i < sums->rows; i++) {
    Number sum = 0;
    for (int64_t j = 0; j < length; j++) sum += get_after(trans, matrix, i, j);
    put(sums, i, 0, sum);
  }
}

static void copy_between_orders(const Operand *to, const Operand *from) {
  if (to->by_rows == from->by_rows) copy_elements(to, from);
  else EACH_ELEMENT(to, i, j) put(to, i, j, get(from, j, i));
}

// The commonest epilogue, where a conversion of each element would take as long as the product.
static bool add_bias_quickly(Call *call, const Operand *product) {
  if (call->epilogue != BIAS || call->type != CUDA_R_32F) return false;
  Operand bias = scratch_like(call, &call->bias, call->type);
  if (!bias.at) return true;
  copy_elements(&bias, &call->bias);
  EACH_ELEMENT(product, i, j)((float *)product->at)[i + j * product->step] += ((const float *)bias.at)[i];
  free(bias.at);
  return true;
}

static void apply_epilogue(Call *call, const Operand *product) {
  if (call->epilogue & (BIAS | RELU | DRELU | GELU | DGELU) && !add_bias_quickly(call, product))
    EACH_ELEMENT(product, i, j) put(product, i, j, activate(call, i, j, creal(get(product, i, j))));
  if (call->epilogue & SUM_D) sum_rows(&call->bias, CUBLAS_OP_N, product, call->n);
  if (call->epilogue & SUM_A) sum_rows(&call->bias, call->trans, &call->A, call->k);
  if (call->epilogue & SUM_B)
    sum_rows(&call->bias, call->transb == CUBLAS_OP_N ? CUBLAS_OP_T : CUBLAS_OP_N, &call->B, call->k);
}

static void matmul(Call *call) {
  Operand product = call->D;
  bool in_place = product.type == call->type && !product.by_rows;
  if (!in_place) {
    product = (Operand){.name = "D", .step = call->m};
    plan_matrix(call, &product, CUBLAS_OP_N, call->m, call->n, heddleWrites);
    product = scratch_like(call, &product, call->type);
    if (!product.at) return;
  }
  if (call->C.use && call->C.at != product.at) copy_between_orders(&product, &call->C);
  if (call->A.use && call->k)
    FORTRAN(call, TRANS(call->trans), TRANS(call->transb), INT(call->m), INT(call->n), INT(call->k), call->alpha.at,
            ARRAY(call->A), ARRAY(call->B), call->beta.at, ARRAY(product));
  else scale_elements(&product, scalar(&call->beta));
  apply_epilogue(call, &product);
  if (in_place) return;
  copy_between_orders(&call->D, &product);
  free(product.at);
}
static const Routine routine = {.stem = "gemm", .plan = plan_matmul, .compute = matmul, .trim = trim_matmul};

static void describe_extras(Call *call, const Product *product) {
  cudaDataType usual = call->D.type == CUDA_R_8I ? product->scale_type : (int)call->D.type;
  call->epilogue = product->epilogue;
  call->bias = (Operand){.name = "bias",
                         .start = product->bias,
                         .type = product->bias_type == UNSTATED ? (int)usual : product->bias_type,
                         .stride = product->bias_stride};
  call->aux = (Operand){.name = "the auxiliary matrix",
                        .start = product->aux,
                        .type = product->aux_type == UNSTATED ? (int)usual : product->aux_type,
                        .step = product->aux_step,
                        .stride = product->aux_stride};
  for (size_t i = 0; i < sizeof product->scales / sizeof *product->scales; i++)
    support(call, !product->scales[i],
            "scale factors and largest values, which are for 8-bit floats, are not supported");
  support(call, product->transc == CUBLAS_OP_N && product->fill_mode == CUBLAS_FILL_MODE_FULL,
          "C must be whole, and not transposed");
}

// Everything but the addresses of the scalars and matrices.
static cublasStatus_t describe(Call *call, cublasLtHandle_t handle, const void *operation, const void *Adesc,
                               const void *Bdesc, const void *Cdesc, const void *Ddesc) {
  if (!is_live(handle)) return CUBLAS_STATUS_NOT_INITIALIZED;
  const Product *product = operation;
  const Layout *a = Adesc, *b = Bdesc, *d = Ddesc, *c = Cdesc ? Cdesc : d;
  if (!is_descriptor(HANDLE_PRODUCT, product) || !is_descriptor(HANDLE_LAYOUT, a) || !is_descriptor(HANDLE_LAYOUT, b) ||
      !is_descriptor(HANDLE_LAYOUT, c) || !is_descriptor(HANDLE_LAYOUT, d))
    return refuse_missing(call);
  call->routine = &routine;
  call->compute_type = product->compute_type;
  call->m = d->rows;
  call->n = d->columns;
  call->k = product->transa == CUBLAS_OP_N ? a->columns : a->rows;
  call->batch = d->batch;
  require_size(call, "A", a, product->transa, call->m, call->k);
  require_size(call, "B", b, product->transb, call->k, call->n);
  require_size(call, "C", c, CUBLAS_OP_N, call->m, call->n);
  call->A = describe_matrix(call, "A", NULL, a);
  call->B = describe_matrix(call, "B", NULL, b);
  call->C = describe_matrix(call, "C", NULL, c);
  call->D = describe_matrix(call, "D", NULL, d);
  call->trans = stored_operation(call, &call->A, product->transa, false);
  call->transb = stored_operation(call, &call->B, product->transb, false);
  call->alpha = (Operand){.name = "alpha", .type = product->scale_type};
  call->beta = (Operand){.name = "beta", .type = product->scale_type};
  take_pointer_mode(call, product->pointer_mode);
  describe_extras(call, product);
  return call->status;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void *alpha, const void *A,
                              cublasLtMatrixLayout_t Adesc, const void *B, cublasLtMatrixLayout_t Bdesc,
                              const void *beta, const void *C, cublasLtMatrixLayout_t Cdesc, void *D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t *algo, void *workspace,
                              size_t workspaceBytes, cudaStream_t stream) {
  (void)algo, (void)workspace, (void)workspaceBytes;
  Call call = {.name = __func__};
  cublasStatus_t status = describe(&call, handle, operation, Adesc, Bdesc, Cdesc, Ddesc);
  if (status) return status;
  call.alpha.start = alpha;
  call.beta.start = beta;
  call.A.start = A;
  call.B.start = B;
  call.C.start = C;
  call.D.start = D;
  require(&call, C != D || !C || (call.C.step == call.D.step && call.C.by_rows == call.D.by_rows),
          "C may be D only if they have the same order and leading dimension");
  return blas_submit(&call, stream);
}

// There is one algorithm, which needs no workspace.
static cublasStatus_t assess(Call *call, cublasLtMatmulHeuristicResult_t *result) {
  result->workspaceSize = 0;
  result->wavesCount = 1;
  return result->state = blas_plan(call);
}

cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                       cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                       cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                       const cublasLtMatmulAlgo_t *algo, cublasLtMatmulHeuristicResult_t *result) {
  Call call = {.name = __func__};
  if (!algo || !result) return refuse_missing(&call);
  cublasStatus_t status = describe(&call, handle, operation, Adesc, Bdesc, Cdesc, Ddesc);
  return status ? status : assess(&call, result);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                              cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[], int *count) {
  Call call = {.name = __func__};
  if (!is_descriptor(HANDLE_PREFERENCE, preference) || !results || !count) return refuse_missing(&call);
  *count = 0;
  require(&call, wanted > 0, "it must be asked for at least one algorithm");
  cublasStatus_t status = describe(&call, handle, operation, Adesc, Bdesc, Cdesc, Ddesc);
  if (status) return status;
  memset(results, 0, sizeof *results);
  *count = !assess(&call, results);
  return call.status;
}
