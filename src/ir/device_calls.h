// The functions of the device-side runtime: kernels call them, and the device provides them.
#pragma once
#include "ir/ir.h"

// X(NAME, "symbol", "the bytes of each word of its parameters", result type)
#define DEVICE_CALLS(X)                                                                                                \
  X(GET_PARAMETER_BUFFER, "__cudaCDP2GetParameterBufferV2", "84444444", IR_I64)                                        \
  X(LAUNCH, "__cudaCDP2LaunchDeviceV2", "88", IR_I32)

typedef enum DeviceCall {
#define X(NAME, symbol, operands, result) DEVICE_CALL_##NAME,
  DEVICE_CALLS(X)
#undef X
      DEVICE_CALL_COUNT
} DeviceCall;

enum { DEVICE_CALL_MAX_OPERANDS = 12 };

typedef struct DeviceCallShape {
  const char *symbol, *operands;
  IrType result;
} DeviceCallShape;

extern const DeviceCallShape device_call_shapes[DEVICE_CALL_COUNT];
