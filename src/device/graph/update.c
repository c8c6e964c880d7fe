// Pairs two plans' steps as CUDA pairs nodes: a graph's last nodes in the order they were made, and then each pair's
// dependencies in the order of their edges.
#include "device/graph/plan.h"

static bool has_same_rows(const Transfer *old, const Transfer *transfer) {
  if (old->height != transfer->height || old->depth != transfer->depth) return false;
  return old->height == 1 || (old->width == transfer->width && old->to.row_pitch == transfer->to.row_pitch);
}

static bool is_same_place(Operand old, Operand operand) {
  return old.context == operand.context && !((old.kind ^ operand.kind) & MEMORY_ARRAY);
}

static bool has_same_parameters(const Work *old, const Work *work) {
  switch (old->kind) {
  case NODE_COPY: return is_same_place(old->to, work->to) && is_same_place(old->from, work->from);
  case NODE_FILL:
    return is_same_place(old->to, work->to) && has_same_rows(&old->transfer, &work->transfer) &&
           (old->transfer.height == 1 || !old->element_bytes || !work->element_bytes ||
            old->element_bytes == work->element_bytes);
  case NODE_WORDS:
    return old->context == work->context && old->words.count == work->words.count &&
           !memcmp(old->words.forms, work->words.forms, old->words.count * sizeof *old->words.forms);
  case NODE_CONDITIONAL: return old->branching == work->branching;
  default: return true;
  }
}

static bool gains_children(const Work *old, const Work *work) {
  return work->kind == NODE_KERNEL && old->kernel.run.kernel != work->kernel.run.kernel &&
         work_launches_children(work) && !work_launches_children(old);
}

Mismatch plan_compare_work(const Work *old, const Work *work) {
  if (old->kind != work->kind) return MISMATCH_KIND;
  if (old->kind != NODE_KERNEL && old->kind != NODE_ROUTINE)
    return has_same_parameters(old, work) ? MISMATCH_NONE : MISMATCH_PARAMETERS;
  if (old->context != work->context || gains_children(old, work)) return MISMATCH_FUNCTION;
  return old->kind == NODE_ROUTINE || old->kernel.shape.cooperative == work->kernel.shape.cooperative
             ? MISMATCH_NONE
             : MISMATCH_ATTRIBUTES;
}

typedef struct Pairing {
  const Plan *plan, *source;
  uint32_t *partners;   // For each of the source's steps, one more than the index of the plan's, or 0.
  bool *taken;          // For each of the plan's steps.
  VEC(uint32_t) paired; // The source's steps.
  bool keeps_priorities;
} Pairing;

static bool pair(Pairing *pairing, uint32_t step, uint32_t source_step) {
  if (pairing->partners[source_step] || pairing->taken[step]) return pairing->partners[source_step] == step + 1;
  pairing->partners[source_step] = step + 1;
  pairing->taken[step] = true;
  LIST_PUT(&pairing->paired, source_step);
  return true;
}

static Blame compare(Pairing *pairing, uint32_t index, uint32_t source_index) {
  const Plan *plan = pairing->plan, *source = pairing->source;
  const Step *old = &plan->steps.at[index], *step = &source->steps.at[source_index];
  Blame blame = {.mismatch = step->node ? plan_compare_work(old->work, step->work) : MISMATCH_NONE, .node = step->node};
  if (!blame.mismatch && pairing->keeps_priorities && old->priority != step->priority)
    blame.mismatch = MISMATCH_ATTRIBUTES;
  if (blame.mismatch) return blame;
  blame.mismatch = old->parts != step->parts && step->node ? MISMATCH_PARAMETERS : MISMATCH_TOPOLOGY;
  if (old->parts != step->parts) return blame;
  if (!step->node && step->edge_count > old->edge_count)
    blame.node = source->steps.at[source->edges.at[step->first_edge + old->edge_count]].node;
  if (old->edge_count != step->edge_count) return blame;
  for (uint32_t i = 0; i < step->edge_count; i++) {
    uint32_t dependency = source->edges.at[step->first_edge + i];
    blame.dependency = source->steps.at[dependency].node;
    if (!pair(pairing, plan->edges.at[old->first_edge + i], dependency)) return blame;
  }
  for (uint32_t i = 0, body = index + 1, source_body = source_index + 1; step->node && i < step->parts; i++) {
    pair(pairing, body, source_body);
    body = plan->steps.at[body].end;
    source_body = source->steps.at[source_body].end;
  }
  return (Blame){0};
}

static Status update(Pairing *pairing, Plan *plan, uint32_t first, Blame *blame) {
  pair(pairing, first, 0);
  VEC_EACH (step, &pairing->paired)
    if ((*blame = compare(pairing, pairing->partners[step] - 1, step)).mismatch) return STATUS_INVALID_VALUE;
  VEC_EACH (step, &pairing->paired) {
    Work **work = &plan->steps.at[pairing->partners[step] - 1].work, *old = *work;
    *work = work_retain(pairing->source->steps.at[step].work);
    work_release(old);
  }
  return STATUS_OK;
}

Status plan_update(Plan *plan, uint32_t first, const Plan *source, bool keeps_priorities, Blame *blame) {
  uint32_t *partners = calloc(source->steps.count, 2 * sizeof *partners);
  bool *taken = calloc(plan->steps.count, sizeof *taken);
  Status status = STATUS_NO_MEMORY;
  if (partners && taken)
    status = update(&(Pairing){plan, source, partners, taken, {.at = partners + source->steps.count}, keeps_priorities},
                    plan, first, blame);
  free(partners);
  free(taken);
  return status;
}
