#include "ir/fold.h"

#include <math.h>
#include <string.h>

#include "base/bits.h"
#include "ir/evaluate.h"
#include "ir/range.h"

enum { MAX_DEPTH = 4, MAX_SIGNS_TESTED = 12 };

uint64_t ir_evaluate_scalar(const IrInst *inst, const uint64_t *operands) {
  _Alignas(64) uint64_t lanes[4][WARP_SIZE] = {{0}};
  for (int i = 0; i < 3; i++) lanes[i][0] = operands[i];
  ir_evaluator(ir_form(inst))(lanes[3], lanes[0], lanes[1], lanes[2]);
  return lanes[3][0] & low_bits(ir_bits(inst->type));
}

static bool is_constant(const IrInst *value) { return value->op == IR_CONST; }
static bool is_all_ones(const IrInst *value) { return ir_is_const(value, low_bits(ir_bits(value->type))); }
static bool is_with_constant(const IrInst *value, IrOp op) { return value->op == op && is_constant(value->args[1]); }
static bool is_not(const IrInst *value) { return value->op == IR_XOR && is_all_ones(value->args[1]); }
static bool is_extension(const IrInst *value) { return value->op == IR_ZEXT || value->op == IR_SEXT; }

static void swap_values(IrInst **a, IrInst **b) {
  IrInst *first = *a;
  *a = *b;
  *b = first;
}

static IrInst *fold_phi(IrInst *phi) {
  IrInst *only = NULL;
  for (uint32_t i = 0; i < phi->arg_count; i++) {
    if (phi->args[i] == phi || phi->args[i] == only) continue;
    if (only) return phi;
    only = phi->args[i];
  }
  return only;
}

static IrInst *fold_special(IrBuilder *builder, IrInst *inst) {
  const uint32_t *size = builder->function->module->block_size;
  if (!size[0]) return inst;
  if (inst->mode >= IR_BLOCK_SIZE_X && inst->mode <= IR_BLOCK_SIZE_Z)
    return ir_int(builder, IR_I32, size[inst->mode - IR_BLOCK_SIZE_X]);
  return inst->mode <= IR_THREAD_Z && size[inst->mode] == 1 ? ir_int(builder, IR_I32, 0) : inst;
}

// Matches zext(low) | zext(high) << width, in either order, where both are half as wide as the whole.
static bool is_pair(const IrInst *value, IrInst **low, IrInst **high) {
  unsigned half = ir_bits(value->type) / 2;
  for (int i = 0; value->op == IR_OR && i < 2; i++) {
    const IrInst *bottom = value->args[i], *top = value->args[!i];
    if (bottom->op != IR_ZEXT || top->op != IR_SHL || !ir_is_const(top->args[1], half) || top->args[0]->op != IR_ZEXT)
      continue;
    *low = bottom->args[0];
    *high = top->args[0]->args[0];
    return ir_bits((*low)->type) == half && (*high)->type == (*low)->type;
  }
  return false;
}

static IrInst *fold_not(IrBuilder *builder, IrInst *inst) {
  IrInst *a = inst->args[0];
  if (a->op == IR_ICMP) return ir_icmp(builder, a->mode ^ 1, a->args[0], a->args[1]);
  return a->op == IR_FCMP ? ir_fcmp(builder, a->mode ^ 15U, a->args[0], a->args[1]) : inst;
}

// Unoptimised code adds to an aligned object's address with an or, which would keep the object in memory.
static bool is_disjoint_from_object(const IrInst *address, uint64_t bits) {
  if (address->op == IR_TO_GENERIC || address->op == IR_ZEXT) address = address->args[0];
  return address->op == IR_OBJECT && bits < address->object->alignment && !(bits & address->object->skew);
}

