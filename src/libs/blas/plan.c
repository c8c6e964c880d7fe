// What happens in the caller's thread: checking a call, and describing its operands.
#include "libs/blas/numbers.h"
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#define REFUSAL(function, refusal)                                                                                     \
  bool function(Call *call, bool condition, const char *format, ...) {                                                 \
    if (condition || call->status) return condition;                                                                   \
    char reason[256];                                                                                                  \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    vsnprintf(reason, sizeof reason, format, arguments);                                                               \
    va_end(arguments);                                                                                                 \
    heddleExplain("%s: %s", call->name, reason);                                                                       \
    call->status = refusal;                                                                                            \
    return false;                                                                                                      \
  }
REFUSAL(require, CUBLAS_STATUS_INVALID_VALUE)
REFUSAL(support, CUBLAS_STATUS_NOT_SUPPORTED)

static void shape(Operand *operand, Storage storage, int64_t rows, int64_t columns, heddleOperandUse use) {
  operand->storage = storage;
  operand->rows = operand->below = rows;
  operand->columns = operand->above = columns;
  operand->use = use;
}

static void require_leading(Call *call, const Operand *matrix, int64_t least) {
  require(call, matrix->step >= larger(least, 1),
          "the leading dimension of %s is %" PRId64 ", but must be at least %" PRId64
          " (matrices are stored by columns)",
          matrix->name, matrix->step, larger(least, 1));
}

void plan_matrix(Call *call, Operand *matrix, cublasOperation_t trans, int64_t rows, int64_t columns,
                 heddleOperandUse use) {
  bool plain = trans == CUBLAS_OP_N;
  shape(matrix, STORED_FULL, plain ? rows : columns, plain ? columns : rows, use);
  require_leading(call, matrix, matrix->rows);
}

void plan_band(Call *call, Operand *matrix, int64_t rows, int64_t columns, int64_t below, int64_t above) {
  shape(matrix, STORED_BAND, rows, columns, heddleReads);
  matrix->below = below;
  matrix->above = above;
  require_leading(call, matrix, below + above + 1);
}

void plan_triangle(Call *call, Operand *matrix, Storage storage, int64_t order, heddleOperandUse use) {
  shape(matrix, storage, order, order, use);
  int64_t used = storage == STORED_BAND ? call->k : order, unused = call->diag == CUBLAS_DIAG_UNIT ? -1 : 0;
  matrix->above = call->uplo == CUBLAS_FILL_MODE_UPPER ? used : unused;
  matrix->below = call->uplo == CUBLAS_FILL_MODE_UPPER ? unused : used;
  if (storage != STORED_PACKED) require_leading(call, matrix, storage == STORED_BAND ? used + 1 : order);
}

void plan_vector(Operand *vector, int64_t length, heddleOperandUse use) {
  shape(vector, STORED_VECTOR, length, 1, use);
}

void plan_scalars(Call *call, Operand *scalars, int count, heddleOperandUse use) {
  shape(scalars, STORED_SCALARS, count, 1, use);
  scalars->on_host = !call->scalars_on_device;
}

void accumulate(Call *call, Operand *output) {
  call->output = (int)(output - call->operands);
  plan_scalars(call, &call->alpha, 1, heddleReads);
  if (call->beta.name) plan_scalars(call, &call->beta, 1, heddleReads);
  call->idle |= !output->rows || !output->columns;
}

static void check_size(Call *call, const char *name, int64_t size) {
  require(call, size >= 0, "%s is %" PRId64 ", but must not be negative", name, size);
  support(call, size <= INT_MAX, "%s is %" PRId64 ", and Heddle's limit is %d: split the call", name, size, INT_MAX);
}

static void check_option(Call *call, const char *name, unsigned value, unsigned last) {
  require(call, value <= last, "%d is not a valid %s", (int)value, name);
}

// A routine of vectors alone takes a negative n for zero, so n is checked after the plan.
static void check_arguments(Call *call) {
  check_option(call, "operation", call->trans, CUBLAS_OP_C);
  check_option(call, "operation", call->transb, CUBLAS_OP_C);
  check_option(call, "fill mode", call->uplo, CUBLAS_FILL_MODE_UPPER);
  check_option(call, "type of diagonal", call->diag, CUBLAS_DIAG_UNIT);
  check_option(call, "side", call->side, CUBLAS_SIDE_RIGHT);
  check_size(call, "m", call->m);
  check_size(call, "k", call->k);
  check_size(call, "kl", call->kl);
  check_size(call, "ku", call->ku);
  check_size(call, "nrhs", call->nrhs);
  check_size(call, "the size of the batch", call->batch);
}

static void choose_type(Call *call) {
  bool is_complex = false, is_double = false;
  for (Operand *operand = call->operands; operand < call->operands + OPERAND_COUNT; operand++) {
    if (!operand->use || operand->exact) continue;
    const NumberType *type = number_type(operand->type);
    support(call, type->size, "the type of %s, %d, is not supported", operand->name, operand->type);
    support(call, operand->step >= -INT_MAX && operand->step <= INT_MAX,
            "the leading dimension or increment of %s is beyond Heddle's limit of %d", operand->name, INT_MAX);
    support(call,
            (double)operand->rows * (double)operand->columns * (double)type->size <= MOST_BYTES &&
                (operand->storage == STORED_VECTOR ? (double)operand->rows : (double)operand->columns) *
                        fabs((double)operand->step) * (double)type->size <=
                    MOST_BYTES,
            "%s is larger than any memory: check its sizes", operand->name);
    is_complex |= type->is_complex;
    is_double |= type->needs_double;
  }
  call->type = computing_type(is_complex, is_double);
}

cublasStatus_t blas_plan(Call *call) {
  call->output = -1;
  check_arguments(call);
  if (call->A.name || call->AP.name || call->n > 0) check_size(call, "n", call->n);
  // Such a plan also says which argument was wrong.
  if (!call->status || call->host_info) call->routine->plan(call);
  if (!call->status) choose_type(call);
  return call->status;
}
