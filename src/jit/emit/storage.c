// Where values are: at hand within a block, in variables within a region, and in their homes between regions.
#include "ir/edit.h"
#include "jit/emit/emit.h"

typedef struct Variables {
  Ref owner; // The LLVM function that they are in.
  Ref parts[MAX_PARTS];
} Variables;

typedef struct Slot {
  Value value;
  uint32_t era;
  Variables general, hoped;
} Slot;

void begin_values(Emitter *e, const FunctionPlan *function) {
  e->function = function;
  e->slots = NEW_ARRAY(e->plan->arena, Slot, function->function->inst_count);
}

static Value empty_value(Emitter *e, const IrInst *inst) {
  return (Value){.shape = e->function->shapes[inst->id], .type = inst->type};
}

static const Ref *variables_of(Emitter *e, const IrInst *inst) {
  Value model = empty_value(e, inst);
  Slot *slot = &e->slots[inst->id];
  Variables *variables = model.shape == e->function->general->shapes[inst->id] ? &slot->general : &slot->hoped;
  for (unsigned i = 0; variables->owner != e->code->function && i < part_count(model.shape); i++)
    variables->parts[i] = variable(e->code, stored_type(e->code, part_type(e, &model, i)));
  variables->owner = e->code->function;
  return variables->parts;
}

static Value read_variables(Emitter *e, const IrInst *inst) {
  Value value = empty_value(e, inst);
  for (unsigned i = 0; i < part_count(value.shape); i++)
    value.parts[i] = from_stored(e->code, read_variable(e->code, variables_of(e, inst)[i]), part_type(e, &value, i));
  return value;
}

static void write_variables(Emitter *e, const IrInst *inst, const Value *value) {
  for (unsigned i = 0; i < part_count(value->shape); i++)
    write_variable(e->code, variables_of(e, inst)[i], to_stored(e->code, value->parts[i]));
}

static const Shape *shape_at_home(Emitter *e, const IrInst *inst) {
  return is_kept_by_lanes(e->function, inst) ? shape_varying(&e->plan->table) : e->function->general->shapes[inst->id];
}

static Type home_type(Emitter *e, Type type) { return is_mask(e->code, type) ? vector_type(e, IR_I32) : type; }

static Value read_home(Emitter *e, const IrInst *inst) {
  Value value = {.shape = shape_at_home(e, inst), .type = inst->type};
  for (unsigned i = 0; i < part_count(value.shape); i++) {
    Type type = part_type(e, &value, i), kept = home_type(e, type);
    Ref home = e->hooks->home(e, e->function->home[inst->id], i, kept);
    value.parts[i] = from_stored(e->code, in_memory(e, load(e->code, kept, home), MEMORY_FRAME), type);
  }
  return value;
}

static void write_home(Emitter *e, const IrInst *inst, Value *value) {
  Value kept = reshape(e, value, shape_at_home(e, inst));
  for (unsigned i = 0; i < part_count(kept.shape); i++) {
    Type type = home_type(e, part_type(e, &kept, i));
    Ref home = e->hooks->home(e, e->function->home[inst->id], i, type),
        part = LLVMTypeOf(kept.parts[i]) == type ? kept.parts[i] : sign_bits(e->code, kept.parts[i]);
    if (is_kept_by_lanes(e->function, inst)) store_column(e, home, part);
    else in_memory(e, store(e->code, home, part), MEMORY_FRAME);
  }
}

static Value *keep_at_hand(Emitter *e, const IrInst *inst, Value value) {
  Slot *slot = &e->slots[inst->id];
  slot->value = value;
  slot->era = e->era;
  return &slot->value;
}

Value *value_of(Emitter *e, const IrInst *inst) {
  if (inst->op == IR_CONST)
    return arena_copy(e->plan->arena, &(Value){.shape = shape_of(e, inst), .type = inst->type}, sizeof(Value));
  if (e->slots[inst->id].era == e->era) return &e->slots[inst->id].value;
  return keep_at_hand(
      e, inst, e->function->region_of[inst->block->id] == e->region ? read_variables(e, inst) : read_home(e, inst));
}

void define(Emitter *e, const IrInst *inst, Value value) {
  Value *kept = keep_at_hand(e, inst, reshape(e, &value, e->function->shapes[inst->id]));
  if (e->function->outlives_block[inst->id]) write_variables(e, inst, kept);
  if (e->function->outlives_region[inst->id]) write_home(e, inst, kept);
}

