// Each copy and fill has four entry points: synchronous or not, for each kind of default stream.
#include "api/copies.h"

#define LIST(...) __VA_ARGS__
#define FOUR_ENTRIES(name, parameters, function, arguments)                                                            \
  cudaError_t name(LIST parameters) { return function(LIST arguments, waiting_on(cudaStreamLegacy)); }                 \
  EXPORT cudaError_t name##_ptds(LIST parameters) {                                                                    \
    return function(LIST arguments, waiting_on(cudaStreamPerThread));                                                  \
  }                                                                                                                    \
  cudaError_t name##Async(LIST parameters, cudaStream_t stream) {                                                      \
    return function(LIST arguments, queued_on(stream));                                                                \
  }                                                                                                                    \
  EXPORT cudaError_t name##Async_ptsz(LIST parameters, cudaStream_t stream) {                                          \
    return function(LIST arguments, queued_on(per_thread(stream)));                                                    \
  }

FOUR_ENTRIES(cudaMemcpy, (void *to, const void *from, size_t size, enum cudaMemcpyKind kind), copy_2d,
             (to, size, from, size, size, 1, kind))
FOUR_ENTRIES(cudaMemcpy2D,
             (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
              enum cudaMemcpyKind kind),
             copy_2d, (to, to_pitch, from, from_pitch, width, height, kind))
FOUR_ENTRIES(cudaMemcpy3D, (const struct cudaMemcpy3DParms *copy), copy_3d, (copy))
FOUR_ENTRIES(cudaMemcpyToSymbol,
             (const void *symbol, const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind),
             copy_to_symbol, (symbol, from, size, offset, kind))
FOUR_ENTRIES(cudaMemcpyFromSymbol, (void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind),
             copy_from_symbol, (to, symbol, size, offset, kind))
FOUR_ENTRIES(cudaMemset, (void *to, int value, size_t size), fill_2d, (to, size, value, size, 1))
FOUR_ENTRIES(cudaMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height), fill_2d,
             (to, pitch, value, width, height))
FOUR_ENTRIES(cudaMemset3D, (struct cudaPitchedPtr to, int value, struct cudaExtent extent), fill_3d,
             (to, value, extent))

cudaError_t cudaMemcpyPeerAsync(void *to, int to_ordinal, const void *from, int from_ordinal, size_t size,
                                cudaStream_t stream) {
  REQUIRE(to_ordinal == 0 && from_ordinal == 0, cudaErrorInvalidDevice);
  return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void *to, int to_ordinal, const void *from, int from_ordinal, size_t size) {
  return cudaMemcpyPeerAsync(to, to_ordinal, from, from_ordinal, size, cudaStreamLegacy);
}
