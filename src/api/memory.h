// What the entry points for memory share.
#pragma once
#include "api/api.h"
#include "device/stream_pool.h"

// These record their errors. The host is HOST_ORDINAL, and has one NUMA node.
cudaError_t memory_ordinal_at(struct cudaMemLocation location, uint32_t *ordinal);
cudaError_t memory_read_grants(const struct cudaMemAccessDesc *list, size_t count, Grants *mask, Grants *grants);
cudaError_t memory_find_pool(cudaMemPool_t handle, StreamPool **pool);

// Unless the kind of handle is a file descriptor, this refuses it.
cudaError_t memory_check_handle_type(enum cudaMemAllocationHandleType type);

// Whether the host can reach both ends of a range that is not empty. A test of every page would cost as much as a copy.
bool memory_is_hosts(const void *start, size_t size, bool writes);

// For when memory has run out: gets back what the program has freed, and pools still hold.
void memory_make_room(void);

// Waits for the work that can reach the object, and gives the failure of the current context, if there is one.
Status memory_await_users(MemoryObject object);

// Records and returns the error of a free that takes those kinds, and is given something else.
cudaError_t memory_refuse_free(const void *pointer, MemoryKind kinds);

// Frees what a pool allocated or imported, in the stream's order or, without one, now.
cudaError_t memory_free_pooled(void *pointer, Stream *stream);

// The note of a managed page that prefers that location.
uint64_t memory_preference(struct cudaMemLocation location);

// The kind of memory as the program sees it, where a mapping may be the host's.
enum cudaMemoryType memory_type_of(MemoryObject object);

// How CUDA 12 and earlier named a location.
static inline struct cudaMemLocation memory_location_of(int ordinal) {
  return (struct cudaMemLocation){ordinal == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
                                  ordinal};
}