void define_scalar(Emitter *e, const IrInst *inst, Ref scalar) {
  Value value = empty_value(e, inst);
  value.parts[0] = value.shape->kind == SHAPE_RUNS ? scalar : splat(e->code, scalar, e->width);
  define(e, inst, value);
}

void define_vector(Emitter *e, const IrInst *inst, Ref vector) {
  Value value = empty_value(e, inst);
  value.parts[0] = value.shape->kind == SHAPE_RUNS
                       ? LLVMBuildExtractElement(e->code->builder, vector, first_active_lane(e), "")
                       : vector;
  define(e, inst, value);
}

void generalise(Emitter *e, const IrBlock *block, const IrInst *first) {
  const FunctionPlan *full = e->function, *general = full->general;
  for (; full != general && general->region_of[block->id] == e->region; block = block->dominator) {
    IR_EACH_INST (inst, block) {
      if (full->shapes[inst->id] == general->shapes[inst->id] || !full->outlives_block[inst->id] ||
          full->last_read[inst->id] < first->id)
        continue;
      Value value = read_variables(e, inst);
      value = reshape(e, &value, general->shapes[inst->id]);
      e->function = general;
      write_variables(e, inst, &value);
      e->function = full;
    }
    if (!block->dominator) break;
  }
  e->function = general;
  e->era++;
}

// All of a block's vectors read such a phi from one home, so its next value must wait in a second part.
static bool is_block_phi(Emitter *e, const IrInst *phi) {
  return e->plan->form == FORM_STRUCTURED && e->function->shapes[phi->id]->per_block;
}

static Ref next_for_block(Emitter *e, const IrInst *phi) {
  return e->hooks->home(e, phi, 1, scalar_type(e, phi->type));
}

void take_block_phis(Emitter *e, const Region *region) {
  IR_EACH_PHI (phi, region->blocks.at[0]) {
    if (!is_block_phi(e, phi)) continue;
    Value value = empty_value(e, phi);
    value.parts[0] = load(e->code, scalar_type(e, phi->type), next_for_block(e, phi));
    write_home(e, phi, &value);
  }
}

static void pass_phi(Emitter *e, const IrInst *phi, Value *value, bool joins) {
  if (starts_region(e->function, phi->block)) {
    if (is_block_phi(e, phi)) store(e->code, next_for_block(e, phi), in_lane(e, value, 0));
    else write_home(e, phi, value);
  } else if (joins && value->shape->kind == SHAPE_VARYING) {
    Ref kept = variables_of(e, phi)[0];
    write_variable(e->code, kept, blend(e, to_stored(e->code, value->parts[0]), read_variable(e->code, kept)));
  } else {
    write_variables(e, phi, value);
  }
}

static bool is_in_place(Emitter *e, const IrInst *phi, const IrInst *source) {
  const FunctionPlan *function = e->function;
  return source->block && starts_region(function, phi->block) && function->home[source->id] == phi &&
         !is_block_phi(e, phi);
}

// Phis take their values all at once, so every operand is read before any is written.
void pass_phis(Emitter *e, const IrBlock *from, const IrBlock *to, bool joins) {
  typedef struct Move {
    const IrInst *phi;
    Value value;
  } Move;
  VEC(Move) moves = {0};
  uint32_t edge = ir_predecessor_index(to, from);
  IR_EACH_PHI (phi, to)
    if (!is_in_place(e, phi, phi->args[edge]))
      VEC_PUSH(e->plan->arena, &moves,
               (Move){phi, reshape(e, value_of(e, phi->args[edge]), e->function->shapes[phi->id])});
  VEC_EACH (move, &moves) pass_phi(e, move.phi, &move.value, joins);
}

void take_phis(Emitter *e, const IrBlock *block) {
  bool from_home = starts_region(e->function, block);
  IR_EACH_PHI (phi, block) {
    Value *value = keep_at_hand(e, phi, from_home ? read_home(e, phi) : read_variables(e, phi));
    if (from_home && e->function->outlives_block[phi->id]) write_variables(e, phi, value);
    if (!from_home && e->function->outlives_region[phi->id]) write_home(e, phi, value);
  }
}

void clear_phis(Emitter *e, const IrBlock *block) {
  IR_EACH_PHI (phi, block) {
    if (e->function->shapes[phi->id]->kind != SHAPE_VARYING) continue;
    Ref kept = variables_of(e, phi)[0];
    write_variable(e->code, kept, LLVMConstNull(LLVMGetAllocatedType(kept)));
  }
}
