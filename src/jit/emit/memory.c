// Chooses how each load and store is done.
#include "jit/emit/access.h"

// A relaxed fence only keeps LLVM from moving accesses past it.
void emit_fence(Emitter *e, IrOrder order) {
  LLVMAtomicOrdering ordering =
      order == IR_SEQUENTIAL ? LLVMAtomicOrderingSequentiallyConsistent : LLVMAtomicOrderingAcquireRelease;
  LLVMBuildFence(e->code->builder, ordering, order <= IR_RELAXED, "");
}

static void move(Emitter *e, Access *access, const Address *address, bool is_store) {
  if (address->run && !access->indivisible &&
      (is_store ? store_stepped(e, access, address) : load_stepped(e, access, address)))
    return;
  Address apart = scattered(e, address);
  if (is_store) scatter(e, access, &apart);
  else gather(e, access, &apart);
}

// Local memory is interleaved by words, so a 64-bit element is two accesses.
static void move_local(Emitter *e, const IrInst *inst, Access *access) {
  Code *code = e->code;
  bool is_store = inst->op == IR_STORE, in_halves = access->size == 8;
  for (unsigned k = 0; k < access->elements; k++) {
    Ref *value = &access->values[k], halves[2];
    for (unsigned half = 0; half <= in_halves; half++) {
      Access word = {in_halves ? code->i32 : access->element,
                     in_halves ? 4 : access->size,
                     1,
                     e->width,
                     MEMORY_LOCAL,
                     false,
                     {*value}};
      if (is_store && in_halves)
        word.values[0] =
            resize(code, binary_int(code, LLVMLShr, as_bits(code, *value), 32ULL * half), code->i32, false);
      Address address = local_address(e, inst, inst->offset + k * access->size + 4 * half);
      move(e, &word, &address, is_store);
      halves[half] = word.values[0];
    }
    if (is_store) continue;
    *value = halves[0];
    if (!in_halves) continue;
    Ref high = binary_int(code, LLVMShl, resize(code, halves[1], code->i64, false), 32);
    *value =
        cast(code, LLVMBitCast, binary(code, LLVMOr, resize(code, halves[0], code->i64, false), high), access->element);
  }
}

static void move_generic(Emitter *e, const IrInst *inst, Access *access) {
  Code *code = e->code;
  bool is_store = inst->op == IR_STORE;
  count_slow_path(e, "generic access");
  if (is_store) spill(e, 0, interleave(e, access));
  call_native(code, is_store ? "native_store_generic" : "native_load_generic",
              ARGUMENTS(lanes_struct(e), active_bits(e), int32(code, (uint64_t)access->size * access->elements),
                        spill(e, 1, generic_addresses(e, inst)), scratch(e, 0)));
  if (!is_store) deinterleave(e, access, scratch(e, 0));
}

// Code for one access that is done one way if a test holds, and otherwise another.
typedef struct Ways {
  Ref mask;
  Ref results[IR_MAX_ELEMENTS];
  Label otherwise, done;
} Ways;

static Ways begin_ways(Emitter *e, const Access *access, Ref holds) {
  Code *code = e->code;
  Label first = new_label(code);
  Ways ways = {.mask = e->mask, .otherwise = new_label(code), .done = new_label(code)};
  for (unsigned k = 0; k < access->elements; k++)
    ways.results[k] = variable(code, LLVMVectorType(access->element, e->width));
  branch_likely(code, holds, first, ways.otherwise);
  place_label(code, first);
  return ways;
}

// With `adds`, a load keeps what the other lanes have loaded already.
static void move_one_way(Emitter *e, const Ways *ways, Access access, const Address *address, Ref mask, bool is_store,
                         bool adds) {
  e->mask = mask;
  move(e, &access, address, is_store);
  for (unsigned k = 0; !is_store && k < access.elements; k++)
    write_variable(e->code, ways->results[k],
                   adds ? blend(e, access.values[k], read_variable(e->code, ways->results[k])) : access.values[k]);
  e->mask = ways->mask;
}

static void begin_otherwise(Emitter *e, const Ways *ways) {
  jump(e->code, ways->done);
  place_label(e->code, ways->otherwise);
}

static void end_ways(Emitter *e, const Ways *ways, Access *access, const Address *address, bool is_store) {
  move_one_way(e, ways, *access, address, ways->mask, is_store, false);
  jump(e->code, ways->done);
  place_label(e->code, ways->done);
  for (unsigned k = 0; !is_store && k < access->elements; k++)
    access->values[k] = read_variable(e->code, ways->results[k]);
}

