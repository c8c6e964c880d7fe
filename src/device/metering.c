#include "device/metering.h"

#include <stdlib.h>

#include "base/bits.h"
#include "base/log.h"
#include "device/conductor.h"
#include "device/layout.h"
#include "device/seat.h"
#include "device/stream.h"

const Meter *meter;

// Whoever sets `is_busy` may call the meter. Only work that goes out of turn can find it set.
static atomic_bool is_busy;
static Metering current;
static atomic_bool has_passed_over;
static _Atomic(const char *) latest_routine;

bool metering_start(Error *error) {
  ToolChoice choice = device.settings.tool;
  if ((choice != TOOL_PROFILE && choice != TOOL_SIM) || !device_start_meter) return true;
  if (!clocks_open()) return error_set(error, ERROR_NO_MEMORY, "out of memory");
  meter = device_start_meter(choice, error);
  return meter;
}

static bool shows_order(const IrInst *inst) {
  if (inst->op != IR_BUILTIN) return inst->op == IR_ATOMIC || (ir_has(inst, IR_ACCESSES) && inst->order != IR_PLAIN);
  return inst->mode == IR_BUILTIN_MALLOC || inst->mode == IR_BUILTIN_FREE || inst->mode == IR_BUILTIN_DEVICE_CALL ||
         inst->mode == IR_BUILTIN_BULK_REDUCE || inst->mode == IR_BUILTIN_WIDE_ATOMIC;
}

static void survey(const IrModule *ir, Measurable *measurable) {
  VEC_EACH (function, &ir->functions)
    IR_EACH_BLOCK (block, function)
      IR_EACH_INST (inst, block) {
        measurable->may_spin |= inst->op == IR_YIELD;
        measurable->depends_on_order |= inst->op == IR_YIELD || shows_order(inst);
      }
}

bool metering_prepare(const Kernel *kernel, KernelCode *code, Error *error) {
  Measurable *measurable = code->measurable = calloc(1, sizeof *measurable);
  if (!measurable) return error_set(error, ERROR_NO_MEMORY, "out of memory");
  measurable->name = readable_name(kernel->name);
  survey(code->ir, measurable);
  if (!meter->selects(measurable->name.text)) return true;
  IrOptions options = engine_options(NULL);
  options.for_measuring = true;
  measurable->ir = ptx_lower_for_measuring(kernel->ptx, kernel->entry, error);
  if (!measurable->ir || !ir_optimise(measurable->ir, options, error)) return false;
  measurable->program = meter->prepare(measurable->ir, error);
  return measurable->program;
}

void metering_destroy(Measurable *measurable) {
  if (!measurable) return;
  if (measurable->program) measurable->program->destroy(measurable->program);
  if (measurable->ir) ir_module_destroy(measurable->ir);
  free(measurable);
}

static uint64_t bytes_of(const Transfer *transfer) { return transfer->width * transfer->height * transfer->depth; }

static void note_unmeasured(void) {
  static atomic_flag told = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&told))
    log_message("a kernel seems to wait for work that was queued after it. Such work runs beside it, is not measured, "
                "and takes no time");
}

void metering_note_reading(void) {
  static atomic_flag told = ATOMIC_FLAG_INIT, told_of_routines = ATOMIC_FLAG_INIT;
  if (latest_routine && !atomic_flag_test_and_set(&told_of_routines))
    log_message("the times that the program reads from events leave out libraries' calls, such as %s, which are not "
                "modelled",
                latest_routine);
  if (has_passed_over && !atomic_flag_test_and_set(&told))
    log_message("the times that the program reads from events leave out the kernels that --kernel does not pick");
}

static Metered describe_launch(const Stream *stream, const Operation *operation, const Measurable *kernel) {
  const KernelRun *run = &operation->kernel;
  Metered metered = {.name = kernel->name.text,
                     .ir = kernel->ir,
                     .launch = run->launch,
                     .model = &device.model,
                     .device = stream->context->ordinal,
                     .stream = stream->clock.number,
                     .blocks = operation->units,
                     .shared_bytes =
                         variant_code(run->variant)->ir->declared_shared_bytes + run->launch.dynamic_shared_bytes,
                     .registers = run->kernel->counted_registers,
                     .cooperative = run->cooperative,
                     .start = clocks_start(stream, (Demand){.blocks = operation->units})};
  metered.launch.program = kernel->program;
  return metered;
}

