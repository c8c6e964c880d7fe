// Checks copies and fills, and decides when each must be complete.
#include "api/copies.h"

#include "api/memory.h"
#include "base/log.h"
#include "device/array.h"
#include "device/capture.h"
#include "device/module.h"
#include "device/tool.h"
#include "device/transfer.h"

static bool fits(size_t start, size_t count, size_t limit) { return start <= limit && count <= limit - start; }

// Asking the system about a range costs little beside a copy of this size.
enum { PROBED_BYTES = 256 << 10 };

// What the call says of one of its ends.
typedef enum Side { SIDE_HOST, SIDE_DEVICE, SIDE_EITHER } Side;

// In a short copy, a wild pointer that is said to be the host's crashes the program, as it does with a GPU. A prompt
// could not recover from a crash in here.
static bool is_pageable(const void *start, size_t size, RangeUse use, Side side) {
  bool writes = use != RANGE_COPY_FROM;
  if (side == SIDE_DEVICE || size > PTRDIFF_MAX || memory_is_vacant(start)) return false;
  if (device.is_prompt ? !host_lacks_memory(start, size, writes)
                       : (side == SIDE_HOST && size < PROBED_BYTES) || memory_is_hosts(start, size, false))
    return true;
  log_message("a copy cannot %s the host's %zu bytes at %p; check its pointers and size", writes ? "write" : "read",
              size, start);
  return false;
}

// How far a place is from the start of its box. False if that overflows.
static bool find_offset(const Pitched *box, struct cudaPos at, size_t *offset) {
  size_t slices, rows;
  return !__builtin_mul_overflow(box->slice_pitch, at.z, &slices) &&
         !__builtin_mul_overflow(box->row_pitch, at.y, &rows) && !__builtin_add_overflow(slices, rows, offset) &&
         !__builtin_add_overflow(*offset, at.x, offset);
}

// Finds the object that a box is in, of kind 0 for the host's pageable memory. Returns false if it overruns, has been
// freed, or is said to be the device's and is not memory that the device knows.
static bool locate(const Pitched *box, const Transfer *transfer, Side side, MemoryObject *object) {
  size_t span;
  struct cudaPos end = {transfer->width, transfer->height - 1, transfer->depth - 1};
  if (!box->start || !find_offset(box, end, &span)) return false;
  RangeUse use = box == &transfer->from ? RANGE_COPY_FROM : transfer->from.start ? RANGE_COPY_TO : RANGE_FILL;
  if (tool && !tool->admit_range(box->start, span, use, side == SIDE_DEVICE)) return false;
  *object = memory_find(box->start);
  if (!object->kind) return is_pageable(box->start, span, use, side);
  if (object->kind == MEMORY_DOOMED && !tool) return false; // A tool says more when the copy's turn comes.
  return box == &transfer->to ? memory_takes(*object, box->start, span) : memory_holds(*object, box->start, span);
}

static bool move_box(Pitched *box, struct cudaPos at) {
  size_t offset;
  uintptr_t start;
  if (!find_offset(box, at, &offset) || __builtin_add_overflow((uintptr_t)box->start, offset, &start)) return false;
  box->start = (char *)start;
  return true;
}

// The height of a slice matters only to a box that reaches beyond the first.
static bool describe_box(struct cudaPitchedPtr memory, bool has_slices, Pitched *box) {
  *box = (Pitched){memory.ptr, memory.pitch, 0};
  return !__builtin_mul_overflow(memory.pitch, memory.ysize, &box->slice_pitch) || !has_slices;
}

static cudaError_t place_in_array(const CopyEnd *end, struct cudaExtent extent, Pitched *box) {
  Array *array;
  CHECK(array_find(end->array, false, &array));
  struct cudaPos at = end->at;
  Pitched texels = array->texels;
  REQUIRE_VALID(fits(at.y, extent.height, array_extent(&array->shape, 1)) &&
                fits(at.z, extent.depth, array_extent(&array->shape, 2)) && at.x < texels.row_pitch);
  REQUIRE_VALID(
      fits(at.x, extent.width, end->runs_on ? texels.slice_pitch - at.y * texels.row_pitch : texels.row_pitch));
  *box = texels;
  REQUIRE_VALID(move_box(box, at));
  return cudaSuccess;
}

