// Batches of copies. All of a batch is checked before any of it is queued.
#include "api/copies.h"

typedef struct Batch {
  size_t count;
  // Gives one copy, and the order in which its source may be read.
  cudaError_t (*describe)(const struct Batch *batch, size_t index, Copy *copy, enum cudaMemcpySrcAccessOrder *order);
  const struct cudaMemcpy3DBatchOp *boxes;
  void *const *to;
  const void *const *from;
  const size_t *sizes, *first_copies;
  const struct cudaMemcpyAttributes *attributes;
  size_t attribute_count;
} Batch;

static cudaError_t take_copy(const Batch *batch, size_t index, cudaStream_t stream, bool submits) {
  Copy copy = {0};
  enum cudaMemcpySrcAccessOrder order = cudaMemcpySrcAccessOrderInvalid;
  TRY(batch->describe(batch, index, &copy, &order));
  REQUIRE_VALID(order >= cudaMemcpySrcAccessOrderStream && order <= cudaMemcpySrcAccessOrderAny);
  return submits ? copy_submit(&copy, (Queueing){stream, true, order == cudaMemcpySrcAccessOrderDuringApiCall})
                 : copy_resolve(&copy, &(ResolvedCopy){0});
}

static cudaError_t run_batch(const Batch *batch, size_t *failed, cudaStream_t stream) {
  CHECK(api_stream(stream, &(Stream *){0}));
  REQUIRE_VALID(batch->count && stream && stream != cudaStreamLegacy);
  for (int pass = 0; pass < 2; pass++)
    for (size_t i = 0; i < batch->count; i++) {
      cudaError_t error = take_copy(batch, i, stream, pass);
      if (error && failed) *failed = i;
      TRY(error);
    }
  return cudaSuccess;
}

static cudaError_t describe_run(const Batch *batch, size_t index, Copy *copy, enum cudaMemcpySrcAccessOrder *order) {
  size_t size = batch->sizes[index], low = 0;
  for (size_t high = batch->attribute_count; high - low > 1;) {
    size_t middle = low + (high - low) / 2;
    if (batch->first_copies[middle] <= index) low = middle;
    else high = middle;
  }
  *order = batch->attributes[low].srcAccessOrder;
  *copy =
      (Copy){in_memory(batch->to[index], size), in_memory(batch->from[index], size), {size, 1, 1}, cudaMemcpyDefault};
  return cudaSuccess;
}

cudaError_t copy_batch(void *const *to, const void *const *from, const size_t *sizes, size_t count,
                       const struct cudaMemcpyAttributes *attributes, const size_t *first_copies,
                       size_t attribute_count, size_t *failed, cudaStream_t stream) {
  if (failed) *failed = SIZE_MAX;
  REQUIRE_VALID(to && from && sizes && attributes && attribute_count && attribute_count <= count);
  // One set of attributes needs no list of where each starts.
  REQUIRE_VALID(first_copies ? !first_copies[0] : attribute_count == 1);
  for (size_t i = 1; i < attribute_count; i++)
    REQUIRE_VALID(first_copies[i - 1] < first_copies[i] && first_copies[i] < count);
  return run_batch(&(Batch){count, describe_run, NULL, to, from, sizes, first_copies, attributes, attribute_count},
                   failed, stream);
}

static bool describe_end(const struct cudaMemcpy3DOperand *given, struct cudaExtent extent, size_t bytes,
                         CopyEnd *end) {
  if (given->type == cudaMemcpyOperandTypeArray) {
    struct cudaOffset3D at = given->op.array.offset;
    end->at = (struct cudaPos){0, at.y, at.z};
    return end->array && !__builtin_mul_overflow(at.x, bytes, &end->at.x);
  }
  size_t row = given->op.ptr.rowLength ? given->op.ptr.rowLength : extent.width;
  size_t rows = given->op.ptr.layerHeight ? given->op.ptr.layerHeight : extent.height;
  end->memory = (struct cudaPitchedPtr){given->op.ptr.ptr, 0, row, rows};
  return given->type == cudaMemcpyOperandTypePointer && row >= extent.width && rows >= extent.height &&
         !__builtin_mul_overflow(row, bytes, &end->memory.pitch);
}

static cudaError_t describe_box(const Batch *batch, size_t index, Copy *copy, enum cudaMemcpySrcAccessOrder *order) {
  const struct cudaMemcpy3DBatchOp *box = &batch->boxes[index];
  struct cudaExtent extent = box->extent;
  *order = box->srcAccessOrder;
  *copy = (Copy){.to.array = box->dst.type == cudaMemcpyOperandTypeArray ? box->dst.op.array.array : NULL,
                 .from.array = box->src.type == cudaMemcpyOperandTypeArray ? box->src.op.array.array : NULL,
                 .extent = extent,
                 .kind = cudaMemcpyDefault};
  size_t bytes = 1;
  TRY(copy_element_bytes(copy, &bytes));
  REQUIRE_VALID(extent.width && extent.height && extent.depth &&
                !__builtin_mul_overflow(extent.width, bytes, &copy->extent.width));
  REQUIRE_VALID(describe_end(&box->dst, extent, bytes, &copy->to) &&
                describe_end(&box->src, extent, bytes, &copy->from));
  return cudaSuccess;
}

cudaError_t copy_batch_3d(size_t count, const struct cudaMemcpy3DBatchOp *copies, size_t *failed,
                          unsigned long long flags, cudaStream_t stream) {
  if (failed) *failed = SIZE_MAX;
  REQUIRE_VALID(copies && !flags);
  return run_batch(&(Batch){count, describe_box, .boxes = copies}, failed, stream);
}

#define RUNS                                                                                                           \
  void *const *to, const void *const *from, const size_t *sizes, size_t count,                                         \
      struct cudaMemcpyAttributes *attributes, size_t *first_copies, size_t attribute_count
#define BOXES size_t count, struct cudaMemcpy3DBatchOp *copies
#define ENTRIES(suffix, on)                                                                                            \
  TWIN(cudaMemcpyBatchAsync##suffix, (RUNS, cudaStream_t stream),                                                      \
       copy_batch(to, from, sizes, count, attributes, first_copies, attribute_count, NULL, on))                        \
  TWIN(cudaMemcpyBatchAsync##suffix##_until12, (RUNS, size_t *failed, cudaStream_t stream),                            \
       copy_batch(to, from, sizes, count, attributes, first_copies, attribute_count, failed, on))                      \
  TWIN(cudaMemcpy3DBatchAsync##suffix, (BOXES, unsigned long long flags, cudaStream_t stream),                         \
       copy_batch_3d(count, copies, NULL, flags, on))                                                                  \
  TWIN(cudaMemcpy3DBatchAsync##suffix##_until12,                                                                       \
       (BOXES, size_t *failed, unsigned long long flags, cudaStream_t stream),                                         \
       copy_batch_3d(count, copies, failed, flags, on))
ENTRIES(, stream)
ENTRIES(_ptsz, per_thread(stream))
