// What the driver API can ask about devices. A CUdevice is an ordinal.
#include "api/devices.h"

#include <stdio.h>
#include <string.h>

#include "api/driver.h"

static CUresult check_question(const void *result, CUdevice ordinal) {
  DRIVER_AFTER_INIT;
  REQUIRE_VALID(result);
  return api_check_device(ordinal);
}

CUresult cuDriverGetVersion(int *version) {
  DRIVER_ALWAYS;
  return cudaDriverGetVersion(version);
}

CUresult cuDeviceGetCount(int *count) {
  DRIVER_AFTER_INIT;
  return cudaGetDeviceCount(count);
}

CUresult cuDeviceGet(CUdevice *found, int ordinal) {
  TRY(check_question(found, ordinal));
  *found = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice ordinal) {
  TRY(check_question(size > 0 ? name : NULL, ordinal));
  snprintf(name, size, "%s", device.model.name);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice ordinal) {
  TRY(check_question(uuid, ordinal));
  memcpy(uuid, identity_uuid(device.numbers[ordinal]).bytes, sizeof *uuid);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice ordinal) {
  TRY(check_question(bytes, ordinal));
  *bytes = device.model.memory_bytes;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice ordinal) {
  DRIVER_AFTER_INIT;
  return cudaDeviceGetAttribute(value, attribute, ordinal);
}

CUresult cuDeviceGetProperties(CUdevprop *properties, CUdevice ordinal) {
  struct cudaDeviceProp all;
  TRY(check_question(properties, ordinal));
  TRY(cudaGetDeviceProperties(&all, ordinal));
  *properties = (CUdevprop){.maxThreadsPerBlock = all.maxThreadsPerBlock,
                            .sharedMemPerBlock = (int)all.sharedMemPerBlock,
                            .totalConstantMemory = (int)all.totalConstMem,
                            .SIMDWidth = all.warpSize,
                            .memPitch = (int)all.memPitch,
                            .regsPerBlock = all.regsPerBlock,
                            .clockRate = (int)device.model.clock_kilohertz,
                            .textureAlign = (int)all.textureAlignment};
  memcpy(properties->maxThreadsDim, all.maxThreadsDim, sizeof all.maxThreadsDim);
  memcpy(properties->maxGridSize, all.maxGridSize, sizeof all.maxGridSize);
  return CUDA_SUCCESS;
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice ordinal) {
  TRY(cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, ordinal));
  return cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, ordinal);
}

// Only MPS can confine a context to some multiprocessors.
CUresult cuDeviceGetExecAffinitySupport(int *supported, CUexecAffinityType type, CUdevice ordinal) {
  TRY(check_question(type < CU_EXEC_AFFINITY_TYPE_MAX ? supported : NULL, ordinal));
  *supported = 0;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *text, int size, CUdevice ordinal) {
  DRIVER_AFTER_INIT;
  return cudaDeviceGetPCIBusId(text, size, ordinal);
}

CUresult cuDeviceGetByPCIBusId(CUdevice *found, const char *text) {
  DRIVER_AFTER_INIT;
  return cudaDeviceGetByPCIBusId(found, text);
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice ordinal, CUdevice peer) {
  DRIVER_AFTER_INIT;
  return cudaDeviceCanAccessPeer(can, ordinal, peer);
}

CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice ordinal, CUdevice peer) {
  DRIVER_AFTER_INIT;
  return cudaDeviceGetP2PAttribute(value, attribute, ordinal, peer);
}

CUresult cuDeviceGetHostAtomicCapabilities(unsigned *capabilities, const CUatomicOperation *operations, unsigned count,
                                           CUdevice ordinal) {
  DRIVER_AFTER_INIT;
  return cudaDeviceGetHostAtomicCapabilities(capabilities, (const void *)operations, count, ordinal);
}

CUresult cuDeviceGetP2PAtomicCapabilities(unsigned *capabilities, const CUatomicOperation *operations, unsigned count,
                                          CUdevice ordinal, CUdevice peer) {
  DRIVER_AFTER_INIT;
  return cudaDeviceGetP2PAtomicCapabilities(capabilities, (const void *)operations, count, ordinal, peer);
}

#undef cuDeviceGetUuid
DRIVER_ALIAS(cuDeviceGetUuid, cuDeviceGetUuid_v2);