static IrInst *fold_with_constant(IrBuilder *builder, IrInst *inst, uint64_t c) {
  const IrModule *module = builder->function->module;
  IrInst *a = inst->args[0], *b = inst->args[1], *zero = ir_int(builder, inst->type, 0), *low, *high;
  unsigned width = ir_bits(inst->type);
  bool associates = inst->op == IR_ADD || inst->op == IR_MUL || (inst->op >= IR_AND && inst->op <= IR_XOR);
  if (associates && is_with_constant(a, inst->op))
    return ir_binary_int(builder, inst->op, a->args[0], ir_evaluate_scalar(inst, (uint64_t[]){a->args[1]->bits, c, 0}));
  switch (inst->op) {
  case IR_ADD: return c ? inst : a;
  case IR_SUB: return ir_binary_int(builder, IR_ADD, a, -c);
  case IR_MUL: return !c ? zero : is_power_of_two(c) ? ir_binary_int(builder, IR_SHL, a, trailing_zeros(c)) : inst;
  case IR_UDIV: return is_power_of_two(c) ? ir_binary_int(builder, IR_LSHR, a, trailing_zeros(c)) : inst;
  case IR_UREM: return is_power_of_two(c) ? ir_binary_int(builder, IR_AND, a, c - 1) : inst;
  case IR_SDIV:
  case IR_SREM:
    if (!c || !ir_is_nonnegative(module, a) || !ir_is_nonnegative(module, b)) return inst;
    return ir_binary(builder, inst->op == IR_SDIV ? IR_UDIV : IR_UREM, a, b);
  case IR_AND: return !c ? zero : low_bits(bit_length(ir_upper_bound(module, a))) & ~c ? inst : a;
  case IR_OR:
    if (module->for_checking && is_disjoint_from_object(a, c)) return ir_binary(builder, IR_ADD, a, b);
    return !c ? a : is_all_ones(b) ? b : inst;
  case IR_XOR: return !c ? a : is_all_ones(b) ? fold_not(builder, inst) : inst;
  case IR_UMIN: return ir_upper_bound(module, a) <= c ? a : inst;
  case IR_SHL: return !c ? a : c >= width ? zero : inst;
  case IR_ASHR: return !c ? a : ir_is_nonnegative(module, a) ? ir_binary(builder, IR_LSHR, a, b) : inst;
  case IR_LSHR:
    if (c == width / 2 && is_pair(a, &low, &high)) return ir_convert(builder, IR_ZEXT, inst->type, high);
    return !c ? a : c >= bit_length(ir_upper_bound(module, a)) ? zero : inst;
  default: return inst;
  }
}

// old ^ (mask & (old ^ new)) replaces some bits, but hides from the checker that their old values do not matter.
static IrInst *fold_blend(IrBuilder *builder, IrInst *inst) {
  for (int i = 0; i < 4; i++) {
    IrInst *old = inst->args[i / 2], *masked = inst->args[!(i / 2)];
    if (masked->op != IR_AND) continue;
    IrInst *change = masked->args[i % 2], *mask = masked->args[!(i % 2)];
    if (change != old && (change->op != IR_XOR || (change->args[0] != old && change->args[1] != old))) continue;
    IrInst *kept = ir_binary(builder, IR_AND, old, ir_not(builder, mask));
    if (change == old) return kept;
    return ir_binary(builder, IR_OR, kept, ir_binary(builder, IR_AND, change->args[change->args[0] == old], mask));
  }
  return inst;
}

static IrInst *fold_integer(IrBuilder *builder, IrInst *inst) {
  IrInst *a = inst->args[0], *b = inst->args[1], *low, *high;
  if (is_constant(b)) return fold_with_constant(builder, inst, b->bits);
  if (a == b && (inst->op == IR_AND || inst->op == IR_OR)) return a;
  if (a == b && (inst->op == IR_XOR || inst->op == IR_SUB)) return ir_int(builder, inst->type, 0);
  if (inst->op == IR_XOR && builder->function->module->for_checking) return fold_blend(builder, inst);
  if (is_pair(inst, &low, &high) && low->op == IR_TRUNC && high->op == IR_TRUNC) {
    IrInst *whole = low->args[0], *shifted = high->args[0];
    if (whole->type == inst->type && shifted->op == IR_LSHR && shifted->args[0] == whole &&
        ir_is_const(shifted->args[1], ir_bits(low->type)))
      return whole;
  }
  return inst;
}

// Whether a tree of ors has few enough leaves to test each. Operands may be shared, so there can be very many.
static bool has_few_terms(const IrInst *value, unsigned *budget) {
  if (value->op != IR_OR) return true;
  return (*budget)-- && has_few_terms(value->args[0], budget) && has_few_terms(value->args[1], budget);
}

static IrInst *fold_comparison(IrBuilder *builder, IrInst *inst) {
  const IrModule *module = builder->function->module;
  if (is_constant(inst->args[0])) {
    swap_values(&inst->args[0], &inst->args[1]);
    inst->mode = ir_mirror(inst->mode);
  }
  IrInst *a = inst->args[0], *b = inst->args[1];
  if (!is_constant(b)) return inst;

  // Compilers test two signs at once, which hides two bounds tests.
  bool tests_sign = (inst->mode == IR_SLT || inst->mode == IR_SGE)
                        ? !b->bits
                        : (inst->mode == IR_SGT || inst->mode == IR_SLE) && is_all_ones(b);
  if (tests_sign && a->op == IR_OR && has_few_terms(a, &(unsigned){MAX_SIGNS_TESTED - 1})) {
    IrInst *first = ir_icmp(builder, inst->mode, a->args[0], b);
    return ir_binary(builder, inst->mode == IR_SLT || inst->mode == IR_SLE ? IR_OR : IR_AND, first,
                     ir_icmp(builder, inst->mode, a->args[1], b));
  }

  // A predicate that went through an integer.
  uint64_t values[2] = {0, a->op == IR_ZEXT ? 1 : low_bits(ir_bits(a->type))};
  bool selects_constants = a->op == IR_SELECT && is_constant(a->args[1]) && is_constant(a->args[2]);
  if (selects_constants || (is_extension(a) && a->args[0]->type == IR_I1)) {
    IrInst *outcomes[2];
    for (int i = 0; i < 2; i++) {
      uint64_t value = selects_constants ? a->args[2 - i]->bits : values[i];
      outcomes[i] = ir_int(builder, IR_I1, ir_evaluate_scalar(inst, (uint64_t[]){value, b->bits, 0}));
    }
    return ir_select(builder, a->args[0], outcomes[1], outcomes[0]);
  }

  bool is_signed = inst->mode >= IR_SLT && inst->mode <= IR_SLE;
  if (ir_upper_bound(module, a) < b->bits && (!is_signed || ir_is_nonnegative(module, b)))
    return ir_int(builder, IR_I1, ir_evaluate_scalar(inst, (uint64_t[]){0, b->bits, 0}));
  return inst;
}

