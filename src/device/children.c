#include "device/children.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/log.h"
#include "device/crew.h"
#include "device/layout.h"
#include "device/services.h"
#include "device/transfer.h"

// A GPU keeps each launch in a pool until its descendants have ended, which bounds both how many wait and how deeply
// they nest. Here none starts before its parent ends, so many more may have to wait.
enum { DEPTH_FACTOR = 4, LEAST_DEPTH_LIMIT = 8192, WAITING_FACTOR = 4, LEAST_WAITING_LIMIT = 1 << 20 };

typedef struct Child {
  struct Child *next;
  uint64_t depth; // How many grids it keeps from completing. Work in a tail takes its parent's place.
  OperationKind kind;
  ChildBuffer buffer;
  union {
    KernelRun run;
    Transfer transfer;
  };
  _Alignas(CACHE_LINE_BYTES) uint8_t parameters[];
} Child;

typedef struct Children {
  Child *first, *last;
} Children;

typedef struct LastError {
  uint32_t block[3], thread; // The key.
  uint32_t error;
} LastError;

// All the descendants of one of the host's operations. One list serves every generation, so a kernel that goes on
// launching itself needs no more memory as it goes.
typedef struct Family {
  Sequel sequel;
  Child *waiting;
  uint64_t count; // In all three lists.
  // Those of the running grid:
  uint64_t depth;
  Children queued, tail;
  void *open_buffers, *last_errors; // Trees.
} Family;

// Guards each family while its grid runs. Between grids only the stream's leader is there.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// Few kernels check their launches. One that would succeed on a GPU must not be lost in silence.
static Status escalate(const Seat *seat, Status status) {
  if (status == STATUS_NOT_SUPPORTED || status == STATUS_INVALID_PTX || status == STATUS_NO_COMPILER ||
      status == STATUS_INTERNAL || status == STATUS_NO_MEMORY)
    services_report(seat, status, "%s",
                    status == STATUS_NO_MEMORY ? "there is no memory left for the work that it launches"
                                               : "a kernel that it launches cannot run");
  return status;
}

static void put_first(Family *family, Children *children) {
  if (!children->first) return;
  children->last->next = family->waiting;
  family->waiting = children->first;
  *children = (Children){0};
}

static bool write_operation(const Child *child, Stream *stream, Operation *operation) {
  if (child->kind == OPERATION_TRANSFER) {
    operation->kind = OPERATION_TRANSFER;
    operation->transfer = child->transfer;
    operation->units = transfer_units(&child->transfer);
    return true;
  }
  uint32_t size = child->run.kernel->entry->parameter_bytes;
  uint8_t *parameters = grid_write(operation, &child->run, size);
  if (parameters) return memcpy(parameters, child->parameters, size);
  log_message("there is no memory left for the parameters of a kernel that another launched");
  context_fail(stream->context, STATUS_NO_MEMORY);
  return false;
}

static bool next_child(Sequel *sequel, Stream *stream, Operation *operation) {
  Family *family = (Family *)sequel;
  tdestroy(family->open_buffers, free);
  tdestroy(family->last_errors, free);
  family->open_buffers = family->last_errors = NULL;
  put_first(family, &family->tail);
  put_first(family, &family->queued);
  for (Child *child; (child = family->waiting);) {
    family->waiting = child->next;
    family->count--;
    family->depth = child->depth;
    bool written = !stream->context->failure && write_operation(child, stream, operation);
    free(child);
    if (written) return true;
  }
  free(family);
  return false;
}

// The caller holds the lock. A grid that has a family was started by its sequel or added it, so it is the innermost.
static Family *find_family(const Seat *seat) {
  Sequel *sequel = seat->stream->sequel;
  return sequel && sequel->next == next_child ? (Family *)sequel : NULL;
}

static Family *need_family(const Seat *seat) {
  Family *family = find_family(seat);
  if (family || !(family = calloc(1, sizeof *family))) return family;
  family->sequel = (Sequel){.next = next_child, .is_part_of_kernel = true};
  crew_add_sequel(seat->stream, &family->sequel);
  return family;
}

static Child *new_child(const ChildBuffer *buffer) {
  size_t alignment = meter ? MEMORY_ALIGNMENT : _Alignof(Child),
         size = align_up(sizeof(Child) + buffer->size, alignment);
  Child *child = aligned_alloc(alignment, size);
  if (child && meter) layout_lend(child, size);
  if (child) *child = (Child){.buffer = *buffer};
  return child;
}

// The caller holds the lock.
static Status enlist(const Seat *seat, Child *child, bool tail) {
  Family *family = need_family(seat);
  if (!family) return STATUS_NO_MEMORY;
  uint64_t pool = min_u64(seat->stream->context->limits[LIMIT_PENDING_LAUNCHES], UINT32_MAX);
  child->depth = family->depth + !tail;
  if (child->depth > max_u64(LEAST_DEPTH_LIMIT, pool * DEPTH_FACTOR) ||
      family->count >= max_u64(LEAST_WAITING_LIMIT, pool * WAITING_FACTOR))
    return STATUS_TOO_MANY_CHILDREN;
  Children *children = tail ? &family->tail : &family->queued;
  *(children->last ? &children->last->next : &children->first) = child;
  children->last = child;
  family->count++;
  return STATUS_OK;
}

