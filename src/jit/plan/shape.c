#include "jit/plan/shape.h"

#include <stddef.h>
#include <string.h>

#include "ir/evaluate.h"
#include "ir/range.h"

enum { MAX_WRAP_STEP = 1 << 28 };

static unsigned shortest_run(unsigned width) { return (unsigned)min_u64(width, max_u64(width / MAX_RUNS, 4)); }
static unsigned leader_of(unsigned lane, unsigned run) { return lane & -run; }

bool wrap_matters(const Wrap *wrap, unsigned width, unsigned run) {
  for (unsigned lane = 0; lane < width; lane++)
    if (wrap->steps[lane] != wrap->steps[leader_of(lane, run)]) return true;
  return false;
}

// Whether, within each run, the lanes differ only in their lowest `bits` bits. The alignment must cover those.
static bool differs_only_below(const Shape *shape, unsigned run, unsigned bits) {
  for (unsigned i = 0; i < shape->wrap_count; i++)
    if (wrap_matters(&shape->wraps[i], shape->width, run)) return false;
  for (unsigned lane = 0; lane < shape->width; lane++)
    if ((shape->offsets[lane] ^ shape->offsets[leader_of(lane, run)]) & ~low_bits(bits)) return false;
  return true;
}

static unsigned longest_run(const Shape *shape, unsigned bits) {
  if (shape->kind != SHAPE_RUNS) return 0;
  for (unsigned run = shape->run; run >= shortest_run(shape->width); run /= 2)
    if (differs_only_below(shape, run, bits)) return run;
  return 0;
}

unsigned shape_steady_run(const Shape *shape) { return longest_run(shape, 0); }

// Puts a shape of runs in its one canonical form, with runs of `run` lanes.
static Shape with_run(Shape shape, unsigned run) {
  unsigned kept = 0;
  for (unsigned i = 0; i < shape.wrap_count; i++) {
    Wrap wrap = shape.wraps[i];
    shape.alignment = (uint8_t)min_u64(shape.alignment, 32);
    if (!wrap_matters(&wrap, shape.width, run)) continue;
    for (unsigned lane = shape.width; lane-- > 0;) wrap.steps[lane] -= wrap.steps[leader_of(lane, run)];
    shape.wraps[kept++] = wrap;
  }
  shape.wrap_count = (uint8_t)kept;
  if (shape.alignment >= shape.bits) shape.alignment = FULLY_KNOWN;
  shape.run = (uint8_t)(shape.alignment == FULLY_KNOWN ? shape.width : run);
  for (unsigned lane = shape.width; lane-- > 0;) {
    uint64_t absorbed = shape.offsets[leader_of(lane, run)] & ~low_bits(shape.alignment);
    shape.offsets[lane] = (shape.offsets[lane] - absorbed) & low_bits(shape.bits);
  }
  return shape;
}

static const Shape *intern(ShapeTable *table, const Shape *shape) {
  size_t size =
      shape->kind == SHAPE_RUNS ? offsetof(Shape, wraps) + shape->wrap_count * sizeof(Wrap) : offsetof(Shape, offsets);
  void **slot = map_slot(table->arena, &table->interned, shape, size);
  if (!*slot) *slot = arena_copy(table->arena, shape, sizeof *shape);
  return *slot;
}

static Shape runs(const ShapeTable *table, IrType type, unsigned run, unsigned alignment) {
  return (Shape){.kind = SHAPE_RUNS,
                 .width = (uint8_t)table->width,
                 .bits = (uint8_t)ir_bits(type),
                 .run = (uint8_t)run,
                 .alignment = (uint8_t)min_u64(alignment, FULLY_KNOWN)};
}

const Shape *shape_varying(ShapeTable *table) {
  return intern(table, &(Shape){.kind = SHAPE_VARYING, .width = (uint8_t)table->width});
}

// Returns NULL if the shape is not one to keep.
static const Shape *finish(ShapeTable *table, Shape shape, bool per_block) {
  if (!shape.run) return NULL;
  shape = with_run(shape, shape.run);
  bool uniform = shape_is_uniform(&shape);
  if (uniform ? !table->track_uniform && !shape_is_known(&shape) && table->width > 1 : !table->track_offsets)
    return NULL;
  shape.per_block = uniform && (per_block || shape_is_known(&shape));
  return intern(table, &shape);
}

// The shape of a value that nothing is known of. With a single lane, even that is uniform.
static const Shape *unknown(ShapeTable *table, IrType type) {
  return table->width > 1 ? shape_varying(table) : finish(table, runs(table, type, 1, 0), false);
}