static IrInst *fold_select(IrBuilder *builder, IrInst *inst) {
  IrInst *condition = inst->args[0], *a = inst->args[1], *b = inst->args[2];
  if (is_constant(condition)) return condition->bits ? a : b;
  if (a == b) return a;
  if (is_not(condition)) return ir_select(builder, condition->args[0], b, a);
  if (inst->type != IR_I1) return inst;
  if (is_constant(a))
    return a->bits ? ir_binary(builder, IR_OR, condition, b)
                   : ir_binary(builder, IR_AND, ir_not(builder, condition), b);
  if (is_constant(b))
    return b->bits ? ir_binary(builder, IR_OR, ir_not(builder, condition), a)
                   : ir_binary(builder, IR_AND, condition, a);
  return inst;
}

// Whether the low half of `value` can be had without computing the high half.
static bool is_widened(const IrInst *value, unsigned depth) {
  if (is_constant(value) || is_extension(value)) return true;
  bool linear = value->op == IR_ADD || value->op == IR_SUB || value->op == IR_MUL || is_with_constant(value, IR_SHL);
  return linear && depth < MAX_DEPTH && is_widened(value->args[0], depth + 1) && is_widened(value->args[1], depth + 1);
}

static IrInst *fold_truncation(IrBuilder *builder, IrInst *inst) {
  IrInst *a = inst->args[0], *low, *high;
  if (is_extension(a) || a->op == IR_TRUNC) return ir_resize(builder, inst->type, a->args[0], a->op == IR_SEXT);
  if (is_pair(a, &low, &high)) return ir_resize(builder, inst->type, low, false);
  if (inst->type != IR_I32 || !is_widened(a, 0) || (a->op == IR_SHL && a->args[1]->bits > UINT32_MAX)) return inst;
  IrInst *left = ir_convert(builder, IR_TRUNC, IR_I32, a->args[0]);
  return ir_binary(builder, a->op, left, ir_convert(builder, IR_TRUNC, IR_I32, a->args[1]));
}

static IrInst *fold_extension(IrBuilder *builder, IrInst *inst) {
  IrInst *a = inst->args[0];
  if (a->op == IR_ZEXT || a->op == inst->op) return ir_convert(builder, a->op, inst->type, a->args[0]);
  if (inst->op == IR_ZEXT && a->op == IR_TRUNC && a->args[0]->type == inst->type)
    return ir_binary_int(builder, IR_AND, a->args[0], low_bits(ir_bits(a->type)));
  return inst;
}

static bool is_made_generic(const IrInst *value, unsigned depth) {
  if (value->op != IR_ADD || depth == MAX_DEPTH) return value->op == IR_TO_GENERIC;
  return is_made_generic(value->args[0], depth + 1) || is_made_generic(value->args[1], depth + 1);
}

static IrInst *fold_from_generic(IrBuilder *builder, IrInst *inst) {
  IrInst *a = inst->args[0];
  if (a->op == IR_TO_GENERIC)
    return a->space == inst->space || (ir_is_local(a->space) && ir_is_local(inst->space)) ? a->args[0] : inst;
  for (int i = 0; a->op == IR_ADD && i < 2; i++)
    if (is_made_generic(a->args[i], 1) || is_constant(a->args[!i])) {
      IrInst *base = ir_from_generic(builder, inst->space, a->args[i]);
      return ir_binary(builder, IR_ADD, base, ir_convert(builder, IR_TRUNC, IR_I32, a->args[!i]));
    }
  return inst;
}

static IrInst *fold_flush(IrInst *inst) {
  IrInst *a = inst->args[0];
  const IrInst *source = a;
  while (source->op == IR_FNEG || source->op == IR_FABS || source->op == IR_SATURATE) source = source->args[0];
  bool never_subnormal = source->op == IR_FLUSH || source->op == IR_STOF || source->op == IR_UTOF ||
                         source->op == IR_FROUND || source->op == IR_FSQRT || source->op == IR_FROM_HALF;
  return never_subnormal ? a : inst;
}

