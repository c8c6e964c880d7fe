// Copies of vectors and matrices between the host and the device.
#include "cublas_api.h"
#include "cuda_runtime_api.h"
#include "libs/blas/call.h"

// A vector is a matrix of one row. With no `stream`, the copy waits.
static cublasStatus_t copy(const char *name, enum cudaMemcpyKind kind, int64_t rows, int64_t columns, int64_t size,
                           const void *from, int64_t from_step, void *to, int64_t to_step, const cudaStream_t *stream) {
  if (rows < 0 || columns < 0 || size <= 0 || from_step <= 0 || to_step <= 0) {
    heddleExplain("%s: sizes must not be negative, and the element size and both steps must be positive", name);
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  if (!rows || !columns) return CUBLAS_STATUS_SUCCESS;
  if (!from || !to || (double)larger(rows, larger(from_step, to_step)) * (double)columns * (double)size > MOST_BYTES) {
    heddleExplain("%s: an array is NULL, or larger than any memory", name);
    return CUBLAS_STATUS_MAPPING_ERROR;
  }
  size_t width = (size_t)rows * size, from_pitch = (size_t)from_step * size, to_pitch = (size_t)to_step * size;
  cudaError_t error;
  if (columns == 1 || (from_step == rows && to_step == rows))
    error = stream ? cudaMemcpyAsync(to, from, width * columns, kind, *stream)
                   : cudaMemcpy(to, from, width * columns, kind);
  else
    error = stream ? cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, columns, kind, *stream)
                   : cudaMemcpy2D(to, to_pitch, from, from_pitch, width, columns, kind);
  return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

#define COPIES(Set, kind, Size, bits)                                                                                  \
  cublasStatus_t cublas##Set##Vector##bits(Size n, Size elemSize, const void *x, Size incx, void *y, Size incy) {      \
    return copy(__func__, kind, 1, n, elemSize, x, incx, y, incy, NULL);                                               \
  }                                                                                                                    \
  cublasStatus_t cublas##Set##VectorAsync##bits(Size n, Size elemSize, const void *x, Size incx, void *y, Size incy,   \
                                                cudaStream_t stream) {                                                 \
    return copy(__func__, kind, 1, n, elemSize, x, incx, y, incy, &stream);                                            \
  }                                                                                                                    \
  cublasStatus_t cublas##Set##Matrix##bits(Size rows, Size cols, Size elemSize, const void *A, Size lda, void *B,      \
                                           Size ldb) {                                                                 \
    return copy(__func__, kind, rows, cols, elemSize, A, lda, B, ldb, NULL);                                           \
  }                                                                                                                    \
  cublasStatus_t cublas##Set##MatrixAsync##bits(Size rows, Size cols, Size elemSize, const void *A, Size lda, void *B, \
                                                Size ldb, cudaStream_t stream) {                                       \
    return copy(__func__, kind, rows, cols, elemSize, A, lda, B, ldb, &stream);                                        \
  }
COPIES(Set, cudaMemcpyHostToDevice, int, )
COPIES(Get, cudaMemcpyDeviceToHost, int, )
COPIES(Set, cudaMemcpyHostToDevice, int64_t, _64)
COPIES(Get, cudaMemcpyDeviceToHost, int64_t, _64)
