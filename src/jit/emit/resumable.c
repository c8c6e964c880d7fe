// The resumable form: each region is a function that runs some lanes of one warp and hands them back to the
// scheduler. What outlives a region lies in the frame. So do arguments and results, in its first columns.
#include <stddef.h>

#include "jit/emit/emit.h"
#include "native/compiled.h"

enum { COLUMN_BYTES = WARP_SIZE * sizeof(uint64_t) };

typedef struct Resumable {
  Emitter emitter;
  Ref warp, frame, values;
  Ref functions;                     // The array of CompiledFunction.
  uint32_t (*home_after)[MAX_PARTS]; // By operation id: the offset in `values`, plus one.
  uint32_t value_bytes;
  Ref *points; // By region id.
} Resumable;

static Resumable *resumable_of(Emitter *e) { return (Resumable *)e; }

static Ref home(Emitter *e, const IrInst *value, unsigned part, Type type) {
  Resumable *form = resumable_of(e);
  uint32_t *after = &form->home_after[value->id][part];
  if (!*after) *after = reserve(e->code, &form->value_bytes, type) + 1;
  return advance_by(e->code, form->values, *after - 1);
}

static Ref values_of(Emitter *e, Ref frame) {
  return load(e->code, e->code->pointer, advance_by(e->code, frame, offsetof(Frame, values)));
}
static Ref column(Emitter *e, Ref values, uint64_t index) {
  return advance_by(e->code, values, (int64_t)(index * COLUMN_BYTES));
}

static void pass_in_columns(Emitter *e, const IrInst *inst, Ref values) {
  for (uint32_t i = 0; i < inst->arg_count; i++)
    store_column(e, column(e, values, i),
                 resize(e->code, as_bits(e->code, vector_of(e, inst->args[i])), e->code->i64, false));
}

static void pass_to_scheduler(Emitter *e, const IrInst *inst) {
  for (uint32_t i = 0; i < inst->arg_count; i++) {
    Ref operand = advance_by(e->code, resumable_of(e)->warp,
                             (int64_t)(offsetof(Warp, exchange.operands) + sizeof(uint32_t) * WARP_SIZE * i));
    store_column(e, operand, resize(e->code, vector_of(e, inst->args[i]), e->code->i32, false));
  }
}

static void suspend(Emitter *e, const IrInst *inst, Ref point) {
  Resumable *form = resumable_of(e);
  Code *code = e->code;
  Ref lanes = active_bits(e), mode = int32(code, inst->mode);
  e->place = inst->place;
  if (inst->op == IR_ABREAST) {
    call_native(code, "native_step_aside", ARGUMENTS(form->warp, form->frame, point, lanes));
    return;
  }
  count_slow_path(e, inst->op == IR_CALL      ? "call"
                     : inst->op == IR_YIELD   ? "spin"
                     : inst->op == IR_BARRIER ? "scheduled barrier"
                                              : "scheduled warp operation");
  if (inst->op == IR_CALL) {
    Ref callee = advance_by(code, form->functions, (int64_t)(inst->callee->id * sizeof(CompiledFunction)));
    call_native(code, "native_call", ARGUMENTS(form->warp, form->frame, point, lanes, callee, scratch(e, 0)));
    pass_in_columns(e, inst, values_of(e, load(code, code->pointer, scratch(e, 0))));
    return;
  }
  pass_to_scheduler(e, inst);
  if (inst->op == IR_YIELD) call_native(code, "native_yield", ARGUMENTS(form->warp, form->frame, point, lanes));
  else if (inst->op == IR_BARRIER)
    call_native(code, "native_barrier", ARGUMENTS(form->warp, form->frame, point, lanes, mode));
  else
    call_native(code, "native_collective",
                ARGUMENTS(form->warp, form->frame, point, lanes, int32(code, inst->op), mode));
}

// With the whole warp here there is no one to wait for, and nothing else to schedule.
static void go_straight_on(Emitter *e, const IrInst *first, uint32_t region) {
  Resumable *form = resumable_of(e);
  Code *code = e->code;
  if (suspends(e->plan, first) && first->type != IR_VOID)
    store(code, advance_by(code, form->warp, offsetof(Warp, exchange.result)), collective_result(e, first));
  Ref point = form->points[region], arguments[] = {form->warp, form->frame, active_bits(e)};
  LLVMSetTailCallKind(LLVMBuildCall2(code->builder, LLVMGlobalGetValueType(point), point, arguments, 3, ""),
                      LLVMTailCallKindMustTail);
  LLVMBuildRetVoid(code->builder);
  place_label(code, new_label(code));
}

