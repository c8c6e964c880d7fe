// Streams and graph nodes that write words of memory, or wait for them.
#include "device/words.h"

#include "api/driver/graphs.h"
#include "device/graph/capturing.h"

enum { MAX_BATCH = 255 };

static Status resolve(const CUstreamBatchMemOpParams *operation, Word *word) {
  CUstreamBatchMemOpType type = operation->operation;
  *word = (Word){.action = WORD_FENCE};
  if (type == CU_STREAM_MEM_OP_BARRIER)
    return operation->memoryBarrier.flags <= CU_STREAM_MEMORY_BARRIER_TYPE_GPU ? STATUS_OK : STATUS_INVALID_VALUE;
  if (type == CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES) return STATUS_OK;
  // A write's parameters are laid out as a wait's.
  bool writes = type == CU_STREAM_MEM_OP_WRITE_VALUE_32 || type == CU_STREAM_MEM_OP_WRITE_VALUE_64;
  bool wide = type == CU_STREAM_MEM_OP_WAIT_VALUE_64 || type == CU_STREAM_MEM_OP_WRITE_VALUE_64;
  unsigned flags =
      operation->waitValue.flags & ~(writes ? CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER : CU_STREAM_WAIT_VALUE_FLUSH);
  if ((!writes && !wide && type != CU_STREAM_MEM_OP_WAIT_VALUE_32) || flags > (writes ? 0 : CU_STREAM_WAIT_VALUE_NOR))
    return STATUS_INVALID_VALUE;
  *word = (Word){writes ? WORD_WRITE : (WordAction)flags, wide, (void *)operation->waitValue.address,
                 wide ? operation->waitValue.value64 : operation->waitValue.value};
  return word_is_valid(word) ? STATUS_OK : STATUS_INVALID_VALUE;
}

// What an executable's node must keep: all but addresses, values, and the comparison that a wait makes.
static uint32_t form_of(const CUstreamBatchMemOpParams *operation) {
  CUstreamBatchMemOpType type = operation->operation;
  unsigned flags = type == CU_STREAM_MEM_OP_BARRIER               ? operation->memoryBarrier.flags
                   : type == CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES ? 0
                                                                  : operation->waitValue.flags;
  if (type == CU_STREAM_MEM_OP_WAIT_VALUE_32 || type == CU_STREAM_MEM_OP_WAIT_VALUE_64)
    flags &= CU_STREAM_WAIT_VALUE_FLUSH;
  return type << 1 | (flags != 0);
}

static Status resolve_batch(unsigned count, const CUstreamBatchMemOpParams *operations, unsigned flags, Word *words) {
  if (!count || count > MAX_BATCH || !operations || flags) return STATUS_INVALID_VALUE;
  for (unsigned i = 0; i < count; i++) TRY(resolve(&operations[i], &words[i]));
  return words_start();
}

static Status make_work(unsigned count, const CUstreamBatchMemOpParams *operations, const Word *words, Work **work) {
  uint32_t forms[MAX_BATCH];
  void *description = malloc(count * sizeof *operations);
  for (unsigned i = 0; i < count; i++) forms[i] = form_of(&operations[i]);
  Status status = description ? work_words(words, forms, count, work) : STATUS_NO_MEMORY;
  if (status) free(description);
  else (*work)->description = memcpy(description, operations, count * sizeof *operations);
  return status;
}

static CUresult submit(CUstream handle, unsigned count, const CUstreamBatchMemOpParams *operations, unsigned flags) {
  Stream *stream;
  Word words[MAX_BATCH];
  Work *work;
  CHECK(api_stream(handle, &stream));
  CHECK(resolve_batch(count, operations, flags, words));
  CHECK(capture_check_submission(stream));
  if (stream->capture) {
    CHECK(make_work(count, operations, words, &work));
    return api_finish(capture_work(stream, work));
  }
  for (unsigned i = 0; i < count; i++) {
    word_note_user(&words[i], stream->context);
    stream_append(stream, OPERATION_WORD)->word = words[i];
    stream_submit(stream);
  }
  return CUDA_SUCCESS;
}

static CUresult submit_one(CUstream stream, CUstreamBatchMemOpType type, CUdeviceptr address, uint64_t value,
                           unsigned flags) {
  return submit(stream, 1,
                &(CUstreamBatchMemOpParams){
                    .waitValue = {.operation = type, .address = address, .value64 = value, .flags = flags}},
                0);
}

CUresult place_words(Target target, const CUDA_BATCH_MEM_OP_NODE_PARAMS *parameters) {
  Word words[MAX_BATCH];
  Work *work;
  REQUIRE_VALID(parameters);
  BORROW_CONTEXT(parameters->ctx, target_context(target));
  CHECK(context_enter());
  CHECK(resolve_batch(parameters->count, parameters->paramArray, parameters->flags, words));
  CHECK(make_work(parameters->count, parameters->paramArray, words, &work));
  return place_work(target, work);
}

CUresult cuGraphBatchMemOpNodeGetParams(CUgraphNode handle, CUDA_BATCH_MEM_OP_NODE_PARAMS *parameters) {
  DRIVER_AFTER_INIT;
  Node *node;
  CHECK(api_node_of_kind(handle, NODE_WORDS, &node));
  REQUIRE_VALID(parameters);
  *parameters = (CUDA_BATCH_MEM_OP_NODE_PARAMS){(CUcontext)node->work->context->handled.handle, node->work->words.count,
                                                node->work->description, 0};
  return CUDA_SUCCESS;
}

#undef cuStreamWaitValue32
#undef cuStreamWaitValue64
#undef cuStreamWriteValue32
#undef cuStreamWriteValue64
#undef cuStreamBatchMemOp

#define BOTH_VERSIONS(name, parameters, call)                                                                          \
  FORWARD_STREAM(name##_v2, parameters, call)                                                                          \
  DRIVER_ALIAS(name, name##_v2);                                                                                       \
  DRIVER_ALIAS(name##_ptsz, name##_v2_ptsz);
#define ONE_WORD(name, Value, type)                                                                                    \
  BOTH_VERSIONS(name, (CUstream stream, CUdeviceptr address, Value value, unsigned flags),                             \
                submit_one(stream, type, address, value, flags))

// clang-format off
ONE_WORD(cuStreamWaitValue32, cuuint32_t, CU_STREAM_MEM_OP_WAIT_VALUE_32)
ONE_WORD(cuStreamWaitValue64, cuuint64_t, CU_STREAM_MEM_OP_WAIT_VALUE_64)
ONE_WORD(cuStreamWriteValue32, cuuint32_t, CU_STREAM_MEM_OP_WRITE_VALUE_32)
ONE_WORD(cuStreamWriteValue64, cuuint64_t, CU_STREAM_MEM_OP_WRITE_VALUE_64)
BOTH_VERSIONS(cuStreamBatchMemOp,
              (CUstream stream, unsigned count, CUstreamBatchMemOpParams *operations, unsigned flags),
              submit(stream, count, operations, flags))
NODE_CALLS(GRAPH_CALL, cuGraphAddBatchMemOpNode, cuGraphBatchMemOpNodeSetParams, cuGraphExecBatchMemOpNodeSetParams,
           (const CUDA_BATCH_MEM_OP_NODE_PARAMS *parameters), place_words, (parameters))
// clang-format on
