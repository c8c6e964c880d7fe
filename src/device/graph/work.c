#include "device/graph/work.h"

#include <stdlib.h>
#include <string.h>

#include "device/callbacks.h"
#include "device/event.h"
#include "device/routine.h"
#include "device/tool.h"
#include "device/words.h"
#include "ir/device_calls.h"

static HandleTable conditions = {.lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(Condition)};

static void set_context(Work *work, Context *context) {
  work->context = context;
  work->context_id = context ? context->id : 0;
}

Status work_create(NodeKind kind, size_t room, Work **result) {
  Work *work = *result = calloc(1, sizeof *work + room);
  if (!work) return STATUS_NO_MEMORY;
  work->references = 1;
  work->kind = kind;
  set_context(work, context_current());
  if (tool) work->caller = tool->caller();
  return STATUS_OK;
}

Status work_kernel(Context *context, Kernel *kernel, const GridShape *shape, void *const *arguments, Work **result) {
  KernelRun run;
  TRY(grid_prepare(kernel, shape, context, &run));
  for (uint32_t i = 0; i < kernel->entry->parameters.count; i++)
    if (!arguments || !arguments[i]) return STATUS_INVALID_VALUE;
  size_t pointer_bytes = (kernel->entry->parameters.count + 1) / 2 * 2 * sizeof(void *);
  TRY(work_create(NODE_KERNEL, pointer_bytes + kernel->entry->parameter_bytes, result));
  Work *work = *result;
  set_context(work, context);
  work->kernel.shape = *shape;
  work->kernel.run = run;
  module_retain(kernel->module);
  work->kernel.arguments = (void **)work->room;
  work->kernel.parameters = work->room + pointer_bytes;
  work->kernel.parameter_bytes = kernel->entry->parameter_bytes;
  VEC_EACH (parameter, &kernel->entry->parameters)
    work->kernel.arguments[parameter_index] = work->kernel.parameters + parameter.offset;
  if (arguments) grid_pack(kernel, arguments, work->kernel.parameters);
  return STATUS_OK;
}

Status work_reshape(const Work *old, const GridShape *shape, Work **work) {
  if (work_has_lost_context(old) || (old->kernel.packed && shape->cooperative)) return STATUS_INVALID_VALUE;
  TRY(work_kernel(old->context, old->kernel.run.kernel, shape, old->kernel.arguments, work));
  (*work)->kernel.key = old->kernel.key;
  (*work)->caller = old->caller;
  return STATUS_OK;
}

static Operand operand_at(const void *start) {
  MemoryObject object = memory_find(start);
  return (Operand){object.kind, object.kind & MEMORY_DEVICE_ONLY ? object.context : NULL};
}

Status work_transfer(Context *context, NodeKind kind, const Transfer *transfer, Work **work) {
  TRY(work_create(kind, 0, work));
  (*work)->transfer = *transfer;
  (*work)->to = operand_at(transfer->to.start);
  (*work)->from = operand_at(transfer->from.start);
  set_context(*work, context);
  return STATUS_OK;
}

Status work_host(void (*function)(void *), void *data, Work **work) {
  TRY(callbacks_start());
  TRY(work_create(NODE_HOST, 0, work));
  (*work)->host.function = function;
  (*work)->host.data = data;
  return STATUS_OK;
}

Status work_event(NodeKind kind, Handle handle, Work **work) {
  Event *event;
  if (event_find(handle, &event)) return STATUS_INVALID_VALUE;
  TRY(work_create(kind, 0, work));
  (*work)->event = handle;
  return STATUS_OK;
}

Status work_words(const Word *words, const uint32_t *forms, uint32_t count, Work **work) {
  TRY(words_start());
  TRY(work_create(NODE_WORDS, count * (sizeof *words + sizeof *forms), work));
  (*work)->words.at = memcpy((*work)->room, words, count * sizeof *words);
  (*work)->words.forms = memcpy((*work)->words.at + count, forms, count * sizeof *forms);
  (*work)->words.count = count;
  return STATUS_OK;
}

