// The structured form: one call runs a whole block. Each region is a loop over the block's vectors, and a barrier
// is nothing but the end of that loop. A long kernel is several functions, each with a run of its regions.
#include <stddef.h>

#include "exec/launch.h"
#include "ir/cost.h"
#include "jit/emit/emit.h"

// Something that outlives a region: a variable, or else a place in the state that a long kernel's parts share.
typedef struct Kept {
  Ref variable;
  uint32_t offset_after; // Plus one.
} Kept;

typedef struct Structured {
  Emitter emitter;
  uint32_t vector_count;    // At most.
  Kept (*homes)[MAX_PARTS]; // By operation id.
  Kept alive;               // Each vector's lanes, if threads can be lost.
  Kept votes;               // At the coming barrier.
  uint32_t state_bytes;

  // For the current function:
  Ref state;
  Ref last_vector, last_lanes;
  Label *labels; // By region id.

  // For the current region:
  Ref vector; // The current one's number, an i64.
  Ref next_region, counted_votes, stop;
  Idling idling;
} Structured;

static Structured *structured_of(Emitter *e) { return (Structured *)e; }

static Ref place_of(Structured *form, Kept *kept, Type type, bool for_each_vector) {
  Code *code = form->emitter.code;
  for_each_vector &= form->vector_count > 1;
  Type whole = for_each_vector ? LLVMArrayType2(type, form->vector_count) : type;
  if (!form->state && !kept->variable) kept->variable = variable(code, whole);
  if (form->state && !kept->offset_after) kept->offset_after = reserve(code, &form->state_bytes, whole) + 1;
  Ref start = form->state ? advance_by(code, form->state, kept->offset_after - 1) : kept->variable;
  return for_each_vector ? element_at(code, type, start, form->vector) : start;
}

static Ref home(Emitter *e, const IrInst *value, unsigned part, Type type) {
  return place_of(structured_of(e), &structured_of(e)->homes[value->id][part], type,
                  !e->function->general->shapes[value->id]->per_block);
}

static Ref alive_lanes(Structured *form) { return place_of(form, &form->alive, form->emitter.code->i32, true); }
static Ref votes(Structured *form) { return place_of(form, &form->votes, form->emitter.code->i32, false); }
static bool counts_votes(const IrInst *inst) { return inst->op == IR_BARRIER && inst->mode == IR_BARRIER_COUNT; }

static void leave(Emitter *e, const IrBlock *block) {
  Structured *form = structured_of(e);
  Code *code = e->code;
  if (!block->successor_count) return;
  const IrBlock *target = block->successors[0];
  if (counts_votes(target->first)) {
    Ref count = INTRINSIC(code, "llvm.ctpop", vote_bits(e, vector_of(e, target->first->args[2])));
    store(code, votes(form), binary(code, LLVMAdd, load(code, code->i32, votes(form)), count));
  }
  pass_phis(e, block, target, false);
  write_variable(code, form->next_region, int32(code, e->function->region_of[target->id]->id));
  if (e->plan->loses_threads) store(code, alive_lanes(form), active_bits(e));
}

static void resume(Emitter *e, const IrInst *inst) {
  if (counts_votes(inst) && inst->type != IR_VOID) define_scalar(e, inst, structured_of(e)->counted_votes);
}

static void follow(Emitter *e, const IrBlock *from, const IrBlock *to) {
  Structured *form = structured_of(e);
  if (to == form->idling.after && starts_region(e->function, from))
    write_variable(e->code, form->stop, constant_int(e->code->i1, 1));
}

// The lanes of the current vector that enter the region, or NULL if all do. Goes to `skip` if none do.
static Ref entering_lanes(Structured *form, const Region *region, Label skip) {
  Emitter *e = &form->emitter;
  Code *code = e->code;
  Ref bits = NULL;
  if (e->plan->loses_threads && region->id) {
    bits = load(code, code->i32, alive_lanes(form));
    Label some = new_label(code);
    branch_likely(code, compare_int(code, LLVMIntNE, bits, 0), some, skip);
    place_label(code, some);
  } else if (!e->plan->threads || e->plan->threads % e->width) {
    bits = choose(code, compare(code, LLVMIntEQ, form->vector, form->last_vector), form->last_lanes,
                  int32(code, low_bits(e->width)));
  }
  if (e->plan->loses_threads) store(code, alive_lanes(form), int32(code, 0));
  return bits;
}

