// Chooses how each load and store is done.
#include "jit/emit/access.h"
#include <stdlib.h>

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

// One way to do an access. A NULL address stands for the instruction's exact one.
typedef struct Way {
  const Address *address;
  Ref mask;
} Way;

static void move_either(Emitter *e, const IrInst *inst, Access *access, Ref holds, Way hoped, Way otherwise) {
  Code *code = e->code;
  Ref results[IR_MAX_ELEMENTS];
  Label sides[] = {new_label(code), new_label(code)}, done = new_label(code);
  Value *value = value_of(e, inst->args[0]), before = *value;
  for (unsigned k = 0; k < access->elements; k++)
    results[k] = variable(code, LLVMVectorType(access->element, e->width));
  branch_likely(code, holds, sides[0], sides[1]);
  for (int side = 0; side < 2; side++) {
    place_label(code, sides[side]);
    Access own = *access;
    Way way = side ? otherwise : hoped;
    e->mask = way.mask;
    Address address = way.address ? *way.address : address_of(e, inst, true);
    move(e, &own, &address, inst->op == IR_STORE);
    for (unsigned k = 0; k < access->elements; k++) write_variable(code, results[k], own.values[k]);
    jump(code, done);
  }
  *value = before; // Whatever one side made of it is not there for the other.
  place_label(code, done);
  for (unsigned k = 0; k < access->elements; k++) access->values[k] = read_variable(code, results[k]);
}

// A grid-stride loop takes steps too long for the processor to foresee. The last step is the best guess at the next.
static void prefetch_ahead(Emitter *e, const Access *access, const Address *address, bool is_store) {
  enum { LINE_BYTES = 64, MAX_LINES = 8, LINES_AHEAD = 12 };
  Code *code = e->code;
  int64_t lines =
      (address->steps[address->run - 1] + (int64_t)access->size * access->elements + LINE_BYTES - 1) / LINE_BYTES;
  if (address->run != e->width || lines < 1 || lines > MAX_LINES) return;
  Ref previous = variable(code, code->i64), now = cast(code, LLVMPtrToInt, address->leaders[0], code->i64);
  LLVMBuildStore(code->prologue, int64(code, 0), previous);
  Ref step = binary(code, LLVMSub, now, read_variable(code, previous));
  write_variable(code, previous, now);
  Ref ahead = advance(
      code, address->leaders[0],
      binary_int(code, LLVMMul, step,
                 getenv("PD") ? (uint64_t)atoi(getenv("PD")) : max_u64(LINES_AHEAD / (uint64_t)(lines + 1), 2)));
  for (int64_t line = 0; line < lines; line++)
    INTRINSIC(code, "llvm.prefetch", advance_by(code, ahead, line * LINE_BYTES), int32(code, is_store), int32(code, 3),
              int32(code, 1));
}

static void move_directly(Emitter *e, const IrInst *inst, Access *access) {
  IrOptions options = e->plan->options;
  Address address = address_of(e, inst, false), stepped;
  if (address.run && !e->mask && access->memory == MEMORY_GLOBAL && ir_enabled(options, IR_OPT_PREFETCH) &&
      strides_over_grid(inst))
    prefetch_ahead(e, access, &address, inst->op == IR_STORE);
  bool guess =
      !address.run && !access->indivisible && ir_enabled(options, IR_OPT_GUESS) && may_be_contiguous(e->function, inst);
  Ref contiguous = guess ? test_contiguous(e, &address, access->size * access->elements, &stepped) : NULL;
  if (contiguous) move_either(e, inst, access, contiguous, (Way){&stepped, e->mask}, (Way){&address, e->mask});
  else if (address.run && e->plan->specialisation.huge_buffers && shape_of(e, inst->args[0])->wrap_count)
    move_either(e, inst, access, never_wraps(e, value_of(e, inst->args[0])), (Way){&address, e->mask},
                (Way){NULL, e->mask}); // Lanes may be on both sides.
  else if (address.run && e->mask && access->memory == MEMORY_GLOBAL && !e->code->has_mask_registers &&
           access->size < 4)
    move_either(e, inst, access, all_of(e->code, e->mask), (Way){&address, NULL}, (Way){&address, e->mask});
  else move(e, access, &address, inst->op == IR_STORE);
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

// The pointer for a run in which every lane has the same address. A run with no active lane gets a harmless one.
static Ref steady_pointer(Emitter *e, const IrInst *inst, unsigned leader, unsigned run) {
  Ref pointer = lane_pointer(e, inst, leader);
  if (!e->mask || run == e->width) return pointer;
  Ref in_use =
      compare_int(e->code, LLVMIntNE, binary_int(e->code, LLVMAnd, active_bits(e), low_bits(run) << leader), 0);
  return choose(e->code, in_use, pointer, e->shared);
}

static void load_scalars(Emitter *e, const IrInst *inst, const Access *access) {
  Code *code = e->code;
  Value values[IR_MAX_ELEMENTS];
  const Shape *shape = shape_of(e, inst);
  for (unsigned k = 0; k < access->elements; k++) values[k] = (Value){.shape = shape, .type = inst->type};
  for (unsigned leader = 0; leader < e->width; leader += shape->run) {
    Ref pointer = steady_pointer(e, inst, leader, shape->run), whole = NULL;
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
  Ref last = binary_int(code, LLVMXor, INTRINSIC(code, "llvm.ctlz", active_bits(e), constant_int(code->i1, 1)), 31);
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
