#include "ir/device_calls.h"

const DeviceCallShape device_call_shapes[DEVICE_CALL_COUNT] = {
#define X(NAME, symbol, operands, result) {symbol, operands, result},
    DEVICE_CALLS(X)
#undef X
};
