// The device's model as attributes, and as each major version's cudaDeviceProp.
#include <stdio.h>
#include <string.h>

#include "api/devices.h"
#include "cuda.h"
#include "device/memory.h"

typedef struct Attributes {
  int of[CU_DEVICE_ATTRIBUTE_MAX]; // The runtime's are among the driver's.
} Attributes;

// Features that Heddle lacks are zero, even if the model has them.
static Attributes describe(int ordinal) {
  const DeviceModel *model = &device.model;
  return (Attributes){{
      [cudaDevAttrComputeCapabilityMajor] = model->capability / 10,
      [cudaDevAttrComputeCapabilityMinor] = model->capability % 10,
      [cudaDevAttrMultiProcessorCount] = model->multiprocessors,
      [cudaDevAttrClockRate] = model->clock_kilohertz,
      [cudaDevAttrWarpSize] = WARP_SIZE,
      [cudaDevAttrMaxGridDimX] = model->max_grid_size[0],
      [cudaDevAttrMaxGridDimY] = model->max_grid_size[1],
      [cudaDevAttrMaxGridDimZ] = model->max_grid_size[2],
      [cudaDevAttrMaxBlockDimX] = model->max_block_size[0],
      [cudaDevAttrMaxBlockDimY] = model->max_block_size[1],
      [cudaDevAttrMaxBlockDimZ] = model->max_block_size[2],
      [cudaDevAttrMaxThreadsPerBlock] = model->threads_per_block,
      [cudaDevAttrMaxThreadsPerMultiProcessor] = model->threads_per_multiprocessor,
      [cudaDevAttrMaxBlocksPerMultiprocessor] = model->blocks_per_multiprocessor,
      [cudaDevAttrMaxRegistersPerBlock] = model->registers_per_block,
      [cudaDevAttrMaxRegistersPerMultiprocessor] = model->registers_per_multiprocessor,
      [cudaDevAttrMaxSharedMemoryPerBlock] = model->shared_bytes_per_block,
      [cudaDevAttrMaxSharedMemoryPerBlockOptin] = model->shared_bytes_per_block_optin,
      [cudaDevAttrMaxSharedMemoryPerMultiprocessor] = model->shared_bytes_per_multiprocessor,
      [cudaDevAttrReservedSharedMemoryPerBlock] = model->reserved_shared_bytes,
      [cudaDevAttrTotalConstantMemory] = model->constant_bytes,
      [cudaDevAttrL2CacheSize] = model->l2_cache_bytes,
      [cudaDevAttrMemoryClockRate] = model->memory_kilohertz,
      [cudaDevAttrGlobalMemoryBusWidth] = model->memory_bus_bits,
      [cudaDevAttrMaxPitch] = MEMORY_MAX_PITCH,
      [cudaDevAttrTextureAlignment] = MEMORY_ALIGNMENT,
      [cudaDevAttrSurfaceAlignment] = MEMORY_ALIGNMENT,
      [cudaDevAttrTexturePitchAlignment] = 32,
      [cudaDevAttrComputeMode] = cudaComputeModeDefault,
      [cudaDevAttrSingleToDoublePrecisionPerfRatio] = model->single_to_double_ratio,
      [cudaDevAttrPciBusId] = identity_pci_bus(device.numbers[ordinal]),
      [cudaDevAttrMultiGpuBoardGroupID] = device.numbers[ordinal],
      [cudaDevAttrMaxPersistingL2CacheSize] = model_persisting_l2_bytes(model),
      [cudaDevAttrMaxAccessPolicyWindowSize] = model_persisting_l2_bytes(model) ? (128 << 20) - PAGE_BYTES : 0,
      [cudaDevAttrAsyncEngineCount] = 2,
      [cudaDevAttrGpuOverlap] = 1,
      [cudaDevAttrConcurrentKernels] = 1,
      [cudaDevAttrStreamPrioritiesSupported] = 1,
      [cudaDevAttrGlobalL1CacheSupported] = 1,
      [cudaDevAttrLocalL1CacheSupported] = 1,
      [cudaDevAttrUnifiedAddressing] = 1,
      [cudaDevAttrManagedMemory] = 1,
      [cudaDevAttrConcurrentManagedAccess] = 1,
      [cudaDevAttrCanMapHostMemory] = 1,
      [cudaDevAttrHostRegisterSupported] = 1,
      [cudaDevAttrHostRegisterReadOnlySupported] = 1,
      [cudaDevAttrCanUseHostPointerForRegisteredMem] = 1,
      [cudaDevAttrHostNativeAtomicSupported] = 1,
      [cudaDevAttrMemSyncDomainCount] = 1,
      [cudaDevAttrNumaId] = -1,
      [cudaDevAttrHostNumaId] = 0, // The host counts as one node.
      [cudaDevAttrCooperativeLaunch] = 1,
      [cudaDevAttrMemoryPoolsSupported] = 1,
      [cudaDevAttrHostMemoryPoolsSupported] = 1,
      [cudaDevAttrHostNumaMemoryPoolsSupported] = 1,
      [cudaDevAttrMemoryPoolSupportedHandleTypes] = 1,                               // POSIX file descriptors.
      [CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED] = model->capability >= 80, // A hint that changes no result.
      [CU_DEVICE_ATTRIBUTE_HOST_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED] = 1,
      [CU_DEVICE_ATTRIBUTE_HOST_NUMA_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED] = 1,
      [cudaDevAttrIpcEventSupport] = 1,
      [CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED] = 1,
      [CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED] = 1,
      [CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_MEM_OPS_V1] = 1,
      [CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS_V1] = 1,
      [CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR_V1] = 1,
      [CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS] = 1,
      [CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR] = 1,
      [CU_DEVICE_ATTRIBUTE_CAN_TEX2D_GATHER] = 1,
      // Each line goes on to the height, then to the depth, the layers or the pitch.
      // clang-format off
      [cudaDevAttrMaxTexture1DWidth] = 131072,
      [cudaDevAttrMaxTexture1DLinearWidth] = 1 << 28,
      [cudaDevAttrMaxTexture1DMipmappedWidth] = 32768,
      [cudaDevAttrMaxTexture1DLayeredWidth] = 32768, 2048,
      [cudaDevAttrMaxTexture2DWidth] = 131072, 65536,
      [cudaDevAttrMaxTexture2DLinearWidth] = 131072, 65000, 2097120,
      [cudaDevAttrMaxTexture2DMipmappedWidth] = 32768, 32768,
      [cudaDevAttrMaxTexture2DLayeredWidth] = 32768, 32768, 2048,
      [cudaDevAttrMaxTexture2DGatherWidth] = 32768, 32768,
      [cudaDevAttrMaxTexture3DWidth] = 16384, 16384, 16384,
      [cudaDevAttrMaxTexture3DWidthAlt] = 8192, 8192, 32768,
      [cudaDevAttrMaxTextureCubemapWidth] = 32768,
      [cudaDevAttrMaxTextureCubemapLayeredWidth] = 32768, 2046,
      [cudaDevAttrMaxSurface1DWidth] = 32768,
      [cudaDevAttrMaxSurface1DLayeredWidth] = 32768, 2048,
      [cudaDevAttrMaxSurface2DWidth] = 131072, 65536,
      [cudaDevAttrMaxSurface2DLayeredWidth] = 32768, 32768, 2048,
      [cudaDevAttrMaxSurface3DWidth] = 16384, 16384, 16384,
      [cudaDevAttrMaxSurfaceCubemapWidth] = 32768,
      [cudaDevAttrMaxSurfaceCubemapLayeredWidth] = 32768, 2046,
      // clang-format on
  }};
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int ordinal) {
  TRY(api_check_device(ordinal));
  REQUIRE_VALID(value && attribute > 0 && (unsigned)attribute < CU_DEVICE_ATTRIBUTE_MAX);
  *value = describe(ordinal).of[attribute];
  return cudaSuccess;
}

