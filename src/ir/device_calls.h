// The functions of the device-side runtime: kernels call them, and the device provides them.
#pragma once
#include "ir/ir.h"

// X(NAME, "stem of its symbols", "the bytes of each word of its parameters > those of its result")
#define DEVICE_CALLS(X)                                                                                                \
  X(GET_BUFFER, "GetParameterBuffer", "88>8")                                                                          \
  X(GET_BUFFER_FOR_LAUNCH, "GetParameterBufferV2", "84444444>8")                                                       \
  X(LAUNCH, "LaunchDevice", "8844444448>4")                                                                            \
  X(LAUNCH_BUFFER, "LaunchDeviceV2", "88>4")                                                                           \
  X(STREAM_CREATE, "StreamCreateWithFlags", "84>4")                                                                    \
  X(STREAM_DESTROY, "StreamDestroy", "8>4")                                                                            \
  X(STREAM_WAIT, "StreamWaitEvent", "884>4")                                                                           \
  X(EVENT_CREATE, "EventCreateWithFlags", "84>4")                                                                      \
  X(EVENT_DESTROY, "EventDestroy", "8>4")                                                                              \
  X(EVENT_RECORD, "EventRecord", "88>4")                                                                               \
  X(EVENT_RECORD_WITH_FLAGS, "EventRecordWithFlags", "884>4")                                                          \
  X(MALLOC, "Malloc", "88>4")                                                                                          \
  X(ALIGNED_MALLOC, "_syscall_aligned_malloc", "88>8")                                                                 \
  X(FREE, "Free", "8>4")                                                                                               \
  X(COPY, "MemcpyAsync", "88848>4")                                                                                    \
  X(COPY_2D, "Memcpy2DAsync", "88888848>4")                                                                            \
  X(COPY_3D, "Memcpy3DAsync", "88>4")                                                                                  \
  X(FILL, "MemsetAsync", "8488>4")                                                                                     \
  X(FILL_2D, "Memset2DAsync", "884888>4")                                                                              \
  X(FILL_3D, "Memset3DAsync", "888848888>4")                                                                           \
  X(GET_LAST_ERROR, "GetLastError", ">4")                                                                              \
  X(PEEK_AT_LAST_ERROR, "PeekAtLastError", ">4")                                                                       \
  X(ERROR_NAME, "GetErrorName", "4>8")                                                                                 \
  X(ERROR_STRING, "GetErrorString", "4>8")                                                                             \
  X(DEVICE, "GetDevice", "8>4")                                                                                        \
  X(DEVICE_COUNT, "GetDeviceCount", "8>4")                                                                             \
  X(ATTRIBUTE, "DeviceGetAttribute", "844>4")                                                                          \
  X(LIMIT, "DeviceGetLimit", "84>4")                                                                                   \
  X(CACHE_CONFIG, "DeviceGetCacheConfig", "8>4")                                                                       \
  X(SHARED_CONFIG, "DeviceGetSharedMemConfig", "8>4")                                                                  \
  X(VERSION, "RuntimeGetVersion", "8>4")                                                                               \
  X(KERNEL_ATTRIBUTES, "FuncGetAttributes", "88>4")                                                                    \
  X(OCCUPANCY, "OccupancyMaxActiveBlocksPerMultiprocessor", "8848>4")                                                  \
  X(OCCUPANCY_WITH_FLAGS, "OccupancyMaxActiveBlocksPerMultiprocessorWithFlags", "88484>4")                             \
  X(SET_CONDITION, "GraphSetConditional", "84>")

typedef enum DeviceCall {
#define X(NAME, stem, words) DEVICE_CALL_##NAME,
  DEVICE_CALLS(X)
#undef X
      DEVICE_CALL_COUNT
} DeviceCall;

enum { DEVICE_CALL_MAX_OPERANDS = 12 };

typedef struct DeviceCallShape {
  const char *stem, *words;
} DeviceCallShape;

extern const DeviceCallShape device_call_shapes[DEVICE_CALL_COUNT];

// A call's symbols are a prefix such as "__cudaCDP2" or, as before CUDA 12, "cuda", then its stem, and perhaps "_ptsz".
bool device_call_named(const char *symbol, DeviceCall *call);
