// The functions that compiled code calls.
#include <math.h>
#include <string.h>

#include "base/bits.h"
#include "exec/atomic.h"
#include "exec/interruption.h"
#include "ir/evaluate.h"
#include "native/compiled.h"

void native_evaluate(uint32_t op, uint32_t type, uint32_t operand, uint32_t mode, void *out, const void *a,
                     const void *b, const void *c) {
  ir_evaluator((IrForm){(uint8_t)op, (uint8_t)type, (uint8_t)operand, (uint8_t)mode})(out, a, b, c);
}

void native_builtin(uint32_t builtin, uint64_t form, const Lanes *lanes, uint32_t mask, const Column *operands,
                    Column *results) {
  interruption_poll(lanes->block, lanes->first_thread + trailing_zeros(mask));
  builtins[builtin](&(BuiltinCall){lanes, mask, form, operands, results});
}

void native_clock(Block *block, uint32_t clock, uint64_t *reading) {
  interruption_poll(block, UNKNOWN_THREAD);
  *reading = block->launch->services->clock(block, clock);
}

void native_trap(const Lanes *lanes, uint32_t mask, uint32_t trap) {
  lanes->block->launch->services->fault(lanes->block, (Fault)(FAULT_TRAP + trap),
                                        lanes->first_thread + trailing_zeros(mask));
}

// A constant size makes each of these one instruction, so that no other worker sees half of it.
__attribute__((no_sanitize("address", "undefined"))) static inline void copy_whole(void *to, const void *from,
                                                                                   uint32_t size) {
  switch (size) {
  case 1: __builtin_memcpy(to, from, 1); break;
  case 2: __builtin_memcpy(to, from, 2); break;
  case 4: __builtin_memcpy(to, from, 4); break;
  case 8: __builtin_memcpy(to, from, 8); break;
  default:
    for (uint32_t at = 0; at < size; at += 16) __builtin_memcpy((char *)to + at, (const char *)from + at, 16);
  }
}

// How many bytes at a time follow each other in the host's memory.
static uint32_t piece_size(uint64_t address, uint32_t size) {
  return size > 4 && address - IR_LOCAL_WINDOW < IR_WINDOW_BYTES ? 4 : size;
}

void native_load_generic(const Lanes *lanes, uint32_t mask, uint32_t size, const uint64_t *addresses, uint8_t *data) {
  EACH_LANE (lane, mask)
    for (uint32_t at = 0, piece = piece_size(addresses[lane], size); at < size; at += piece)
      copy_whole(data + (size_t)lane * size + at, lanes_generic(lanes, lane, addresses[lane] + at), piece);
}

void native_store_generic(const Lanes *lanes, uint32_t mask, uint32_t size, const uint64_t *addresses,
                          const uint8_t *data) {
  EACH_LANE (lane, mask)
    for (uint32_t at = 0, piece = piece_size(addresses[lane], size); at < size; at += piece)
      copy_whole(lanes_generic(lanes, lane, addresses[lane] + at), data + (size_t)lane * size + at, piece);
}

// Neighbouring lanes with one address take a single locked instruction between them. Local memory is each
// lane's own, whatever its address.
void native_atomic(const Lanes *lanes, uint32_t mask, uint32_t mode, uint32_t type, const uint64_t *addresses,
                   uint64_t *operands, const uint64_t *desired) {
  while (mask) {
    uint32_t first = trailing_zeros(mask), count = 1;
    uint64_t address = addresses[first], olds[WARP_SIZE];
    bool is_local = address - IR_LOCAL_WINDOW < IR_WINDOW_BYTES;
    AtomicForm form = {(uint8_t)mode, (uint8_t)type, IR_SEQUENTIAL,
                       !is_local && address - IR_SHARED_WINDOW >= IR_WINDOW_BYTES};
    if (is_local) {
      uint64_t wanted = mode == IR_ATOMIC_CAS ? desired[first] : 0;
      *olds = atomic_apply_to_local(lanes, first, (uint32_t)address, form, operands[first], wanted);
    } else {
      while (first + count < WARP_SIZE && mask >> (first + count) & 1 && addresses[first + count] == address) count++;
      atomic_apply(form, lanes_generic(lanes, first, address), count, operands + first, desired + first, olds);
    }
    memcpy(operands + first, olds, count * sizeof *olds);
    mask &= (uint32_t)~low_bits(first + count);
  }
}

void native_go(Warp *warp, Frame *frame, uint32_t point, uint32_t mask) { warp_go(warp, (Group){frame, point, mask}); }
void native_step_aside(Warp *warp, Frame *frame, uint32_t point, uint32_t mask) {
  warp_step_aside(warp, (Group){frame, point, mask});
}
void native_yield(Warp *warp, Frame *frame, uint32_t point, uint32_t mask) {
  interruption_poll(warp->lanes.block, warp->lanes.first_thread + trailing_zeros(mask));
  warp_yield(warp, (Group){frame, point, mask});
}

void native_barrier(Warp *warp, Frame *frame, uint32_t point, uint32_t mask, uint32_t mode) {
  warp_barrier(warp, (Group){frame, point, mask}, mode);
}

void native_collective(Warp *warp, Frame *frame, uint32_t point, uint32_t mask, uint32_t op, uint32_t mode) {
  warp_collective(warp, (Group){frame, point, mask}, op, mode);
}

void native_call(Warp *warp, Frame *frame, uint32_t point, uint32_t mask, const CompiledFunction *callee,
                 Frame **callee_frame) {
  *callee_frame = warp_call(warp, (Group){frame, point, mask}, compiled_layout(callee));
}

uintptr_t native_symbol(const char *name) {
#define SYMBOL(function) {#function, (void (*)(void))(function)}
  static const struct {
    const char *name;
    void (*function)(void);
  } symbols[] = {
      SYMBOL(native_evaluate),
      SYMBOL(native_builtin),
      SYMBOL(native_clock),
      SYMBOL(native_trap),
      SYMBOL(native_load_generic),
      SYMBOL(native_store_generic),
      SYMBOL(native_atomic),
      SYMBOL(native_go),
      SYMBOL(native_yield),
      SYMBOL(native_step_aside),
      SYMBOL(native_barrier),
      SYMBOL(native_collective),
      SYMBOL(native_call),
      SYMBOL(warp_return),
      SYMBOL(warp_exit),
      SYMBOL(memcpy),
      SYMBOL(memmove),
      SYMBOL(memset),
      SYMBOL(fma),
      SYMBOL(fmaf),
      SYMBOL(floor),
      SYMBOL(floorf),
      SYMBOL(ceil),
      SYMBOL(ceilf),
      SYMBOL(trunc),
      SYMBOL(truncf),
      SYMBOL(rint),
      SYMBOL(rintf),
  };
  for (size_t i = 0; i < COUNT_OF(symbols); i++)
    if (!strcmp(symbols[i].name, name)) return (uintptr_t)symbols[i].function;
  return 0;
}