Status work_routine(Context *context, const Routine *routine, size_t argument_bytes, Work **result) {
  Status status = work_create(NODE_ROUTINE, argument_bytes, result);
  if (status) {
    routine_release(routine);
    return status;
  }
  Work *work = *result;
  set_context(work, context);
  work->routine = *routine;
  work->routine.arguments = work->room;
  if (argument_bytes) memcpy(work->room, routine->arguments, argument_bytes);
  return STATUS_OK;
}

bool work_has_lost_context(const Work *work) {
  bool needs_one = work->kind <= NODE_FILL || work->kind == NODE_WORDS || work->kind == NODE_ROUTINE;
  return needs_one && work->context->id != work->context_id;
}

// The host's own memory is still there after it has been unregistered.
static bool is_lost(const Work *work, bool written) {
  const Transfer *transfer = &work->transfer;
  const Pitched *box = written ? &transfer->to : &transfer->from;
  if (!((written ? work->to : work->from).kind & ~MEMORY_REGISTERED)) return false;
  size_t span = box->slice_pitch * (transfer->depth - 1) + box->row_pitch * (transfer->height - 1) + transfer->width;
  return !(written ? memory_takes : memory_holds)(memory_find(box->start), box->start, span);
}

const void *work_lost_memory(const Work *work) {
  if (work->kind == NODE_COPY || work->kind == NODE_FILL)
    return is_lost(work, true) ? work->transfer.to.start : is_lost(work, false) ? work->transfer.from.start : NULL;
  for (uint32_t i = 0; work->kind == NODE_WORDS && i < work->words.count; i++)
    if (!word_is_valid(&work->words.at[i])) return work->words.at[i].address;
  return NULL;
}

void work_note_user(const Work *work, const Context *context) {
  for (uint32_t i = 0; work->kind == NODE_WORDS && i < work->words.count; i++)
    word_note_user(&work->words.at[i], context);
  if (work->kind != NODE_COPY && work->kind != NODE_FILL) return;
  if (work->to.context && work->to.context != context) memory_note_copier(work->transfer.to.start, context->ordinal);
  if (work->from.context && work->from.context != context)
    memory_note_copier(work->transfer.from.start, context->ordinal);
}

bool work_launches_children(const Work *work) {
  if (work->kind != NODE_KERNEL) return false;
  VEC_EACH (function, &variant_code(work->kernel.run.variant)->ir->functions)
    IR_EACH_BLOCK (block, function)
      IR_EACH_INST (inst, block)
        if (inst->op == IR_BUILTIN && inst->mode == IR_BUILTIN_DEVICE_CALL &&
            (inst->index == DEVICE_CALL_LAUNCH || inst->index == DEVICE_CALL_LAUNCH_BUFFER))
          return true;
  return false;
}

Work *work_retain(Work *work) {
  if (work) work->references++;
  return work;
}

void work_release(Work *work) {
  if (!work || --work->references) return;
  if ((work->kind == NODE_ALLOCATE || work->kind == NODE_RELEASE) && work->allocation)
    allocation_release(work->allocation);
  if (work->kind == NODE_KERNEL) module_release(work->kernel.run.kernel->module);
  if (work->kind == NODE_ROUTINE) routine_release(&work->routine);
  if (work->kind == NODE_CONDITIONAL) condition_release(work->condition);
  if (work->kind == NODE_KEEP)
    VEC_EACH (object, &work->kept) user_object_release(object, 1);
  free(work->description);
  free(work);
}

Condition *condition_create(Handle graph, bool has_default, uint32_t default_value) {
  Condition *condition = (Condition *)handle_create(&conditions);
  if (!condition) return NULL;
  condition->references = 1;
  condition->graph = graph;
  condition->context = context_current();
  condition->used = false;
  condition->has_default = has_default;
  condition->default_value = default_value;
  condition->value = 0;
  return condition;
}

Condition *condition_find(Handle handle) { return (Condition *)handle_find(&conditions, handle); }

void condition_release(Condition *condition) {
  if (!--condition->references) handle_destroy(&conditions, &condition->handled);
}