// Uses `better` under `mask` if `holds`, and otherwise `address`. Returns false if there is no test.
static bool move_if(Emitter *e, Access *access, Ref holds, const Address *better, Ref mask, const Address *address,
                    bool is_store) {
  if (!holds) return false;
  Ways ways = begin_ways(e, access, holds);
  move_one_way(e, &ways, *access, better, mask, is_store, false);
  begin_otherwise(e, &ways);
  end_ways(e, &ways, access, address, is_store);
  return true;
}

// Masked code runs where a hope failed, mostly because a vector straddles the end of a row or of a loop.
static bool move_in_two_lines(Emitter *e, Access *access, const Address *address, bool is_store) {
  Address lines[2];
  Ref masks[2], holds = test_two_lines(e, address, access->size * access->elements, lines, masks);
  if (!holds) return false;
  Ways ways = begin_ways(e, access, holds);
  Label second = new_label(e->code);
  move_one_way(e, &ways, *access, &lines[0], masks[0], is_store, false);
  branch(e->code, none_of(e->code, masks[1]), ways.done, second);
  place_label(e->code, second);
  move_one_way(e, &ways, *access, &lines[1], masks[1], is_store, true);
  begin_otherwise(e, &ways);
  end_ways(e, &ways, access, address, is_store);
  return true;
}

static bool move_in_butterfly(Emitter *e, const IrInst *inst, Access *access, const Address *address) {
  Code *code = e->code;
  bool permutes = code->processor->permutation && access->size == 4 && access->elements == 1 &&
                  4 * e->width >= code->processor->register_bytes;
  if (!permutes || access->memory == MEMORY_ANY || !is_butterfly(e->function, inst)) return false;
  Ref within, mask = e->mask, *value = &access->values[0];
  Address stepped = butterfly_address(e, address, &within);
  if (mask) e->mask = permute_each_register(code, mask, within);
  if (inst->op == IR_STORE) *value = permute_each_register(code, *value, within);
  move(e, access, &stepped, inst->op == IR_STORE);
  if (inst->op == IR_LOAD) *value = permute_each_register(code, *value, within);
  e->mask = mask;
  return true;
}

static bool move_by_guess(Emitter *e, const IrInst *inst, Access *access, const Address *address) {
  bool is_store = inst->op == IR_STORE;
  Address stepped;
  if (address->run || !may_be_contiguous(e->function, inst)) return false;
  if (move_in_butterfly(e, inst, access, address)) return true;
  if (e->mask && !has_masked_moves(e, access)) return false;
  if (e->mask) return move_in_two_lines(e, access, address, is_store);
  return move_if(e, access, test_contiguous(e, address, access->size * access->elements, &stepped), &stepped, NULL,
                 address, is_store);
}

// Where there is no masked instruction for the job, the mask can usually be done without.
static bool move_without_mask(Emitter *e, Access *access, const Address *address, bool is_store) {
  Address safe = *address;
  if (!address->run || !e->mask || constant_mask_bits(e->mask) || access->memory == MEMORY_SHARED ||
      has_masked_moves(e, access))
    return false;
  Ref holds =
      is_store ? all_of(e->code, e->mask) : test_within_pages(e, address, access->size * access->elements, &safe);
  return move_if(e, access, holds, &safe, NULL, address, is_store);
}

// In a huge buffer the lanes can be on both sides of a wrap.
static void move_guarded(Emitter *e, const IrInst *inst, Access *access, const Address *address) {
  Value *value = value_of(e, inst->args[0]), before = *value;
  Ways ways = begin_ways(e, access, never_wraps(e, value));
  move_one_way(e, &ways, *access, address, e->mask, inst->op == IR_STORE, false);
  begin_otherwise(e, &ways);
  Address exact = address_of(e, inst, true);
  end_ways(e, &ways, access, &exact, inst->op == IR_STORE);
  *value = before; // Its vector was made on one side only.
}

static void move_directly(Emitter *e, const IrInst *inst, Access *access) {
  bool is_store = inst->op == IR_STORE, guess = !access->indivisible && ir_enabled(e->plan->options, IR_OPT_GUESS);
  Address address = address_of(e, inst, false);
  if (!e->mask) prefetch_for(e, inst, access, &address);
  if (address.run && e->plan->specialisation.huge_buffers && shape_of(e, inst->args[0])->wrap_count)
    move_guarded(e, inst, access, &address);
  else if (!guess || !(move_by_guess(e, inst, access, &address) || move_without_mask(e, access, &address, is_store)))
    move(e, access, &address, is_store);
}