static const Shape *or_unknown(ShapeTable *table, IrType type, const Shape *shape) {
  return shape ? shape : unknown(table, type);
}

const Shape *shape_uniform(ShapeTable *table, IrType type, bool per_block) {
  return or_unknown(table, type, finish(table, runs(table, type, table->width, 0), per_block));
}

const Shape *shape_of_constant(ShapeTable *table, const IrInst *constant) {
  Shape shape = runs(table, constant->type, table->width, FULLY_KNOWN);
  for (unsigned lane = 0; lane < table->width; lane++) shape.offsets[lane] = constant->bits;
  return finish(table, shape, true);
}

const Shape *shape_per_warp(ShapeTable *table, const Shape *shape) {
  if (!shape->per_block) return shape;
  Shape local = *shape;
  local.per_block = false;
  return intern(table, &local);
}

const Shape *shape_with_steps(ShapeTable *table, IrType type, unsigned run, const Shape *model) {
  Shape shape = runs(table, type, run, 0);
  if (model) memcpy(shape.offsets, model->offsets, sizeof shape.offsets);
  return finish(table, shape, false);
}

const Shape *shape_without_wraps(ShapeTable *table, const Shape *shape) {
  Shape exact = *shape;
  exact.wrap_count = 0;
  return finish(table, exact, false);
}

Steps steps_between(const int64_t *steps, unsigned count) {
  Steps range = {steps[0], steps[0]};
  for (unsigned i = 1; i < count; i++)
    range = (Steps){steps[i] < range.least ? steps[i] : range.least, steps[i] > range.most ? steps[i] : range.most};
  return range;
}

Steps shape_steps(const Shape *shape, unsigned leader, unsigned run) {
  int64_t steps[WARP_SIZE] = {0};
  for (unsigned i = 0; i < run; i++) steps[i] = shape_step(shape, leader, leader + i);
  return steps_between(steps, run);
}

uint64_t shape_spread(const Shape *shape, unsigned run) {
  uint64_t spread = 0;
  for (unsigned leader = 0; leader < shape->width; leader += run) {
    Steps steps = shape_steps(shape, leader, run);
    spread = max_u64(spread, (uint64_t)steps.most - (uint64_t)steps.least);
  }
  return spread;
}

// Runs with `run` lanes that are either `a` or `b`, if the two step alike.
static Shape join_runs(IrType type, const Shape *a, const Shape *b, unsigned run) {
  for (; run >= shortest_run(a->width); run /= 2) {
    Shape left = with_run(*a, run), right = with_run(*b, run);
    bool alike =
        left.wrap_count == right.wrap_count && !memcmp(left.wraps, right.wraps, left.wrap_count * sizeof(Wrap));
    unsigned alignment = (unsigned)min_u64(left.alignment, right.alignment);
    for (unsigned lane = 0; lane < a->width; lane++) {
      int64_t step = shape_step(&left, leader_of(lane, run), lane);
      alike &=
          step == shape_step(&right, leader_of(lane, run), lane) && (!step || (type != IR_I1 && !ir_is_float(type)));
      alignment = (unsigned)min_u64(alignment, trailing_zeros(left.offsets[lane] - right.offsets[lane]));
    }
    left.alignment = (uint8_t)alignment;
    left.run = (uint8_t)run;
    if (alike) return left;
  }
  return (Shape){0};
}

const Shape *shape_join(ShapeTable *table, IrType type, const Shape *a, const Shape *b) {
  if (!a || !b || a == b) return a ? a : b;
  if (a->kind != SHAPE_RUNS || b->kind != SHAPE_RUNS) return shape_varying(table);
  Shape joined = join_runs(type, a, b, (unsigned)min_u64(a->run, b->run));
  return or_unknown(table, type, finish(table, joined, a->per_block && b->per_block));
}

// The rules below each give a shape with no runs if they do not apply.

static Shape known_result(const ShapeTable *table, const IrInst *inst, const Shape *const *operands) {
  _Alignas(64) unsigned char lanes[4][WARP_SIZE * sizeof(uint64_t)] = {{0}};
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    size_t size = ir_bytes(inst->args[i]->type);
    for (unsigned lane = 0; lane < table->width; lane++)
      if (size) memcpy(&lanes[i][lane * size], &operands[i]->offsets[lane], size);
      else lanes[i][lane / 8] |= (unsigned char)(operands[i]->offsets[lane] << lane % 8);
  }
  ir_evaluator(ir_form(inst))(lanes[3], lanes[0], lanes[1], lanes[2]);
  Shape result = runs(table, inst->type, table->width, FULLY_KNOWN);
  size_t size = ir_bytes(inst->type);
  for (unsigned lane = 0; lane < table->width; lane++)
    if (size) memcpy(&result.offsets[lane], &lanes[3][lane * size], size);
    else result.offsets[lane] = lanes[3][lane / 8] >> lane % 8 & 1;
  return result;
}

