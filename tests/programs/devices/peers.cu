// ONE BUILD
// FLAGS: -lcuda
// RUN: --devices 2
// Two devices, and access between them. On a real machine it needs two GPUs.
#include <cuda.h>

#include <thread>

#include "../expect.h"

#define FAILS(call, error) (EXPECT(call, error), EXPECT(cudaGetLastError(), error))

__device__ int own;
__global__ void exchange(int *other) { *other += own; }

static int current() {
  int ordinal;
  CUDA(cudaGetDevice(&ordinal));
  return ordinal;
}

static void identities(int count) {
  cudaDeviceProp properties[2];
  for (int ordinal = 0; ordinal < 2; ordinal++) {
    char bus[16];
    int found;
    CUDA(cudaGetDeviceProperties(&properties[ordinal], ordinal));
    CUDA(cudaDeviceGetPCIBusId(bus, sizeof bus, ordinal));
    EXPECT(strtol(bus + 5, nullptr, 16), properties[ordinal].pciBusID);
    CUDA(cudaDeviceGetByPCIBusId(&found, bus));
    EXPECT(found, ordinal);
  }
  EXPECT(memcmp(&properties[0].uuid, &properties[1].uuid, sizeof(cudaUUID_t)) != 0, true);
  FAILS(cudaSetDevice(count), cudaErrorInvalidDevice);
}

static void each_thread_chooses() {
  CUDA(cudaSetDevice(1));
  std::thread([] { EXPECT(current(), 0); }).join();
  std::thread([] {
    int order[] = {1, 0};
    CUDA(cudaSetValidDevices(order, 2));
    CUDA(cudaFree(nullptr));
    EXPECT(current(), 1);
  }).join();
  EXPECT(current(), 1);
}

static void peers() {
  int *memory[2], value;
  CUDA(cudaDeviceCanAccessPeer(&value, 0, 0));
  EXPECT(value, 0);
  FAILS(cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 1, 1), cudaErrorInvalidDevice);
  CUDA(cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 1));
  if (!value) return;
#if CUDART_VERSION >= 13000
  const cudaAtomicOperation addition = cudaAtomicOperationIntegerAdd;
  unsigned forms;
  FAILS(cudaDeviceGetP2PAtomicCapabilities(&forms, &addition, 1, 0, 0), cudaErrorInvalidDevice);
  CUDA(cudaDeviceGetP2PAtomicCapabilities(&forms, &addition, 1, 0, 1));
  CUDA(cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrNativeAtomicSupported, 0, 1));
  if (value) EXPECT(forms & cudaAtomicCapabilityScalar64, cudaAtomicCapabilityScalar64);
#endif
  for (int ordinal = 0; ordinal < 2; ordinal++) {
    CUDA(cudaSetDevice(ordinal));
    FAILS(cudaDeviceDisablePeerAccess(1 - ordinal), cudaErrorPeerAccessNotEnabled);
    FAILS(cudaDeviceEnablePeerAccess(1 - ordinal, 1), cudaErrorInvalidValue);
    FAILS(cudaDeviceEnablePeerAccess(ordinal, 0), cudaErrorInvalidDevice);
    CUDA(cudaDeviceEnablePeerAccess(1 - ordinal, 0));
    FAILS(cudaDeviceEnablePeerAccess(1 - ordinal, 0), cudaErrorPeerAccessAlreadyEnabled);
    value = 10 + ordinal;
    CUDA(cudaMemcpyToSymbol(own, &value, sizeof value));
    CUDA(cudaMalloc(&memory[ordinal], sizeof(int)));
    CUDA(cudaMemset(memory[ordinal], 0, sizeof(int)));
    CUDA(cudaDeviceSynchronize());
  }
  for (int ordinal = 0; ordinal < 2; ordinal++) {
    CUDA(cudaSetDevice(ordinal));
    exchange<<<1, 1>>>(memory[1 - ordinal]);
    CUDA(cudaDeviceSynchronize());
    CUDA(cudaMemcpy(&value, memory[1 - ordinal], sizeof value, cudaMemcpyDefault));
    EXPECT(value, 10 + ordinal);
  }

  // The driver knows of the same link.
  CUcontext first;
  CUDA(cuDevicePrimaryCtxRetain(&first, 0));
  EXPECT(cuCtxEnablePeerAccess(first, 0), CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
  CUDA(cuCtxDisablePeerAccess(first));
  CUDA(cudaDeviceEnablePeerAccess(0, 0));
  CUDA(cuDevicePrimaryCtxRelease(0));

  // A reset of device 1 spares device 0's memory and variables.
  CUDA(cudaDeviceReset());
  CUDA(cudaSetDevice(0));
  CUDA(cudaMemcpyFromSymbol(&value, own, sizeof value));
  EXPECT(value, 10);
  CUDA(cudaFree(memory[0]));
}

int main() {
  int count;
  CUDA(cudaGetDeviceCount(&count));
  EXPECT(count >= 2, true);
  identities(count);
  each_thread_chooses();
  peers();
  FINISH();
}
