#include "api/copies.h"

#include "device/memory.h"
#include "device/module.h"
#include "device/transfer.h"

// Finds the kind of memory that a box is in: 0 for the host's pageable memory. Returns false if it overruns.
static bool locate(const Pitched *box, const Transfer *transfer, MemoryKind *kind) {
  size_t slices, rows, span;
  if (!box->start || __builtin_mul_overflow(box->slice_pitch, transfer->depth - 1, &slices) ||
      __builtin_mul_overflow(box->row_pitch, transfer->height - 1, &rows) ||
      __builtin_add_overflow(slices, rows, &span) || __builtin_add_overflow(span, transfer->width, &span))
    return false;
  MemoryObject object = memory_find(box->start);
  *kind = object.kind;
  return object.kind ? memory_holds(object, box->start, span) : span <= PTRDIFF_MAX;
}

static bool is_empty(const Transfer *transfer) { return !transfer->width || !transfer->height || !transfer->depth; }

static TransferTiming copy_timing(MemoryKind to, MemoryKind from, bool asynchronous) {
  if (!asynchronous)
    return (to & MEMORY_DEVICE_ONLY) && (from & MEMORY_DEVICE_ONLY) ? TRANSFER_QUEUED : TRANSFER_WAITED;
  if (!to || ((to & MEMORY_ANY_HOST) && !from)) return TRANSFER_WAITED;
  return from ? TRANSFER_QUEUED : TRANSFER_STAGED;
}

static cudaError_t copy_box(Transfer transfer, enum cudaMemcpyKind kind, Queueing queueing) {
  Stream *stream;
  CHECK(api_stream(queueing.stream, &stream));
  REQUIRE(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (is_empty(&transfer)) return cudaSuccess;
  REQUIRE(transfer.width <= transfer.to.row_pitch && transfer.width <= transfer.from.row_pitch,
          cudaErrorInvalidPitchValue);
  MemoryKind to = 0, from = 0;
  REQUIRE_VALID(locate(&transfer.to, &transfer, &to) && locate(&transfer.from, &transfer, &from));
  // A side that is said to be the device's must be memory that the device knows.
  REQUIRE_VALID(to || (kind != cudaMemcpyHostToDevice && kind != cudaMemcpyDeviceToDevice));
  REQUIRE_VALID(from || (kind != cudaMemcpyDeviceToHost && kind != cudaMemcpyDeviceToDevice));
  return api_finish(transfer_submit(stream, transfer, copy_timing(to, from, queueing.asynchronous)));
}

cudaError_t copy_2d(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                    enum cudaMemcpyKind kind, Queueing queueing) {
  Transfer transfer = {
      .to = {to, to_pitch, 0}, .from = {(char *)from, from_pitch, 0}, .width = width, .height = height, .depth = 1};
  return copy_box(transfer, kind, queueing);
}

static bool place_box(struct cudaPitchedPtr memory, struct cudaPos at, struct cudaExtent extent, Pitched *box) {
  size_t slice_pitch = memory.pitch * memory.ysize;
  uintptr_t start = (uintptr_t)memory.ptr + at.z * slice_pitch + at.y * memory.pitch + at.x;
  *box = (Pitched){(char *)start, memory.pitch, slice_pitch};
  bool uses_slices = at.z || extent.depth > 1;
  return (!at.x || at.x + extent.width <= memory.pitch) && (!uses_slices || at.y + extent.height <= memory.ysize);
}

cudaError_t copy_3d(const struct cudaMemcpy3DParms *copy, Queueing queueing) {
  REQUIRE_VALID(copy);
  if (copy->srcArray || copy->dstArray) return api_refuse("copying to or from a CUDA array");
  Transfer transfer = {.width = copy->extent.width, .height = copy->extent.height, .depth = copy->extent.depth};
  REQUIRE_VALID(place_box(copy->dstPtr, copy->dstPos, copy->extent, &transfer.to) &&
                place_box(copy->srcPtr, copy->srcPos, copy->extent, &transfer.from));
  return copy_box(transfer, copy->kind, queueing);
}

static cudaError_t locate_in_symbol(const void *symbol, size_t size, size_t offset, char **address) {
  void *start;
  size_t total;
  CHECK(context_enter());
  CHECK(module_find_variable(symbol, &start, &total));
  REQUIRE_VALID(offset <= total && size <= total - offset);
  *address = (char *)start + offset;
  return cudaSuccess;
}

cudaError_t copy_to_symbol(const void *symbol, const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind,
                           Queueing queueing) {
  char *to = NULL;
  TRY(locate_in_symbol(symbol, size, offset, &to));
  REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost, cudaErrorInvalidMemcpyDirection);
  return copy_2d(to, size, from, size, size, 1, kind, queueing);
}

cudaError_t copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind,
                             Queueing queueing) {
  char *from = NULL;
  TRY(locate_in_symbol(symbol, size, offset, &from));
  REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice, cudaErrorInvalidMemcpyDirection);
  return copy_2d(to, size, from, size, size, 1, kind, queueing);
}

cudaError_t fill_3d(struct cudaPitchedPtr to, int value, struct cudaExtent extent, Queueing queueing) {
  Stream *stream;
  CHECK(api_stream(queueing.stream, &stream));
  Transfer transfer = {
      .width = extent.width, .height = extent.height, .depth = extent.depth, .value = (uint8_t)value * 0x01010101U};
  if (is_empty(&transfer)) return cudaSuccess;
  MemoryKind kind = 0;
  REQUIRE_VALID(place_box(to, (struct cudaPos){0}, extent, &transfer.to) && locate(&transfer.to, &transfer, &kind));
  REQUIRE_VALID(kind && (extent.width <= to.pitch || (extent.height == 1 && extent.depth == 1)));
  bool waits = !queueing.asynchronous && !(kind & MEMORY_DEVICE_ONLY);
  return api_finish(transfer_submit(stream, transfer, waits ? TRANSFER_WAITED : TRANSFER_QUEUED));
}

cudaError_t fill_2d(void *to, size_t pitch, int value, size_t width, size_t height, Queueing queueing) {
  return fill_3d((struct cudaPitchedPtr){to, pitch, width, height}, value, (struct cudaExtent){width, height, 1},
                 queueing);
}