// It counts texels, whatever their format.
cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width, const struct cudaChannelFormatDesc *format,
                                                 int ordinal) {
  TRY(api_check_device(ordinal));
  REQUIRE_VALID(width && format);
  *width = describe(ordinal).of[cudaDevAttrMaxTexture1DLinearWidth];
  return cudaSuccess;
}

// CUDA 12's layout. CUDA 11's is the same, and ends before `hostRegisterSupported`.
typedef struct OldProperties {
  char name[256];
  cudaUUID_t uuid;
  char luid[8];
  unsigned luidDeviceNodeMask;
  size_t totalGlobalMem;
#define HEDDLE_PROPERTY(type, field, attribute) type field;
#define HEDDLE_PROPERTIES(field, count, attribute) int field[count];
#define HEDDLE_OLD_PROPERTY HEDDLE_PROPERTY
#define HEDDLE_NEW_PROPERTY(type, field, attribute)
#include "heddle/properties.h"
  int reserved[63];
} OldProperties;

_Static_assert(sizeof(OldProperties) == 1032 && offsetof(OldProperties, hostRegisterSupported) == 728,
               "the sizes of cudaDeviceProp in CUDA 12 and 11");

#define COPY_ONE(type, field, attribute) properties->field = attributes.of[cudaDevAttr##attribute];
#define COPY_ARRAY(field, count, attribute)                                                                            \
  memcpy(properties->field, &attributes.of[cudaDevAttr##attribute], sizeof properties->field);

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int ordinal) {
  TRY(api_check_device(ordinal));
  REQUIRE_VALID(properties);
  Attributes attributes = describe(ordinal);
  *properties = (struct cudaDeviceProp){.totalGlobalMem = device.model.memory_bytes};
  memcpy(&properties->uuid, identity_uuid(device.numbers[ordinal]).bytes, sizeof properties->uuid);
  snprintf(properties->name, sizeof properties->name, "%s", device.model.name);
#define HEDDLE_PROPERTY COPY_ONE
#define HEDDLE_PROPERTIES COPY_ARRAY
#define HEDDLE_OLD_PROPERTY COPY_ONE
#define HEDDLE_NEW_PROPERTY COPY_ONE
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include "heddle/properties.h"
#pragma GCC diagnostic pop
  return cudaSuccess;
}

static cudaError_t get_old_properties(void *result, size_t size, int ordinal) {
  struct cudaDeviceProp current;
  TRY(cudaGetDeviceProperties(&current, ordinal));
  REQUIRE_VALID(result);
  Attributes attributes = describe(ordinal);
  OldProperties *properties = &(OldProperties){0};
  memcpy(properties, &current, offsetof(OldProperties, sharedMemPerBlock));
#define HEDDLE_PROPERTY COPY_ONE
#define HEDDLE_PROPERTIES COPY_ARRAY
#define HEDDLE_OLD_PROPERTY COPY_ONE
#define HEDDLE_NEW_PROPERTY(type, field, attribute)
#include "heddle/properties.h"
  memcpy(result, properties, size);
  return cudaSuccess;
}

EXPORT cudaError_t cudaGetDeviceProperties_v2(void *properties, int ordinal) {
  return get_old_properties(properties, sizeof(OldProperties), ordinal);
}

EXPORT cudaError_t cudaGetDeviceProperties_until12(void *properties, int ordinal) {
  return get_old_properties(properties, offsetof(OldProperties, hostRegisterSupported), ordinal);
}
