// Calls of the runtime that CUDA 13 removed or changed, in terms of those that it has. Include <cuda_runtime.h>, not
// this.
#pragma once

#define HEDDLE_RENAMED(name, successor, parameters, ...)                                                               \
  HEDDLE_WITHDRAWN(#successor) static HEDDLE_INLINE cudaError_t name parameters { return successor(__VA_ARGS__); }
// clang-format off
HEDDLE_RENAMED(cudaThreadSynchronize, cudaDeviceSynchronize, (void), )
HEDDLE_RENAMED(cudaThreadExit, cudaDeviceReset, (void), )
HEDDLE_RENAMED(cudaThreadSetLimit, cudaDeviceSetLimit, (enum cudaLimit name, size_t value), name, value)
HEDDLE_RENAMED(cudaThreadGetLimit, cudaDeviceGetLimit, (size_t *value, enum cudaLimit name), value, name)
HEDDLE_RENAMED(cudaThreadSetCacheConfig, cudaDeviceSetCacheConfig, (enum cudaFuncCache preference), preference)
HEDDLE_RENAMED(cudaThreadGetCacheConfig, cudaDeviceGetCacheConfig, (enum cudaFuncCache *preference), preference)
// clang-format on
#undef HEDDLE_RENAMED

#ifdef __cplusplus
namespace heddle {
inline cudaMemLocation location_of(int ordinal) {
  return {ordinal == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, ordinal};
}
} // namespace heddle

// Templates, so that a program's own stand-in for one of these is preferred.
#define HEDDLE_CHANGED(name, remedy, parameters, ...)                                                                  \
  template <int = 0> HEDDLE_WITHDRAWN("the form with " remedy) static HEDDLE_INLINE cudaError_t name parameters {      \
    return ::name(__VA_ARGS__);                                                                                        \
  }
// clang-format off
HEDDLE_CHANGED(cudaMemPrefetchAsync, "a cudaMemLocation",
               (const void *pointer, size_t size, int ordinal, cudaStream_t stream = 0),
               pointer, size, heddle::location_of(ordinal), 0, stream)
HEDDLE_CHANGED(cudaMemAdvise, "a cudaMemLocation",
               (const void *pointer, size_t size, cudaMemoryAdvise advice, int ordinal),
               pointer, size, advice, heddle::location_of(ordinal))
HEDDLE_CHANGED(cudaGraphAddDependencies, "edge data",
               (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count),
               graph, from, to, nullptr, count)
HEDDLE_CHANGED(cudaGraphRemoveDependencies, "edge data",
               (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count),
               graph, from, to, nullptr, count)
HEDDLE_CHANGED(cudaGraphGetEdges, "edge data",
               (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count),
               graph, from, to, nullptr, count)
HEDDLE_CHANGED(cudaGraphNodeGetDependencies, "edge data", (cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count),
               node, nodes, nullptr, count)
HEDDLE_CHANGED(cudaGraphNodeGetDependentNodes, "edge data",
               (cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count), node, nodes, nullptr, count)
HEDDLE_CHANGED(cudaGraphAddNode, "edge data",
               (cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count,
                cudaGraphNodeParams *parameters),
               node, graph, dependencies, nullptr, count, parameters)
HEDDLE_CHANGED(cudaStreamGetCaptureInfo, "edge data",
               (cudaStream_t stream, cudaStreamCaptureStatus *status, unsigned long long *id, cudaGraph_t *graph,
                const cudaGraphNode_t **dependencies, size_t *count),
               stream, status, id, graph, dependencies, nullptr, count)
HEDDLE_CHANGED(cudaStreamUpdateCaptureDependencies, "edge data",
               (cudaStream_t stream, cudaGraphNode_t *dependencies, size_t count, unsigned flags = 0),
               stream, dependencies, nullptr, count, flags)
// clang-format on
#undef HEDDLE_CHANGED
#endif