static cudaError_t place(const CopyEnd *end, struct cudaExtent extent, Pitched *box) {
  if (end->array || end->is_array) return place_in_array(end, extent, box);
  struct cudaPitchedPtr memory = end->memory;
  bool has_slices = end->at.z || extent.depth > 1;
  REQUIRE_VALID(memory.ptr);
  REQUIRE(extent.width <= memory.pitch, cudaErrorInvalidPitchValue);
  REQUIRE_VALID(memory.pitch <= MEMORY_MAX_PITCH || (extent.height == 1 && extent.depth == 1));
  REQUIRE_VALID(fits(end->at.x, extent.width, memory.pitch));
  REQUIRE_VALID(!has_slices || fits(end->at.y, extent.height, memory.ysize));
  REQUIRE_VALID(describe_box(memory, has_slices, box) && move_box(box, end->at));
  return cudaSuccess;
}

// A position must not carry a copy out of its buffer, even into another.
static bool stays_in_buffer(const CopyEnd *end, const Pitched *box) {
  if (end->array || box->start == end->memory.ptr) return true;
  MemoryObject object = memory_find(end->memory.ptr);
  return !object.kind || object.kind == MEMORY_MAPPED || (size_t)(box->start - object.start) < object.size;
}

static Side side_of(const CopyEnd *end, enum cudaMemcpyKind kind, enum cudaMemcpyKind only_this_on_device) {
  if (end->array || kind == cudaMemcpyDeviceToDevice || kind == only_this_on_device) return SIDE_DEVICE;
  return kind == cudaMemcpyDefault ? SIDE_EITHER : SIDE_HOST;
}

