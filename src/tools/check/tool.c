// Turns the device's operations into deeds.
#include "tools/check/tool.h"

#include "device/faults.h"
#include "device/stream_pool.h"
#include "tools/check/buffers/space.h"
#include "tools/check/buffers/transfers.h"
#include "tools/check/findings/describe.h"
#include "tools/check/host/host.h"
#include "tools/check/kernel/kernel.h"
#include "tools/check/kernel/stall.h"
#include "tools/check/order/deeds.h"
#include "tools/check/order/streams.h"
#include "tools/check/races/races.h"
#include "tools/check/undefined/undefined.h"
#include "tools/check/watch.h"

static const char *(*failure_name)(Status status);

static const void *caller(void) { return witness_of_caller().trace; }

static void submitted(Stream *stream, const Operation *operation) {
  OperationKind kind = operation->kind;
  const struct HostTrace *trace = kind == OPERATION_WAIT || kind == OPERATION_WORD ? NULL : caller();
  if (kind == OPERATION_LIFE && !operation->life.begins)
    buffer_at((uintptr_t)operation->life.start)->freed_at.trace = trace;
  track_submitted(stream, trace);
}

static void learn_types(const KernelRun *run) {
  const PtxKernel *entry = run->kernel->entry;
  uint32_t count = entry->parameters.count, *offsets = check_allocate((2 * (size_t)count + 1) * sizeof *offsets);
  VEC_EACH (parameter, &entry->parameters) {
    offsets[parameter_index] = parameter.offset;
    offsets[count + parameter_index] = parameter.size;
  }
  describe_learn_types(entry->name, count, offsets, offsets + count, run->launch.parameters);
  free(offsets);
}

static void begin_kernel(Stream *stream, const Operation *operation) {
  const KernelRun *run = &operation->kernel;
  Deed deed = {.kind = DEED_KERNEL,
               .serial_count = operation->units,
               .name = run->kernel->name,
               .code = tool->steps ? NULL : checked_kernel_of(variant_code(run->variant)->interpreted)};
  memcpy(deed.grid_size, run->launch.grid_size, sizeof deed.grid_size);
  memcpy(deed.block_size, run->launch.block_size, sizeof deed.block_size);
  learn_types(run);
  uint64_t serial = track_begin_deed(stream, deed)->serial;
  // Two streams may begin it at once.
  for (uint64_t seen = 0;
       deed.code && seen < serial && !atomic_compare_exchange_weak(&deed.code->last_serial, &seen, serial);)
    continue;
}

// A buffer that cudaFree has taken meanwhile is left as it is.
static void change_life(Stream *stream, Life life) {
  Buffer *buffer = buffer_at((uintptr_t)life.start);
  if (!buffer || buffer_is_gone(buffer)) return;
  if (life.begins && buffer->kind == MEMORY_GRAPH) buffer_renew(buffer);
  if (buffer->freed) return;
  const Deed *deed =
      track_begin_deed(stream, (Deed){.kind = life.begins ? DEED_ALLOCATE : DEED_FREE, .serial_count = 1});
  if (!buffers_are_plain) races_range(deed, buffer, buffer->start, buffer->size, true, NULL);
  if (!life.begins) buffer_end_life(buffer, (Provenance){.trace = deed->trace});
  track_end_deed(stream);
}

static void step(Stream *stream, const Plan *plan, uint32_t index) {
  const Work *work = plan->steps.at[index].work;
  track_step(stream, plan, index);
  if (!work || (work->kind != NODE_ALLOCATE && work->kind != NODE_RELEASE)) return;
  change_life(stream, (Life){work->allocation->start, work->kind == NODE_ALLOCATE});
  findings_show();
}

// A word in no buffer counts an event for other processes. What they do in between is unseen, like the host's work.
static bool others_see(const Buffer *buffer) { return !buffer || buffer->host_visible || buffer->foreign; }

static void signal_word(Stream *stream, const void *address) {
  order_release(NULL, (uintptr_t)address, others_see(buffer_at((uintptr_t)address)), track_of(stream)->clock);
}

static void begin_write(Stream *stream, const Word *word) {
  const Buffer *buffer = buffer_at((uintptr_t)word->address);
  if (buffer && !buffer->freed && !buffers_are_plain)
    undefined_define(buffer, (uintptr_t)word->address, word->wide ? 8 : 4);
  signal_word(stream, word->address);
}

