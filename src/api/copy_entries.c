// The runtime's copies and fills. Most have four entry points: synchronous or not, for each kind of default stream.
#include "api/copies.h"

static cudaError_t copy_3d(const struct cudaMemcpy3DParms *parameters, Queueing queueing) {
  Copy copy;
  TRY(copy_of_runtime(parameters, &copy));
  return copy_submit(&copy, queueing);
}

static cudaError_t copy_to_symbol(const void *symbol, const void *from, size_t size, size_t offset,
                                  enum cudaMemcpyKind kind, Queueing queueing) {
  void *to = NULL;
  TRY(resolve_symbol(symbol, size, offset, kind, true, &to));
  return copy_1d(in_memory(to, size), in_memory(from, size), size, kind, queueing);
}

static cudaError_t copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind,
                                    Queueing queueing) {
  void *from = NULL;
  TRY(resolve_symbol(symbol, size, offset, kind, false, &from));
  return copy_1d(in_memory(to, size), in_memory(from, size), size, kind, queueing);
}

static cudaError_t check_peers(int first, int second) {
  CHECK(context_enter());
  REQUIRE((unsigned)first < device.count && (unsigned)second < device.count, cudaErrorInvalidDevice);
  return cudaSuccess;
}

static cudaError_t copy_peer(void *to, int to_ordinal, const void *from, int from_ordinal, size_t size,
                             Queueing queueing) {
  TRY(check_peers(to_ordinal, from_ordinal));
  return copy_1d(in_memory(to, size), in_memory(from, size), size, cudaMemcpyDeviceToDevice, queueing);
}

static cudaError_t copy_3d_peer(const struct cudaMemcpy3DPeerParms *copy, Queueing queueing) {
  REQUIRE_VALID(copy);
  TRY(check_peers(copy->dstDevice, copy->srcDevice));
  return copy_3d(&(struct cudaMemcpy3DParms){copy->srcArray, copy->srcPos, copy->srcPtr, copy->dstArray, copy->dstPos,
                                             copy->dstPtr, copy->extent, cudaMemcpyDeviceToDevice},
                 queueing);
}

#define LIST(...) __VA_ARGS__
#define TWO_ENTRIES(name, parameters, function, arguments)                                                             \
  cudaError_t name(LIST parameters) { return function(LIST arguments, waiting_on(cudaStreamLegacy)); }                 \
  EXPORT cudaError_t name##_ptds(LIST parameters) { return function(LIST arguments, waiting_on(cudaStreamPerThread)); }
#define FOUR_ENTRIES(name, parameters, function, arguments)                                                            \
  TWO_ENTRIES(name, parameters, function, arguments)                                                                   \
  cudaError_t name##Async(LIST parameters, cudaStream_t stream) {                                                      \
    return function(LIST arguments, queued_on(stream));                                                                \
  }                                                                                                                    \
  EXPORT cudaError_t name##Async_ptsz(LIST parameters, cudaStream_t stream) {                                          \
    return function(LIST arguments, queued_on(per_thread(stream)));                                                    \
  }

FOUR_ENTRIES(cudaMemcpy, (void *to, const void *from, size_t size, enum cudaMemcpyKind kind), copy_1d,
             (in_memory(to, size), in_memory(from, size), size, kind))
FOUR_ENTRIES(cudaMemcpy2D,
             (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
              enum cudaMemcpyKind kind),
             copy_2d, (in_memory(to, to_pitch), in_memory(from, from_pitch), width, height, kind))
FOUR_ENTRIES(cudaMemcpy3D, (const struct cudaMemcpy3DParms *copy), copy_3d, (copy))
FOUR_ENTRIES(cudaMemcpyToSymbol,
             (const void *symbol, const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind),
             copy_to_symbol, (symbol, from, size, offset, kind))
FOUR_ENTRIES(cudaMemcpyFromSymbol, (void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind),
             copy_from_symbol, (to, symbol, size, offset, kind))
FOUR_ENTRIES(cudaMemcpyPeer, (void *to, int to_ordinal, const void *from, int from_ordinal, size_t size), copy_peer,
             (to, to_ordinal, from, from_ordinal, size))
FOUR_ENTRIES(cudaMemcpy3DPeer, (const struct cudaMemcpy3DPeerParms *copy), copy_3d_peer, (copy))

FOUR_ENTRIES(cudaMemcpy2DToArray,
             (cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height,
              enum cudaMemcpyKind kind),
             copy_2d, (in_array(to, x, y), in_memory(from, pitch), width, height, kind))
FOUR_ENTRIES(cudaMemcpy2DFromArray,
             (void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width, size_t height,
              enum cudaMemcpyKind kind),
             copy_2d, (in_memory(to, pitch), in_array(from, x, y), width, height, kind))
TWO_ENTRIES(cudaMemcpy2DArrayToArray,
            (cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x, size_t from_y,
             size_t width, size_t height, enum cudaMemcpyKind kind),
            copy_2d, (in_array(to, to_x, to_y), in_array(from, from_x, from_y), width, height, kind))
FOUR_ENTRIES(cudaMemcpyToArray,
             (cudaArray_t to, size_t x, size_t y, const void *from, size_t size, enum cudaMemcpyKind kind), copy_1d,
             (in_array(to, x, y), in_memory(from, size), size, kind))
FOUR_ENTRIES(cudaMemcpyFromArray,
             (void *to, cudaArray_const_t from, size_t x, size_t y, size_t size, enum cudaMemcpyKind kind), copy_1d,
             (in_memory(to, size), in_array(from, x, y), size, kind))
TWO_ENTRIES(cudaMemcpyArrayToArray,
            (cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x, size_t from_y,
             size_t size, enum cudaMemcpyKind kind),
            copy_1d, (in_array(to, to_x, to_y), in_array(from, from_x, from_y), size, kind))

FOUR_ENTRIES(cudaMemset, (void *to, int value, size_t size), fill_2d, (to, size, (uint32_t)value, 1, size, 1))
FOUR_ENTRIES(cudaMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height), fill_2d,
             (to, pitch, (uint32_t)value, 1, width, height))
FOUR_ENTRIES(cudaMemset3D, (struct cudaPitchedPtr to, int value, struct cudaExtent extent), fill_3d,
             (to, value, extent))
