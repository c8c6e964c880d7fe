// The types, constants and calls of the CUDA runtime, with the layouts and values of CUDA 13.
#pragma once
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#include <limits.h>
#include <stddef.h>

#include "heddle/handles.h"
#include "vector_types.h"

#define CUDART_VERSION 13000
#define __CUDART_API_VERSION CUDART_VERSION

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#include "heddle/runtime/per_thread.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum cudaError {
#define HEDDLE_ERROR(name, value, description) name = value,
#include "heddle/errors.h"
#undef HEDDLE_ERROR
} cudaError_t;

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct CUkern_st *cudaKernel_t;
typedef struct CUfunc_st *cudaFunction_t;
typedef struct CUlib_st *cudaLibrary_t;
typedef struct CUmemPoolHandle_st *cudaMemPool_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct cudaArray *cudaArray_t;
typedef struct cudaMipmappedArray *cudaMipmappedArray_t;

enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

cudaError_t cudaPeekAtLastError(void);
cudaError_t cudaGetLastError(void);
const char *cudaGetErrorName(cudaError_t error);
const char *cudaGetErrorString(cudaError_t error);

// Each may use those before it.
// clang-format off
#include "heddle/runtime/devices.h"
#include "heddle/runtime/copies.h"
#include "heddle/runtime/memory.h"
#include "heddle/runtime/pools.h"
#include "heddle/runtime/textures.h"
#include "heddle/runtime/streams.h"
#include "heddle/runtime/kernels.h"
#include "heddle/runtime/modules.h"
#include "heddle/runtime/graphs.h"
// clang-format on

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