static void emit_vector_loop(Structured *form, const Region *region) {
  Emitter *e = &form->emitter;
  Code *code = e->code;
  Ref counter = variable(code, code->i64);
  Label top = new_label(code), next = new_label(code), more = new_label(code), done = new_label(code);
  write_variable(code, counter, int64(code, 0));
  form->idling = find_idling(e->function, region);
  form->stop = variable(code, code->i1);
  write_variable(code, form->stop, constant_int(code->i1, form->idling.throughout));
  jump(code, top);
  place_label(code, top);
  form->vector = read_variable(code, counter);
  e->first_thread = binary_int(code, LLVMMul, resize(code, form->vector, code->i32, false), e->width);
  // With a single region each vector finishes before the next starts, so they can all use the same local memory.
  uint64_t stride = e->function->regions.count > 1 ? (uint64_t)e->function->function->frame_bytes * e->width : 0;
  e->local = advance(code, read_field(e, code->pointer, e->block, offsetof(Block, local)),
                     binary_int(code, LLVMMul, form->vector, stride));
  emit_region(e, region, entering_lanes(form, region, next));
  jump(code, next);
  place_label(code, next);
  write_variable(code, counter, binary_int(code, LLVMAdd, form->vector, 1));
  branch(code, read_variable(code, form->stop), done, more);
  place_label(code, more);
  branch(code, compare(code, LLVMIntNE, form->vector, form->last_vector), top, done);
  place_label(code, done);
}

// Goes on to the next region if that is in this function. Otherwise returns its id, or 0 when the block is done.
static void emit_whole_region(Structured *form, const Region *region) {
  Emitter *e = &form->emitter;
  Code *code = e->code;
  place_label(code, form->labels[region->id]);
  take_block_phis(e, region);
  note_place(e, region->blocks.at[0]);
  if (counts_votes(region->blocks.at[0]->first)) form->counted_votes = load(code, code->i32, votes(form));
  store(code, votes(form), int32(code, 0));
  form->next_region = variable(code, code->i32);
  write_variable(code, form->next_region, int32(code, 0));
  emit_vector_loop(form, region);
  Label elsewhere = new_label(code);
  Ref next = read_variable(code, form->next_region), dispatch = LLVMBuildSwitch(code->builder, next, elsewhere, 2);
  VEC_EACH (block, &region->blocks) {
    uint32_t target = leaves_region(e->function, block) ? e->function->region_of[block->successors[0]->id]->id : 0;
    if (target && form->labels[target]) LLVMAddCase(dispatch, int32(code, target), form->labels[target]);
  }
  place_label(code, elsewhere);
  LLVMBuildRet(code->builder, form->state ? next : int32(code, BLOCK_DONE));
}

static void count_vectors(Structured *form) {
  Emitter *e = &form->emitter;
  Code *code = e->code;
  Ref threads =
      e->plan->threads ? int32(code, e->plan->threads) : read_field(e, code->i32, e->launch, offsetof(Launch, threads));
  Ref last = binary_int(code, LLVMSub, threads, 1);
  form->last_vector = resize(code, binary_int(code, LLVMUDiv, last, e->width), code->i64, false);
  form->last_lanes = binary(code, LLVMLShr, int32(code, UINT32_MAX),
                            binary_int(code, LLVMXor, binary_int(code, LLVMAnd, last, e->width - 1), 31));
}

static bool is_entered_from_outside(const Structured *form, const Region *region) {
  VEC_EACH (predecessor, &region->blocks.at[0]->predecessors)
    if (!form->labels[form->emitter.function->region_of[predecessor->id]->id]) return true;
  return false;
}

