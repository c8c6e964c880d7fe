// threadIdx and the other built-in variables, and what clang calls for <<<...>>>. Include <cuda_runtime.h>, not this.
#pragma once

// Each is an empty object whose fields are properties, so reading one reads a special register and nothing else.
#define HEDDLE_AXIS(special, axis)                                                                                     \
  HEDDLE_DEVICE unsigned __read_##axis() { return __nvvm_read_ptx_sreg_##special##_##axis(); }                         \
  __declspec(property(get = __read_##axis)) unsigned axis;
#define HEDDLE_VARIABLE(name, special)                                                                                 \
  namespace heddle {                                                                                                   \
  struct name##_type {                                                                                                 \
    HEDDLE_AXIS(special, x)                                                                                            \
    HEDDLE_AXIS(special, y)                                                                                            \
    HEDDLE_AXIS(special, z)                                                                                            \
    __device__ HEDDLE_INLINE operator uint3() const { return {x, y, z}; }                                              \
    __device__ HEDDLE_INLINE operator dim3() const { return {x, y, z}; }                                               \
  };                                                                                                                   \
  }                                                                                                                    \
  static constexpr heddle::name##_type name __attribute__((nodebug)){};
HEDDLE_VARIABLE(threadIdx, tid)
HEDDLE_VARIABLE(blockIdx, ctaid)
HEDDLE_VARIABLE(blockDim, ntid)
HEDDLE_VARIABLE(gridDim, nctaid)
#undef HEDDLE_AXIS
#undef HEDDLE_VARIABLE

static constexpr int warpSize = 32;

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
// clang names the launch itself, past any renaming, so the stream is chosen here.
extern "C" {
decltype(cudaLaunchKernel) cudaLaunchKernel_ptsz;
unsigned __heddle_push_launch(dim3, dim3, size_t, cudaStream_t) __asm__("__cudaPushCallConfiguration");
}
static HEDDLE_INLINE unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                                          cudaStream_t stream = 0) {
  return __heddle_push_launch(grid, block, shared_bytes, stream ? stream : cudaStreamPerThread);
}
#else
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                                cudaStream_t stream = 0);
#endif
