// What kernels.h needs beyond opencl_prelude.h. OpenCL 1.2 has neither shuffles nor float atomics, so it gets
// what its programmers write instead: exchanges through local memory, and a compare-and-swap loop.
// Every thread of a one-dimensional block must reach a WARP_ operation, since in OpenCL it holds barriers.
#pragma once

typedef unsigned char u8;
typedef unsigned long u64;

#ifdef __CUDACC__
#define WARP_SCRATCH(type, threads)
#define WARP_SUM warp_sum
#define WARP_MAX warp_max
#define WARP_SCAN warp_scan
#define atomicAddFloat atomicAdd

__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset >>= 1) value += __shfl_xor_sync(0xffffffff, value, offset);
  return value;
}

__device__ float warp_max(float value) {
  for (int offset = 16; offset > 0; offset >>= 1) value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, offset));
  return value;
}

__device__ int warp_scan(int value) {
  int lane = threadIdx.x % 32;
  for (int offset = 1; offset < 32; offset <<= 1) {
    int below = __shfl_up_sync(0xffffffff, value, offset);
    if (lane >= offset) value += below;
  }
  return value;
}
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define __constant__ __constant
#define tanhf tanh
#define WARP_SCRATCH(type, threads) __local type scratch[threads]
#define WARP_SUM(value) warp_reduce(value, scratch, false)
#define WARP_MAX(value) warp_reduce(value, scratch, true)
#define WARP_SCAN(value) warp_scan(value, scratch)

__device__ float warp_reduce(float value, __local float *scratch, bool maximum) {
  int t = threadIdx.x;
  for (int offset = 16; offset > 0; offset >>= 1) {
    scratch[t] = value;
    __syncthreads();
    value = maximum ? fmax(value, scratch[t ^ offset]) : value + scratch[t ^ offset];
    __syncthreads();
  }
  return value;
}

__device__ int warp_scan(int value, __local int *scratch) {
  int t = threadIdx.x;
  for (int offset = 1; offset < 32; offset <<= 1) {
    scratch[t] = value;
    __syncthreads();
    if (t % 32 >= offset) value += scratch[t - offset];
    __syncthreads();
  }
  return value;
}

__device__ void atomicAddFloat(__global float *address, float value) {
  volatile __global int *word = (volatile __global int *)address;
  int seen;
  do seen = *word;
  while (atomic_cmpxchg(word, seen, as_int(as_float(seen) + value)) != seen);
}
#endif