static float single_of(const IrInst *constant) {
  float value;
  memcpy(&value, &constant->bits, sizeof value);
  return value;
}

// The exponential functions round saturate(x) * b + c downward. With so small a product, c less the nearest
// result is exact, so a second fma gives the sign of the error, and the rounding mode need not change.
static IrInst *fold_directed_fma(IrBuilder *builder, IrInst *inst) {
  IrInst *a = inst->args[0], *b = inst->args[1], *c = inst->args[2];
  if (inst->mode != IR_DOWNWARD || inst->type != IR_F32 || a->op != IR_SATURATE || !is_constant(b) || !is_constant(c))
    return inst;
  if (single_of(b) != truncf(single_of(b)) || !isfinite(single_of(c)) || !(fabsf(single_of(b)) < single_of(c) / 4))
    return inst;
  IrInst *nearest = ir_fma(builder, a, b, c);
  IrInst *error = ir_fma(builder, a, b, ir_binary(builder, IR_FSUB, c, nearest));
  IrInst *step = ir_convert(builder, IR_SEXT, IR_I32, ir_fcmp(builder, IR_LESS, error, ir_float(builder, IR_F32, 0)));
  return ir_convert(builder, IR_BITCAST, IR_F32,
                    ir_binary(builder, IR_ADD, ir_convert(builder, IR_BITCAST, IR_I32, nearest), step));
}

// A 32-bit address is sign-extended before its offset is added. That is the same as adding first only
// while the offset is small.
static void fold_address(IrInst *access) {
  while (is_with_constant(access->args[0], IR_ADD)) {
    const IrInst *sum = access->args[0];
    int64_t offset =
        (int64_t)((uint64_t)access->offset + (uint64_t)sign_extend(sum->args[1]->bits, ir_bits(sum->type)));
    if (offset <= -IR_WINDOW_BYTES || offset >= IR_WINDOW_BYTES) return;
    access->offset = offset;
    access->args[0] = sum->args[0];
  }
}

// Parameters are read one by one, so that each can be merged, moved and recomputed by itself.
static IrInst *fold_result(IrBuilder *builder, IrInst *inst) {
  IrInst *load = inst->args[0], *element;
  if (load->op != IR_LOAD || load->space != IR_SPACE_PARAM) return inst;
  builder->before = load;
  ir_load(builder, IR_SPACE_PARAM, load->args[0], load->offset + (int64_t)(inst->index * ir_bytes(inst->type)),
          inst->type, 1, &element);
  return element;
}

static void fold_branch(IrInst *branch) {
  while (is_not(branch->args[0])) {
    IrBlock **successors = branch->block->successors, *first = successors[0];
    successors[0] = successors[1];
    successors[1] = first;
    branch->args[0] = branch->args[0]->args[0];
  }
}

static bool fold_constants(const IrInst *inst, uint64_t *result) {
  uint64_t operands[3] = {0};
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    if (!is_constant(inst->args[i])) return false;
    operands[i] = inst->args[i]->bits;
  }
  *result = ir_evaluate_scalar(inst, operands);
  return true;
}

IrInst *ir_fold(IrFunction *function, IrInst *inst) {
  IrBuilder builder = ir_builder_before(function, inst);
  uint64_t constant;
  if (ir_has(inst, IR_EVALUATES) && fold_constants(inst, &constant)) return ir_const(function, inst->type, constant);
  if (ir_has(inst, IR_COMMUTES) && is_constant(inst->args[0])) swap_values(&inst->args[0], &inst->args[1]);
  if (ir_has(inst, IR_ACCESSES)) fold_address(inst);
  if (inst->op >= IR_ADD && inst->op <= IR_UMAX) return fold_integer(&builder, inst);
  switch (inst->op) {
  case IR_PHI: return fold_phi(inst);
  case IR_RESULT: return fold_result(&builder, inst);
  case IR_SPECIAL: return fold_special(&builder, inst);
  case IR_FROM_GENERIC: return fold_from_generic(&builder, inst);
  case IR_FMA: return fold_directed_fma(&builder, inst);
  case IR_FLUSH: return fold_flush(inst);
  case IR_ICMP: return fold_comparison(&builder, inst);
  case IR_SELECT: return fold_select(&builder, inst);
  case IR_ZEXT:
  case IR_SEXT: return fold_extension(&builder, inst);
  case IR_TRUNC: return fold_truncation(&builder, inst);
  case IR_BITCAST: return inst->args[0]->op == IR_BITCAST ? inst->args[0]->args[0] : inst;
  case IR_BRANCH: fold_branch(inst); return inst;
  default: return inst;
  }
}