static bool begin_kernel(Stream *stream, const Operation *operation) {
  const Measurable *kernel = variant_code(operation->kernel.variant)->measurable;
  if (!turns_take(stream, kernel->may_spin)) return false;
  if (stream->context->failure) return true;
  if (atomic_exchange(&is_busy, true)) {
    note_unmeasured();
    return true;
  }
  current = (Metering){describe_launch(stream, operation, kernel), &operation->kernel, kernel, stream, NULL, false};
  stream->metering = &current;
  if (!kernel->program) has_passed_over = true;
  current.has_begun = kernel->program && meter->begin(&current.metered);
  bool is_conducted = meter->conduct && (kernel->program || kernel->depends_on_order);
  if (current.has_begun == (kernel->program != NULL)) {
    if (!is_conducted) return true;
    if (conductor_take_over(&current)) return false;
  }
  log_message("there is no memory left to measure kernel %s", kernel->name.text);
  stream->failure = STATUS_NO_MEMORY;
  return true;
}

bool metering_begin(Stream *stream, const Operation *operation) {
  if (stream->metering) return true; // The conductor has left the rest to the workers.
  clocks_advance(stream, operation->queued_at);
  if (operation->kind == OPERATION_WAIT) clocks_advance(stream, clocks_time_of(operation->awaited));
  if (operation->kind == OPERATION_CALLBACK) turns_note_callback(stream);
  if (operation->kind == OPERATION_TRANSFER || operation->kind == OPERATION_ROUTINE) return turns_take(stream, false);
  return operation->kind != OPERATION_KERNEL || begin_kernel(stream, operation);
}

static void end_kernel(Stream *stream) {
  Metered *metered = &current.metered;
  if (current.has_begun) {
    uint64_t nanoseconds = meter->end(metered, stream_has_failed(stream));
    clocks_spend(stream, (Demand){.blocks = metered->blocks}, metered->start, nanoseconds);
  }
  free(current.taken);
  layout_end_loans();
  stream->metering = NULL;
  is_busy = false;
}

static bool is_on_device(MemoryKind kind) { return kind & (MEMORY_DEVICE_ONLY | MEMORY_ANY_MANAGED); }

static void end_transfer(Stream *stream, const Transfer *transfer) {
  if (stream_has_failed(stream)) return;
  if (atomic_exchange(&is_busy, true)) {
    note_unmeasured();
    return;
  }
  MemoryKind to = memory_find(transfer->to.start).kind, from = memory_find(transfer->from.start).kind;
  Demand demand = {.kind = !transfer->from.start ? COPY_FILL
                           : is_on_device(to)    ? (is_on_device(from) ? COPY_ON_DEVICE : COPY_TO_DEVICE)
                           : is_on_device(from)  ? COPY_TO_HOST
                                                 : COPY_ON_HOST};
  MeteredCopy copy = {.kind = demand.kind,
                      .transfer = transfer,
                      .bytes = bytes_of(transfer),
                      .is_pageable = !to || (transfer->from.start && !from),
                      .model = &device.model,
                      .device = stream->context->ordinal,
                      .stream = stream->clock.number,
                      .start = clocks_start(stream, demand)};
  clocks_spend(stream, demand, copy.start, meter->copied(&copy));
  is_busy = false;
}

static void end_routine(const Stream *stream, const Routine *routine) {
  if (stream_has_failed(stream)) return;
  latest_routine = routine->name;
  meter->called(&(MeteredRoutine){routine->name, stream->context->ordinal, stream->clock.number, stream->clock.now});
}

void metering_end(Stream *stream, const Operation *operation) {
  if (stream->metering) end_kernel(stream);
  if (operation->kind == OPERATION_TRANSFER) end_transfer(stream, &operation->transfer);
  if (operation->kind == OPERATION_ROUTINE) end_routine(stream, &operation->routine);
  turns_end(stream);
}

Metered *meter_of(const Block *block) { return &((const Seat *)block)->stream->metering->metered; }

const Program *metering_program(const Metering *metering) { return meter->conduct ? NULL : metering->kernel->program; }

uint64_t metering_skip(const Metering *metering, uint64_t *first, uint64_t end) {
  if (!metering->taken) return end;
  while (*first < end && metering_has_taken(metering, *first)) ++*first;
  uint64_t rank = *first;
  while (rank < end && !metering_has_taken(metering, rank)) rank++;
  return rank;
}
