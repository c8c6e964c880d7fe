// A cuBLASLt handle holds nothing, so a cuBLAS handle serves as one too, as the manual allows.
#include "cublasLt.h"
#include "cuda_runtime_api.h"
#include "libs/blas/about.h"
#include "libs/common/library.h"
#include "libs/cublasLt/descriptors.h"
#include <dlfcn.h>
#include <stdio.h>

enum { OLDEST_SONAME = 11, SONAMES = 3 };

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) {
  if (!handle) return CUBLAS_STATUS_INVALID_VALUE;
  int device;
  if (cudaGetDevice(&device)) return CUBLAS_STATUS_NOT_INITIALIZED;
  void *made = object_create(HANDLE_BLAS_LT);
  *handle = made ? handle_of(made) : NULL;
  return made ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

// Only cuBLAS knows which of its handles are live. It is never unloaded.
static bool is_live_in_cublas(cublasHandle_t handle) {
  static __typeof__(cublasGetStream_v2) *_Atomic get_stream[SONAMES];
  for (int i = 0; i < SONAMES; i++) {
    int version = OLDEST_SONAME + (library_version - OLDEST_SONAME + i) % SONAMES;
    if (!get_stream[i]) {
      char soname[32];
      snprintf(soname, sizeof soname, "libcublas.so.%d", version);
      void *library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
      if (library) get_stream[i] = (__typeof__(cublasGetStream_v2) *)dlsym(library, "cublasGetStream_v2");
    }
    if (get_stream[i] && !get_stream[i](handle, &(cudaStream_t){0})) return true;
  }
  return false;
}

bool is_live(cublasLtHandle_t handle) {
  if (handle_kind(handle) == HANDLE_BLAS) return is_live_in_cublas((cublasHandle_t)handle);
  return handle_find(HANDLE_BLAS_LT, handle);
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  if (!object_destroy(HANDLE_BLAS_LT, handle_find(HANDLE_BLAS_LT, handle))) return CUBLAS_STATUS_NOT_INITIALIZED;
  cudaDeviceSynchronize();
  return CUBLAS_STATUS_SUCCESS;
}

size_t cublasLtGetVersion(void) { return blas_version(); }
size_t cublasLtGetCudartVersion(void) { return CUDART_VERSION; }
cublasStatus_t cublasLtGetProperty(libraryPropertyType type, int *value) { return blas_property(type, value); }
const char *cublasLtGetStatusName(cublasStatus_t status) { return blas_status(status)->name; }
const char *cublasLtGetStatusString(cublasStatus_t status) { return blas_status(status)->meaning; }