// Frees the child if it fails.
static Status queue(const Seat *seat, Child *child, bool tail) {
  pthread_mutex_lock(&lock);
  Status status = enlist(seat, child, tail);
  uint64_t waiting = status == STATUS_TOO_MANY_CHILDREN ? find_family(seat)->count : 0;
  pthread_mutex_unlock(&lock);
  if (status == STATUS_TOO_MANY_CHILDREN)
    services_report(seat, status,
                    "too many launches are pending, with %" PRIu64 " nested and %" PRIu64 " waiting; look for endless "
                    "launches, or raise cudaLimitDevRuntimePendingLaunchCount",
                    child->depth - !tail, waiting);
  if (status) free(child);
  return status;
}

static int compare_addresses(const void *a, const void *b) {
  return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void *children_open_buffer(const Seat *seat, const ChildBuffer *buffer) {
  Child *child = new_child(buffer);
  pthread_mutex_lock(&lock);
  Family *family = child ? need_family(seat) : NULL;
  bool listed = family && tsearch(child, &family->open_buffers, compare_addresses);
  pthread_mutex_unlock(&lock);
  if (listed) return child->parameters;
  free(child);
  escalate(seat, STATUS_NO_MEMORY);
  return NULL;
}

// The caller holds the lock.
static Child *find_open(Family *family, const void *bytes) {
  const void *key = (const void *)((uintptr_t)bytes - offsetof(Child, parameters));
  Child **node = family ? (Child **)tfind(key, &family->open_buffers, compare_addresses) : NULL;
  return node ? *node : NULL;
}

bool children_find_buffer(const Seat *seat, const void *bytes, ChildBuffer *buffer) {
  pthread_mutex_lock(&lock);
  const Child *child = find_open(find_family(seat), bytes);
  if (child) *buffer = child->buffer;
  pthread_mutex_unlock(&lock);
  return child;
}

static Child *take_open(const Seat *seat, const void *bytes) {
  pthread_mutex_lock(&lock);
  Family *family = find_family(seat);
  Child *child = find_open(family, bytes);
  if (child) tdelete(child, &family->open_buffers, compare_addresses);
  pthread_mutex_unlock(&lock);
  return child;
}

Status children_find_kernel(const Seat *seat, uint64_t function, Kernel **kernel) {
  const Kernel *parent = seat->run->kernel;
  const PtxKernel *entry = ptx_kernel_at(parent->ptx, function);
  if (!entry) return STATUS_UNKNOWN_KERNEL;
  return escalate(seat, module_kernel_at(parent->module, (uint32_t)(entry - parent->ptx->kernels.at), kernel));
}

static Status prepare(const Seat *seat, uint64_t function, const GridShape *shape, Child *child) {
  Kernel *kernel;
  TRY(children_find_kernel(seat, function, &kernel));
  if (child->buffer.size < kernel->entry->parameter_bytes) return STATUS_INVALID_VALUE;
  child->kind = OPERATION_KERNEL;
  return escalate(seat, grid_prepare(kernel, shape, seat->stream->context, &child->run));
}

Status children_launch(const Seat *seat, uint64_t function, const GridShape *shape, void *bytes, bool tail) {
  Child *child = bytes ? take_open(seat, bytes) : new_child(&(ChildBuffer){0});
  if (!child) return bytes ? STATUS_INVALID_VALUE : escalate(seat, STATUS_NO_MEMORY);
  Status status = prepare(seat, function, shape, child);
  if (!status) return escalate(seat, queue(seat, child, tail));
  free(child);
  return status;
}

Status children_transfer(const Seat *seat, const Transfer *transfer, bool tail) {
  Child *child = new_child(&(ChildBuffer){0});
  if (!child) return escalate(seat, STATUS_NO_MEMORY);
  child->kind = OPERATION_TRANSFER;
  child->transfer = *transfer;
  return escalate(seat, queue(seat, child, tail));
}

static int compare_threads(const void *a, const void *b) { return memcmp(a, b, offsetof(LastError, error)); }

// The caller holds the lock.
static LastError *find_last_error(Family *family, const LastError *key) {
  LastError **node = family ? (LastError **)tfind(key, &family->last_errors, compare_threads) : NULL;
  return node ? *node : NULL;
}

static LastError last_error_of(const Seat *seat, uint32_t thread, uint32_t error) {
  const uint32_t *index = seat->block.index;
  return (LastError){{index[0], index[1], index[2]}, thread, error};
}

uint32_t children_last_error(const Seat *seat, uint32_t thread) {
  LastError key = last_error_of(seat, thread, 0);
  pthread_mutex_lock(&lock);
  const LastError *found = find_last_error(find_family(seat), &key);
  uint32_t error = found ? found->error : 0;
  pthread_mutex_unlock(&lock);
  return error;
}

void children_set_last_error(const Seat *seat, uint32_t thread, uint32_t error) {
  LastError wanted = last_error_of(seat, thread, error);
  pthread_mutex_lock(&lock);
  Family *family = need_family(seat);
  LastError *entry = find_last_error(family, &wanted);
  bool is_new = family && !entry && (entry = malloc(sizeof *entry));
  if (entry) *entry = wanted;
  if (is_new && !tsearch(entry, &family->last_errors, compare_threads)) {
    free(entry);
    entry = NULL;
  }
  pthread_mutex_unlock(&lock);
  if (!entry) services_report(seat, STATUS_NO_MEMORY, "there is no memory left to record an error");
}
