// Turns each function's operations into instructions.
#include "interp/storage.h"
#include "ir/place.h"

typedef struct Decoder {
  Code *code;
  Arena *scratch;
  Storage storage;
  const Slot *parameters;
  const IrFunction *source;
  VEC(Instruction) instructions; // Until the end, jumps and branches name blocks instead of points.
  VEC(const IrPlace *) places;
  const IrPlace *place;
} Decoder;

static void add(Decoder *decoder, Instruction instruction) {
  VEC_PUSH(decoder->scratch, &decoder->instructions, instruction);
  VEC_PUSH(decoder->scratch, &decoder->places, decoder->place);
}

static Slot slot(Decoder *decoder, const IrInst *value) { return storage_slot(&decoder->storage, value); }

static Detail *new_detail(Decoder *decoder, const IrInst *inst, uint32_t slot_count) {
  Detail *detail = arena_allocate(&decoder->code->arena, 1, sizeof(Detail) + slot_count * sizeof(Slot));
  detail->inst = inst;
  return detail;
}

// A detail that holds the operands from `first` on, and then the places of `result_count` results.
static Detail *detail_of(Decoder *decoder, const IrInst *inst, uint32_t first, uint32_t result_count) {
  uint32_t operand_count = inst->arg_count - first;
  Detail *detail = new_detail(decoder, inst, operand_count + result_count);
  for (uint32_t i = 0; i < operand_count; i++) detail->slots[i] = slot(decoder, inst->args[first + i]);
  Slot *results = detail->slots + operand_count;
  for (uint32_t i = 0; i < result_count; i++) results[i] = DISCARD_SLOT;
  for (const IrInst *result = inst->next; result && result->op == IR_RESULT; result = result->next) {
    if (results[result->index] != DISCARD_SLOT) fail(ERROR_INTERNAL, "a result is read twice");
    results[result->index] = slot(decoder, result);
  }
  return detail;
}

static Instruction instruction_for(Decoder *decoder, Action action, const IrInst *inst) {
  Slot operands[3] = {NO_SLOT, NO_SLOT, NO_SLOT};
  for (uint32_t i = 0; i < inst->arg_count && i < COUNT_OF(operands); i++) operands[i] = slot(decoder, inst->args[i]);
  return (Instruction){.action = (uint8_t)action,
                       .type = (uint8_t)inst->type,
                       .mode = inst->mode,
                       .out = slot(decoder, inst),
                       .a = operands[0],
                       .b = operands[1],
                       .c = operands[2]};
}

static void add_detailed(Decoder *decoder, Action action, const IrInst *inst, const Detail *detail) {
  Instruction instruction = instruction_for(decoder, action, inst);
  instruction.detail = detail;
  add(decoder, instruction);
}

static void add_with_operands(Decoder *decoder, Action action, const IrInst *inst) {
  add_detailed(decoder, action, inst, detail_of(decoder, inst, 0, 0));
}

static unsigned interest_in(const Decoder *decoder, const IrInst *inst) {
  const InterpObserver *observer = &decoder->code->observer;
  if (observer->interest) return observer->interest(observer->context, decoder->source, inst);
  return (observer->before ? INTERP_BEFORE : 0) | (observer->after ? INTERP_AFTER : 0);
}

// Tells the observer, if it wants to know. `args` are the operands that it sees.
static bool pauses(void *decoder, const IrInst *inst) { return interest_in(decoder, inst) & INTERP_PAUSE; }

