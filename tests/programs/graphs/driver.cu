// Streams that wait for words of memory and for other processes, and graphs of such work, through the driver API.
// ONE BUILD
// FLAGS: -lcuda
#include "../expect.h"
#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

static CUcontext context;
static CUstream first, second;
static volatile cuuint64_t *words;

static CUdeviceptr word(int index) { return (CUdeviceptr)&words[index]; }

static void start() {
  CUDA(cuInit(0));
  CUDA(cuDevicePrimaryCtxRetain(&context, 0));
  CUDA(cuCtxSetCurrent(context));
  CUDA(cuStreamCreate(&first, CU_STREAM_NON_BLOCKING) | cuStreamCreate(&second, CU_STREAM_NON_BLOCKING));
  CUDA(cuMemHostAlloc((void **)&words, 32, CU_MEMHOSTALLOC_DEVICEMAP));
}

// The wait is not over while the word is `before`, and is when it is `after`.
static void waits(unsigned flags, cuuint32_t value, cuuint32_t before, cuuint32_t after) {
  words[0] = before, words[1] = 0;
  CUDA(cuStreamWaitValue32(first, word(0), value, flags));
  CUDA(cuStreamWriteValue64(first, word(1), 1ull << 40, 0));
  usleep(2000);
  EXPECT(cuStreamQuery(first), CUDA_ERROR_NOT_READY);
  CUDA(cuStreamWriteValue32(second, word(0), after, 0));
  CUDA(cuStreamSynchronize(first));
  EXPECT(words[1], 1ull << 40);
}

static void graph_of_words() {
  CUgraph graph;
  CUgraphExec executable;
  CUgraphNode write, copy;
  CUgraphNodeType type;
  size_t count = 1;
  CUDA(cuStreamBeginCapture(first, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  CUstreamBatchMemOpParams batch[2] = {};
  batch[0].waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, word(0), {1}, CU_STREAM_WAIT_VALUE_EQ};
  batch[1].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, word(1), {42}};
  CUDA(cuStreamBatchMemOp(first, 2, batch, 0));
  CUDA(cuStreamEndCapture(first, &graph));
  CUDA(cuGraphGetNodes(graph, &write, &count));
  CUDA(cuGraphNodeGetType(write, &type));
  EXPECT(type, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP);
  CUDA_MEMCPY3D box = {};
  box.srcMemoryType = box.dstMemoryType = CU_MEMORYTYPE_HOST;
  box.srcHost = (void *)&words[1], box.dstHost = (void *)&words[2];
  box.WidthInBytes = 8, box.Height = box.Depth = 1;
  CUDA(cuGraphAddMemcpyNode(&copy, graph, &write, 1, &box, context));
  CUDA(cuGraphInstantiate(&executable, graph, 0));

  CUevent everything;
  CUDA(cuEventCreate(&everything, 0));
  words[0] = words[1] = words[2] = 0;
  CUDA(cuGraphLaunch(executable, second));
  CUDA(cuCtxRecordEvent(context, everything));
  usleep(2000);
  EXPECT(cuEventQuery(everything), CUDA_ERROR_NOT_READY);
  words[0] = 1;
  CUDA(cuEventSynchronize(everything));
  EXPECT(words[2], 42);
  CUDA(cuGraphExecDestroy(executable) | cuGraphDestroy(graph));
}

static void contexts() {
  CUcontext other, found;
  CUevent event;
  CUDA(cuCtxCreate(&other, nullptr, 0, 0));
  CUDA(cuEventCreate(&event, 0));
  CUDA(cuStreamGetCtx(first, &found));
  EXPECT(found, context);
  EXPECT(cuEventRecord(event, first), CUDA_ERROR_INVALID_HANDLE);
  CUDA(cuEventRecord(event, nullptr));
  CUDA(cuStreamWaitEvent(first, event, 0));
  CUDA(cuCtxDestroy(other));

  CUstreamAttrValue value = {};
  value.syncPolicy = CU_SYNC_POLICY_YIELD;
  CUDA(cuStreamSetAttribute(first, CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, &value));
  CUDA(cuStreamCopyAttributes(second, first));
  value = {};
  CUDA(cuStreamGetAttribute(second, CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, &value));
  EXPECT(value.syncPolicy, CU_SYNC_POLICY_YIELD);
}

int main() {
  int down[2], up[2], status;
  CUipcEventHandle shared;
  CUevent event;
  EXPECT(pipe(down) | pipe(up), 0);
  pid_t child = fork();
  close(child ? up[1] : down[1]);
  start();
  if (!child) {
    EXPECT(read(down[0], &shared, sizeof shared), sizeof shared);
    CUDA(cuIpcOpenEventHandle(&event, shared));
    CUDA(cuStreamWaitEvent(first, event, 0));
    usleep(2000);
    EXPECT(cuStreamQuery(first), CUDA_ERROR_NOT_READY);
    EXPECT(write(up[1], "", 1), 1);
    CUDA(cuStreamSynchronize(first));
    CUDA(cuEventQuery(event));
    return 0;
  }
  words[0] = 0;
  CUDA(cuEventCreate(&event, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING));
  CUDA(cuIpcGetEventHandle(&shared, event));
  CUDA(cuStreamWaitValue64(first, word(0), 1, CU_STREAM_WAIT_VALUE_GEQ));
  CUDA(cuEventRecord(event, first));
  EXPECT(write(down[1], &shared, sizeof shared), sizeof shared);
  EXPECT(read(up[0], &status, 1), 1);
  words[0] = 1;
  EXPECT(waitpid(child, &status, 0), child);
  EXPECT(status, 0);

  waits(CU_STREAM_WAIT_VALUE_GEQ, 2, 0xffffffff, 3); // The comparison is cyclic.
  waits(CU_STREAM_WAIT_VALUE_EQ, 2, 3, 2);
  waits(CU_STREAM_WAIT_VALUE_AND, 6, 9, 4);
  waits(CU_STREAM_WAIT_VALUE_NOR, 0xfffffff0, 15, 7);
  EXPECT(cuStreamWriteValue64(first, word(0) + 4, 0, 0), CUDA_ERROR_INVALID_VALUE);
  graph_of_words();
  contexts();
}
