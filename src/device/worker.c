#include "device/worker.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/log.h"
#include "base/names.h"
#include "device/crew.h"
#include "device/device.h"
#include "device/faults.h"
#include "device/idle.h"
#include "device/lending.h"
#include "device/module.h"
#include "device/multiprocessors.h"
#include "device/task.h"
#include "device/tool.h"
#include "native/native.h"

enum { OPERATIONS_PER_TURN = 256, TASKS_PER_WORKER = 64 };

// The state of one multiprocessor, which belongs to whichever thread holds that.
typedef struct Worker {
  _Alignas(CACHE_LINE_BYTES) Task task_storage[TASKS_PER_WORKER];
  Seats seats;
  Seat *parked, **parked_end;
  uint64_t round_nanoseconds; // How long the parked blocks' last turns took together.
  Task *free_tasks, *tasks;
  uint32_t number, next_stream;
  bool progressed; // In this round, something other than spinning happened.
  bool set_up;
  const Milestone *awaited; // By the host thread that holds it, if one does.
  _Atomic pid_t thread;     // The one that holds it, or 0.
} Worker;

static Worker *workers;

// A host thread starts nothing that it does not wait for. Nor does it stay with a parked block, which may be waiting
// for another stream.
static bool must_leave(const Worker *worker) {
  return worker->awaited && (worker->parked || milestone_reached(*worker->awaited));
}

// Those that are parked may be waiting for the block that has no seat, so the launch cannot wait for theirs.
static bool find_seat(Worker *worker, const Task *task) {
  if (worker->seats.free || seats_add(&worker->seats, worker->number)) return true;
  if (stream_fail(task->stream, STATUS_NO_MEMORY))
    log_message("kernel %s: there is no memory left for its blocks",
                readable_name(task->operation->kernel.kernel->name).text);
  return false;
}

// Moves the first free seat to the end of the parked ones.
static void park(Worker *worker) {
  Seat *seat = worker->seats.free;
  worker->seats.free = seat->next;
  *(worker->parked ? worker->parked_end : &worker->parked) = seat;
  worker->parked_end = &seat->next;
  seat->next = NULL;
}

// Starts the operation's units until there are no more, or parked blocks are due a turn. Returns true when all
// of this worker's part is done.
static bool advance(Worker *worker, Task *task) {
  bool is_kernel = task->operation->kind == OPERATION_KERNEL;
  // New blocks get as long as the parked ones took, or seating a large grid would take quadratic time.
  uint64_t due = worker->parked ? host_nanoseconds() + max_u64(CHUNK_NANOSECONDS, worker->round_nanoseconds) : 0;
  while (!stream_has_failed(task->stream) && (task->next < task->end || !task->exhausted)) {
    if (must_leave(worker)) return false;
    if (is_kernel && task->parked >= task->operation->kernel.residency) return false;
    if (is_kernel && !find_seat(worker, task)) break;
    if (worker->parked && host_nanoseconds() > due) return false;
    if (task->next == task->end) task_claim(task);
    if (task->next == task->end) break;
    if (task->operation->kind == OPERATION_ROUTINE) task_call_routine(task);
    else if (!is_kernel) task_transfer(task);
    else if (task_start_blocks(task, worker->seats.free, worker->number) == BLOCK_PARKED) park(worker);
    worker->progressed = true;
  }
  return !task->parked;
}

// Works along the stream for a while. Returns false once the worker has no more part in it.
static bool work_on(Worker *worker, Task *task) {
  for (unsigned done = 0;
       (done < OPERATIONS_PER_TURN || streams.count == 1) && (task->operation || !must_leave(worker)); done++) {
    if (!task->operation) {
      const Operation *operation = crew_begin(task->stream, done && !worker->parked && !worker->awaited);
      if (!operation) return false;
      if (streams.count > 1) idle_pass_on(); // Its waits and completions may have released other streams.
      task_take_up(task, operation);
    }
    if (!advance(worker, task)) return true;
    if (!crew_leave(task->stream)) return false;
    crew_complete(task->stream);
    task->operation = NULL;
  }
  crew_resign(task->stream);
  return false;
}

static void work_on_tasks(Worker *worker) {
  for (Task **link = &worker->tasks, *task; (task = *link);) {
    if (work_on(worker, task)) {
      link = &task->link;
      continue;
    }
    *link = task->link;
    task->link = worker->free_tasks;
    worker->free_tasks = task;
  }
}

static void resume_parked(Worker *worker) {
  worker->round_nanoseconds = 0;
  if (!worker->parked) return;
  uint64_t began = host_nanoseconds();
  Seat **link = &worker->parked;
  for (Seat *seat; (seat = *link);) {
    if (task_resume_block(seat) == BLOCK_PARKED) {
      link = &seat->next;
      continue;
    }
    *link = seat->next;
    seat->next = worker->seats.free;
    worker->seats.free = seat;
    worker->progressed = true;
  }
  worker->parked_end = link;
  worker->round_nanoseconds = host_nanoseconds() - began;
}