cudaError_t copy_resolve(const Copy *copy, ResolvedCopy *resolved) {
  REQUIRE(copy->kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  Transfer *transfer = &resolved->transfer;
  *resolved = (ResolvedCopy){
      .transfer = {.width = copy->extent.width, .height = copy->extent.height, .depth = copy->extent.depth}};
  if (transfer_is_empty(transfer)) return cudaSuccess;
  TRY(place(&copy->to, copy->extent, &transfer->to));
  TRY(place(&copy->from, copy->extent, &transfer->from));
  Side to = side_of(&copy->to, copy->kind, cudaMemcpyHostToDevice);
  Side from = side_of(&copy->from, copy->kind, cudaMemcpyDeviceToHost);
  REQUIRE_VALID(locate(&transfer->to, transfer, to, &resolved->to) &&
                locate(&transfer->from, transfer, from, &resolved->from));
  REQUIRE_VALID(stays_in_buffer(&copy->to, &transfer->to) && stays_in_buffer(&copy->from, &transfer->from));
  return cudaSuccess;
}

static TransferTiming copy_timing(MemoryKind to, MemoryKind from, bool asynchronous) {
  if (!asynchronous)
    return (to & MEMORY_DEVICE_ONLY) && (from & MEMORY_DEVICE_ONLY) ? TRANSFER_QUEUED : TRANSFER_WAITED;
  if (!to || ((to & MEMORY_ANY_HOST) && !(from & ~MEMORY_ANY_HOST))) return TRANSFER_WAITED;
  return from ? TRANSFER_QUEUED : TRANSFER_STAGED;
}

// Whether the program has asked that calls without "Async" in their names always wait.
static bool must_wait(const MemoryObject *object, const Stream *stream) {
  return object->synchronous || (stream->context->flags & cudaDeviceSyncMemops);
}

static Status find_stream(Queueing queueing, Stream **stream) {
  TRY(api_stream(queueing.stream, stream));
  return queueing.asynchronous ? STATUS_OK : capture_check_wait(*stream);
}

static bool is_on_other_device(const MemoryObject *object, const Stream *stream) {
  return (object->kind & MEMORY_DEVICE_ONLY) && object->context && object->context->ordinal != stream->context->ordinal;
}

cudaError_t copy_submit(const Copy *copy, Queueing queueing) {
  Stream *stream;
  ResolvedCopy resolved = {0};
  CHECK(find_stream(queueing, &stream));
  TRY(copy_resolve(copy, &resolved));
  if (transfer_is_empty(&resolved.transfer)) return cudaSuccess;
  TransferTiming timing = copy_timing(resolved.to.kind, resolved.from.kind, queueing.asynchronous);
  if (queueing.brief_source && timing == TRANSFER_QUEUED) timing = TRANSFER_STAGED;
  // A synchronous copy is ordered with the earlier and later work of each device whose memory it touches.
  const MemoryObject *ends[] = {&resolved.to, &resolved.from};
  for (int i = 0; i < 2; i++) {
    bool foreign = is_on_other_device(ends[i], stream);
    if (ends[i]->kind && ends[i]->context != stream->context)
      memory_note_copier(ends[i]->start, stream->context->ordinal);
    if (queueing.asynchronous) continue;
    if (foreign) CHECK(context_synchronise(ends[i]->context));
    if (foreign || must_wait(ends[i], stream)) timing = TRANSFER_WAITED;
  }
  return api_finish(transfer_submit(stream, resolved.transfer, timing));
}

// Only a 3D copy overlooks a kind that puts an array on the host.
cudaError_t copy_2d(CopyEnd to, CopyEnd from, size_t width, size_t height, enum cudaMemcpyKind kind,
                    Queueing queueing) {
  REQUIRE((!to.array || (kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost)) &&
              (!from.array || (kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice)),
          cudaErrorInvalidMemcpyDirection);
  return copy_submit(&(Copy){to, from, {width, height, 1}, kind}, queueing);
}

cudaError_t copy_1d(CopyEnd to, CopyEnd from, size_t size, enum cudaMemcpyKind kind, Queueing queueing) {
  to.runs_on = from.runs_on = true;
  return copy_2d(to, from, size, 1, kind, queueing);
}

cudaError_t resolve_copy_3d(const struct cudaMemcpy3DParms *given, Transfer *transfer) {
  Copy copy;
  ResolvedCopy resolved = {0};
  TRY(copy_of_runtime(given, &copy));
  TRY(copy_resolve(&copy, &resolved));
  *transfer = resolved.transfer;
  return cudaSuccess;
}

cudaError_t resolve_symbol(const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind, bool written,
                           void **address) {
  void *start;
  size_t total;
  CHECK(context_enter());
  CHECK(module_find_variable(symbol, &start, &total));
  if (tool && size && !fits(offset, size, total))
    tool->admit_range((void *)((uintptr_t)start + offset), size, written ? RANGE_COPY_TO : RANGE_COPY_FROM, true);
  REQUIRE_VALID(fits(offset, size, total));
  REQUIRE(kind != cudaMemcpyHostToHost && kind != (written ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice),
          cudaErrorInvalidMemcpyDirection);
  *address = (char *)start + offset;
  return cudaSuccess;
}

typedef struct Fill {
  struct cudaPitchedPtr to;
  struct cudaExtent extent; // Its width is in elements.
  uint32_t value;
  size_t element_bytes;
} Fill;

static cudaError_t resolve_fill(Fill fill, Transfer *transfer, MemoryObject *object) {
  size_t bytes = fill.element_bytes;
  REQUIRE_VALID(bytes == 1 || bytes == 2 || bytes == 4);
  *transfer = (Transfer){.height = fill.extent.height,
                         .depth = fill.extent.depth,
                         .value = bytes == 1   ? (uint8_t)fill.value * 0x01010101U
                                  : bytes == 2 ? (uint16_t)fill.value * 0x00010001U
                                               : fill.value};
  REQUIRE_VALID(!__builtin_mul_overflow(fill.extent.width, bytes, &transfer->width));
  if (transfer_is_empty(transfer)) return cudaSuccess;
  bool one_row = transfer->height == 1 && transfer->depth == 1;
  REQUIRE_VALID(one_row || (transfer->width <= fill.to.pitch && fill.to.pitch % bytes == 0));
  REQUIRE_VALID((transfer->depth == 1 || transfer->height <= fill.to.ysize) && (uintptr_t)fill.to.ptr % bytes == 0);
  REQUIRE_VALID(describe_box(fill.to, transfer->depth > 1, &transfer->to) &&
                locate(&transfer->to, transfer, SIDE_DEVICE, object));
  return cudaSuccess;
}

static cudaError_t submit_fill(Fill fill, Queueing queueing) {
  Stream *stream;
  Transfer transfer = {0};
  MemoryObject object = {0};
  CHECK(find_stream(queueing, &stream));
  TRY(resolve_fill(fill, &transfer, &object));
  if (transfer_is_empty(&transfer)) return cudaSuccess;
  bool waits = !queueing.asynchronous && (must_wait(&object, stream) || !(object.kind & MEMORY_DEVICE_ONLY));
  return api_finish(transfer_submit(stream, transfer, waits ? TRANSFER_WAITED : TRANSFER_QUEUED));
}

cudaError_t resolve_fill_2d(void *to, size_t pitch, uint32_t value, size_t element_bytes, size_t width, size_t height,
                            Transfer *transfer) {
  return resolve_fill((Fill){{to, pitch, 0, 0}, {width, height, 1}, value, element_bytes}, transfer,
                      &(MemoryObject){0});
}

cudaError_t fill_2d(void *to, size_t pitch, uint32_t value, size_t element_bytes, size_t width, size_t height,
                    Queueing queueing) {
  return submit_fill((Fill){{to, pitch, 0, 0}, {width, height, 1}, value, element_bytes}, queueing);
}

cudaError_t fill_3d(struct cudaPitchedPtr to, int value, struct cudaExtent extent, Queueing queueing) {
  return submit_fill((Fill){to, extent, (uint32_t)value, 1}, queueing);
}