static bool begin(Stream *stream, const Operation *operation) {
  Track *track = track_of(stream);
  track_begin(stream);
  order_note_progress();
  switch (operation->kind) {
  case OPERATION_WAIT: track_recall(operation->awaited, &track->clock); break;
  case OPERATION_ACTION: break;
  case OPERATION_CALLBACK:
    order_note_callback(true);
    order_tell_host(track->clock);
    break;
  case OPERATION_LIFE: change_life(stream, operation->life); break;
  case OPERATION_WORD:
    if (operation->word.action == WORD_WRITE) begin_write(stream, &operation->word);
    break;
  case OPERATION_TRANSFER: {
    Deed deed = {.kind = operation->transfer.from.start ? DEED_COPY : DEED_FILL, .serial_count = 1};
    return !stream->context->failure && check_transfer(track_begin_deed(stream, deed), &operation->transfer);
  }
  case OPERATION_ROUTINE:
    track_begin_deed(stream, (Deed){.kind = DEED_ROUTINE, .serial_count = 1, .name = operation->routine.name});
    break;
  case OPERATION_KERNEL: begin_kernel(stream, operation); break;
  }
  return true;
}

static void end(Stream *stream, const Operation *operation) {
  Track *track = track_of(stream);
  if (operation->kind == OPERATION_KERNEL && stream->failure)
    host_kernel_failed(track->deed->name, track->trace, failure_name(stream->failure));
  if (operation->kind == OPERATION_CALLBACK) {
    order_ask_host(&track->clock);
    order_note_callback(false);
  }
  if (operation->kind == OPERATION_WORD && operation->word.action < WORD_WRITE) {
    uint64_t address = (uintptr_t)operation->word.address;
    order_acquire(NULL, address, others_see(buffer_at(address)), &track->clock);
  }
  findings_show();
  track_end_deed(stream);
  order_note_progress();
}

static bool admit_operand(Stream *stream, const RoutineOperand *operand, size_t span) {
  return check_operand(track_of(stream)->deed, operand, span);
}

static void learn(Milestone milestone) {
  Clock *clock = NULL;
  track_recall(milestone, &clock);
  if (clock) order_tell_host(clock);
  clock_assign(&clock, NULL);
}

static void fault(siginfo_t *signal, void *context, bool is_fatal) {
  if (is_fatal) host_crashed(signal, context);
  else host_fault(signal, context);
}

static void abandoned(const MemoryObject *object) {
  const Buffer *buffer = object->watched;
  if (!buffer->freed) host_buffer_abandoned(buffer);
}

static const Tool hooks = {
    .keeps_mistakes = true,
    .prepare = checked_kernel_prepare,
    .needs = checked_kernel_is_needed,
    .admit = checked_kernel_admits,
    .explains = checked_kernel_failed,
    .samples = check_sampled,
    .submitted = submitted,
    .begin = begin,
    .end = end,
    .step = step,
    .reach = track_reach,
    .signal = signal_word,
    .waiting = order_note_wait,
    .await = track_await,
    .learn = learn,
    .caller = caller,
    .call_failed = host_call_failed,
    .launch_refused = host_launch_failed,
    .error_fetched = host_error_fetched,
    .fault = fault,
    .place = buffers_place,
    .added = buffers_added,
    .abandoned = abandoned,
    .removed = buffers_removed,
    .share = buffers_share,
    .expire = buffers_expire,
    .bad_free = check_bad_free,
    .admit_range = check_range,
    .admit_operand = admit_operand,
};

// The device waits for its work in an exit handler of its own, which is later than the host's and so runs first.
const Tool *checker_start(const char *(*name_failure)(Status status)) {
  failure_name = name_failure;
  host_start();
  faults_claim_signals();
  return &hooks;
}

// A pool's freed blocks go first, since a mode must not reuse what the other has freed.
bool checker_switch(bool is_on) {
  stream_pools_make_room();
  if (!space_expose(!is_on)) return false;
  tool_switch(is_on ? &hooks : NULL);
  if (is_on) memory_adopt(buffers_adopt);
  return true;
}

bool checker_conclude(void) {
  stall_forget_blocks();
  host_forget_failures();
  return findings_forget();
}