static void add_report(Decoder *decoder, Action when, const IrInst *inst, IrInst *const *args, uint32_t count) {
  unsigned interest = interest_in(decoder, inst);
  unsigned always = when == DO_BEFORE ? INTERP_BEFORE : when == DO_AFTER ? INTERP_AFTER : INTERP_INSTEAD;
  unsigned if_marked = when == DO_BEFORE ? INTERP_BEFORE_IF_MARKED : when == DO_AFTER ? INTERP_AFTER_IF_MARKED : 0;
  if (!(interest & (always | if_marked))) return;
  Detail *detail = new_detail(decoder, inst, 1 + count);
  detail->slots[0] = slot(decoder, inst);
  for (uint32_t i = 0; i < count; i++) detail->slots[1 + i] = slot(decoder, args[i]);
  add(decoder, (Instruction){.action = (uint8_t)when, .mode = !(interest & always), .detail = detail});
}

static void decode_evaluation(Decoder *decoder, const IrInst *inst) {
  Instruction instruction = instruction_for(decoder, DO_EVALUATE, inst);
  if (slot_area(instruction.out) == AREA_FRAME) instruction.action = DO_EVALUATE_MASKED;
  instruction.evaluate = ir_evaluator_at(ir_form(inst), decoder->code->level);
  if (!instruction.evaluate) fail(ERROR_INTERNAL, "%s has the wrong types", ir_ops[inst->op].name);
  add(decoder, instruction);
}

// The transfer that does all of an access, if its space is known and its order is no concern.
static Transfer *direct_transfer(const Transfers *transfers, const IrInst *inst) {
  if (inst->space == IR_SPACE_SHARED) return transfers->shared;
  if (ir_is_local(inst->space)) return transfers->local;
  bool global = inst->space == IR_SPACE_GLOBAL || inst->space == IR_SPACE_CONSTANT;
  return global && inst->order == IR_PLAIN ? transfers->global : NULL;
}

static void decode_load_or_store(Decoder *decoder, const IrInst *inst) {
  bool stores = inst->op == IR_STORE, simple = inst->elements == 1 && inst->offset == (int32_t)inst->offset &&
                                               !(interest_in(decoder, inst) & INTERP_INSTEAD);
  const Transfers *transfers = interp_transfers(decoder->code->level, stores, ir_bytes(ir_access_type(inst)));
  Instruction instruction = instruction_for(decoder, DO_ACCESS, inst);
  if (simple && !stores && inst->space == IR_SPACE_PARAM && inst->args[0]->op == IR_CONST) {
    instruction.action = DO_PARAMETER;
    instruction.b = (uint32_t)(inst->args[0]->bits + (uint64_t)inst->offset);
  } else if (simple && direct_transfer(transfers, inst)) {
    instruction.action = DO_TRANSFER;
    instruction.transfer = direct_transfer(transfers, inst);
    instruction.mode = inst->space;
    if (stores) instruction.out = instruction.b;
    instruction.b = (uint32_t)inst->offset;
  } else {
    Detail *detail = detail_of(decoder, inst, 1, stores ? 0 : inst->elements);
    if (has_value(inst)) detail->slots[0] = instruction.out;
    detail->transfers = transfers;
    instruction.detail = detail;
  }
  add(decoder, instruction);
}

static void decode_call(Decoder *decoder, const IrInst *inst) {
  Detail *detail = detail_of(decoder, inst, 0, inst->callee->results.count);
  detail->callee = &decoder->code->functions[inst->callee->id];
  add_detailed(decoder, DO_CALL, inst, detail);
}

static void add_move(Decoder *decoder, IrType type, Slot to, Slot from) {
  if (to != from) add(decoder, (Instruction){.action = DO_MOVE, .type = (uint8_t)type, .out = to, .a = from});
}

