#include "device/task.h"

#include "base/bits.h"
#include "base/log.h"
#include "device/crew.h"
#include "device/engine.h"
#include "device/faults.h"
#include "device/interrupt.h"
#include "device/metering.h"
#include "device/routine.h"
#include "device/services.h"
#include "device/tool.h"
#include "device/transfer.h"
#include "exec/interruption.h"

enum {
  // Neighbouring blocks share cache lines, so they are best kept on one worker unless they may wait for each other.
  INDEPENDENT_CHUNK_NANOSECONDS = 300000,
  CHUNK_GROWTH = 8,
  CHUNKS_PER_WORKER = 4, // A chunk is at most this fraction of a worker's share of what is left.
  // A chunk that takes this long has met slower blocks than it was sized for, and the rest of it goes back.
  OVERRUN_TICKS = 1 << 21,
  BLOCKS_PER_CHECK = 4,
};

void task_take_up(Task *task, const Operation *operation) {
  // A transfer's chunk is a huge page, so that two workers seldom fault on the same one.
  uint64_t chunk = operation->kind == OPERATION_TRANSFER ? 8 : 1;
  *task = (Task){.stream = task->stream, .operation = operation, .chunk = chunk, .link = task->link};
}

void task_claim(Task *task) {
  const Operation *operation = task->operation;
  if (operation->units == 1) {
    task->end = 1;
  } else {
    // Blocks that wait for each other must all find seats, so none may lie claimed behind a parked one.
    uint64_t share = (operation->units - task->end) / ((uint64_t)device.settings.threads * CHUNKS_PER_WORKER);
    uint64_t wanted = task->parked ? 1 : max_u64(min_u64(task->chunk, share), 1);
    uint64_t count = crew_claim(task->stream, operation, wanted, &task->next);
    task->end = task->next + count;
  }
  task->exhausted = task->end >= operation->units;
}

static void run_transfer(void *argument) {
  Task *task = argument;
  transfer_run(&task->operation->transfer, task->next, task->end - task->next);
}

void task_transfer(Task *task) {
  void *address;
  if (faults_guard(run_transfer, task, NULL, &address) && stream_fail(task->stream, STATUS_ILLEGAL_ADDRESS))
    log_message("a copy or a fill reached address %p, where there is no memory; check its pointers and size", address);
  task->next = task->end;
}

// It is not guarded, since unwinding would leave its library's locks held. Its operands are checked instead.
void task_call_routine(Task *task) {
  routine_run(task->stream, &task->operation->routine);
  task->next = task->end;
}

// A seat's turn on the processor.
typedef struct Turn {
  Seat *seat;
  BlockStatus status;
} Turn;

static void start_blocks(void *argument) {
  Turn *turn = argument;
  Block *block = &turn->seat->block;
  Task *task = turn->seat->task;
  const uint32_t width = block->launch->grid_size[0], height = block->launch->grid_size[1];
  BlockStatus (*start)(Block *) = block->launch->program->start;
  const _Atomic Status *failure = &task->stream->failure;
  uint64_t row = task->next / width, left = task->end - task->next;
  block->index[0] = task->next % width;
  block->index[1] = row % height;
  block->index[2] = row / height;
  uint64_t deadline =
      left > BLOCKS_PER_CHECK ? host_ticks() + ((uint64_t)OVERRUN_TICKS << block->launch->program->slowness) : 0;
  BlockStatus status;
  for (;;) {
    status = start(block);
    if (!--left || status == BLOCK_PARKED || atomic_load_explicit(failure, memory_order_relaxed)) break;
    if (deadline && left % BLOCKS_PER_CHECK == 0 && host_ticks() > deadline) break;
    if (++block->index[0] < width) continue;
    block->index[0] = 0;
    if (++block->index[1] < height) continue;
    block->index[1] = 0;
    block->index[2]++;
  }
  task->next = task->end - left;
  turn->status = status;
}

static void resume_block(void *argument) {
  Turn *turn = argument;
  turn->status = turn->seat->launch.program->resume(&turn->seat->block);
}

static BlockStatus take_turn(Seat *seat, void (*work)(void *)) {
  Turn turn = {seat, BLOCK_DONE};
  void *address;
  if (tool) tool_block = &seat->block;
  Ending ending = faults_guard(work, &turn, &turn.seat, &address);
  if (ending == ENDED_BY_ACCESS) services_report_access(seat, address);
  // Blocks may also be too short to be caught inside. One that is parked will be, in its next turn.
  if (interruption_is_wanted && turn.status == BLOCK_DONE) interrupt_note_block(seat, UNKNOWN_THREAD);
  if (tool) tool_block = NULL;
  return turn.status;
}

static void size_next_chunk(Task *task, const Program *program, uint64_t blocks, uint64_t nanoseconds) {
  uint64_t span = program->resume ? CHUNK_NANOSECONDS : (uint64_t)INDEPENDENT_CHUNK_NANOSECONDS << program->slowness;
  task->chunk = min_u64(blocks * CHUNK_GROWTH, blocks * span / nanoseconds);
}

static void give_back(Task *task) {
  if (!crew_return(task->stream, task->next, task->end - task->next)) return;
  task->end = task->next;
  task->chunk = 1;
  task->exhausted = false;
}

BlockStatus task_start_blocks(Task *task, Seat *seat, uint32_t worker) {
  const KernelRun *run = &task->operation->kernel;
  const Metering *metering = meter ? task->stream->metering : NULL;
  uint64_t claimed_end = task->end, end = metering ? metering_skip(metering, &task->next, task->end) : task->end;
  if (task->next == end) return BLOCK_DONE;
  bool warming_up = false;
  seat->task = task;
  const Program *program = metering ? metering_program(metering) : NULL;
  if (!program) program = variant_program(run->variant, &warming_up);
  if (!seat_prepare(seat, task->stream, run, program)) {
    services_report(seat, STATUS_NO_MEMORY, "there is no memory left for its shared and local memory");
    return BLOCK_DONE;
  }
  if (run->stats) seat->block.counts = stats_counts(run->stats, program, worker);
  bool timed = warming_up || !task->exhausted;
  uint64_t first = task->next, began = warming_up ? host_stopwatch_start() : timed ? host_nanoseconds() : 0;
  task->end = end;
  BlockStatus status = take_turn(seat, start_blocks);
  task->end = claimed_end;
  task->parked += status == BLOCK_PARKED;
  uint64_t blocks = task->next - first;
  if (run->stats) stats_add_blocks(run->stats, program, blocks);
  if (!blocks) return status;
  if (timed) {
    uint64_t elapsed = (warming_up ? host_stopwatch_stop(began) : host_nanoseconds() - began) + 1;
    size_next_chunk(task, program, blocks, elapsed);
    if (warming_up) variant_account(run->variant, blocks, elapsed);
  }
  if (task->next < task->end && !task->parked) give_back(task);
  return status;
}

BlockStatus task_resume_block(Seat *seat) {
  if (!stream_has_failed(seat->stream) && take_turn(seat, resume_block) == BLOCK_PARKED) return BLOCK_PARKED;
  if (interruption_is_wanted) interrupt_note_block(seat, UNKNOWN_THREAD);
  seat->task->parked--;
  return BLOCK_DONE;
}