static bool may_be_local(Emitter *e, const IrInst *inst) {
  return inst->space == IR_SPACE_GENERIC && e->plan->table.generic_may_be_local;
}

static void move_vectors(Emitter *e, const IrInst *inst, Access *access) {
  if (access->memory == MEMORY_LOCAL) move_local(e, inst, access);
  else if (may_be_local(e, inst)) move_generic(e, inst, access);
  else move_directly(e, inst, access);
}

// The operation that gives element `index` of a load, if anything uses it.
static const IrInst *element_of_load(const IrInst *load, unsigned index) {
  if (load->elements == 1) return load;
  for (const IrInst *result = load->next; result->op == IR_RESULT; result = result->next)
    if (result->index == index) return result;
  return NULL;
}

static void load_scalars(Emitter *e, const IrInst *inst, const Access *access) {
  Code *code = e->code;
  Value values[IR_MAX_ELEMENTS];
  const Shape *shape = shape_of(e, inst);
  for (unsigned k = 0; k < access->elements; k++) values[k] = (Value){.shape = shape, .type = inst->type};
  for (unsigned leader = 0; leader < e->width; leader += shape->run) {
    Ref pointer = unless_idle(e, lane_pointer(e, inst, leader), leader, shape->run), whole = NULL;
    if (access->indivisible) {
      whole = in_memory(e, load(code, LLVMVectorType(access->element, access->elements), pointer), access->memory);
      LLVMSetVolatile(whole, true);
    }
    for (unsigned k = 0; k < access->elements; k++)
      *run_parts(&values[k], leader) =
          whole ? extract(code, whole, k)
                : in_memory(e, load(code, access->element, advance_by(code, pointer, (int64_t)k * access->size)),
                            access->memory);
  }
  for (unsigned k = 0; k < access->elements; k++)
    if (element_of_load(inst, k)) define(e, element_of_load(inst, k), values[k]);
}

static void emit_load(Emitter *e, const IrInst *inst, Access *access) {
  if (inst->space == IR_SPACE_PARAM && inst->args[0]->op == IR_CONST && inst->elements == 1) {
    define_scalar(
        e, inst,
        read_field(e, access->element, e->parameters, (size_t)(sign_extend(inst->args[0]->bits, 32) + inst->offset)));
  } else if (shape_of(e, inst)->kind == SHAPE_RUNS && access->memory != MEMORY_LOCAL && !may_be_local(e, inst)) {
    load_scalars(e, inst, access);
  } else {
    move_vectors(e, inst, access);
    for (unsigned k = 0; k < access->elements; k++)
      if (element_of_load(inst, k)) define_vector(e, element_of_load(inst, k), access->values[k]);
  }
}

// Lanes store in order, so at one address only the last matters.
static void store_scalars(Emitter *e, const IrInst *inst, const Access *access) {
  Code *code = e->code;
  Ref pointer = lane_pointer(e, inst, 0);
  Ref last = last_active_lane(e);
  for (unsigned k = 0; k < access->elements; k++) {
    Value *value = value_of(e, inst->args[1 + k]);
    Ref scalar = shape_is_uniform(value->shape) ? in_lane(e, value, 0)
                                                : LLVMBuildExtractElement(code->builder, as_vector(e, value), last, "");
    in_memory(e, store(code, advance_by(code, pointer, (int64_t)k * access->size), scalar), access->memory);
  }
}

static void emit_store(Emitter *e, const IrInst *inst, Access *access) {
  if (shape_is_uniform(shape_of(e, inst->args[0])) && access->memory != MEMORY_LOCAL && !may_be_local(e, inst) &&
      !access->indivisible) {
    store_scalars(e, inst, access);
    return;
  }
  for (unsigned k = 0; k < access->elements; k++) access->values[k] = vector_of(e, inst->args[1 + k]);
  move_vectors(e, inst, access);
}

// A block runs on one worker, so only global memory can change under it.
void emit_access(Emitter *e, const IrInst *inst) {
  IrType type = ir_access_type(inst);
  Memory memory = memory_of(e, inst->space);
  bool watched = inst->order != IR_PLAIN && (memory == MEMORY_GLOBAL || memory == MEMORY_ANY);
  Access access = {
      scalar_type(e, type), ir_bytes(type), inst->elements, e->width, memory, watched && inst->elements > 1, {0}};
  if (watched) emit_fence(e, inst->order);
  if (inst->op == IR_LOAD) emit_load(e, inst, &access);
  else emit_store(e, inst, &access);
  if (watched) emit_fence(e, inst->order);
}
