#include "device/graph/run.h"

#include "base/bits.h"
#include "base/log.h"
#include "device/capture.h"
#include "device/crew.h"
#include "device/idle.h"
#include "device/interrupt.h"
#include "device/tool.h"
#include "device/transfer.h"

// What an event node means for one launch. That is settled when the launch is queued, as it is for a stream's call.
typedef struct Ticket {
  Event *event;
  Recording recording;
} Ticket;

static void call_host(const Call *call, Stream *stream) {
  (void)stream;
  ((void (*)(void *))call->function)(call->pointer);
}

static uint32_t choose_body(const Plan *plan, uint32_t index) {
  const Step *step = &plan->steps.at[index];
  uint32_t value = step->work->condition->value, body = step->work->branching == BRANCH_SWITCH ? value : !value;
  if (body >= step->parts) return step->end;
  for (index++; body; body--) index = plan->steps.at[index].end;
  return index;
}

// Returns false if the watchdog wants it stopped.
static bool may_loop(const Plan *plan, Stream *stream) {
  Vigil *vigil = &stream->vigil;
  vigil->looping_graph = plan->progress.run;
  if (vigil->overdue_graph != plan->progress.run) return true;
  const StopReason *reason = vigil->graph_reason;
  log_message("a graph's while node %s%s", reason->what, reason->advice);
  context_fail(stream->context, STATUS_INTERRUPTED);
  return false;
}

static void pass_mark(Stream *stream, const Ticket *ticket) {
  if (tool && ticket->recording.tally) tool->signal(stream, ticket->recording.tally);
  if (tool) tool->reach(ticket->recording.milestone.stream, stream);
  if (meter) clocks_reach(ticket->recording.milestone.stream, stream);
  event_fulfil(ticket->event, &ticket->recording, stream);
  crew_count_completion(ticket->recording.milestone.stream);
  idle_pass_on();
}

static Status write_kernel(const Work *work, Operation *operation) {
  const KernelRun *run = &work->kernel.run;
  KernelRun renewed;
  if (run->epoch != modules_epoch) {
    TRY(grid_prepare(run->kernel, &work->kernel.shape, work->context, &renewed));
    run = &renewed;
  }
  uint8_t *parameters = grid_write(operation, run, work->kernel.parameter_bytes);
  if (!parameters) return STATUS_NO_MEMORY;
  memcpy(parameters, work->kernel.parameters, work->kernel.parameter_bytes);
  return STATUS_OK;
}

static bool is_closing(const Step *steps, uint32_t index) {
  return !steps[index].node && index && !steps[steps[index].parent].node;
}

// Steps run one after another, but each starts on the clock when those that it depends on have ended.
static void set_clock(Plan *plan, Stream *stream, uint32_t index) {
  Step *steps = plan->steps.at;
  uint32_t last = plan->progress.last;
  plan->progress.last = index;
  steps[last].ended = stream->clock.now;
  if (is_closing(steps, last)) steps[last = steps[steps[last].parent].parent].ended = stream->clock.now;
  bool closes = is_closing(steps, index);
  if (last == index || (!steps[index].node && !closes)) return; // It repeats, or opens a graph.
  const Step *opening = &steps[steps[index].parent], *listing = closes ? opening : &steps[index];
  uint64_t start = opening->ended;
  for (uint32_t i = 0; i < listing->edge_count; i++)
    start = max_u64(start, steps[plan->edges.at[listing->first_edge + i]].ended);
  clocks_set(stream, start);
}

// Returns true if it has written an operation.
static bool take_step(Plan *plan, Stream *stream, Operation *operation) {
  struct Progress *progress = &plan->progress;
  uint32_t index = progress->step;
  const Step *step = &plan->steps.at[index];
  const Work *work = step->work;
  progress->step = step->next;
  if (tool) tool->step(stream, plan, index);
  if (meter) set_clock(plan, stream, index);
  if (!work || step->disabled) return false;
  if (stream->context->failure && work->kind != NODE_RECORD) {
    // Nothing more runs, but whoever waits for an event must still learn of the failure.
    progress->ticket += work->kind == NODE_WAIT;
    if (work->kind == NODE_CONDITIONAL) progress->step = step->end;
    return false;
  }
  switch (work->kind) {
  case NODE_KERNEL: {
    Status status = write_kernel(work, operation);
    if (status) context_fail(stream->context, status);
    return !status;
  }
  case NODE_COPY:
  case NODE_FILL:
    operation->kind = OPERATION_TRANSFER;
    operation->transfer = work->transfer;
    operation->units = transfer_units(&work->transfer);
    return true;
  case NODE_ROUTINE:
    operation->kind = OPERATION_ROUTINE;
    operation->routine = work->routine;
    operation->routine.release = NULL;
    operation->units = 1;
    return true;
  case NODE_HOST:
    operation->kind = OPERATION_CALLBACK;
    operation->call = (Call){call_host, (void (*)(void))work->host.function, work->host.data, 0};
    return true;
  case NODE_WORDS:
    operation->kind = OPERATION_WORD;
    operation->word = work->words.at[progress->word++];
    if (progress->word < work->words.count) progress->step = index;
    else progress->word = 0;
    return true;
  case NODE_WAIT: recording_write_wait(&progress->tickets[progress->ticket++].recording, operation); return true;
  case NODE_RECORD: pass_mark(stream, &progress->tickets[progress->ticket++]); return false;
  case NODE_CONDITIONAL:
    progress->step = work->branching != BRANCH_WHILE || may_loop(plan, stream) ? choose_body(plan, index) : step->end;
    return false;
  default: return false;
  }
}

