// Every copy and fill of both APIs comes down to one of these. Each records its error, as an entry point does.
#pragma once
#include "api/driver.h"
#include "device/memory.h"

// These check a request and find its bytes, but queue nothing. A transfer may be empty, and must then not be run.
cudaError_t resolve_copy_3d(const struct cudaMemcpy3DParms *given, Transfer *transfer);
// `width` counts elements of 1, 2 or 4 bytes, and each gets the low bytes of `value`.
cudaError_t resolve_fill_2d(void *to, size_t pitch, uint32_t value, size_t element_bytes, size_t width, size_t height,
                            Transfer *transfer);
// The address at `offset` in a variable that a copy of that kind writes, or else reads.
cudaError_t resolve_symbol(const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind, bool written,
                           void **address);

static inline bool transfer_is_empty(const Transfer *transfer) {
  return !transfer->width || !transfer->height || !transfer->depth;
}

// The same copy in the other API's terms. They fail for a bad array, or for part of an array's element.
cudaError_t copy_3d_from_driver(const CUDA_MEMCPY3D *given, struct cudaMemcpy3DParms *result);
cudaError_t copy_3d_to_driver(const struct cudaMemcpy3DParms *given, CUDA_MEMCPY3D *result);

// A plain copy, described as a box.
static inline struct cudaMemcpy3DParms copy_1d_as_3d(void *to, const void *from, size_t size,
                                                     enum cudaMemcpyKind kind) {
  return (struct cudaMemcpy3DParms){
      .srcPtr = {(void *)from, size, size, 1}, .dstPtr = {to, size, size, 1}, .extent = {size, 1, 1}, .kind = kind};
}

// A synchronous call passes the default stream that it means.
typedef struct Queueing {
  cudaStream_t stream;
  bool asynchronous;
  bool brief_source; // It must have been read when the call returns, whatever memory it is in.
} Queueing;

static inline Queueing waiting_on(cudaStream_t stream) { return (Queueing){stream, false, false}; }
static inline Queueing queued_on(cudaStream_t stream) { return (Queueing){stream, true, false}; }

// One end of a copy: a place in an array, or else in memory. `at.x` is in bytes.
typedef struct CopyEnd {
  const void *array;
  struct cudaPitchedPtr memory;
  struct cudaPos at;
  bool runs_on;  // The copy is one run of bytes, which may go on from each of the array's rows into the next.
  bool is_array; // The call takes nothing else there, so a null `array` is a bad handle.
} CopyEnd;

typedef struct Copy {
  CopyEnd to, from;
  struct cudaExtent extent; // Its width is in bytes.
  enum cudaMemcpyKind kind;
} Copy;

static inline CopyEnd in_memory(const void *start, size_t pitch) {
  return (CopyEnd){.memory = {(void *)start, pitch, 0, 0}};
}
static inline CopyEnd in_array(const void *array, size_t x, size_t y) {
  return (CopyEnd){array, .at = {x, y, 0}, .is_array = true};
}

cudaError_t copy_of_runtime(const struct cudaMemcpy3DParms *given, Copy *copy);
cudaError_t copy_of_driver(const CUDA_MEMCPY3D *given, Copy *copy);

// The size of an element of whichever end is an array, or 1.
cudaError_t copy_element_bytes(const Copy *copy, size_t *bytes);

// A copy that has been checked.
typedef struct ResolvedCopy {
  Transfer transfer;
  MemoryObject to, from; // Of kind 0 for the host's pageable memory.
} ResolvedCopy;

cudaError_t copy_resolve(const Copy *copy, ResolvedCopy *resolved);
cudaError_t copy_submit(const Copy *copy, Queueing queueing);

cudaError_t copy_2d(CopyEnd to, CopyEnd from, size_t width, size_t height, enum cudaMemcpyKind kind, Queueing queueing);
cudaError_t copy_1d(CopyEnd to, CopyEnd from, size_t size, enum cudaMemcpyKind kind, Queueing queueing);
cudaError_t fill_2d(void *to, size_t pitch, uint32_t value, size_t element_bytes, size_t width, size_t height,
                    Queueing queueing);
cudaError_t fill_3d(struct cudaPitchedPtr to, int value, struct cudaExtent extent, Queueing queueing);

// Batches, with the arguments of CUDA 12. `failed` may be NULL.
cudaError_t copy_batch(void *const *to, const void *const *from, const size_t *sizes, size_t count,
                       const struct cudaMemcpyAttributes *attributes, const size_t *first_copies,
                       size_t attribute_count, size_t *failed, cudaStream_t stream);
cudaError_t copy_batch_3d(size_t count, const struct cudaMemcpy3DBatchOp *copies, size_t *failed,
                          unsigned long long flags, cudaStream_t stream);
