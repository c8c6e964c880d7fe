// Guesses about accesses, for choices that cost only time if they are wrong.
#include "ir/flow.h"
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

static bool depends_on_grid(const IrInst *value, unsigned depth) {
  if (value->op == IR_SPECIAL) return value->mode >= IR_GRID_SIZE_X && value->mode <= IR_GRID_SIZE_Z;
  for (uint32_t i = 0; ir_has(value, IR_EVALUATES) && depth < MAX_DEPTH / 2 && i < value->arg_count; i++)
    if (depends_on_grid(value->args[i], depth + 1)) return true;
  return false;
}

static bool steps_by_grid(const IrInst *value, const IrLoop *loop, unsigned depth) {
  if (!value->block || !ir_loop_contains(loop, value->block) || depth == MAX_DEPTH) return false;
  if (value->op == IR_PHI && value->block == loop->header) {
    const IrInst *next = value->args[value->block->predecessors.at[0] != loop->last];
    return next->op == IR_ADD && (depends_on_grid(next->args[0], 0) || depends_on_grid(next->args[1], 0));
  }
  for (uint32_t i = 0; ir_has(value, IR_EVALUATES) && i < value->arg_count; i++)
    if (steps_by_grid(value->args[i], loop, depth + 1)) return true;
  return false;
}

bool strides_over_grid(const IrInst *access) {
  return access->block->loop && steps_by_grid(access->args[0], access->block->loop, 0);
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
