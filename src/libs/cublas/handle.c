#include "libs/cublas/handle.h"
#include "cublas_v2.h"
#include "cuda_runtime_api.h"
#include "libs/blas/about.h"

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
  if (!handle) return CUBLAS_STATUS_INVALID_VALUE;
  int device;
  if (cudaGetDevice(&device)) return CUBLAS_STATUS_NOT_INITIALIZED;
  Settings *made = object_create(HANDLE_BLAS);
  *handle = made ? handle_of(made) : NULL;
  return made ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  if (!object_destroy(HANDLE_BLAS, cublas_find(handle))) return CUBLAS_STATUS_NOT_INITIALIZED;
  // The manual promises this wait. An error in earlier work stays for the program's next call.
  cudaDeviceSynchronize();
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version) {
  (void)handle;
  if (!version) return CUBLAS_STATUS_INVALID_VALUE;
  *version = blas_version();
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value) { return blas_property(type, value); }
size_t cublasGetCudartVersion(void) { return CUDART_VERSION; }
const char *cublasGetStatusName(cublasStatus_t status) { return blas_status(status)->name; }
const char *cublasGetStatusString(cublasStatus_t status) { return blas_status(status)->meaning; }

// No routine uses the workspace.
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t bytes) {
  (void)bytes;
  if (!cublas_find(handle)) return CUBLAS_STATUS_NOT_INITIALIZED;
  return (uintptr_t)workspace % 256 ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_SUCCESS;
}

enum { MATH_FLAGS = CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION };
SETTING(cublas, Stream, cudaStream_t, stream, 1)
SETTING(cublas, PointerMode, cublasPointerMode_t, pointer_mode, value <= CUBLAS_POINTER_MODE_DEVICE)
SETTING(cublas, AtomicsMode, cublasAtomicsMode_t, atomics_mode, value <= CUBLAS_ATOMICS_ALLOWED)
SETTING(cublas, MathMode, cublasMath_t, math_mode, (value & ~MATH_FLAGS) <= CUBLAS_FP32_EMULATED_BF16X9_MATH)
SETTING(cublas, SmCountTarget, int, multiprocessors, value >= 0)
SETTING(cublas, EmulationStrategy, cublasEmulationStrategy_t, emulation_strategy,
        value <= CUBLAS_EMULATION_STRATEGY_EAGER)
