// Sharing buffers and pools between processes.
#include <string.h>
#include <unistd.h>

#include "api/memory.h"
#include "base/log.h"
#include "device/imports.h"
#include "device/shared_file.h"

// What a handle holds. An exported pool is a file that holds one with no `share`.
typedef struct Ticket {
  uint32_t format, ordinal;
  uint64_t pool_token; // Zero for an ordinary buffer.
  MemoryShare share;
} Ticket;
_Static_assert(sizeof(Ticket) <= CUDA_IPC_HANDLE_SIZE, "it fits in both kinds of handle");

enum { TICKET_FORMAT = 0x316d6468 }; // "hdm1"

cudaError_t memory_check_handle_type(enum cudaMemAllocationHandleType type) {
  REQUIRE_VALID(type);
  if (type == cudaMemHandleTypePosixFileDescriptor) return cudaSuccess;
  return api_refuse("sharing memory by any handle but a POSIX file descriptor");
}

static cudaError_t write_ticket(void *handle, MemoryObject object) {
  Ticket ticket = {.format = TICKET_FORMAT, .ordinal = object.context->ordinal};
  if (object.pool) ticket.pool_token = stream_pool_shape(object.pool)->token;
  if (memory_sharing_moves(object.start)) CHECK(memory_await_users(object));
  Status status = memory_share(object.start, &ticket.share);
  if (status == STATUS_SYSTEM)
    log_message("cannot share a buffer, since the system gave no file for it; raise `ulimit -n` and `ulimit -f`");
  CHECK(status);
  memset(handle, 0, CUDA_IPC_HANDLE_SIZE);
  memcpy(handle, &ticket, sizeof ticket);
  return cudaSuccess;
}

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *pointer) {
  CHECK(context_enter());
  MemoryObject object = memory_find(pointer);
  REQUIRE_VALID(handle && object.kind == MEMORY_DEVICE && !object.pool);
  return write_ticket(handle, object);
}

cudaError_t cudaIpcOpenMemHandle(void **pointer, cudaIpcMemHandle_t handle, unsigned flags) {
  Ticket ticket;
  CHECK(context_enter());
  memcpy(&ticket, &handle, sizeof ticket);
  REQUIRE_VALID(pointer && flags <= cudaIpcMemLazyEnablePeerAccess && ticket.format == TICKET_FORMAT &&
                !ticket.pool_token);
  REQUIRE(ticket.share.process != getpid(), cudaErrorDeviceUninitialized);
  return api_finish(import_open(context_current(), &ticket.share, NULL, pointer));
}

cudaError_t cudaIpcCloseMemHandle(void *pointer) {
  CHECK(context_enter());
  MemoryObject object = memory_find(pointer);
  REQUIRE_VALID(object.kind == MEMORY_IMPORTED && !object.pool);
  CHECK(memory_await_users(object));
  REQUIRE_VALID(import_close(pointer));
  return cudaSuccess;
}

cudaError_t cudaMemPoolExportToShareableHandle(void *file, cudaMemPool_t handle, enum cudaMemAllocationHandleType type,
                                               unsigned flags) {
  StreamPool *pool = NULL;
  TRY(memory_find_pool(handle, &pool));
  const StreamPoolShape *shape = stream_pool_shape(pool);
  REQUIRE_VALID(file && !flags && shape->token && type == cudaMemHandleTypePosixFileDescriptor);
  Ticket ticket = {.format = TICKET_FORMAT, .ordinal = shape->ordinal, .pool_token = shape->token};
  int made = shared_file_labelled(0, &ticket, sizeof ticket);
  REQUIRE(made >= 0, cudaErrorOperatingSystem);
  *(int *)file = made;
  return cudaSuccess;
}

cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t *handle, void *file,
                                                 enum cudaMemAllocationHandleType type, unsigned flags) {
  Ticket ticket;
  Handle made;
  CHECK(device_check_caller());
  TRY(memory_check_handle_type(type));
  REQUIRE_VALID(handle && !flags && shared_file_read((int)(intptr_t)file, 0, &ticket, sizeof ticket));
  REQUIRE_VALID(ticket.format == TICKET_FORMAT && ticket.pool_token);
  uint32_t ordinal = ticket.ordinal < device.count ? ticket.ordinal : 0; // This process may see fewer devices.
  CHECK(stream_pool_create(
      (StreamPoolShape){MEMORY_DEVICE, ordinal, ordinal, .token = ticket.pool_token, .imported = true}, &made));
  *handle = (cudaMemPool_t)made;
  return cudaSuccess;
}

cudaError_t cudaMemPoolExportPointer(struct cudaMemPoolPtrExportData *data, void *pointer) {
  CHECK(device_check_caller());
  MemoryObject object = memory_find(pointer);
  REQUIRE_VALID(data && object.kind == MEMORY_DEVICE && object.start == pointer && object.pool &&
                stream_pool_shape(object.pool)->token);
  return write_ticket(data, object);
}

cudaError_t cudaMemPoolImportPointer(void **pointer, cudaMemPool_t handle, struct cudaMemPoolPtrExportData *data) {
  StreamPool *pool = NULL;
  Context *context;
  Ticket ticket;
  TRY(memory_find_pool(handle, &pool));
  const StreamPoolShape *shape = stream_pool_shape(pool);
  REQUIRE_VALID(pointer && data && shape->imported);
  memcpy(&ticket, data, sizeof ticket);
  REQUIRE_VALID(ticket.format == TICKET_FORMAT && ticket.pool_token == shape->token);
  CHECK(context_primary(shape->ordinal, &context));
  Status status = import_open(context, &ticket.share, pool, pointer);
  return api_finish(status == STATUS_INVALID_HANDLE ? STATUS_INVALID_VALUE : status);
}