static void leave(Emitter *e, const IrBlock *block) {
  Resumable *form = resumable_of(e);
  Code *code = e->code;
  if (!block->successor_count) {
    bool returns = block->last->op == IR_RETURN;
    if (returns)
      pass_in_columns(e, block->last,
                      values_of(e, load(code, code->pointer, advance_by(code, form->frame, offsetof(Frame, caller)))));
    call_native(code, returns ? "warp_return" : "warp_exit", ARGUMENTS(form->warp, form->frame, active_bits(e)));
    return;
  }
  const IrBlock *target = block->successors[0];
  Ref point = int32(code, e->function->region_of[target->id]->id);
  pass_phis(e, block, target, false);
  bool waits = suspends(e->plan, target->first) && target->first->op != IR_CUT;
  if (!e->mask && (!waits || ir_has(target->first, IR_COLLECTIVE)))
    go_straight_on(e, target->first, e->function->region_of[target->id]->id);
  else if (waits) suspend(e, target->first, point);
  else call_native(code, "native_go", ARGUMENTS(form->warp, form->frame, point, active_bits(e)));
}

static void resume(Emitter *e, const IrInst *inst) {
  Resumable *form = resumable_of(e);
  if (inst->op == IR_ARGUMENT || inst->op == IR_RESULT)
    define_vector(e, inst, reload_narrowed(e, column(e, form->values, inst->index), inst->type));
  else if (inst->type != IR_VOID)
    define_vector(
        e, inst,
        load(e->code, vector_type(e, IR_I32), advance_by(e->code, form->warp, offsetof(Warp, exchange.result))));
}

static void emit_point(Resumable *form, const Region *region) {
  Emitter *e = &form->emitter;
  Code *code = e->code;
  const IrFunction *function = e->function->function;
  Ref point = form->points[region->id];
  begin_function(code, point);
  form->warp = LLVMGetParam(point, 0);
  form->frame = LLVMGetParam(point, 1);
  form->values = read_field(e, code->pointer, form->frame, offsetof(Frame, values));
  emit_context(e, read_field(e, code->pointer, form->warp, offsetof(Warp, lanes.block)));
  e->local = read_field(e, code->pointer, form->warp, offsetof(Warp, lanes.local));
  e->first_thread = read_field(e, code->i32, form->warp, offsetof(Warp, lanes.first_thread));
  e->stack = function->id ? read_field(e, code->i32, form->frame, offsetof(Frame, stack)) : int32(code, 0);
  bool at_start = !function->id && !region->id;
  bool always_full = e->plan->threads && e->plan->threads % WARP_SIZE == 0 &&
                     (at_start || (!region->is_split && !e->plan->loses_lanes));
  note_place(e, region->blocks.at[0]);
  emit_region(e, region, always_full ? NULL : LLVMGetParam(point, 2));
  LLVMBuildRetVoid(code->builder);
}

static uint32_t column_count(const IrFunction *function) {
  uint64_t count = function->parameters.count;
  IR_EACH_BLOCK (block, function)
    if (block->first->op == IR_CALL) count = max_u64(count, block->first->callee->results.count);
  return (uint32_t)count;
}

static Ref emit_function(Resumable *form, const FunctionPlan *plan) {
  Emitter *e = &form->emitter;
  Code *code = e->code;
  begin_values(e, plan);
  form->home_after = arena_allocate(e->plan->arena, plan->function->inst_count, sizeof *form->home_after);
  form->value_bytes = column_count(plan->function) * COLUMN_BYTES;
  Ref *points = form->points = NEW_ARRAY(e->plan->arena, Ref, plan->regions.count);
  VEC_EACH (region, &plan->regions)
    points[region->id] =
        add_function(code, arena_format(e->plan->arena, "%s.%u", plan->function->name, region->id),
                     LLVMVoidTypeInContext(code->context), 3, (Type[]){code->pointer, code->pointer, code->i32});
  VEC_EACH (region, &plan->regions) emit_point(form, region);
  Ref fields[] = {constant_table(code, LLVMConstArray2(code->pointer, points, plan->regions.count)),
                  int32(code, align_up(form->value_bytes, 64)), int32(code, plan->function->frame_bytes)};
  return LLVMConstStructInContext(code->context, fields, COUNT_OF(fields), false);
}

Ref emit_resumable(Emitter start) {
  static const FormHooks hooks = {home, leave, resume, NULL};
  Code *code = start.code;
  Plan *plan = start.plan;
  start.hooks = &hooks;
  uint32_t count = plan->module->functions.count;
  Type described = LLVMStructTypeInContext(code->context, (Type[]){code->pointer, code->i32, code->i32}, 3, false);
  Resumable form = {
      .emitter = start,
      .functions = constant_table(code, LLVMConstNull(LLVMArrayType2(described, count))),
  };
  Ref *functions = NEW_ARRAY(plan->arena, Ref, count);
  for (uint32_t i = 0; i < count; i++) functions[i] = emit_function(&form, &plan->functions[i]);
  LLVMSetInitializer(form.functions, LLVMConstArray2(described, functions, count));
  return form.functions;
}
