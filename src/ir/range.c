#include "ir/range.h"

#include "base/bits.h"

enum { MAX_DEPTH = 6, MAX_THREADS = 1024, MAX_GRID_X = INT32_MAX, MAX_GRID_YZ = 65535 };

static uint64_t special_bound(const IrModule *module, IrSpecial special) {
  const uint32_t *size = module->block_size;
  if (special <= IR_THREAD_Z) return (size[0] ? size[special] : MAX_THREADS) - 1;
  if (special == IR_THREAD_RANK) return (size[0] ? size[0] * size[1] * size[2] : MAX_THREADS) - 1;
  if (special >= IR_BLOCK_SIZE_X && special <= IR_BLOCK_SIZE_Z) return MAX_THREADS;
  if (special == IR_BLOCK_X || special == IR_GRID_SIZE_X)
    return (module->small_grid ? MAX_GRID_X / size[0] : MAX_GRID_X) - (special == IR_BLOCK_X);
  return special <= IR_GRID_SIZE_Z ? MAX_GRID_YZ : UINT32_MAX;
}

static uint64_t bound(const IrModule *module, const IrInst *value, unsigned depth) {
  uint64_t top = low_bits(ir_bits(value->type)), result;
  if (value->op == IR_CONST) return value->bits;
  if (value->op == IR_SPECIAL) return special_bound(module, value->mode);
  if (value->op == IR_POPCOUNT || value->op == IR_CLZ) return ir_bits(value->type);
  if (depth == MAX_DEPTH || !ir_has(value, IR_EVALUATES) || ir_is_float(value->args[0]->type)) return top;
  const IrInst *last = value->args[value->arg_count - 1];
  uint64_t b = bound(module, last, depth + 1);
  uint64_t a = value->arg_count == 1 ? b : bound(module, value->args[value->arg_count - 2], depth + 1);
  bool small_shift = last->op == IR_CONST && b < ir_bits(value->type);
  switch (value->op) {
  case IR_ZEXT: return a;
  case IR_SEXT: return a <= low_bits(ir_bits(last->type) - 1) ? a : top;
  case IR_TRUNC: return min_u64(a, top);
  case IR_ADD: return __builtin_add_overflow(a, b, &result) ? top : min_u64(result, top);
  case IR_MUL: return __builtin_mul_overflow(a, b, &result) ? top : min_u64(result, top);
  case IR_SHL: return small_shift && a <= top >> b ? a << b : top;
  case IR_LSHR: return small_shift ? a >> b : a;
  case IR_UDIV: return last->op == IR_CONST && b ? a / b : top;
  case IR_UREM: return last->op == IR_CONST && b ? min_u64(a, b - 1) : a;
  case IR_AND:
  case IR_UMIN: return min_u64(a, b);
  case IR_OR:
  case IR_XOR: return low_bits(bit_length(a | b));
  case IR_UMAX:
  case IR_SELECT: return max_u64(a, b);
  default: return top;
  }
}

uint64_t ir_upper_bound(const IrModule *module, const IrInst *value) { return bound(module, value, 0); }

bool ir_is_nonnegative(const IrModule *module, const IrInst *value) {
  return ir_upper_bound(module, value) <= low_bits(ir_bits(value->type) - 1);
}
