// The runtime's C++ interface. Include <cuda_runtime.h>, not this.
#pragma once

#define HEDDLE_OVERLOAD(name, parameters, ...)                                                                         \
  static HEDDLE_INLINE cudaError_t name parameters { return ::name(__VA_ARGS__); }
#define HEDDLE_TEMPLATE template <class T> HEDDLE_OVERLOAD

namespace heddle {
template <class T> static HEDDLE_INLINE const void *symbol_of(const T &variable) {
  return (const void *)__builtin_addressof(variable);
}
} // namespace heddle

// clang-format off
// Pointers of any type.
HEDDLE_TEMPLATE(cudaMalloc, (T **pointer, size_t size), (void **)pointer, size)
HEDDLE_TEMPLATE(cudaMallocPitch, (T **pointer, size_t *pitch, size_t width, size_t height),
                (void **)pointer, pitch, width, height)
HEDDLE_TEMPLATE(cudaMallocManaged, (T **pointer, size_t size, unsigned flags = cudaMemAttachGlobal),
                (void **)pointer, size, flags)
HEDDLE_TEMPLATE(cudaHostAlloc, (T **pointer, size_t size, unsigned flags), (void **)pointer, size, flags)
HEDDLE_TEMPLATE(cudaHostGetDevicePointer, (T **on_device, void *on_host, unsigned flags),
                (void **)on_device, on_host, flags)
HEDDLE_TEMPLATE(cudaMallocAsync, (T **pointer, size_t size, cudaStream_t stream), (void **)pointer, size, stream)
HEDDLE_TEMPLATE(cudaMallocFromPoolAsync, (T **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream),
                (void **)pointer, size, pool, stream)
HEDDLE_TEMPLATE(cudaStreamAttachMemAsync,
                (cudaStream_t stream, T *pointer, size_t size = 0, unsigned flags = cudaMemAttachSingle),
                stream, (void *)pointer, size, flags)
HEDDLE_TEMPLATE(cudaLibraryGetGlobal, (T **address, size_t *size, cudaLibrary_t library, const char *name),
                (void **)address, size, library, name)
HEDDLE_TEMPLATE(cudaLibraryGetManaged, (T **address, size_t *size, cudaLibrary_t library, const char *name),
                (void **)address, size, library, name)

// Batches, with attributes for each run of operations or with one for all.
#define HEDDLE_PREFETCHES(name)                                                                                        \
  HEDDLE_TEMPLATE(name, (T **pointers, size_t *sizes, size_t count, cudaMemLocation *locations, size_t *firsts,        \
                         size_t location_count, unsigned long long flags, cudaStream_t stream),                        \
                  (void **)pointers, sizes, count, locations, firsts, location_count, flags, stream)                   \
  template <class T> static HEDDLE_INLINE cudaError_t name(T **pointers, size_t *sizes, size_t count,                  \
                                                           cudaMemLocation location, unsigned long long flags,         \
                                                           cudaStream_t stream) {                                      \
    size_t first = 0;                                                                                                  \
    return ::name((void **)pointers, sizes, count, &location, &first, 1, flags, stream);                               \
  }
HEDDLE_PREFETCHES(cudaMemPrefetchBatchAsync)
HEDDLE_PREFETCHES(cudaMemDiscardAndPrefetchBatchAsync)
#undef HEDDLE_PREFETCHES
template <class T, class U>
HEDDLE_OVERLOAD(cudaMemcpyBatchAsync,
                (T *const *to, U *const *from, const size_t *sizes, size_t count, cudaMemcpyAttributes *attributes,
                 size_t *firsts, size_t attribute_count, cudaStream_t stream),
                (void *const *)to, (const void *const *)from, sizes, count, attributes, firsts, attribute_count, stream)

// Variables by name.
HEDDLE_TEMPLATE(cudaGetSymbolAddress, (void **address, const T &symbol), address, heddle::symbol_of(symbol))
HEDDLE_TEMPLATE(cudaGetSymbolSize, (size_t *size, const T &symbol), size, heddle::symbol_of(symbol))
HEDDLE_TEMPLATE(cudaMemcpyToSymbol,
                (const T &symbol, const void *from, size_t size, size_t offset = 0,
                 cudaMemcpyKind kind = cudaMemcpyHostToDevice),
                heddle::symbol_of(symbol), from, size, offset, kind)