static bool next_operation(Sequel *sequel, Stream *stream, Operation *operation) {
  Plan *plan = (Plan *)sequel;
  while (plan->progress.step < plan->steps.count)
    if (take_step(plan, stream, operation)) return true;
  if (plan->conditionals) stream->vigil.looping_graph = 0;
  free(plan->progress.tickets);
  plan_release(plan);
  return false;
}

static bool is_of_kind(const Step *step, NodeKind one, NodeKind other) {
  return step->work && (step->work->kind == one || step->work->kind == other);
}

static void begin(const Call *call, Stream *stream) {
  static _Atomic uint64_t runs;
  Plan *plan = call->pointer;
  plan->sequel.next = next_operation;
  plan->progress = (struct Progress){.run = plan->conditionals ? ++runs : 0, .tickets = (Ticket *)call->number};
  for (uint32_t i = 0; plan->conditionals && i < plan->steps.count; i++) {
    const Work *work = plan->steps.at[i].work;
    if (!work || work->kind != NODE_CONDITIONAL) continue;
    work->condition->run = plan->progress.run;
    if (work->condition->has_default) work->condition->value = work->condition->default_value;
  }
  crew_add_sequel(stream, &plan->sequel);
}

bool graph_set_condition(Stream *stream, uint64_t handle, uint32_t value) {
  Condition *condition = condition_find(handle);
  const Sequel *sequel = stream->sequel;
  while (sequel && sequel->next != next_operation) sequel = sequel->outer;
  uint64_t run = sequel ? ((const Plan *)sequel)->progress.run : 0;
  if (!condition || !run || condition->run != run) return false;
  condition->value = value;
  return true;
}

static Status change_lives(const Executable *executable) {
  const Plan *plan = executable->plan;
  if (!plan->memory_nodes) return STATUS_OK;
  LifeChange *changes = malloc(plan->memory_nodes * sizeof *changes);
  if (!changes) return STATUS_NO_MEMORY;
  uint32_t count = 0;
  VEC_EACH (step, &plan->steps)
    if (is_of_kind(&step, NODE_ALLOCATE, NODE_RELEASE))
      changes[count++] = (LifeChange){step.work->allocation, step.work->kind == NODE_ALLOCATE};
  Status status = allocations_change(changes, count, executable->options.renews_memory);
  free(changes);
  return status;
}

static Status find_events(const Plan *plan, Ticket *ticket) {
  VEC_EACH (step, &plan->steps)
    if (is_of_kind(&step, NODE_WAIT, NODE_RECORD) && event_find(step.work->event, &ticket++->event))
      return STATUS_INVALID_VALUE;
  return STATUS_OK;
}

static void settle_events(Executable *executable, Ticket *ticket) {
  VEC_EACH (step, &executable->plan->steps) {
    if (!is_of_kind(&step, NODE_WAIT, NODE_RECORD)) continue;
    ticket->recording =
        step.work->kind == NODE_WAIT
            ? event_latest(ticket->event)
            : event_promise(ticket->event, (Milestone){&executable->marks, ++executable->marks_promised});
    ticket++;
  }
}

// A copy, a fill or a word that met unmapped memory would crash the process. A tool reports such a copy itself.
static Status claim_memory(const Plan *plan, const Context *context) {
  VEC_EACH (step, &plan->steps) {
    if (!step.work || step.disabled) continue;
    work_note_user(step.work, context);
    if (tool && step.work->kind != NODE_WORDS) continue;
    const void *lost = work_lost_memory(step.work);
    if (!lost) continue;
    log_message("a node of this graph uses the memory at %p, which has been freed; update the node before the launch",
                lost);
    return STATUS_INVALID_VALUE;
  }
  return STATUS_OK;
}

Status run_submit(Executable *executable, Stream *stream) {
  Plan *plan = executable->plan;
  Ticket *tickets = NULL;
  if (plan->accesses) TRY(claim_memory(plan, stream->context));
  if (plan->events && !(tickets = calloc(plan->events, sizeof *tickets))) return STATUS_NO_MEMORY;
  Status status = tickets ? find_events(plan, tickets) : STATUS_OK;
  if (status || (status = change_lives(executable))) {
    free(tickets);
    return status;
  }
  if (executable->last_launch.stream != stream) stream_await(stream, executable->last_launch);
  Operation *operation = stream_append(stream, OPERATION_ACTION);
  if (tickets) settle_events(executable, tickets);
  plan->references++;
  operation->call = (Call){.run = begin, .pointer = plan, .number = (uintptr_t)tickets};
  executable->last_launch = stream_submit(stream);
  return STATUS_OK;
}
