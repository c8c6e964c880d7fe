// What a cuBLAS handle remembers. Only the stream and the pointer mode change what a routine does.
#pragma once
#include "cublas_api.h"
#include "libs/common/handles.h"

typedef struct Settings {
  cudaStream_t stream;
  cublasPointerMode_t pointer_mode;
  cublasAtomicsMode_t atomics_mode;
  cublasMath_t math_mode;
  cublasEmulationStrategy_t emulation_strategy;
  int multiprocessors;
} Settings;
ASSERT_FITS_OBJECT(Settings);

static inline Settings *cublas_find(cublasHandle_t handle) { return handle_find(HANDLE_BLAS, handle); }

// Defines the pair of functions that set and get a field of a handle. `is_valid` tests `value`.
#define SETTING(api, Name, Type, field, is_valid)                                                                      \
  cublasStatus_t api##Set##Name(api##Handle_t handle, Type value) {                                                    \
    __auto_type found = api##_find(handle);                                                                            \
    if (!found) return CUBLAS_STATUS_NOT_INITIALIZED;                                                                  \
    if (!(is_valid)) return CUBLAS_STATUS_INVALID_VALUE;                                                               \
    found->field = value;                                                                                              \
    return CUBLAS_STATUS_SUCCESS;                                                                                      \
  }                                                                                                                    \
  cublasStatus_t api##Get##Name(api##Handle_t handle, Type *value) {                                                   \
    __auto_type found = api##_find(handle);                                                                            \
    if (!found) return CUBLAS_STATUS_NOT_INITIALIZED;                                                                  \
    if (!value) return CUBLAS_STATUS_INVALID_VALUE;                                                                    \
    *value = found->field;                                                                                             \
    return CUBLAS_STATUS_SUCCESS;                                                                                      \
  }
