// Finds which space each generic address is in, from where it came.
#include "ir/edit.h"
#include "ir/passes.h"

// What an i64 may be. A kernel's parameter counts as global, since the host has no other kind of pointer.
// An address in a window may have been subtracted from a DISTANCE, so adding one to a pointer can lead anywhere.
typedef enum Origin { UNSEEN, NULL_POINTER, NUMBER, GLOBAL, SHARED, LOCAL, UNKNOWN, DISTANCE } Origin;

static Origin join(Origin a, Origin b) {
  bool one_covers_both = a == b || a <= NULL_POINTER || b <= NULL_POINTER || a == DISTANCE || b == DISTANCE;
  return !one_covers_both ? UNKNOWN : a > b ? a : b;
}

static bool is_number(Origin origin) { return origin == NULL_POINTER || origin == NUMBER; }
static bool is_windowed(Origin origin) { return origin == SHARED || origin == LOCAL; }

static Origin sum(Origin a, Origin b) {
  if (a == UNSEEN || b == UNSEEN) return UNSEEN;
  if (a == DISTANCE || b == DISTANCE) return DISTANCE;
  if (is_windowed(a) || is_windowed(b)) return is_windowed(a) == is_windowed(b) ? UNKNOWN : is_windowed(a) ? a : b;
  return is_number(a) && is_number(b) ? NUMBER : a > b ? a : b;
}

static Origin difference(Origin a, Origin b) {
  if (a == UNSEEN || b <= GLOBAL) return sum(a, b);
  return a == b && is_windowed(a) ? NUMBER : DISTANCE;
}

static Origin origin_of(const Origin *origins, const IrInst *value) {
  return value->op != IR_CONST ? origins[value->id] : value->bits ? NUMBER : NULL_POINTER;
}

static Origin transfer(const Origin *origins, const IrInst *inst) {
  Origin a = inst->arg_count > 0 ? origin_of(origins, inst->args[0]) : UNSEEN;
  Origin b = inst->arg_count > 1 ? origin_of(origins, inst->args[1]) : UNSEEN;
  switch (inst->op) {
  case IR_SYMBOL: return GLOBAL;
  case IR_LOAD: return inst->space == IR_SPACE_PARAM ? GLOBAL : UNKNOWN;
  case IR_TO_GENERIC: return inst->space == IR_SPACE_SHARED ? SHARED : ir_is_local(inst->space) ? LOCAL : GLOBAL;
  case IR_ZEXT:
  case IR_SEXT: return NUMBER;
  case IR_ADD: return sum(a, b);
  case IR_SUB: return difference(a, b);
  case IR_XOR: return ir_is_const(inst->args[1], UINT64_MAX) ? difference(NUMBER, a) : UNKNOWN; // As in `p - q - 1`.
  case IR_MUL:
  case IR_SHL: return a > GLOBAL || b > GLOBAL ? UNKNOWN : sum(a, b);
  case IR_AND:
  case IR_OR: // Aligning a pointer, or adding to an aligned one.
    if (inst->args[1]->op != IR_CONST) return UNKNOWN;
    return (inst->op == IR_AND ? ~inst->args[1]->bits : inst->args[1]->bits) < IR_WINDOW_BYTES ? sum(a, NUMBER)
                                                                                               : UNKNOWN;
  case IR_SELECT: return join(b, origin_of(origins, inst->args[2]));
  case IR_PHI:
    for (uint32_t i = 1; i < inst->arg_count; i++) a = join(a, origin_of(origins, inst->args[i]));
    return a;
  default: return UNKNOWN;
  }
}

static void give_space(IrFunction *function, IrInst *access, Origin origin) {
  if (origin == GLOBAL) access->space = IR_SPACE_GLOBAL;
  if (origin == LOCAL && access->op == IR_ATOMIC) return; // Local memory has no atomics.
  if (!is_windowed(origin) || access->offset <= -IR_WINDOW_BYTES || access->offset >= IR_WINDOW_BYTES) return;
  IrBuilder builder = ir_builder_before(function, access);
  access->space = origin == SHARED ? IR_SPACE_SHARED : IR_SPACE_LOCAL;
  access->args[0] = ir_from_generic(&builder, access->space, access->args[0]);
}

void ir_infer_spaces(IrFunction *function) {
  Origin *origins = NEW_ARRAY(&function->module->scratch, Origin, function->inst_count);
  for (bool changed = true; changed;) {
    changed = false;
    IR_EACH_BLOCK (block, function)
      IR_EACH_INST (inst, block) {
        if (inst->type != IR_I64) continue;
        Origin origin = join(origins[inst->id], transfer(origins, inst));
        changed |= origin != origins[inst->id];
        origins[inst->id] = origin;
      }
  }
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block)
      if (ir_has(inst, IR_ACCESSES) && inst->space == IR_SPACE_GENERIC)
        give_space(function, inst, origin_of(origins, inst->args[0]));
}

unsigned ir_generic_windows(const IrModule *module) {
  unsigned windows = 0;
  VEC_EACH (function, &module->functions)
    IR_EACH_BLOCK (block, function)
      IR_EACH_INST (inst, block)
        for (uint32_t i = 0; inst->op != IR_BUILTIN && i < inst->arg_count; i++) {
          const IrInst *value = inst->args[i];
          if (value->op == IR_TO_GENERIC && value->space != IR_SPACE_PARAM)
            windows |= 1U << (ir_is_local(value->space) ? IR_SPACE_LOCAL : IR_SPACE_SHARED);
        }
  return windows;
}
