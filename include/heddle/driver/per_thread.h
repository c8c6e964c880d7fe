// The calls that have a twin whose default stream is the thread's own, in the driver API. Include <cuda.h>,
// not this. Only the symbols are renamed, so overloads and messages keep the names that a program wrote.
#pragma once

#define HEDDLE_PRAGMA(text) _Pragma(#text)
#define HEDDLE_BLOCKING(name) HEDDLE_PRAGMA(redefine_extname name name##_ptds)
#define HEDDLE_QUEUED(name) HEDDLE_PRAGMA(redefine_extname name name##_ptsz)
// clang-format off
HEDDLE_BLOCKING(cuMemcpy2DUnaligned_v2) HEDDLE_BLOCKING(cuMemcpy2D_v2) HEDDLE_BLOCKING(cuMemcpy3DPeer)
HEDDLE_BLOCKING(cuMemcpy3D_v2) HEDDLE_BLOCKING(cuMemcpyAtoA_v2) HEDDLE_BLOCKING(cuMemcpyAtoD_v2)
HEDDLE_BLOCKING(cuMemcpyAtoH_v2) HEDDLE_BLOCKING(cuMemcpyDtoA_v2) HEDDLE_BLOCKING(cuMemcpyDtoD_v2)
HEDDLE_BLOCKING(cuMemcpyDtoH_v2) HEDDLE_BLOCKING(cuMemcpyHtoA_v2) HEDDLE_BLOCKING(cuMemcpyHtoD_v2)
HEDDLE_BLOCKING(cuMemcpyPeer) HEDDLE_BLOCKING(cuMemcpy) HEDDLE_BLOCKING(cuMemsetD16_v2)
HEDDLE_BLOCKING(cuMemsetD2D16_v2) HEDDLE_BLOCKING(cuMemsetD2D32_v2) HEDDLE_BLOCKING(cuMemsetD2D8_v2)
HEDDLE_BLOCKING(cuMemsetD32_v2) HEDDLE_BLOCKING(cuMemsetD8_v2)

HEDDLE_QUEUED(cuEventRecordWithFlags) HEDDLE_QUEUED(cuEventRecord) HEDDLE_QUEUED(cuGraphInstantiateWithParams)
HEDDLE_QUEUED(cuGraphLaunch) HEDDLE_QUEUED(cuGraphUpload) HEDDLE_QUEUED(cuLaunchCooperativeKernel)
HEDDLE_QUEUED(cuLaunchHostFunc) HEDDLE_QUEUED(cuLaunchKernelEx) HEDDLE_QUEUED(cuLaunchKernel)
HEDDLE_QUEUED(cuMemAllocAsync) HEDDLE_QUEUED(cuMemAllocFromPoolAsync) HEDDLE_QUEUED(cuMemDiscardAndPrefetchBatchAsync)
HEDDLE_QUEUED(cuMemDiscardBatchAsync) HEDDLE_QUEUED(cuMemFreeAsync) HEDDLE_QUEUED(cuMemPrefetchAsync_v2)
HEDDLE_QUEUED(cuMemPrefetchBatchAsync) HEDDLE_QUEUED(cuMemcpy2DAsync_v2) HEDDLE_QUEUED(cuMemcpy3DAsync_v2)
HEDDLE_QUEUED(cuMemcpy3DBatchAsync_v2) HEDDLE_QUEUED(cuMemcpy3DPeerAsync) HEDDLE_QUEUED(cuMemcpyAsync)
HEDDLE_QUEUED(cuMemcpyAtoHAsync_v2) HEDDLE_QUEUED(cuMemcpyBatchAsync_v2) HEDDLE_QUEUED(cuMemcpyDtoDAsync_v2)
HEDDLE_QUEUED(cuMemcpyDtoHAsync_v2) HEDDLE_QUEUED(cuMemcpyHtoAAsync_v2) HEDDLE_QUEUED(cuMemcpyHtoDAsync_v2)
HEDDLE_QUEUED(cuMemcpyPeerAsync) HEDDLE_QUEUED(cuMemsetD16Async) HEDDLE_QUEUED(cuMemsetD2D16Async)
HEDDLE_QUEUED(cuMemsetD2D32Async) HEDDLE_QUEUED(cuMemsetD2D8Async) HEDDLE_QUEUED(cuMemsetD32Async)
HEDDLE_QUEUED(cuMemsetD8Async) HEDDLE_QUEUED(cuStreamAddCallback) HEDDLE_QUEUED(cuStreamAttachMemAsync)
HEDDLE_QUEUED(cuStreamBatchMemOp_v2) HEDDLE_QUEUED(cuStreamBeginCaptureToGraph) HEDDLE_QUEUED(cuStreamBeginCapture_v2)
HEDDLE_QUEUED(cuStreamCopyAttributes) HEDDLE_QUEUED(cuStreamEndCapture) HEDDLE_QUEUED(cuStreamGetAttribute)
HEDDLE_QUEUED(cuStreamGetCaptureInfo_v3) HEDDLE_QUEUED(cuStreamGetCtx) HEDDLE_QUEUED(cuStreamGetCtx_v2)
HEDDLE_QUEUED(cuStreamGetDevice) HEDDLE_QUEUED(cuStreamGetFlags) HEDDLE_QUEUED(cuStreamGetId)
HEDDLE_QUEUED(cuStreamGetPriority) HEDDLE_QUEUED(cuStreamIsCapturing) HEDDLE_QUEUED(cuStreamQuery)
HEDDLE_QUEUED(cuStreamSetAttribute) HEDDLE_QUEUED(cuStreamSynchronize)
HEDDLE_QUEUED(cuStreamUpdateCaptureDependencies_v2) HEDDLE_QUEUED(cuStreamWaitEvent)
HEDDLE_QUEUED(cuStreamWaitValue32_v2) HEDDLE_QUEUED(cuStreamWaitValue64_v2) HEDDLE_QUEUED(cuStreamWriteValue32_v2)
HEDDLE_QUEUED(cuStreamWriteValue64_v2)

HEDDLE_QUEUED(cuGraphicsMapResources) HEDDLE_QUEUED(cuGraphicsUnmapResources) HEDDLE_QUEUED(cuMemBatchDecompressAsync)
HEDDLE_QUEUED(cuMemMapArrayAsync) HEDDLE_QUEUED(cuSignalExternalSemaphoresAsync)
HEDDLE_QUEUED(cuWaitExternalSemaphoresAsync)
// clang-format on
#undef HEDDLE_PRAGMA
#undef HEDDLE_BLOCKING
#undef HEDDLE_QUEUED
