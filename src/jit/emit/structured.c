// The structured form: one function runs a whole block. Each region is a loop over the block's vectors, and a
// barrier is nothing but the end of that loop.
#include <stddef.h>

#include "exec/launch.h"
#include "jit/emit/emit.h"

typedef struct Structured {
  Emitter emitter;
  uint32_t vector_count; // At most.
  Ref last_vector, last_lanes;
  Idling idling; // For the current region, as is `stop`.
  Ref stop;
  Ref vector;              // The current one's number, an i64.
  Ref (*homes)[MAX_PARTS]; // By operation id.
  Ref alive;               // Each vector's lanes, if threads can be lost.
  Ref next_region;
  Ref votes, counted_votes; // At the coming barrier, and at the last one.
  Label *labels;            // By region id.
} Structured;

static Structured *structured_of(Emitter *e) { return (Structured *)e; }

static Ref home(Emitter *e, const IrInst *value, unsigned part, Type type) {
  Structured *form = structured_of(e);
  Ref *storage = &form->homes[value->id][part];
  bool for_all = e->function->general->shapes[value->id]->per_block || form->vector_count == 1;
  if (!*storage) *storage = variable(e->code, for_all ? type : LLVMArrayType2(type, form->vector_count));
  return for_all ? *storage : element_at(e->code, type, *storage, form->vector);
}

static Ref alive_lanes(Structured *form) {
  return element_at(form->emitter.code, form->emitter.code->i32, form->alive, form->vector);
}

static void leave(Emitter *e, const IrBlock *block) {
  Structured *form = structured_of(e);
  Code *code = e->code;
  if (!block->successor_count) return;
  const IrBlock *target = block->successors[0];
  if (target->first->op == IR_BARRIER && target->first->mode == IR_BARRIER_COUNT) {
    Ref count = INTRINSIC(code, "llvm.ctpop", vote_bits(e, vector_of(e, target->first->args[2])));
    write_variable(code, form->votes, binary(code, LLVMAdd, read_variable(code, form->votes), count));
  }
  pass_phis(e, block, target, false);
  write_variable(code, form->next_region, int32(code, e->function->region_of[target->id]->id));
  if (form->alive) store(code, alive_lanes(form), active_bits(e));
}

static void resume(Emitter *e, const IrInst *barrier) {
  if (barrier->type != IR_VOID) define_scalar(e, barrier, read_variable(e->code, structured_of(e)->counted_votes));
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
  if (form->alive && region->id) {
    bits = load(code, code->i32, alive_lanes(form));
    Label some = new_label(code);
    branch_likely(code, compare_int(code, LLVMIntNE, bits, 0), some, skip);
    place_label(code, some);
  } else if (!e->plan->threads || e->plan->threads % e->width) {
    bits = choose(code, compare(code, LLVMIntEQ, form->vector, form->last_vector), form->last_lanes,
                  int32(code, low_bits(e->width)));
  }
  if (form->alive) store(code, alive_lanes(form), int32(code, 0));
  return bits;
}

static void emit_vector_loop(Structured *form, const Region *region) {
  Emitter *e = &form->emitter;
  Code *code = e->code;
  Ref counter = variable(code, code->i64);
  Label top = new_label(code), next = new_label(code), done = new_label(code);
  write_variable(code, counter, int64(code, 0));
  form->idling = find_idling(e->function, region);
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
  Label more = new_label(code);
  branch(code, read_variable(code, form->stop), done, more);
  place_label(code, more);
  branch(code, compare(code, LLVMIntNE, form->vector, form->last_vector), top, done);
  place_label(code, done);
}

static void emit_whole_region(Structured *form, const Region *region, Label finished) {
  Emitter *e = &form->emitter;
  Code *code = e->code;
  place_label(code, form->labels[region->id]);
  take_block_phis(e, region);
  write_variable(code, form->counted_votes, read_variable(code, form->votes));
  write_variable(code, form->votes, int32(code, 0));
  write_variable(code, form->next_region, int32(code, 0));
  emit_vector_loop(form, region);
  Ref dispatch = LLVMBuildSwitch(code->builder, read_variable(code, form->next_region), finished, 2);
  VEC_EACH (block, &region->blocks) {
    if (!leaves_region(e->function, block)) continue;
    uint32_t target = e->function->region_of[block->successors[0]->id]->id;
    LLVMAddCase(dispatch, int32(code, target), form->labels[target]);
  }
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

Ref emit_structured(Emitter start) {
  static const FormHooks hooks = {home, leave, resume, follow};
  Code *code = start.code;
  Plan *plan = start.plan;
  start.hooks = &hooks;
  start.stack = int32(code, 0);
  const FunctionPlan *kernel = plan->functions;
  Structured form = {
      .emitter = start,
      .vector_count = (plan->max_threads + plan->width - 1) / plan->width,
      .homes = arena_allocate(plan->arena, kernel->function->inst_count, sizeof *form.homes),
      .labels = NEW_ARRAY(plan->arena, Label, kernel->regions.count),
  };
  Ref function =
      begin_function(code, arena_format(plan->arena, "%s.block", kernel->function->name), code->i32, 1, &code->pointer);
  begin_values(&form.emitter, kernel);
  emit_context(&form.emitter, LLVMGetParam(function, 0));
  form.alive = plan->loses_threads ? variable(code, LLVMArrayType2(code->i32, form.vector_count)) : NULL;
  count_vectors(&form);
  form.stop = variable(code, code->i1);
  form.next_region = variable(code, code->i32);
  form.votes = variable(code, code->i32);
  form.counted_votes = variable(code, code->i32);
  write_variable(code, form.votes, int32(code, 0));
  VEC_EACH (region, &kernel->regions) form.labels[region->id] = new_label(code);
  Label finished = new_label(code);
  jump(code, form.labels[0]);
  VEC_EACH (region, &kernel->regions) emit_whole_region(&form, region, finished);
  place_label(code, finished);
  LLVMBuildRet(code->builder, int32(code, BLOCK_DONE));
  return function;
}
