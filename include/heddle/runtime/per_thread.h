// The runtime's calls that have a twin whose default stream is the thread's own, whether or not Heddle has them yet.
// Include <cuda_runtime_api.h>, not this. Only the symbols are renamed, so overloads and messages keep the names that a
// program wrote.
#pragma once

#define HEDDLE_PRAGMA(text) _Pragma(#text)
#define HEDDLE_BLOCKING(name) HEDDLE_PRAGMA(redefine_extname name name##_ptds)
#define HEDDLE_QUEUED(name) HEDDLE_PRAGMA(redefine_extname name name##_ptsz)
// clang-format off
HEDDLE_BLOCKING(cudaMemcpy) HEDDLE_BLOCKING(cudaMemcpy2D) HEDDLE_BLOCKING(cudaMemcpy2DArrayToArray)
HEDDLE_BLOCKING(cudaMemcpy2DFromArray) HEDDLE_BLOCKING(cudaMemcpy2DToArray) HEDDLE_BLOCKING(cudaMemcpy3D)
HEDDLE_BLOCKING(cudaMemcpy3DPeer) HEDDLE_BLOCKING(cudaMemcpyArrayToArray) HEDDLE_BLOCKING(cudaMemcpyFromArray)
HEDDLE_BLOCKING(cudaMemcpyFromSymbol) HEDDLE_BLOCKING(cudaMemcpyToArray) HEDDLE_BLOCKING(cudaMemcpyToSymbol)
HEDDLE_BLOCKING(cudaMemset) HEDDLE_BLOCKING(cudaMemset2D) HEDDLE_BLOCKING(cudaMemset3D)

HEDDLE_QUEUED(cudaEventRecord) HEDDLE_QUEUED(cudaEventRecordWithFlags) HEDDLE_QUEUED(cudaFreeAsync)
HEDDLE_QUEUED(cudaGetDriverEntryPoint) HEDDLE_QUEUED(cudaGetDriverEntryPointByVersion)
HEDDLE_QUEUED(cudaGraphInstantiateWithParams) HEDDLE_QUEUED(cudaGraphLaunch) HEDDLE_QUEUED(cudaGraphUpload)
HEDDLE_QUEUED(cudaLaunchCooperativeKernel) HEDDLE_QUEUED(cudaLaunchHostFunc) HEDDLE_QUEUED(cudaLaunchKernel)
HEDDLE_QUEUED(cudaLaunchKernelExC) HEDDLE_QUEUED(cudaMallocAsync) HEDDLE_QUEUED(cudaMallocFromPoolAsync)
HEDDLE_QUEUED(cudaMemDiscardAndPrefetchBatchAsync) HEDDLE_QUEUED(cudaMemDiscardBatchAsync)
HEDDLE_QUEUED(cudaMemPrefetchAsync) HEDDLE_QUEUED(cudaMemPrefetchBatchAsync) HEDDLE_QUEUED(cudaMemcpy2DAsync)
HEDDLE_QUEUED(cudaMemcpy2DFromArrayAsync) HEDDLE_QUEUED(cudaMemcpy2DToArrayAsync) HEDDLE_QUEUED(cudaMemcpy3DAsync)
HEDDLE_QUEUED(cudaMemcpy3DBatchAsync) HEDDLE_QUEUED(cudaMemcpy3DPeerAsync) HEDDLE_QUEUED(cudaMemcpyAsync)
HEDDLE_QUEUED(cudaMemcpyBatchAsync) HEDDLE_QUEUED(cudaMemcpyFromArrayAsync) HEDDLE_QUEUED(cudaMemcpyFromSymbolAsync)
HEDDLE_QUEUED(cudaMemcpyToArrayAsync) HEDDLE_QUEUED(cudaMemcpyToSymbolAsync) HEDDLE_QUEUED(cudaMemset2DAsync)
HEDDLE_QUEUED(cudaMemset3DAsync) HEDDLE_QUEUED(cudaMemsetAsync) HEDDLE_QUEUED(cudaSignalExternalSemaphoresAsync)
HEDDLE_QUEUED(cudaStreamAddCallback) HEDDLE_QUEUED(cudaStreamAttachMemAsync) HEDDLE_QUEUED(cudaStreamBeginCapture)
HEDDLE_QUEUED(cudaStreamBeginCaptureToGraph) HEDDLE_QUEUED(cudaStreamCopyAttributes) HEDDLE_QUEUED(cudaStreamEndCapture)
HEDDLE_QUEUED(cudaStreamGetAttribute) HEDDLE_QUEUED(cudaStreamGetCaptureInfo) HEDDLE_QUEUED(cudaStreamGetDevice)
HEDDLE_QUEUED(cudaStreamGetFlags) HEDDLE_QUEUED(cudaStreamGetId) HEDDLE_QUEUED(cudaStreamGetPriority)
HEDDLE_QUEUED(cudaStreamIsCapturing) HEDDLE_QUEUED(cudaStreamQuery) HEDDLE_QUEUED(cudaStreamSetAttribute)
HEDDLE_QUEUED(cudaStreamSynchronize) HEDDLE_QUEUED(cudaStreamUpdateCaptureDependencies)
HEDDLE_QUEUED(cudaStreamWaitEvent) HEDDLE_QUEUED(cudaWaitExternalSemaphoresAsync)
// clang-format on
#undef HEDDLE_PRAGMA
#undef HEDDLE_BLOCKING
#undef HEDDLE_QUEUED
