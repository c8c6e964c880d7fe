#include "device/graph/executable.h"

#include "base/lock.h"
#include "device/graph/run.h"
#include "device/memory.h"

static bool is_done(const Handled *object) { return milestone_reached(((const Executable *)object)->last_launch); }

static HandleTable executables = {
    .lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(Executable), .reusable = is_done};

static pthread_mutex_t lives = PTHREAD_MUTEX_INITIALIZER; // Held while executables begin and end.
static _Atomic uint64_t resets;

static void destroy(Executable *executable) {
  plan_release(executable->plan);
  executable->plan = NULL;
  executable->context = NULL;
  pthread_mutex_destroy(&executable->lock);
  handle_destroy(&executables, &executable->handled);
}

static void forget(Context *context) {
  LOCK_UNTIL_RETURN(&lives);
  resets++;
  for (uint32_t i = 0; i < executables.count; i++) {
    Executable *executable = (Executable *)executables.objects[i];
    if (executable->context == context) destroy(executable);
  }
}

static Status add(Plan *plan, ExecutableOptions options, Executable **result) {
  LOCK_UNTIL_RETURN(&lives);
  Executable *executable = *result = (Executable *)handle_create(&executables);
  if (!executable) return STATUS_NO_MEMORY;
  pthread_mutex_init(&executable->lock, NULL);
  executable->context = executable->marks.context = context_current();
  executable->options = options;
  executable->huge_buffers = false;
  executable->resets = resets;
  executable->plan = plan;
  return STATUS_OK;
}

Status executable_create(Graph *graph, ExecutableOptions options, Executable **result, Blame *blame) {
  static ContextOwner owner = {.forget = forget};
  context_add_owner(&owner);
  if (!executable_find(graph->executable, result) && graph_is_unique(graph)) return STATUS_NOT_SUPPORTED;
  Plan *plan;
  TRY(plan_create(graph, &plan, blame));
  Status status = options.for_device ? plan_check_for_device(plan, blame) : STATUS_OK;
  if (!status) status = add(plan, options, result);
  if (status) plan_release(plan);
  else graph->executable = (*result)->handled.handle;
  return status;
}

Status executable_find(Handle handle, Executable **executable) {
  return (*executable = (Executable *)handle_find(&executables, handle)) ? STATUS_OK : STATUS_INVALID_VALUE;
}

void executable_destroy(Executable *executable) {
  LOCK_UNTIL_RETURN(&lives);
  if (executable->context) destroy(executable);
}

static void replace_work(Step *step, Work *work) {
  work_release(step->work);
  step->work = work;
}

// Code that was chosen before there was a huge buffer would be wrong for one.
static Status prepare_for_huge_buffers(Executable *executable) {
  TRY(plan_unshare(&executable->plan));
  VEC_EACH (step, &executable->plan->steps) {
    if (!step.work || step.work->kind != NODE_KERNEL) continue;
    Work *work;
    TRY(work_reshape(step.work, &step.work->kernel.shape, &work));
    replace_work(&executable->plan->steps.at[step_index], work);
  }
  executable->huge_buffers = true;
  return STATUS_OK;
}

Status executable_launch(Executable *executable, Stream *stream) {
  LOCK_UNTIL_RETURN(&executable->lock);
  uint64_t now = resets;
  if (executable->resets != now) TRY(plan_check_contexts(executable->plan));
  executable->resets = now;
  if (!executable->huge_buffers && memory_has_huge_buffers()) TRY(prepare_for_huge_buffers(executable));
  return run_submit(executable, stream);
}

void executable_upload(Executable *executable, Stream *stream) {
  LOCK_UNTIL_RETURN(&executable->lock);
  stream_await(stream, executable->last_launch);
  executable->last_launch = stream_end(stream);
}

static Status find_step(const Plan *plan, const Node *node, uint32_t *index) {
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    *index = (node->step + i) % plan->steps.count;
    if (plan->steps.at[*index].node == node->handled.handle) return STATUS_OK;
  }
  return STATUS_INVALID_VALUE;
}

static Status find_step_to_change(Executable *executable, const Node *node, uint32_t *index) {
  TRY(find_step(executable->plan, node, index));
  return plan_unshare(&executable->plan);
}

static bool is_box(const Work *work) {
  return work->kind == NODE_COPY && (work->transfer.height > 1 || work->transfer.depth > 1);
}

// Only the update of a whole graph may change a copy of several rows.
static Status check_replacement(const Work *old, const Work *work) {
  return plan_compare_work(old, work) || is_box(old) || is_box(work) ? STATUS_INVALID_VALUE : STATUS_OK;
}

Status executable_set_work(Executable *executable, const Node *node, Work *work) {
  LOCK_UNTIL_RETURN(&executable->lock);
  uint32_t index;
  Status status = find_step_to_change(executable, node, &index);
  if (!status) status = check_replacement(executable->plan->steps.at[index].work, work);
  if (status) work_release(work);
  else replace_work(&executable->plan->steps.at[index], work);
  return status;
}

static Status check_switchable(const Node *node) {
  return node->work->kind <= NODE_FILL || node->work->kind == NODE_ROUTINE ? STATUS_OK : STATUS_INVALID_VALUE;
}

Status executable_set_enabled(Executable *executable, const Node *node, bool enabled) {
  LOCK_UNTIL_RETURN(&executable->lock);
  uint32_t index;
  TRY(check_switchable(node));
  TRY(find_step_to_change(executable, node, &index));
  executable->plan->steps.at[index].disabled = !enabled;
  return STATUS_OK;
}

Status executable_is_enabled(Executable *executable, const Node *node, bool *enabled) {
  LOCK_UNTIL_RETURN(&executable->lock);
  uint32_t index;
  TRY(check_switchable(node));
  TRY(find_step(executable->plan, node, &index));
  *enabled = !executable->plan->steps.at[index].disabled;
  return STATUS_OK;
}

Status executable_update(Executable *executable, const Node *node, Graph *graph, Blame *blame) {
  LOCK_UNTIL_RETURN(&executable->lock);
  uint32_t index = 0;
  Executable *other;
  Plan *source;
  bool unique = graph_is_unique(graph);
  if (unique && !executable_find(graph->executable, &other) && other != executable) {
    blame->mismatch = MISMATCH_UNSUPPORTED;
    return STATUS_NOT_SUPPORTED;
  }
  TRY(node ? find_step_to_change(executable, node, &index) : plan_unshare(&executable->plan));
  TRY(plan_create(graph, &source, blame));
  Status status =
      plan_update(executable->plan, node ? index + 1 : 0, source, executable->options.keeps_priorities, blame);
  plan_release(source);
  executable->huge_buffers = false;
  if (!status && unique) graph->executable = executable->handled.handle;
  return status;
}
