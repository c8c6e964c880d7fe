// cublasXt. All devices share the same cores, so the first that was selected does the whole of each product.
#include "cublasXt.h"
#include "cuda_runtime_api.h"
#include "libs/blas/numbers.h"
#include "libs/cublas/entry.h"
#include "libs/cublas/handle.h"

// Only the device changes what a routine does.
typedef struct XtSettings {
  int device; // NO_DEVICE until one is selected.
  int block_size;
  cublasXtPinnedMemMode_t pinning;
} XtSettings;
ASSERT_FITS_OBJECT(XtSettings);
enum { NO_DEVICE = -1, USUAL_BLOCK_SIZE = 1024 };

static XtSettings *cublasXt_find(cublasXtHandle_t handle) { return handle_find(HANDLE_BLAS_XT, handle); }

cublasStatus_t cublasXtCreate(cublasXtHandle_t *handle) {
  if (!handle) return CUBLAS_STATUS_INVALID_VALUE;
  XtSettings *made = object_create(HANDLE_BLAS_XT);
  *handle = made ? handle_of(made) : NULL;
  if (!made) return CUBLAS_STATUS_ALLOC_FAILED;
  *made = (XtSettings){.device = NO_DEVICE, .block_size = USUAL_BLOCK_SIZE};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle) {
  return object_destroy(HANDLE_BLAS_XT, cublasXt_find(handle)) ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t cublasXtMaxBoards(int *boards) {
  if (!boards) return CUBLAS_STATUS_INVALID_VALUE;
  return cudaGetDeviceCount(boards) ? CUBLAS_STATUS_NOT_INITIALIZED : CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t check_devices(const char *name, int count, const int *devices) {
  int existing;
  Call call = {.name = name, .status = cublasXtMaxBoards(&existing)};
  require(&call, count > 0 && devices, "it needs at least one device");
  for (int i = 0; i < count && !call.status; i++)
    require(&call, devices[i] >= 0 && devices[i] < existing, "there is no device %d. `--devices` makes more than %d",
            devices[i], existing);
  return call.status;
}

cublasStatus_t cublasXtGetNumBoards(int count, int devices[], int *boards) {
  cublasStatus_t status = boards ? check_devices(__func__, count, devices) : CUBLAS_STATUS_INVALID_VALUE;
  if (!status) *boards = count;
  return status;
}

cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int count, int devices[]) {
  XtSettings *settings = cublasXt_find(handle);
  cublasStatus_t status = settings ? check_devices(__func__, count, devices) : CUBLAS_STATUS_NOT_INITIALIZED;
  if (!status) settings->device = devices[0];
  return status;
}

SETTING(cublasXt, BlockDim, int, block_size, value > 0)
SETTING(cublasXt, PinningMemMode, cublasXtPinnedMemMode_t, pinning, value <= CUBLASXT_PINNING_ENABLED)

// These only share the work between the GPUs and the CPU, which here does it all.
static cublasStatus_t check_share(cublasXtHandle_t handle, unsigned routine, unsigned type, bool is_valid) {
  if (!cublasXt_find(handle)) return CUBLAS_STATUS_NOT_INITIALIZED;
  is_valid &= routine < CUBLASXT_ROUTINE_MAX && type <= CUBLASXT_DOUBLECOMPLEX;
  return is_valid ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasXtSetCpuRoutine(cublasXtHandle_t handle, cublasXtBlasOp_t routine, cublasXtOpType_t type,
                                     void *function) {
  (void)function;
  return check_share(handle, routine, type, true);
}

cublasStatus_t cublasXtSetCpuRatio(cublasXtHandle_t handle, cublasXtBlasOp_t routine, cublasXtOpType_t type,
                                   float ratio) {
  return check_share(handle, routine, type, ratio >= 0 && ratio <= 1);
}

static bool is_pageable(const Operand *matrix) {
  struct cudaPointerAttributes attributes;
  return matrix->use && matrix->start && matrix->rows && matrix->columns &&
         !cudaPointerGetAttributes(&attributes, matrix->start) && attributes.type == cudaMemoryTypeUnregistered;
}

static size_t column_bytes(const Operand *matrix) {
  int64_t length = matrix->storage == STORED_PACKED ? matrix->rows * (matrix->rows + 1) / 2 : matrix->rows;
  return length * number_type(matrix->type)->size;
}

static size_t column_count(const Operand *matrix) { return matrix->storage == STORED_PACKED ? 1 : matrix->columns; }

static void copy_matrix(Call *call, const Operand *to, const Operand *from) {
  size_t size = number_type(to->type)->size, width = column_bytes(to);
  cudaError_t error = column_count(to) == 1 ? cudaMemcpy((void *)to->start, from->start, width, cudaMemcpyDefault)
                                            : cudaMemcpy2D((void *)to->start, to->step * size, from->start,
                                                           from->step * size, width, to->columns, cudaMemcpyDefault);
  if (error) call->status = CUBLAS_STATUS_MAPPING_ERROR;
}

// Gives the operand a copy on the device, with no gaps.
static void stage(Call *call, Operand *matrix) {
  Operand original = *matrix;
  void *copy;
  if (cudaMalloc(&copy, column_bytes(matrix) * column_count(matrix))) {
    call->status = CUBLAS_STATUS_ALLOC_FAILED;
    return;
  }
  matrix->start = copy;
  matrix->step = matrix->rows;
  copy_matrix(call, matrix, &original);
}

static void run_staged(Call *call) {
  Operand *const matrices[] = {&call->A, &call->AP, &call->B, &call->C};
  enum { COUNT = sizeof matrices / sizeof *matrices };
  Operand originals[COUNT];
  for (int i = 0; i < COUNT; i++) {
    originals[i] = *matrices[i];
    if (!call->status && is_pageable(matrices[i])) stage(call, matrices[i]);
  }
  if (!call->status) call->status = blas_submit(call, NULL);
  if (!call->status && cudaStreamSynchronize(NULL)) call->status = CUBLAS_STATUS_EXECUTION_FAILED;
  for (int i = 0; i < COUNT; i++) {
    if (matrices[i]->start == originals[i].start) continue;
    if (!call->status && matrices[i]->use & heddleWrites) copy_matrix(call, &originals[i], matrices[i]);
    cudaFree((void *)matrices[i]->start);
  }
}

static cublasStatus_t submit(cublasXtHandle_t handle, Call *call) {
  const XtSettings *settings = cublasXt_find(handle);
  if (!settings) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (settings->device == NO_DEVICE) {
    heddleExplain("%s: the handle has no device. Call cublasXtDeviceSelect first", call->name);
    return CUBLAS_STATUS_NOT_INITIALIZED;
  }
  if (blas_plan(call) || call->idle) return call->status;
  int callers;
  if (cudaGetDevice(&callers) || cudaSetDevice(settings->device)) return CUBLAS_STATUS_NOT_INITIALIZED;
  run_staged(call);
  cudaSetDevice(callers);
  return call->status;
}

#define ENTRY(called, operation, ...)                                                                                  \
  cublasStatus_t called(cublasXtHandle_t handle, __VA_ARGS__) {                                                        \
    DESCRIBE_CALL(called, operation);                                                                                  \
    return submit(handle, &call);                                                                                      \
  }
__BLAS_XT(ENTRY)