// Emits the regions from `first` to before `end`. A part also takes the state, and the region to start at.
static Ref emit_function(Structured *form, uint32_t first, uint32_t end, bool is_part) {
  Emitter *e = &form->emitter;
  Code *code = e->code;
  const FunctionPlan *kernel = e->function;
  const char *name = arena_format(e->plan->arena, "%s.%u", kernel->function->name, first);
  Ref function =
      add_function(code, name, code->i32, is_part ? 3 : 1, (Type[]){code->pointer, code->pointer, code->i32});
  begin_function(code, function);
  emit_context(e, LLVMGetParam(function, 0));
  count_vectors(form);
  form->state = is_part ? LLVMGetParam(function, 1) : NULL;
  form->labels = NEW_ARRAY(e->plan->arena, Label, kernel->regions.count);
  for (uint32_t id = first; id < end; id++) form->labels[id] = new_label(code);
  Ref dispatch =
      LLVMBuildSwitch(code->builder, is_part ? LLVMGetParam(function, 2) : int32(code, 0), form->labels[first], 1);
  for (uint32_t id = first + 1; id < end; id++)
    if (is_entered_from_outside(form, kernel->regions.at[id])) LLVMAddCase(dispatch, int32(code, id), form->labels[id]);
  for (uint32_t id = first; id < end; id++) emit_whole_region(form, kernel->regions.at[id]);
  return function;
}

// Returns each region's function.
static Ref *emit_parts(Structured *form) {
  const FunctionPlan *kernel = form->emitter.function;
  Ref *parts = NEW_ARRAY(form->emitter.plan->arena, Ref, kernel->regions.count);
  uint32_t first = 0, size = 0;
  VEC_EACH (region, &kernel->regions) {
    VEC_EACH (block, &region->blocks) size += ir_block_size(block);
    if (size < PART_SIZE && region->id + 1 < kernel->regions.count) continue;
    Ref part = emit_function(form, first, region->id + 1, true);
    for (size = 0; first <= region->id; first++) parts[first] = part;
  }
  return parts;
}

static Ref emit_driver(Structured *form, Ref *parts) {
  Code *code = form->emitter.code;
  const FunctionPlan *kernel = form->emitter.function;
  Ref function = add_function(code, arena_format(kernel->plan->arena, "%s.parts", kernel->function->name), code->i32, 1,
                              &code->pointer);
  begin_function(code, function);
  Ref table = constant_table(code, LLVMConstArray2(code->pointer, parts, kernel->regions.count));
  Ref state = variable(code, LLVMArrayType2(code->i8, form->state_bytes)), current = variable(code, code->i32);
  LLVMSetAlignment(state, 64);
  Label top = new_label(code), done = new_label(code);
  write_variable(code, current, int32(code, 0));
  jump(code, top);
  place_label(code, top);
  Ref region = read_variable(code, current),
      part = load(code, code->pointer, element_at(code, code->pointer, table, region));
  Ref next = LLVMBuildCall2(code->builder, LLVMGlobalGetValueType(parts[0]), part,
                            (Ref[]){LLVMGetParam(function, 0), state, region}, 3, "");
  write_variable(code, current, next);
  branch(code, compare_int(code, LLVMIntNE, next, 0), top, done);
  place_label(code, done);
  LLVMBuildRet(code->builder, int32(code, BLOCK_DONE));
  return function;
}

Ref emit_structured(Emitter start) {
  static const FormHooks hooks = {home, leave, resume, follow};
  Plan *plan = start.plan;
  const FunctionPlan *kernel = plan->functions;
  start.hooks = &hooks;
  start.stack = int32(start.code, 0);
  begin_values(&start, kernel);
  Structured form = {
      .emitter = start,
      .vector_count = (plan->max_threads + plan->width - 1) / plan->width,
      .homes = arena_allocate(plan->arena, kernel->function->inst_count, sizeof *form.homes),
  };
  bool is_long = kernel->function->inst_count >= LONG_FUNCTION_SIZE && ir_enabled(plan->options, IR_OPT_DIVIDE);
  return is_long ? emit_driver(&form, emit_parts(&form)) : emit_function(&form, 0, kernel->regions.count, false);
}