static Shape scaled(Shape shape, uint64_t factor) {
  for (unsigned lane = 0; lane < shape.width; lane++) shape.offsets[lane] *= factor;
  for (unsigned i = 0; i < shape.wrap_count; i++) shape.wraps[i].scale *= factor;
  shape.alignment = (uint8_t)min_u64(shape.alignment + trailing_zeros(factor), FULLY_KNOWN);
  return shape;
}

static Shape sum(const Shape *a, const Shape *b, uint64_t sign) {
  unsigned run = (unsigned)min_u64(a->run, b->run);
  Shape result = with_run(*a, run), addend = scaled(with_run(*b, run), sign);
  if (result.wrap_count + addend.wrap_count > MAX_WRAPS) return (Shape){0};
  for (unsigned lane = 0; lane < a->width; lane++) result.offsets[lane] += addend.offsets[lane];
  for (unsigned i = 0; i < addend.wrap_count; i++) result.wraps[result.wrap_count++] = addend.wraps[i];
  result.alignment = (uint8_t)min_u64(result.alignment, addend.alignment);
  result.run = (uint8_t)run;
  return result;
}

// The constant by which the operation multiplies its first operand.
static bool find_factor(const IrInst *inst, uint64_t *factor) {
  const IrInst *b = inst->args[inst->arg_count - 1];
  if (b->op != IR_CONST || (inst->op != IR_MUL && (inst->op != IR_SHL || b->bits >= ir_bits(inst->type)))) return false;
  *factor = inst->op == IR_MUL ? b->bits : UINT64_C(1) << b->bits;
  return true;
}

// Splits a value into a part that is the same in each run and `bits` low bits that are known for each lane.
static Shape low_part(const Shape *shape, unsigned bits) {
  bits = (unsigned)min_u64(min_u64(bits, shape->alignment), shape->bits - 1U);
  if (shape->wrap_count) bits = (unsigned)min_u64(bits, 32);
  Shape part = {.kind = SHAPE_RUNS,
                .width = shape->width,
                .bits = shape->bits,
                .run = (uint8_t)longest_run(shape, bits),
                .alignment = (uint8_t)bits};
  for (unsigned lane = 0; lane < shape->width; lane++) part.offsets[lane] = shape->offsets[lane] & low_bits(bits);
  return part;
}

static Shape bitwise(const IrInst *inst, const Shape *a, const Shape *b) {
  unsigned bits = (unsigned)min_u64(a->alignment, b->alignment);
  Shape result = low_part(a, bits), right = low_part(b, bits);
  result.run = (uint8_t)min_u64(result.run, right.run);
  for (unsigned lane = 0; lane < a->width; lane++) {
    uint64_t x = result.offsets[lane], y = right.offsets[lane];
    result.offsets[lane] = inst->op == IR_AND ? x & y : inst->op == IR_OR ? x | y : x ^ y;
  }
  if (inst->op != IR_AND || inst->args[1]->op != IR_CONST) return result;
  uint64_t unknown_kept = inst->args[1]->bits & ~low_bits(result.alignment);
  result.alignment = (uint8_t)trailing_zeros(unknown_kept);
  if (!unknown_kept) result.run = result.width;
  return result;
}

static Shape shifted_right(const Shape *a, uint64_t amount) {
  Shape result = low_part(a, FULLY_KNOWN);
  amount = min_u64(amount, result.alignment);
  for (unsigned lane = 0; lane < a->width; lane++) result.offsets[lane] >>= amount;
  result.alignment -= (uint8_t)amount;
  return result;
}

static Shape divided(const IrInst *inst, const Shape *a) {
  Shape result = low_part(a, trailing_zeros(inst->args[1]->bits));
  if (inst->op == IR_UDIV) {
    memset(result.offsets, 0, sizeof result.offsets);
    result.alignment = 0;
  }
  return result;
}

static Shape extended(const ShapeTable *table, const IrInst *inst, const Shape *a) {
  Shape result = low_part(a, FULLY_KNOWN);
  result.bits = (uint8_t)ir_bits(inst->type);
  if (result.run == a->run) return result;
  bool cannot_wrap = ir_is_nonnegative(table->module, inst->args[0]);
  if (!cannot_wrap && a->bits != 32) return result;

  Shape stepped = runs(table, inst->type, a->run, a->alignment);
  Wrap wrap = {.scale = 1, .is_signed = inst->op == IR_SEXT};
  for (unsigned lane = 0; lane < a->width; lane++) {
    int64_t step = shape_step(a, leader_of(lane, a->run), lane);
    if (step < -MAX_WRAP_STEP || step > MAX_WRAP_STEP) return result;
    stepped.offsets[lane] = a->offsets[leader_of(lane, a->run)] + (uint64_t)step;
    wrap.steps[lane] = (int32_t)step;
  }
  if (!cannot_wrap) stepped.wraps[stepped.wrap_count++] = wrap;
  return stepped;
}

