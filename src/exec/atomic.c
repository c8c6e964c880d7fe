#include "exec/atomic.h"

#include "base/bits.h"
#include "exec/lanes.h"
#include "ir/evaluate_scalar.h"

static uint64_t float_sum(AtomicForm form, uint64_t old, uint64_t operand) {
  if (form.type == IR_F64) return bits_of_F64(from_bits_F64(old) + from_bits_F64(operand));
  float a = from_bits_F32((uint32_t)old), b = from_bits_F32((uint32_t)operand);
  return bits_of_F32(form.global ? flush_F32(flush_F32(a) + flush_F32(b)) : a + b);
}

static uint64_t arrive(uint64_t old, uint64_t change) {
  uint64_t sum = old + change, expected = sum & low_bits(IR_MBARRIER_PENDING);
  if ((sum & IR_MBARRIER_AWAITED) != IR_MBARRIER_IDLE) return sum;
  return sum + (expected << IR_MBARRIER_PENDING) + (UINT64_C(1) << IR_MBARRIER_PHASE);
}

// Scaled by 2^-112, an f16 is an f32 with a short fraction, subnormals included. A bf16 is one as it stands.
static float widen(uint32_t half, unsigned dropped) {
  uint32_t magnitude = half & (HALF_SIGN - 1);
  uint32_t special = dropped == F16_DROPPED_BITS && magnitude >= F16_INFINITY ? F32_INFINITY : 0;
  return from_bits_F32((half & HALF_SIGN) << 16 | magnitude << dropped | special);
}

static uint32_t narrow(float value, unsigned dropped) {
  if (value != value) return HALF_NAN;
  uint32_t bits = bits_of_F32(value), magnitude = bits & INT32_MAX;
  magnitude = (magnitude + (1U << (dropped - 1)) - 1 + (magnitude >> dropped & 1)) >> dropped;
  if (dropped == F16_DROPPED_BITS && magnitude > F16_INFINITY) magnitude = F16_INFINITY;
  return (bits >> 16 & HALF_SIGN) | magnitude;
}

// An f32 has more than twice a half's precision, so rounding a sum twice is as good as rounding it once.
static uint64_t combine_halves(AtomicForm form, uint64_t old, uint64_t operand) {
  bool brain = form.mode >= IR_ATOMIC_BF16_ADD;
  unsigned dropped = brain ? BF16_DROPPED_BITS : F16_DROPPED_BITS;
  IrAtomic mode = brain ? form.mode - IR_ATOMIC_BF16_ADD + IR_ATOMIC_F16_ADD : form.mode;
  uint64_t result = 0;
  for (unsigned at = 0; at < ir_bits(form.type); at += 16) {
    float a = widen((uint16_t)(old >> at), dropped), b = widen((uint16_t)(operand >> at), dropped);
    float combined = mode == IR_ATOMIC_F16_ADD ? a + b : mode == IR_ATOMIC_F16_MIN ? fmin_F32(a, b) : fmax_F32(a, b);
    result |= (uint64_t)narrow(combined, dropped) << at;
  }
  return result;
}

uint64_t atomic_result(AtomicForm form, uint64_t old, uint64_t operand, uint64_t desired) {
  unsigned bits = ir_bits(form.type);
  switch ((IrAtomic)form.mode) {
  case IR_ATOMIC_EXCHANGE: return operand;
  case IR_ATOMIC_CAS: return old == operand ? desired : old;
  case IR_ATOMIC_ADD: return (old + operand) & low_bits(bits);
  case IR_ATOMIC_AND: return old & operand;
  case IR_ATOMIC_OR: return old | operand;
  case IR_ATOMIC_XOR: return old ^ operand;
  case IR_ATOMIC_SMIN: return sign_extend(old, bits) < sign_extend(operand, bits) ? old : operand;
  case IR_ATOMIC_SMAX: return sign_extend(old, bits) > sign_extend(operand, bits) ? old : operand;
  case IR_ATOMIC_UMIN: return min_u64(old, operand);
  case IR_ATOMIC_UMAX: return max_u64(old, operand);
  case IR_ATOMIC_INC: return old >= operand ? 0 : old + 1;
  case IR_ATOMIC_DEC: return old == 0 || old > operand ? operand : old - 1;
  case IR_ATOMIC_FADD: return float_sum(form, old, operand);
  case IR_ATOMIC_ARRIVE: return arrive(old, operand);
  default: return combine_halves(form, old, operand);
  }
}

typedef struct Updates {
  uint32_t count;
  const uint64_t *operands, *desired;
} Updates;

static inline uint64_t fold(AtomicForm form, Updates updates, uint64_t value, uint64_t *olds) {
  for (uint32_t i = 0; i < updates.count; i++) {
    olds[i] = value;
    value = atomic_result(form, value, updates.operands[i], form.mode == IR_ATOMIC_CAS ? updates.desired[i] : 0);
  }
  return value;
}

// An update that changes nothing and releases nothing is only a load, so threads that spin on a lock do not
// take its cache line from the holder. The host cannot lock a misaligned value cheaply, and no GPU accepts one.
#define DEFINE_APPLY(T)                                                                                                \
  PROGRAM_MEMORY static void apply_##T(AtomicForm form, void *address, Updates updates, uint64_t *olds) {              \
    Lane##T seen, next;                                                                                                \
    if (!form.global || (uintptr_t)address % sizeof seen) {                                                            \
      program_copy(&seen, address, sizeof seen);                                                                       \
      next = (Lane##T)fold(form, updates, seen, olds);                                                                 \
      program_copy(address, &next, sizeof next);                                                                       \
      return;                                                                                                          \
    }                                                                                                                  \
    seen = __atomic_load_n((Lane##T *)address, __ATOMIC_ACQUIRE);                                                      \
    do next = (Lane##T)fold(form, updates, seen, olds);                                                                \
    while ((next != seen || form.order >= IR_RELEASE) &&                                                               \
           !__atomic_compare_exchange_n((Lane##T *)address, &seen, next, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));   \
  }
DEFINE_APPLY(I8)
DEFINE_APPLY(I16)
DEFINE_APPLY(I32)
DEFINE_APPLY(I64)

void atomic_apply(AtomicForm form, void *address, uint32_t count, const uint64_t *operands, const uint64_t *desired,
                  uint64_t *olds) {
  Updates updates = {count, operands, desired};
  switch (ir_bytes(form.type)) {
  case 1: apply_I8(form, address, updates, olds); break;
  case 2: apply_I16(form, address, updates, olds); break;
  case 4: apply_I32(form, address, updates, olds); break;
  default: apply_I64(form, address, updates, olds); break;
  }
}

// A local value is not contiguous, so it is gathered byte by byte.
uint64_t atomic_apply_to_local(const Lanes *lanes, uint32_t lane, uint32_t address, AtomicForm form, uint64_t operand,
                               uint64_t desired) {
  uint64_t old = 0;
  for (unsigned i = 0; i < ir_bytes(form.type); i++) old |= (uint64_t)*lanes_local(lanes, lane, address + i) << 8 * i;
  uint64_t result = atomic_result(form, old, operand, desired);
  for (unsigned i = 0; i < ir_bytes(form.type); i++)
    *lanes_local(lanes, lane, address + i) = (uint8_t)(result >> 8 * i);
  return old;
}
