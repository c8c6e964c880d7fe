// Patterns of addresses that the shapes do not capture.
#include "jit/plan/plan.h"

enum { MAX_DEPTH = 8 };

static bool follows_lanes(const FunctionPlan *function, const IrInst *value, unsigned depth) {
  if (value->op == IR_CONST || depth == MAX_DEPTH) return false;
  const Shape *shape = function->shapes[value->id];
  if (shape->kind == SHAPE_RUNS) return !shape_steady_run(shape);
  switch (value->op) {
  case IR_MUL:
  case IR_SHL:
    if (value->args[1]->op != IR_CONST) return false;
    break;
  case IR_UREM:
  case IR_SREM:
  case IR_PHI:
  case IR_ADD:
  case IR_SUB:
  case IR_AND:
  case IR_OR:
  case IR_XOR:
  case IR_SMIN:
  case IR_SMAX:
  case IR_UMIN:
  case IR_UMAX:
  case IR_SELECT:
  case IR_ZEXT:
  case IR_SEXT:
  case IR_TRUNC: break;
  default: return false;
  }
  for (uint32_t i = value->op == IR_SELECT; i < value->arg_count && i < 3; i++)
    if (follows_lanes(function, value->args[i], depth + 1)) return true;
  return false;
}

bool may_be_contiguous(const FunctionPlan *function, const IrInst *access) {
  return follows_lanes(function, access->args[0], 0);
}

// Whether the lanes are one aligned group of consecutive numbers.
static bool counts_lanes(const Shape *shape) {
  if (shape->kind != SHAPE_RUNS || shape->run != shape->width || shape->wrap_count ||
      shape->alignment < trailing_zeros(shape->width))
    return false;
  for (unsigned lane = 0; lane < shape->width; lane++)
    if (shape->offsets[lane] != (shape->offsets[0] & -(uint64_t)shape->width) + lane) return false;
  return true;
}

bool is_butterfly(const FunctionPlan *function, const IrInst *access) {
  const Region *region = function->region_of[access->block->id];
  const IrInst *value = access->args[0];
  unsigned shift = 0;
  for (bool widened = false;
       value->block && function->region_of[value->block->id] == region && ir_has(value, IR_EVALUATES);) {
    const IrInst *a = value->args[0], *b = value->args[value->arg_count - 1];
    bool a_is_uniform = shape_is_uniform(shape_in(function, region, a)),
         has_uniform = a_is_uniform || shape_is_uniform(shape_in(function, region, b));
    if (value->op == IR_XOR)
      return has_uniform && shift == 2 && counts_lanes(shape_in(function, region, a_is_uniform ? b : a));
    if (widened) return false; // Anything else may wrap before it is widened.
    if (value->op == IR_SHL && b->op == IR_CONST && b->bits <= 2) shift += (unsigned)b->bits;
    else if (value->op == IR_SEXT || value->op == IR_ZEXT) widened = true;
    else if (value->op != IR_ADD || !has_uniform) return false;
    value = a_is_uniform ? b : a;
  }
  return false;
}

// How far the value moves from one block to the next along x. Fails unless that is a constant.
static bool find_block_step(const IrInst *value, unsigned depth, int64_t *step) {
  int64_t steps[3] = {0};
  *step = value->op == IR_SPECIAL && value->mode == IR_BLOCK_X;
  if (!ir_has(value, IR_EVALUATES) || depth == 2 * MAX_DEPTH) return value->op != IR_PHI;
  for (uint32_t i = 0; i < value->arg_count; i++)
    if (!find_block_step(value->args[i], depth + (value->args[value->arg_count - 1]->op == IR_CONST ? 1 : 2),
                         &steps[i]))
      return false;
  uint64_t factor = value->args[value->arg_count - 1]->bits;
  switch (value->op) {
  case IR_SUB: *step = steps[0] - steps[1]; return true;
  case IR_MUL:
  case IR_SHL:
    if (value->args[1]->op != IR_CONST || factor > (value->op == IR_SHL ? 10 : 1024)) return !steps[0] && !steps[1];
    *step = steps[0] * (int64_t)(value->op == IR_SHL ? UINT64_C(1) << factor : factor);
    return *step < INT32_MAX && *step > INT32_MIN;
  default: *step = steps[0] + steps[1]; return true; // Sums, extensions and clamps.
  }
}

int64_t step_between_blocks(const IrInst *access) {
  int64_t step;
  return find_block_step(access->args[0], 0, &step) ? step : 0;
}
