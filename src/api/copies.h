// Every copy and fill comes down to one of these. A synchronous call passes the default stream that it means.
#pragma once
#include "api/api.h"

typedef struct Queueing {
  cudaStream_t stream;
  bool asynchronous;
} Queueing;

static inline Queueing waiting_on(cudaStream_t stream) { return (Queueing){stream, false}; }
static inline Queueing queued_on(cudaStream_t stream) { return (Queueing){stream, true}; }

cudaError_t copy_2d(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                    enum cudaMemcpyKind kind, Queueing queueing);
cudaError_t copy_3d(const struct cudaMemcpy3DParms *copy, Queueing queueing);
cudaError_t copy_to_symbol(const void *symbol, const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind,
                           Queueing queueing);
cudaError_t copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind,
                             Queueing queueing);
cudaError_t fill_2d(void *to, size_t pitch, int value, size_t width, size_t height, Queueing queueing);
cudaError_t fill_3d(struct cudaPitchedPtr to, int value, struct cudaExtent extent, Queueing queueing);
