// CUDA's qualifiers. Outside CUDA source they mean nothing, so that one header can serve both kinds of file.
#pragma once
#define __HOST_DEFINES_H__

#if defined(__CUDA__) && defined(__clang__)
#ifndef __CUDACC__
#define __CUDACC__ 1
#endif
#define __location__(place) __attribute__((place))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __cluster_dims__(...) __attribute__((unavailable("Heddle has no thread block clusters")))
#ifdef __CUDA_ARCH__
#define __managed__ __attribute__((device))
#else
// The runtime knows a managed variable by this section, and binds the device's symbol to the host's storage.
#define __managed__ __attribute__((device, section("heddle_managed")))
#endif
#else
#define __location__(place)
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __managed__
#endif

// Programs that also build without CUDA often define these for themselves.
#ifndef __host__
#define __host__ __location__(host)
#endif
#ifndef __device__
#define __device__ __location__(device)
#endif
#ifndef __global__
#define __global__ __location__(global)
#endif
#ifndef __shared__
#define __shared__ __location__(shared)
#endif
#ifndef __constant__
#define __constant__ __location__(constant)
#endif
#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif

// clang has __noinline__ and __restrict__ as keywords. These only tune a GPU's code, or mark NVIDIA's own.
#define __builtin_align__(bytes) __align__(bytes)
#define __no_return__ __attribute__((noreturn))
#define __grid_constant__
#define __maxnreg__(count)
#define __inline_hint__
#define __nv_pure__ __attribute__((pure))
#define __device_builtin__
#define __cudart_builtin__
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END
#define CUDARTAPI
#define CUDART_CB

// How the headers define a function: it leaves no trace in the debugging information, so a line is always the user's.
#ifdef __clang__
#define HEDDLE_INLINE __inline__ __attribute__((always_inline, nodebug))
#else
#define HEDDLE_INLINE __inline__ __attribute__((always_inline))
#endif
#define HEDDLE_DEVICE static __device__ HEDDLE_INLINE
#define HEDDLE_HOST_DEVICE static __host__ __device__ HEDDLE_INLINE

// Marks what CUDA 13 no longer has, but books still teach.
#define HEDDLE_WITHDRAWN(remedy) __attribute__((deprecated("CUDA 13 has removed this; use " remedy)))

// A default argument, which C has not.
#ifdef __cplusplus
#define HEDDLE_DEFAULT(value) = value
#else
#define HEDDLE_DEFAULT(value)
#endif
