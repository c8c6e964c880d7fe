// Accesses that are too wide for the IR's loads, stores and atomics. None reaches local memory.
#include <string.h>

#include "base/simd.h"
#include "builtins/builtins.h"
#include "exec/atomic.h"

enum { TO, FROM, SIZE };
enum { ADDRESS = 0, OPERAND = 1, DESIRED = 3 };

static uint8_t *pointer(const BuiltinCall *call, unsigned operand, uint32_t lane) {
  return lanes_generic(call->lanes, lane, call->operands[operand].u64[lane]);
}

PROGRAM_MEMORY void builtin_bulk_copy(const BuiltinCall *call) {
  EACH_LANE (lane, call->mask)
    memmove(pointer(call, TO, lane), pointer(call, FROM, lane), call->operands[SIZE].u32[lane]);
}

PROGRAM_MEMORY void builtin_bulk_reduce(const BuiltinCall *call) {
  AtomicForm form = {.mode = (uint8_t)call->form, .type = (uint8_t)(call->form >> 8), .order = IR_RELAXED};
  unsigned bytes = ir_bytes(form.type);
  EACH_LANE (lane, call->mask) {
    uint8_t *to = pointer(call, TO, lane), *from = pointer(call, FROM, lane);
    form.global = call->operands[TO].u64[lane] - IR_SHARED_WINDOW >= IR_WINDOW_BYTES;
    for (uint64_t at = 0; at + bytes <= call->operands[SIZE].u32[lane]; at += bytes) {
      uint64_t operand = 0, old;
      program_copy(&operand, from + at, bytes);
      atomic_apply(form, to + at, 1, &operand, NULL, &old);
    }
  }
}

__extension__ typedef unsigned __int128 Wide;

static Wide wide_operand(const BuiltinCall *call, unsigned low, uint32_t lane) {
  return (Wide)call->operands[low + 1].u64[lane] << 64 | call->operands[low].u64[lane];
}

// The newer builtins would call libatomic.
SIMD_SWAPS_QUADWORDS PROGRAM_MEMORY static Wide compare_and_swap(void *address, Wide expected, Wide desired) {
  return __sync_val_compare_and_swap((Wide *)address, expected, desired);
}

void builtin_wide_atomic(const BuiltinCall *call) {
  bool exchanges = call->form == IR_ATOMIC_EXCHANGE;
  EACH_LANE (lane, call->mask) {
    Wide old = wide_operand(call, OPERAND, lane), desired = exchanges ? old : wide_operand(call, DESIRED, lane);
    Wide expected;
    do old = compare_and_swap(pointer(call, ADDRESS, lane), expected = old, desired);
    while (exchanges && old != expected);
    call->results[0].u64[lane] = (uint64_t)old;
    call->results[1].u64[lane] = (uint64_t)(old >> 64);
  }
}