// Phis take their values all at once. So an operand that is an earlier phi is saved before that one changes.
static void decode_edge(Decoder *decoder, const IrBlock *from, const IrBlock *to) {
  uint32_t edge = 0, count = 0;
  while (to->predecessors.at[edge] != from) edge++;
  IR_EACH_PHI (phi, to) {
    add_report(decoder, DO_BEFORE, phi, &phi->args[edge], 1);
    count++;
  }
  Slot *saved = NEW_ARRAY(decoder->scratch, Slot, count), *next = saved;
  IR_EACH_PHI (phi, to) {
    const IrInst *source = phi->args[edge];
    if (source->op == IR_PHI && source->block == to && source->id < phi->id) {
      *next = storage_scratch_slot(&decoder->storage, phi->type);
      add_move(decoder, phi->type, *next, slot(decoder, source));
    }
    next++;
  }
  next = saved;
  IR_EACH_PHI (phi, to) {
    add_move(decoder, phi->type, slot(decoder, phi), *next ? *next : slot(decoder, phi->args[edge]));
    storage_free(&decoder->storage, *next++);
  }
  IR_EACH_PHI (phi, to) {
    add_report(decoder, DO_AFTER, phi, &phi->args[edge], 1);
    storage_release(&decoder->storage, phi->args[edge], from->last);
  }
}

static void decode_jump_or_branch(Decoder *decoder, const IrInst *inst) {
  IrBlock *const *successors = inst->block->successors;
  if (inst->op == IR_JUMP && successors[0]->first->op == IR_PHI) decode_edge(decoder, inst->block, successors[0]);
  Instruction instruction = instruction_for(decoder, inst->op == IR_JUMP ? DO_JUMP : DO_BRANCH, inst);
  instruction.b = successors[0]->id;
  instruction.c = successors[inst->op == IR_BRANCH]->id;
  add(decoder, instruction);
}

// Gives a slot to a value that needs no instruction, and returns whether it is one.
static bool assign_in_place(Decoder *decoder, const IrInst *inst) {
  Storage *storage = &decoder->storage;
  if (inst->op == IR_ARGUMENT) storage_assign(storage, inst, decoder->parameters[inst->index]);
  else if (inst->op == IR_UNSET) storage_assign(storage, inst, constant_slot(storage->constants, inst->type, 0));
  else if (inst->op == IR_OBJECT && (inst->object->space == IR_SPACE_SHARED || !decoder->source->id))
    storage_assign(storage, inst, constant_slot(storage->constants, IR_I32, inst->object->offset));
  else return false;
  return true;
}

static void decode_operation(Decoder *decoder, const IrInst *inst) {
  switch (inst->op) {
  case IR_RESULT:
  case IR_COPY_GROUP:
  case IR_PROBE:
  case IR_SLEEP: break;
  case IR_SPECIAL: add(decoder, instruction_for(decoder, DO_SPECIAL, inst)); break;
  case IR_CLOCK:
  case IR_SYMBOL:
  case IR_OBJECT:
  case IR_ACTIVEMASK: add_with_operands(decoder, DO_SCALAR, inst); break;
  case IR_TO_GENERIC: add_with_operands(decoder, DO_TO_GENERIC, inst); break;
  case IR_FROM_GENERIC: add_with_operands(decoder, DO_FROM_GENERIC, inst); break;
  case IR_LOAD:
  case IR_STORE: decode_load_or_store(decoder, inst); break;
  case IR_ATOMIC: add_with_operands(decoder, DO_ATOMIC, inst); break;
  case IR_FENCE:
    // A block runs on one worker, which sees its own accesses in order.
    if (inst->scope != IR_SCOPE_BLOCK) add(decoder, (Instruction){.action = DO_FENCE});
    break;
  case IR_YIELD: add(decoder, (Instruction){.action = DO_YIELD}); break;
  case IR_ABREAST: add(decoder, (Instruction){.action = DO_STEP_ASIDE}); break;
  case IR_CALL: decode_call(decoder, inst); break;
  case IR_BUILTIN: add_detailed(decoder, DO_BUILTIN, inst, detail_of(decoder, inst, 0, inst->elements)); break;
  case IR_JUMP:
  case IR_BRANCH: decode_jump_or_branch(decoder, inst); break;
  case IR_RETURN: add_with_operands(decoder, DO_RETURN, inst); break;
  case IR_EXIT: add(decoder, (Instruction){.action = DO_EXIT}); break;
  case IR_TRAP: add(decoder, instruction_for(decoder, DO_TRAP, inst)); break;
  default:
    if (ir_has(inst, IR_EVALUATES)) {
      decode_evaluation(decoder, inst);
    } else if (suspends(inst)) {
      add_with_operands(decoder, DO_WAIT, inst);
      if (has_value(inst)) add(decoder, instruction_for(decoder, DO_RECEIVE, inst));
    } else {
      fail(ERROR_INTERNAL, "the interpreter cannot run %s", ir_ops[inst->op].name);
    }
  }
}