static bool has_task_in(const Worker *worker, const Stream *stream) {
  const Task *task = worker->tasks;
  while (task && task->stream != stream) task = task->link;
  return task;
}

static bool join(Worker *worker, Stream *stream) {
  CrewRole role = crew_is_wanted(stream) && !has_task_in(worker, stream) ? crew_enter(stream) : CREW_NONE;
  if (role == CREW_NONE) return false;
  Task *task = worker->free_tasks;
  worker->free_tasks = task->link;
  *task = (Task){.stream = stream, .link = worker->tasks};
  worker->tasks = task;
  if (role == CREW_MEMBER) task_take_up(task, crew_operation(stream));
  idle_pass_on();
  return true;
}

// Streams get their turns in rotation.
static void find_task(Worker *worker) {
  if (!worker->free_tasks) return;
  for (uint32_t i = 0, count = streams.count; i < count; i++) {
    if (++worker->next_stream >= count) worker->next_stream = 0;
    if (join(worker, stream_at(worker->next_stream))) return;
  }
}

static Worker *take_worker(Tenancy tenancy, uint32_t *number) {
  if (!multiprocessor_take(tenancy, number)) return NULL;
  static _Thread_local pid_t own;
  Worker *worker = &workers[*number];
  if (!own) own = gettid();
  atomic_store_explicit(&worker->thread, own, memory_order_relaxed);
  if (worker->set_up) return worker;
  worker->set_up = true;
  worker->number = *number;
  for (size_t i = TASKS_PER_WORKER; i--;) {
    worker->task_storage[i].link = worker->free_tasks;
    worker->free_tasks = &worker->task_storage[i];
  }
  return worker;
}

static void leave_worker(Worker *worker) {
  atomic_store_explicit(&worker->thread, 0, memory_order_relaxed);
  multiprocessor_leave(worker->number, worker->tasks ? TENANCY_ABANDONED : TENANCY_VACANT);
}

void workers_signal(void) {
  for (uint32_t i = 0; i < device.settings.threads; i++) {
    pid_t thread = workers[i].thread;
    if (thread) faults_signal(thread);
  }
}

static void *serve(void *first_number) {
  uint32_t number = (uintptr_t)first_number;
  pthread_setname_np(pthread_self(), "heddle-worker");
  faults_adopt_thread();
  for (;;) {
    idle_wait();
    Worker *worker = take_worker(TENANCY_ABANDONED, &number);
    if (worker) idle_pass_on();
    else worker = take_worker(TENANCY_VACANT, &number);
    if (!worker) continue;
    for (find_task(worker); worker->tasks; find_task(worker)) {
      worker->progressed = false;
      resume_parked(worker);
      work_on_tasks(worker);
      if (worker->parked && !worker->progressed) sched_yield();
    }
    leave_worker(worker);
  }
  return NULL;
}

typedef struct Offer {
  Milestone awaited;
  Help outcome;
} Offer;

static void help(void *argument) {
  static uint32_t number; // Only one thread is lent at a time.
  Offer *offer = argument;
  Worker *worker = take_worker(TENANCY_VACANT, &number);
  if (!worker) return;
  worker->awaited = &offer->awaited;
  if (join(worker, offer->awaited.stream)) {
    work_on_tasks(worker);
    offer->outcome = worker->tasks ? HELP_IMPOSSIBLE : HELP_GIVEN;
  }
  worker->awaited = NULL;
  leave_worker(worker);
  idle_pass_on();
}

Help workers_help(Milestone milestone) {
  if (tool && tool->steps) return HELP_IMPOSSIBLE;
  if (!crew_is_wanted(milestone.stream) || !multiprocessors_count(TENANCY_VACANT)) return HELP_UNWANTED;
  Offer offer = {milestone, HELP_UNWANTED};
  return lending_run(help, &offer) ? offer.outcome : HELP_IMPOSSIBLE;
}

static bool make_workers(void) {
  void *storage = calloc(device.settings.threads + 1, sizeof *workers);
  if (!storage) return false;
  workers = (Worker *)align_up((uintptr_t)storage, _Alignof(Worker));
  multiprocessors_open();
  return true;
}

Status workers_start(void) {
  static uint32_t started;
  faults_claim_signals();
  if (!workers && !make_workers()) return STATUS_NO_MEMORY;
  for (pthread_t thread; started < device.settings.threads; started++) {
    if (host_start_thread(&thread, NATIVE_STACK_BYTES, serve, (void *)(uintptr_t)started)) continue;
    log_message("the system allows only %u of %u worker threads; ask for fewer with --threads", started,
                device.settings.threads);
    return STATUS_CANNOT_START;
  }
  return STATUS_OK;
}
