#include "device/services.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/bits.h"
#include "base/log.h"
#include "base/names.h"
#include "device/engine.h"
#include "device/faults.h"
#include "device/interrupt.h"
#include "device/memory.h"
#include "device/metering.h"
#include "device/stream.h"
#include "device/tool.h"
#include "ir/place.h"

ShortText services_line_of(const Block *block) {
  const Program *program = block ? block->launch->program : NULL;
  const IrPlace *place = program && program->locate ? ir_users_place(program->locate(block)) : NULL;
  ShortText line = {""};
  if (place && place->file) snprintf(line.text, sizeof line.text, " at %s:%u", name_of_file(place->file), place->line);
  else if (place) snprintf(line.text, sizeof line.text, " at PTX line %u", place->ptx_line);
  return line;
}

ShortText services_thread_name(const Block *block, uint32_t thread) {
  const uint32_t *size = block->launch->block_size;
  ShortText name;
  snprintf(name.text, sizeof name.text, "thread (%u,%u,%u)", thread % size[0], thread / size[0] % size[1],
           thread / size[0] / size[1]);
  return name;
}

// Only a prompt says the line, and only under the interpreter, since compiled code knows no more than its loop.
void services_report(const Seat *seat, Status status, const char *format, ...) {
  if (!stream_fail(seat->stream, status)) return;
  char text[512];
  va_list values;
  va_start(values, format);
  vsnprintf(text, sizeof text, format, values);
  va_end(values);
  if (tool && tool->explains(&seat->block, status, text)) return;
  const uint32_t *index = seat->block.index;
  log_message("kernel %s%s, block (%u,%u,%u): %s", readable_name(variant_name(seat->run->variant)).text,
              services_line_of(device.is_prompt && !seat->launch.program->form ? &seat->block : NULL).text, index[0],
              index[1], index[2], text);
}

void services_report_access(const Seat *seat, const void *address) {
  services_report(seat, STATUS_ILLEGAL_ADDRESS,
                  "illegal memory access at address %#zx; check the kernel's pointers and indices", (size_t)address);
}

static void queue_text(Block *block, uint32_t thread, bool is_error, const char *text, size_t size) {
  Seat *seat = (Seat *)block;
  const uint32_t *grid = seat->launch.grid_size;
  uint64_t rank = ((uint64_t)block->index[2] * grid[1] + block->index[1]) * grid[0] + block->index[0];
  if (!output_add(&seat->stream->output, rank, thread, is_error, text, size))
    services_report(seat, STATUS_NO_MEMORY, "there is no memory left for its output");
}

static void use_limit(const Seat *seat, Limit limit) {
  atomic_bool *is_used = &seat->stream->context->limits_used[limit];
  if (!*is_used) *is_used = true;
}

static void print(Block *block, uint32_t thread, const char *text, size_t size) {
  use_limit((Seat *)block, LIMIT_PRINTF);
  queue_text(block, thread, false, text, size);
}

static void assertion(Block *block, uint32_t thread, const char *text, size_t size) {
  queue_text(block, thread, true, text, size);
  stream_fail(((Seat *)block)->stream, STATUS_ASSERTION);
}

// What is aligned beyond the heap's own alignment lies inside a larger object.
uint64_t services_allocate(const Seat *seat, uint64_t size, uint64_t alignment) {
  use_limit(seat, LIMIT_HEAP);
  uint64_t padding = alignment > HEAP_ALIGNMENT ? alignment - HEAP_ALIGNMENT : 0, padded;
  if (!is_power_of_two(alignment) || alignment > UINT32_MAX ||
      __builtin_add_overflow(max_u64(size, 1), padding, &padded))
    return 0;
  MemoryObject object = {
      NULL, padded, MEMORY_HEAP, .context = seat->stream->context, .capacity = padded, .padding = padding};
  return memory_place(&object) ? 0 : align_up((uintptr_t)object.start, alignment);
}

bool services_release(uint64_t address) {
  if (!address || memory_release((void *)address, MEMORY_HEAP)) return true;
  MemoryObject object = memory_find((void *)address);
  if (object.padding && address == align_up((uintptr_t)object.start, object.padding + HEAP_ALIGNMENT) &&
      memory_release(object.start, MEMORY_HEAP))
    return true;
  if (tool) tool->bad_free((void *)address, MEMORY_HEAP);
  return false;
}

static uint64_t allocate(Block *block, uint64_t size) { return services_allocate((Seat *)block, size, HEAP_ALIGNMENT); }

static void release(Block *block, uint64_t address) {
  if (services_release(address) || tool) return;
  services_report((Seat *)block, STATUS_ILLEGAL_ADDRESS,
                  "free of %#" PRIx64 ", which malloc in a kernel did not return or which is already free", address);
  faults_unwind();
}

static uint64_t read_clock(Block *block, IrClock clock) {
  const Metering *metering = meter && meter->clock ? ((Seat *)block)->stream->metering : NULL;
  if (metering && block->launch->program == metering->kernel->program) return meter->clock(block, clock);
  return clock == IR_CYCLES ? model_cycles(&device.model, host_nanoseconds()) : host_nanoseconds();
}

static void fault(Block *block, Fault fault, uint32_t thread) {
  static const struct {
    Status status;
    const char *text;
  } faults[] = {
      [FAULT_TRAP] = {STATUS_TRAP, "executed a trap"},
      [FAULT_BAD_CALL] = {STATUS_BAD_JUMP, "called through a pointer that is no function of that type"},
      [FAULT_BAD_BRANCH] = {STATUS_BAD_JUMP, "took an indirect branch whose index is out of range"},
      [FAULT_STACK_OVERFLOW] = {STATUS_STACK_OVERFLOW, "ran out of stack; raise the device's stack size limit"},
      [FAULT_BAD_BARRIER] = {STATUS_ILLEGAL_INSTRUCTION, "used a barrier with a number or a thread count out of range"},
      [FAULT_DEADLOCK] = {STATUS_TRAP, "waits at a barrier or a warp operation that the others can never reach"},
      [FAULT_BAD_TEXTURE] = {STATUS_ILLEGAL_ADDRESS,
                             "used a texture or surface object that does not exist, or that is of another kind"},
      [FAULT_SURFACE_BOUNDS] = {STATUS_ILLEGAL_ADDRESS, "reached outside a surface; its x counts bytes, not elements"},
      [FAULT_PARTIAL_WARP] = {STATUS_ILLEGAL_INSTRUCTION, "ran a matrix operation without all 32 threads of its warp"},
  };
  const Seat *seat = (Seat *)block;
  if (fault != FAULT_INTERRUPTED)
    services_report(seat, faults[fault].status, "%s %s", services_thread_name(block, thread).text, faults[fault].text);
  else if (interrupt_applies(seat->stream)) interrupt_note_block(seat, thread);
  else return;
  faults_unwind();
}

Services device_services = {print, assertion, allocate, release, read_clock, device_runtime_call, fault, NULL};
