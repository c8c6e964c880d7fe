// Loads, stores and atomics: which memory each lane reaches, and in what order.
#include "exec/atomic.h"
#include "interp/values.h"

static void transfer_elements(const Activation *activation, const Detail *detail, Transfer *transfer,
                              const void *addresses, uint64_t offset, uint32_t mask) {
  const IrInst *inst = detail->inst;
  for (unsigned i = 0;; offset += ir_bytes(ir_access_type(inst))) {
    transfer(&activation->warp->lanes, value_at(activation, detail->slots[i]), addresses, offset, mask);
    if (++i == inst->elements) return;
  }
}

// Copies in the largest pieces that `address`, which is one of the two, is aligned for. No piece is divided.
PROGRAM_MEMORY static void copy_indivisibly(uint8_t *to, const uint8_t *from, unsigned size, uint64_t address) {
  unsigned piece = 1U << trailing_zeros(address | size | sizeof(SimdQuadword));
  for (unsigned i = 0; i < size; i += piece) {
    if (piece == sizeof(SimdQuadword)) *(volatile SimdQuadword *)(to + i) = *(const volatile SimdQuadword *)(from + i);
    else WITH_ELEMENT(piece, *(volatile Element *)(to + i) = *(const volatile Element *)(from + i));
  }
}

static void access_global_in_order(const Activation *activation, const Detail *detail, const BitsI64 *addresses,
                                   uint32_t mask) {
  const IrInst *inst = detail->inst;
  unsigned bytes = ir_bytes(ir_access_type(inst)), size = bytes * inst->elements;
  _Alignas(SimdQuadword) uint8_t packed[IR_MAX_ELEMENTS * 8] = {0};
  if (inst->order == IR_SEQUENTIAL) __atomic_thread_fence(__ATOMIC_SEQ_CST);
  else __atomic_thread_fence(__ATOMIC_RELEASE);
  EACH_LANE (lane, mask) {
    uint64_t address = addresses[lane] + (uint64_t)inst->offset;
    if (inst->op == IR_STORE) {
      for (unsigned i = 0; i < inst->elements; i++)
        value_set_lane(packed, bytes, i, value_lane(value_at(activation, detail->slots[i]), bytes, lane));
      copy_indivisibly((uint8_t *)(uintptr_t)address, packed, size, address);
    } else {
      copy_indivisibly(packed, (const uint8_t *)(uintptr_t)address, size, address);
      for (unsigned i = 0; i < inst->elements; i++)
        value_set_lane(value_at(activation, detail->slots[i]), bytes, lane, value_lane(packed, bytes, i));
    }
  }
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

// Order matters only here. No other worker reaches a block's shared or local memory.
static void access_global(const Activation *activation, const Detail *detail, const void *addresses, uint32_t mask) {
  if (detail->inst->order != IR_PLAIN) access_global_in_order(activation, detail, addresses, mask);
  else
    transfer_elements(activation, detail, detail->transfers->global, addresses, (uint64_t)detail->inst->offset, mask);
}

static void access_generic(const Activation *activation, const Detail *detail, const void *addresses) {
  const Transfers *transfers = detail->transfers;
  uint32_t mask = activation->mask, within[WARP_SIZE], shared, local;
  transfers->classify(addresses, (uint64_t)detail->inst->offset, within, &shared, &local);
  if (mask & ~shared & ~local) access_global(activation, detail, addresses, mask & ~shared & ~local);
  if (mask & local) transfer_elements(activation, detail, transfers->local, within, 0, mask & local);
  if (mask & shared)
    transfer_elements(activation, detail, transfers->shared, within, (uintptr_t)activation->warp->lanes.block->shared,
                      mask & shared);
}

void interp_load_or_store(const Activation *activation, const Instruction *instruction, const void *addresses) {
  const Detail *detail = instruction->detail;
  const Block *block = activation->warp->lanes.block;
  uint64_t offset = (uint64_t)detail->inst->offset;
  Transfer *transfer = detail->transfers->shared;
  switch ((IrSpace)detail->inst->space) {
  case IR_SPACE_GENERIC: access_generic(activation, detail, addresses); return;
  case IR_SPACE_GLOBAL:
  case IR_SPACE_CONSTANT: access_global(activation, detail, addresses, activation->mask); return;
  case IR_SPACE_SHARED: offset += (uintptr_t)block->shared; break;
  case IR_SPACE_PARAM: offset += (uintptr_t)block->launch->parameters; break;
  case IR_SPACE_LOCAL:
  case IR_SPACE_CALL_PARAM: transfer = detail->transfers->local; break;
  }
  transfer_elements(activation, detail, transfer, addresses, offset, activation->mask);
}

// Where one lane's atomic lands.
typedef struct Target {
  IrSpace space;    // Global, shared or local.
  uint64_t address; // The host's, unless it is local.
} Target;

static Target target_of(const Activation *activation, const IrInst *inst, const void *addresses, uint32_t lane) {
  uint64_t shared = (uintptr_t)activation->warp->lanes.block->shared, address = (uint64_t)inst->offset;
  if (ir_address_type(inst->space) == IR_I32) {
    address += (uint64_t)sign_extend(value_lane(addresses, 4, lane), 32);
    return ir_is_local(inst->space) ? (Target){IR_SPACE_LOCAL, address} : (Target){IR_SPACE_SHARED, shared + address};
  }
  address += value_lane(addresses, 8, lane);
  if (inst->space == IR_SPACE_GENERIC) {
    if (address - IR_LOCAL_WINDOW < IR_WINDOW_BYTES) return (Target){IR_SPACE_LOCAL, address};
    if (address - IR_SHARED_WINDOW < IR_WINDOW_BYTES)
      return (Target){IR_SPACE_SHARED, shared + address - IR_SHARED_WINDOW};
  }
  return (Target){IR_SPACE_GLOBAL, address};
}

void interp_atomic(const Activation *activation, const Instruction *instruction, const void *addresses) {
  const IrInst *inst = instruction->detail->inst;
  unsigned bytes = ir_bytes(inst->type);
  uint32_t count = 0, lanes[WARP_SIZE];
  Target targets[WARP_SIZE];
  uint64_t operands[WARP_SIZE], desired[WARP_SIZE], olds[WARP_SIZE];
  EACH_LANE (lane, activation->mask) {
    targets[count] = target_of(activation, inst, addresses, lane);
    operands[count] = value_lane(value_at(activation, instruction->b), bytes, lane);
    desired[count] = inst->mode == IR_ATOMIC_CAS ? value_lane(value_at(activation, instruction->c), bytes, lane) : 0;
    lanes[count++] = lane;
  }
  // Neighbours with one target share a single update of memory.
  for (uint32_t first = 0, end = 1; first < count; first = end++) {
    Target target = targets[first];
    AtomicForm form = {inst->mode, (uint8_t)inst->type, inst->order, target.space == IR_SPACE_GLOBAL};
    if (target.space == IR_SPACE_LOCAL) {
      olds[first] = atomic_apply_to_local(&activation->warp->lanes, lanes[first], (uint32_t)target.address, form,
                                          operands[first], desired[first]);
    } else {
      while (end < count && targets[end].address == target.address) end++;
      atomic_apply(form, (void *)(uintptr_t)target.address, end - first, operands + first, desired + first,
                   olds + first);
    }
    for (uint32_t i = first; i < end; i++)
      value_set_lane(value_at(activation, instruction->out), bytes, lanes[i], olds[i]);
  }
}
