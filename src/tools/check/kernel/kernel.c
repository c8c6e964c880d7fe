// Prepares a kernel for checking, and hands what the interpreter sees to each check.
#include "tools/check/kernel/kernel.h"

#include <stdlib.h>

#include "base/bits.h"
#include "tools/check/kernel/access.h"
#include "tools/check/kernel/barriers.h"
#include "tools/check/kernel/origins.h"
#include "tools/check/kernel/stall.h"
#include "tools/check/kernel/targets.h"
#include "tools/check/races/agreement.h"
#include "tools/check/races/conflict.h"
#include "tools/check/races/flights.h"
#include "tools/check/races/timeline.h"

// Neighbouring blocks on different workers would fight over the marks of what they both read.
enum { SLOWNESS = 6 };

static int compare_offsets(const void *left, const void *right) {
  const IrObject *a = *(IrObject *const *)left, *b = *(IrObject *const *)right;
  return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset)
                                : (a->size > b->size) - (a->size < b->size);
}

static IrObjects sort_objects(CheckedKernel *kernel, const IrObjects *objects) {
  IrObjects sorted = {0};
  VEC_EACH (object, objects)
    if (object_is_reserved(object)) kernel->uses_reserved = true;
    else VEC_PUSH(&kernel->arena, &sorted, object);
  if (sorted.count) qsort((void *)sorted.at, sorted.count, sizeof(IrObject *), compare_offsets);
  return sorted;
}

static bool touches_memory(const IrInst *inst) {
  if (inst->op == IR_BUILTIN) return inst->mode != IR_BUILTIN_MATHS;
  return ir_has(inst, IR_ACCESSES) && !(inst->space == IR_SPACE_PARAM && inst->args[0]->op == IR_CONST);
}

static bool blames_buffers(const IrInst *inst) {
  return inst->op == IR_BUILTIN &&
         (inst->mode == IR_BUILTIN_MALLOC || inst->mode == IR_BUILTIN_FREE || inst->mode == IR_BUILTIN_DEVICE_CALL);
}

static void plan_function(CheckedKernel *kernel, CheckedFunction *checked) {
  const IrFunction *function = checked->function;
  checked->sites = NEW_ARRAY(&kernel->arena, uint32_t, function->inst_count);
  checked->interests = NEW_ARRAY(&kernel->arena, uint8_t, function->inst_count);
  checked->agreements = agreements_find(&kernel->arena, function);
  checked->undefined_notes = align_up(origins_plan(kernel, checked), 64);
  IR_EACH_BLOCK (block, function)
    IR_EACH_INST (inst, block) {
      checked->interests[inst->id] = (uint8_t)origins_interest(checked, inst);
      kernel->has_ordering |= inst->op == IR_FENCE || (ir_has(inst, IR_ACCESSES) && inst->order > IR_RELAXED);
      kernel->copies_asynchronously |= inst->op == IR_STORE && inst->mode == IR_STORE_ASYNCHRONOUS;
      if (blames_buffers(inst)) kernel->is_quoted = true;
      if (!touches_memory(inst)) continue;
      checked->sites[inst->id] = kernel->sites.count;
      VEC_PUSH(&kernel->arena, &kernel->sites, inst);
    }
  if (kernel->sites.count >> (32 - MARK_SITE_SHIFT))
    fail(ERROR_UNSUPPORTED, "it has over a million accesses, which is more than can be checked; split it");
  checked->note_bytes = checked->undefined_notes + undefined_plan(kernel, checked);
}

void checked_kernel_survey(CheckedKernel *kernel) {
  kernel->shared = sort_objects(kernel, &kernel->module->shared);
  kernel->functions = NEW_ARRAY(&kernel->arena, CheckedFunction, kernel->module->functions.count);
  VEC_EACH (function, &kernel->module->functions)
    kernel->functions[function->id] = (CheckedFunction){function, .objects = sort_objects(kernel, &function->objects)};
}

static void plan(void *argument) {
  CheckedKernel *kernel = argument;
  checked_kernel_survey(kernel);
  VEC_EACH (function, &kernel->module->functions) plan_function(kernel, &kernel->functions[function->id]);
  targets_plan(kernel);
}

static unsigned interest(void *context, const IrFunction *function, const IrInst *inst) {
  const CheckedFunction *checked = &((const CheckedKernel *)context)->functions[function->id];
  unsigned own = checked->interests[inst->id] | (touches_memory(inst) ? INTERP_INSTEAD : 0);
  if (inst->op == IR_FENCE || inst->op == IR_YIELD || inst->op == IR_COPY_GROUP ||
      (ir_has(inst, IR_COLLECTIVE) && !ir_is_const(inst->args[0], UINT32_MAX)))
    own |= INTERP_BEFORE;
  if (watch_is_loan(inst)) own |= INTERP_AFTER;
  return ir_has(inst, IR_ACCESSES) ? own : own | undefined_interest(checked, inst);
}

