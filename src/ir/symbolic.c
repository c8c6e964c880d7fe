#include "ir/symbolic.h"

#include "base/bits.h"
#include "ir/edit.h"

enum { MAX_DEPTH = 40 };

static unsigned width_of(IrType type) { return type == IR_VOID ? 64 : ir_bits(type); }

static Symbolic from_exact(Algebra *algebra, IrType type, const Term *exact) {
  return (Symbolic){exact, type == IR_I64 ? term_resize(algebra, exact, 32) : exact};
}

static uint64_t tag_of(const IrInst *inst) {
  const uint8_t fields[] = {inst->op, inst->type, inst->mode, inst->space, inst->order, inst->scope, inst->elements};
  uint64_t tag = 0;
  for (size_t i = 0; i < sizeof fields; i++) tag = tag << 8 | fields[i];
  return tag;
}

static Symbolic from_operands(Algebra *algebra, const IrInst *inst, uint32_t count, const Term *const *operands) {
  return from_exact(algebra, inst->type, term_opaque(algebra, width_of(inst->type), tag_of(inst), count, operands));
}

Symbolic symbolic_unknown(Algebra *algebra, const IrInst *inst, unsigned salt) {
  const Term *identity = term_number(algebra, 64, (uint64_t)salt << 32 | inst->id);
  return from_exact(algebra, inst->type, term_opaque(algebra, width_of(inst->type), 0, 1, &identity));
}

const Term *symbolic_binary(Algebra *algebra, IrOp op, IrType type, const Term *a, const Term *b) {
  uint64_t amount, bits = ir_bits(type);
  bool constant = term_is_number(b, &amount);
  if (op == IR_ADD) return term_add(algebra, a, b);
  if (op == IR_SUB) return term_subtract(algebra, a, b);
  if (op == IR_MUL) return term_multiply(algebra, a, b);
  if (op == IR_XOR && constant && amount == low_bits(bits)) return term_subtract(algebra, b, a);
  if (op == IR_UDIV && constant && amount == 1) return a;
  if ((op == IR_SHL || op == IR_LSHR) && constant && amount < bits)
    return symbolic_binary(algebra, op == IR_SHL ? IR_MUL : IR_UDIV, type, a,
                           term_number(algebra, bits, UINT64_C(1) << amount));
  bool swap = ir_ops[op].traits & IR_COMMUTES && term_precedes(b, a);
  return term_opaque(algebra, bits, tag_of(&(IrInst){.op = op, .type = type}), 2,
                     (const Term *[]){swap ? b : a, swap ? a : b});
}

// Whether the low half of its result depends only on the low halves of its operands.
static bool keeps_halves_apart(const IrInst *inst) {
  return inst->op == IR_ADD || inst->op == IR_SUB || inst->op == IR_MUL || inst->op == IR_AND || inst->op == IR_OR ||
         inst->op == IR_XOR || (inst->op == IR_SHL && inst->args[1]->op == IR_CONST && inst->args[1]->bits < 32);
}

static Symbolic compute(Algebra *algebra, const IrInst *inst, const Symbolic *operands) {
  if (inst->op == IR_TRUNC && inst->type == IR_I32) return (Symbolic){operands[0].low, operands[0].low};
  const Term *exact[3] = {operands[0].exact, operands[1].exact, operands[2].exact};
  if (inst->arg_count != 2 || inst->mode || inst->type != inst->args[0]->type) {
    Symbolic result = from_operands(algebra, inst, inst->arg_count, exact);
    if ((inst->op == IR_SEXT || inst->op == IR_ZEXT) && inst->args[0]->type == IR_I32) result.low = exact[0];
    return result;
  }
  Symbolic result = from_exact(algebra, inst->type, symbolic_binary(algebra, inst->op, inst->type, exact[0], exact[1]));
  if (inst->type == IR_I64 && keeps_halves_apart(inst))
    result.low = symbolic_binary(algebra, inst->op, IR_I32, operands[0].low, operands[1].low);
  return result;
}

void trace_bind(Trace *trace, const IrInst *inst, Symbolic value) {
  Arena *arena = trace->algebra->arena;
  *map_slot(arena, &trace->values, &inst->id, sizeof inst->id) = arena_copy(arena, &value, sizeof value);
}

static Symbolic value_within(Trace *trace, const IrInst *inst, unsigned depth) {
  Algebra *algebra = trace->algebra;
  if (inst->op == IR_CONST)
    return from_exact(algebra, inst->type, term_number(algebra, ir_bits(inst->type), inst->bits));
  const Symbolic *known = map_get(&trace->values, &inst->id, sizeof inst->id);
  if (known) return *known;
  if (ir_has(inst, IR_PURE) && !inst->arg_count)
    return from_operands(algebra, inst, 1, (const Term *[]){term_number(algebra, 64, inst->bits)});
  if (!ir_has(inst, IR_EVALUATES)) return symbolic_unknown(algebra, inst, 0);
  // It may depend on what this trace was told, so no other trace may have the same.
  if (!depth) return symbolic_unknown(algebra, inst, algebra->terms.count);
  Symbolic operands[3] = {0};
  for (uint32_t i = 0; i < inst->arg_count; i++) operands[i] = value_within(trace, inst->args[i], depth - 1);
  Symbolic value = compute(algebra, inst, operands);
  trace_bind(trace, inst, value);
  return value;
}

Symbolic trace_value(Trace *trace, const IrInst *inst) { return value_within(trace, inst, MAX_DEPTH); }

static Symbolic access(Trace *trace, const IrInst *inst) {
  Algebra *algebra = trace->algebra;
  const Term *operands[IR_MAX_ELEMENTS + 2] = {
      term_offset(algebra, trace_value(trace, inst->args[0]).low, inst->offset)};
  for (uint32_t i = 1; i < inst->arg_count; i++) operands[i] = trace_value(trace, inst->args[i]).exact;
  operands[inst->arg_count] = trace->memory;
  Symbolic outcome = from_operands(algebra, inst, inst->arg_count + !ir_is_invariant_load(inst), operands);
  if (ir_has_effect(inst)) trace->memory = outcome.exact;
  return outcome;
}

bool trace_run(Trace *trace, const IrBlock *block) {
  Algebra *algebra = trace->algebra;
  for (const IrInst *inst = ir_first_after_phis(block); inst != block->last; inst = inst->next) {
    if (ir_has(inst, IR_ACCESSES)) {
      trace_bind(trace, inst, access(trace, inst));
    } else if (inst->op == IR_RESULT) {
      const Term *operands[] = {trace_value(trace, inst->args[0]).exact, term_number(algebra, 64, inst->index)};
      trace_bind(trace, inst, from_operands(algebra, inst, 2, operands));
    } else if (ir_has(inst, IR_PURE)) {
      trace_value(trace, inst);
    } else {
      return false;
    }
  }
  return true;
}