HEDDLE_TEMPLATE(cudaMemcpyToSymbolAsync,
                (const T &symbol, const void *from, size_t size, size_t offset = 0,
                 cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0),
                heddle::symbol_of(symbol), from, size, offset, kind, stream)
HEDDLE_TEMPLATE(cudaMemcpyFromSymbol,
                (void *to, const T &symbol, size_t size, size_t offset = 0,
                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost),
                to, heddle::symbol_of(symbol), size, offset, kind)
HEDDLE_TEMPLATE(cudaMemcpyFromSymbolAsync,
                (void *to, const T &symbol, size_t size, size_t offset = 0,
                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0),
                to, heddle::symbol_of(symbol), size, offset, kind, stream)

#define HEDDLE_LIST(...) __VA_ARGS__
#define HEDDLE_SYMBOL_NODES(stem, parameters, ...)                                                                     \
  HEDDLE_TEMPLATE(stem##ToSymbol,                                                                                      \
                  (HEDDLE_LIST parameters, const T &symbol, const void *from, size_t size, size_t offset,              \
                   cudaMemcpyKind kind),                                                                               \
                  __VA_ARGS__, heddle::symbol_of(symbol), from, size, offset, kind)                                    \
  HEDDLE_TEMPLATE(stem##FromSymbol,                                                                                    \
                  (HEDDLE_LIST parameters, void *to, const T &symbol, size_t size, size_t offset,                      \
                   cudaMemcpyKind kind),                                                                               \
                  __VA_ARGS__, to, heddle::symbol_of(symbol), size, offset, kind)
HEDDLE_SYMBOL_NODES(cudaGraphAddMemcpyNode,
                    (cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count),
                    node, graph, dependencies, count)
HEDDLE_SYMBOL_NODES(cudaGraphMemcpyNodeSetParams, (cudaGraphNode_t node), node)
HEDDLE_SYMBOL_NODES(cudaGraphExecMemcpyNodeSetParams, (cudaGraphExec_t executable, cudaGraphNode_t node),
                    executable, node)
#undef HEDDLE_SYMBOL_NODES
#undef HEDDLE_LIST

// Kernels by name.
HEDDLE_TEMPLATE(cudaLaunchKernel,
                (T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0, cudaStream_t stream = 0),
                (const void *)kernel, grid, block, arguments, shared_bytes, stream)
HEDDLE_TEMPLATE(cudaLaunchCooperativeKernel,
                (T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0, cudaStream_t stream = 0),
                (const void *)kernel, grid, block, arguments, shared_bytes, stream)
HEDDLE_TEMPLATE(cudaGetKernel, (cudaKernel_t *handle, T *kernel), handle, (const void *)kernel)
HEDDLE_TEMPLATE(cudaFuncGetName, (const char **name, T *kernel), name, (const void *)kernel)
HEDDLE_TEMPLATE(cudaFuncGetAttributes, (cudaFuncAttributes *attributes, T *kernel), attributes, (const void *)kernel)
HEDDLE_TEMPLATE(cudaFuncSetAttribute, (T *kernel, cudaFuncAttribute attribute, int value),
                (const void *)kernel, attribute, value)
HEDDLE_TEMPLATE(cudaFuncSetCacheConfig, (T *kernel, cudaFuncCache preference), (const void *)kernel, preference)
HEDDLE_TEMPLATE(cudaFuncSetSharedMemConfig, (T *kernel, cudaSharedMemConfig banks), (const void *)kernel, banks)
HEDDLE_TEMPLATE(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
                (int *blocks, T kernel, int threads, size_t shared_bytes),
                blocks, (const void *)kernel, threads, shared_bytes)
HEDDLE_TEMPLATE(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
                (int *blocks, T kernel, int threads, size_t shared_bytes, unsigned flags),
                blocks, (const void *)kernel, threads, shared_bytes, flags)
HEDDLE_TEMPLATE(cudaOccupancyAvailableDynamicSMemPerBlock, (size_t *shared_bytes, T *kernel, int blocks, int threads),
                shared_bytes, (const void *)kernel, blocks, threads)
// clang-format on
#undef HEDDLE_TEMPLATE
#undef HEDDLE_OVERLOAD

                                            static HEDDLE_INLINE cudaError_t
    cudaEventCreate(cudaEvent_t *event, unsigned flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}