static Shape truncated(const IrInst *inst, Shape shape) {
  shape.bits = (uint8_t)ir_bits(inst->type);
  shape.wrap_count = 0;
  return shape;
}

// If the high parts differ they decide for the whole run. If they are equal, the low parts must agree too.
static Shape compared(const ShapeTable *table, const IrInst *inst, const Shape *a, const Shape *b) {
  unsigned bits = (unsigned)min_u64(a->alignment, b->alignment);
  Shape left = low_part(a, bits), right = low_part(b, bits);
  if (left.alignment != right.alignment) return (Shape){0};
  Shape outcomes = known_result(table, inst, (const Shape *[]){&left, &right});
  return runs(table, IR_I1, (unsigned)min_u64(min_u64(left.run, right.run), shape_steady_run(&outcomes)), 0);
}

static Shape selected(const IrInst *inst, const Shape *const *operands) {
  unsigned run = (unsigned)min_u64(shape_steady_run(operands[0]), min_u64(operands[1]->run, operands[2]->run));
  return join_runs(inst->type, operands[1], operands[2], run);
}

static Shape integer_rule(const ShapeTable *table, const IrInst *inst, const Shape *const *operands) {
  const Shape *a = operands[0], *b = operands[inst->arg_count - 1];
  const IrInst *last = inst->args[inst->arg_count - 1];
  uint64_t factor;
  if (find_factor(inst, &factor)) return scaled(*a, factor);
  switch (inst->op) {
  case IR_ADD: return sum(a, b, 1);
  case IR_SUB: return sum(a, b, UINT64_MAX);
  case IR_AND:
  case IR_OR:
  case IR_XOR: return bitwise(inst, a, b);
  case IR_LSHR:
  case IR_ASHR: return last->op == IR_CONST ? shifted_right(a, last->bits) : (Shape){0};
  case IR_UDIV:
  case IR_UREM: return last->op == IR_CONST && last->bits ? divided(inst, a) : (Shape){0};
  case IR_ZEXT:
  case IR_SEXT: return extended(table, inst, a);
  case IR_TRUNC: return truncated(inst, *a);
  case IR_ICMP: return compared(table, inst, a, b);
  case IR_SELECT: return selected(inst, operands);
  default: return (Shape){0};
  }
}

static unsigned known_zeros(const Shape *shape) {
  unsigned zeros = shape->alignment;
  for (unsigned lane = 0; lane < shape->width; lane++)
    zeros = (unsigned)min_u64(zeros, trailing_zeros(shape->offsets[lane]));
  return zeros;
}

// Any operation on values that are steady in a run is steady in it.
static Shape steady_rule(const ShapeTable *table, const IrInst *inst, const Shape *const *operands) {
  unsigned run = table->width;
  for (uint32_t i = 0; i < inst->arg_count; i++) run = (unsigned)min_u64(run, shape_steady_run(operands[i]));
  unsigned zeros = inst->op == IR_MUL   ? known_zeros(operands[0]) + known_zeros(operands[1])
                   : inst->op == IR_SHL ? known_zeros(operands[0])
                                        : 0;
  return runs(table, inst->type, run, (unsigned)min_u64(zeros, ir_bits(inst->type) - 1));
}

static const Shape *indexed_rule(ShapeTable *table, const IrInst *inst, const Shape *const *operands) {
  const Shape *a = operands[0], *b = operands[inst->arg_count - 1];
  Shape result = {.kind = SHAPE_INDEXED, .width = a->width, .index_signed = a->index_signed, .scale = 1};
  if ((inst->op == IR_ZEXT || inst->op == IR_SEXT) && inst->args[0]->type != IR_I1) {
    result.index_signed =
        inst->op == IR_SEXT || inst->args[0]->type != IR_I32 || ir_is_nonnegative(table->module, inst->args[0]);
    return intern(table, &result);
  }
  if (a->kind == SHAPE_INDEXED && find_factor(inst, &result.scale)) {
    result.scale *= a->scale;
    return intern(table, &result);
  }
  if (inst->op != IR_ADD) return NULL;
  return a->kind == SHAPE_INDEXED && shape_is_uniform(b)   ? a
         : b->kind == SHAPE_INDEXED && shape_is_uniform(a) ? b
                                                           : NULL;
}

