// The builtins that only ask the device.
#include "builtins/builtins.h"
#include "ir/device_calls.h"

void builtin_malloc(const BuiltinCall *call) {
  Block *block = call->lanes->block;
  EACH_LANE (lane, call->mask)
    call->results->u64[lane] = block->launch->services->allocate(block, call->operands->u64[lane]);
}

void builtin_free(const BuiltinCall *call) {
  Block *block = call->lanes->block;
  EACH_LANE (lane, call->mask) block->launch->services->release(block, call->operands->u64[lane]);
}

void builtin_device_call(const BuiltinCall *call) {
  const Lanes *lanes = call->lanes;
  const char *words = device_call_shapes[call->form].words;
  EACH_LANE (lane, call->mask) {
    uint64_t operands[DEVICE_CALL_MAX_OPERANDS] = {0};
    unsigned i = 0;
    for (; words[i] != '>'; i++)
      operands[i] = words[i] == '8' ? call->operands[i].u64[lane] : call->operands[i].u32[lane];
    uint64_t result = lanes->block->launch->services->device_call(lanes, lane, (DeviceCall)call->form, operands);
    if (words[i + 1] == '8') call->results->u64[lane] = result;
    else if (words[i + 1] == '4') call->results->u32[lane] = (uint32_t)result;
  }
}