static uint32_t note_bytes(void *context, const IrFunction *function) {
  return ((const CheckedKernel *)context)->functions[function->id].note_bytes;
}

static bool has_origins(const Watch *watch, const InterpEvent *event, InterpInterest when) {
  return watch_function(watch, event->frame)->interests[event->inst->id] & when;
}

static void before(void *context, const InterpEvent *event) {
  (void)context;
  Watch *watch = watch_of(event->warp);
  const IrInst *inst = event->inst;
  if (inst->op == IR_FENCE) timeline_fence(watch, event->warp, event->mask, inst->scope);
  if (inst->op == IR_COPY_GROUP && watch->kernel->copies_asynchronously) flights_group(watch, event);
  if (inst->op == IR_YIELD) stall_note_yield(watch, event->warp, event->frame, inst, event->mask);
  if (ir_has(inst, IR_COLLECTIVE))
    barriers_check_mask(event->warp, event->frame, inst, event->mask, interp_operand(event, 0));
  if (has_origins(watch, event, INTERP_BEFORE)) origins_before(watch, event);
  undefined_before(watch, event);
}

static void after(void *context, const InterpEvent *event) {
  (void)context;
  Watch *watch = watch_of(event->warp);
  if (watch_is_loan(event->inst)) access_lend(watch, event);
  if (has_origins(watch, event, INTERP_AFTER)) origins_after(watch, event);
  if (!ir_has(event->inst, IR_ACCESSES)) undefined_after(watch, event);
}

static void instead(void *context, const InterpEvent *event) {
  (void)context;
  (event->inst->op == IR_BUILTIN ? access_builtin : access_memory)(watch_of(event->warp), event);
}

static void start_block(const CheckedKernel *kernel, Block *block) {
  if (!block->watched) {
    Watch *watch = block->watched = check_allocate(sizeof(Watch));
    watch->reach = check_reserve(sizeof(Reach));
  }
  block->watcher = &checked_meetings;
  Watch *watch = block->watched;
  watch_begin_block(kernel, block);
  interp_start(block);
  timeline_start(watch);
  races_start_block(watch);
  origins_start_block(watch);
  stall_start_block(watch);
  targets_start_block(watch);
  if (kernel->copies_asynchronously) flights_start_block(watch);
  undefined_start_block(watch);
}

static BlockStatus take_turn(void *context, Block *block, bool is_first) {
  if (is_first) start_block(context, block);
  Watch *watch = block->watched;
  watch->has_written = false;
  BlockStatus status = schedule_run(block, interp_step);
  if (status == BLOCK_PARKED) stall_note_turn(watch);
  else stall_end_block(watch);
  return status;
}

static void release(void *context) {
  CheckedKernel *kernel = context;
  arena_release(&kernel->arena);
  free(kernel);
}

Program *checked_kernel_prepare(const IrModule *module, Error *error) {
  CheckedKernel *kernel = check_allocate(sizeof *kernel);
  kernel->module = module;
  kernel->reader = (FrameReader){interp_function, interp_call_of, interp_waiting_at, NULL};
  kernel->level = simd_level();
  InterpObserver observer = {before, after, kernel, instead, interest, note_bytes, take_turn, release};
  if (attempt(error, plan, kernel) && (kernel->program = interp_prepare_observed(module, observer, error))) {
    kernel->program->slowness = SLOWNESS;
    return kernel->program;
  }
  release(kernel);
  return NULL;
}

CheckedKernel *checked_kernel_of(const Program *program) { return interp_context(program); }

// A witness is made while its deed is kept, so the deeds are asked about first.
bool checked_kernel_is_needed(const Program *program) {
  const CheckedKernel *kernel = checked_kernel_of(program);
  return kernel->last_serial >= order_oldest_serial() || kernel->is_quoted;
}

bool checked_kernel_failed(const Block *block, Status status, const char *message) {
  if (status == STATUS_NO_MEMORY) {
    findings_note_incomplete("the checker has run out of memory, so a launch is unchecked. Try a smaller input");
    return false;
  }
  Watch *watch = block->watched;
  if (!watch || !watch->stall || watch->deed != deed_of_block(block)) return false;
  stall_end_block(watch);
  buffers_blame(NULL);
  if (watch->has_explained || barriers_explain_deadlock(watch)) return true;
  if (watch->builtin && watch->running->mode == IR_BUILTIN_MATRIX) {
    barriers_report_partial_warp(watch);
    return true;
  }
  if (status != STATUS_ILLEGAL_ADDRESS || !watch->running) return false;
  Witness at =
      watch_witness(watch->running_warp, watch->running_frame, trailing_zeros(watch->running_lanes), watch->running);
  Finding *finding = finding_open(FINDING_OUT_OF_BOUNDS, &at, NULL, 1);
  if (!finding) return true;
  finding_say(finding, "%s", message);
  finding_close(finding);
  return true;
}