static const Shape *summary_rule(ShapeTable *table, const IrInst *inst, const Shape *const *operands) {
  const Shape *a = operands[0], *b = operands[inst->arg_count - 1];
  bool applies = false;
  if (inst->op == IR_ICMP && a->kind == SHAPE_RUNS && b->kind == SHAPE_RUNS)
    applies = (shape_steady_run(a) || shape_steady_run(b)) && a->bits >= 32;
  if (inst->op == IR_AND || inst->op == IR_OR || (inst->op == IR_XOR && inst->args[1]->op == IR_CONST))
    applies = a->kind != SHAPE_VARYING && b->kind != SHAPE_VARYING;
  return applies ? intern(table, &(Shape){.kind = SHAPE_SUMMARY, .width = a->width}) : NULL;
}

static const Shape *arithmetic(ShapeTable *table, const IrInst *inst, const Shape *const *operands) {
  bool all_runs = true, all_known = true, per_block = true;
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    all_runs &= operands[i]->kind == SHAPE_RUNS;
    all_known &= shape_is_known(operands[i]);
    per_block &= operands[i]->per_block;
  }
  if (all_runs) {
    IrType operand = inst->args[inst->arg_count - 1]->type;
    Shape best = all_known ? known_result(table, inst, operands) : steady_rule(table, inst, operands);
    if (!all_known && operand != IR_I1 && !ir_is_float(operand)) {
      Shape stepped = integer_rule(table, inst, operands);
      if (stepped.run >= best.run) best = stepped;
    }
    const Shape *shape = finish(table, best, per_block);
    if (shape) return shape;
  }
  if (!table->track_offsets) return NULL;
  return inst->type == IR_I64  ? indexed_rule(table, inst, operands)
         : inst->type == IR_I1 ? summary_rule(table, inst, operands)
                               : NULL;
}

static const Shape *thread_rank(ShapeTable *table) {
  const uint32_t *size = table->module->block_size;
  bool alone = size[0] && size[0] * size[1] * size[2] <= table->width;
  Shape shape = runs(table, IR_I32, table->width, alone ? FULLY_KNOWN : trailing_zeros(table->width));
  for (unsigned lane = 0; lane < table->width; lane++) shape.offsets[lane] = lane;
  return finish(table, shape, false);
}

static const Shape *object_address(ShapeTable *table, const IrInst *inst) {
  Shape shape = runs(table, IR_I32, table->width, FULLY_KNOWN);
  if (inst->object->space != IR_SPACE_SHARED && table->module->functions.count > 1) shape.alignment = 4;
  for (unsigned lane = 0; lane < table->width; lane++) shape.offsets[lane] = inst->object->offset;
  return finish(table, shape, false);
}

static const Shape *loaded(ShapeTable *table, const IrInst *load, const Shape *address) {
  if (ir_is_local(load->space) || (load->space == IR_SPACE_GENERIC && table->generic_may_be_local)) return NULL;
  return finish(table, runs(table, load->type, shape_steady_run(address), 0),
                address->per_block && load->order == IR_PLAIN);
}

static const Shape *rule_for(ShapeTable *table, const IrInst *inst, const Shape *const *operands) {
  if (ir_has(inst, IR_EVALUATES)) return arithmetic(table, inst, operands);
  switch (inst->op) {
  case IR_SPECIAL: return inst->mode == IR_THREAD_RANK ? thread_rank(table) : shape_uniform(table, IR_I32, true);
  case IR_SYMBOL: return shape_uniform(table, IR_I64, true);
  case IR_OBJECT: return object_address(table, inst);
  case IR_LOAD: return loaded(table, inst, operands[0]);
  case IR_RESULT: return inst->args[0]->op == IR_LOAD ? operands[0] : NULL;
  case IR_CLOCK:
  case IR_ACTIVEMASK: return shape_uniform(table, inst->type, false);
  case IR_BALLOT: return shape_is_uniform(operands[0]) ? shape_uniform(table, IR_I32, false) : NULL;
  case IR_SHUFFLE:
    return shape_is_uniform(operands[0]) && shape_is_uniform(operands[2]) ? shape_uniform(table, IR_I32, false) : NULL;
  case IR_BARRIER: return shape_uniform(table, IR_I32, true);
  default: return NULL;
  }
}

const Shape *shape_of_result(ShapeTable *table, const IrInst *inst, const Shape *const *operands) {
  return or_unknown(table, inst->type, rule_for(table, inst, operands));
}