template <class T> static HEDDLE_INLINE cudaError_t cudaMallocHost(T **pointer, size_t size, unsigned flags = 0) {
  return ::cudaHostAlloc((void **)pointer, size, flags);
}

template <class T>
static HEDDLE_INLINE cudaError_t cudaMallocAsync(T **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void **)pointer, size, pool, stream);
}

template <class T, class U>
static HEDDLE_INLINE cudaError_t cudaMemcpyBatchAsync(T *const *to, U *const *from, const size_t *sizes, size_t count,
                                                      cudaMemcpyAttributes attributes, cudaStream_t stream) {
  size_t first = 0;
  return ::cudaMemcpyBatchAsync(to, from, sizes, count, &attributes, &first, 1, stream);
}

static HEDDLE_INLINE cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph, cudaGraphNode_t *,
                                                      char *, size_t) {
  return ::cudaGraphInstantiate(executable, graph, 0);
}

static HEDDLE_INLINE cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                                     cudaGraphNode_t *at_fault, cudaGraphExecUpdateResult *result) {
  cudaGraphExecUpdateResultInfo outcome = {cudaGraphExecUpdateError, nullptr, nullptr};
  cudaError_t error = ::cudaGraphExecUpdate(executable, graph, &outcome);
  if (at_fault) *at_fault = outcome.errorNode;
  if (result) *result = outcome.result;
  return error;
}

template <class T>
static inline cudaError_t cudaUserObjectCreate(cudaUserObject_t *handle, T *object, unsigned references,
                                               unsigned flags) {
  return ::cudaUserObjectCreate(handle, object, [](void *data) { delete (T *)data; }, references, flags);
}

namespace heddle {
template <class... Parameters> struct launcher {
  // The call converts each argument to the type that the kernel takes.
  static HEDDLE_INLINE cudaError_t launch(const cudaLaunchConfig_t *how, const void *kernel, Parameters... values) {
    void *arguments[] = {(void *)__builtin_addressof(values)..., nullptr};
    return ::cudaLaunchKernelExC(how, kernel, arguments);
  }
};
} // namespace heddle

template <class... Parameters, class... Arguments>
static HEDDLE_INLINE cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *how, void (*kernel)(Parameters...),
                                                    Arguments &&...values) {
  return heddle::launcher<Parameters...>::launch(how, (const void *)kernel, static_cast<Arguments &&>(values)...);
}

template <class... Arguments>
static HEDDLE_INLINE cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *how, cudaKernel_t kernel,
                                                    Arguments... values) {
  return heddle::launcher<Arguments...>::launch(how, kernel, values...);
}

// Finds the largest block that keeps the most threads on a multiprocessor, and the grid that then fills the device.
template <class Bytes, class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *grid, int *block, T kernel,
                                                                                  Bytes shared_bytes_of, int limit = 0,
                                                                                  unsigned flags = 0) {
  if (!grid || !block || !kernel) return cudaErrorInvalidValue;
  const int warp = 32;
  int ordinal = 0, multiprocessors = 0, best_threads = 0, best_blocks = 0;
  cudaFuncAttributes attributes;
  cudaError_t error = ::cudaFuncGetAttributes(&attributes, (const void *)kernel);
  if (!error) error = ::cudaGetDevice(&ordinal);
  if (!error) error = ::cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, ordinal);
  if (error) return error;
  if (!limit || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;
  for (int threads = limit, blocks; threads > 0; threads = (threads - 1) / warp * warp) {
    error = ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, (const void *)kernel, threads,
                                                                     shared_bytes_of(threads), flags);
    if (error) return error;
    if (blocks * threads > best_blocks * best_threads) best_blocks = blocks, best_threads = threads;
  }
  *grid = best_blocks * multiprocessors;
  *block = best_threads;
  return cudaSuccess;
}

template <class Bytes, class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block, T kernel,
                                                                         Bytes shared_bytes_of, int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid, block, kernel, shared_bytes_of, limit);
}

template <class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *block, T kernel,
                                                                      size_t shared_bytes = 0, int limit = 0,
                                                                      unsigned flags = 0) {
  auto constant = [=](int) { return shared_bytes; };
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid, block, kernel, constant, limit, flags);
}

template <class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, T kernel, size_t shared_bytes = 0,
                                                             int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeWithFlags(grid, block, kernel, shared_bytes, limit);
}