static void decode_block(Decoder *decoder, const IrBlock *block) {
  IR_EACH_INST (inst, block) {
    if (inst->op == IR_PHI) continue;
    if (ir_place_is_known(inst->place)) decoder->place = inst->place;
    bool in_place = assign_in_place(decoder, inst);
    add_report(decoder, DO_BEFORE, inst, inst->args, inst->arg_count);
    if (pauses(decoder, inst)) add(decoder, (Instruction){.action = DO_PAUSE});
    add_report(decoder, DO_INSTEAD, inst, inst->args, inst->arg_count);
    if (!in_place) decode_operation(decoder, inst);
    if (!ir_has(inst, IR_TERMINATES)) add_report(decoder, DO_AFTER, inst, inst->args, inst->arg_count);
    for (uint32_t i = 0; i < inst->arg_count; i++) storage_release(&decoder->storage, inst->args[i], inst);
    storage_release(&decoder->storage, inst, inst);
  }
}

static void decode_function(Code *code, Constants *constants, const IrFunction *source) {
  Decoder decoder = {.code = code, .scratch = constants->scratch, .source = source};
  storage_start(&decoder.storage, constants, source, pauses, &decoder);
  Slot *parameters = NEW_ARRAY(&code->arena, Slot, source->parameters.count);
  VEC_EACH (type, &source->parameters) parameters[type_index] = storage_frame_slot(&decoder.storage, type);
  decoder.parameters = parameters;

  uint32_t *points = NEW_ARRAY(decoder.scratch, uint32_t, source->blocks.count);
  IR_EACH_BLOCK (block, source) {
    points[block->id] = decoder.instructions.count;
    decode_block(&decoder, block);
  }
  Instruction *instructions = NEW_ARRAY(&code->arena, Instruction, decoder.instructions.count);
  VEC_EACH (instruction, &decoder.instructions) {
    if (instruction.action == DO_JUMP || instruction.action == DO_BRANCH) {
      instruction.b = points[instruction.b];
      instruction.c = points[instruction.c];
    }
    instructions[instruction_index] = instruction;
  }
  Function *function = &code->functions[source->id];
  const InterpObserver *observer = &code->observer;
  uint32_t value_bytes = decoder.storage.frame_bytes;
  uint32_t all_bytes =
      observer->note_bytes ? align_up(value_bytes, 64) + observer->note_bytes(observer->context, source) : value_bytes;
  *function =
      (Function){code,
                 instructions,
                 parameters,
                 {function, all_bytes, source->frame_bytes},
                 source,
                 value_bytes,
                 decoder.places.count,
                 arena_copy(&code->arena, (const void *)decoder.places.at, decoder.places.count * sizeof(IrPlace *))};
}

void interp_decode(Code *code, const IrModule *module, Arena *scratch) {
  Constants constants = {.scratch = scratch};
  code->function_count = module->functions.count;
  code->functions = NEW_ARRAY(&code->arena, Function, code->function_count);
  VEC_EACH (function, &module->functions) decode_function(code, &constants, function);
  for (uint32_t i = 1; i < code->function_count; i++)
    code->callee_value_bytes = (uint32_t)max_u64(code->callee_value_bytes, code->functions[i].layout.value_bytes);
  code->constants = constants_write(&constants, &code->arena);
}
