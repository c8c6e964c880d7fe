// Tries the forms from the fastest to the most general.
#include "jit/plan/plan.h"

#include <string.h>

#include "ir/clone.h"
#include "ir/flow.h"
#include "ir/passes.h"

enum { SHORT_TAIL = 8, LONG_TAIL = 2000, MAX_SAVED_BYTES = 16 << 20, MAX_THREADS = 1024, SPRAWLING_SIZE = 5000 };

static void start_afresh(Plan *plan, const IrModule *original, Form form) {
  ir_module_destroy(plan->module);
  plan->module = ir_module_create();
  if (!plan->module) fail(ERROR_NO_MEMORY, "out of memory");
  plan->arena = &plan->module->arena;
  plan->form = form;
  plan->waiting = (Map){0};
  memset(&plan->unsettled, 0, sizeof plan->unsettled);
  ir_clone_module(plan->module, original);
  specialise(plan);
  plan->functions = NEW_ARRAY(plan->arena, FunctionPlan, plan->module->functions.count);
}

static Form analyse_at_width(Plan *plan, unsigned width) {
  plan->width = width;
  plan->loses_threads = false;
  plan->table = (ShapeTable){
      .arena = plan->arena,
      .module = plan->module,
      .width = width,
      .track_uniform = ir_enabled(plan->options, IR_OPT_UNIFORM),
      .track_offsets = ir_enabled(plan->options, IR_OPT_UNIFORM) && ir_enabled(plan->options, IR_OPT_SHAPES),
      .generic_may_be_local = plan->generic_windows >> IR_SPACE_LOCAL & 1,
  };
  Form form = FORM_STRUCTURED;
  VEC_EACH (function, &plan->module->functions) form = analyse_divergence(&plan->functions[function->id]);
  return form;
}

static Form combine_all(Plan *plan, Form form) {
  bool changed = false;
  VEC_EACH (function, &plan->module->functions)
    changed |= ir_enabled(plan->options, IR_OPT_COMBINE) && combine_accesses(&plan->functions[function->id]);
  ir_finish_pass(plan->module, plan->options, "combine accesses");
  return changed ? analyse_at_width(plan, WARP_SIZE) : form;
}

static void cut_functions(Plan *plan, uint32_t max_copied_size) {
  plan->loses_lanes = false; // It is learnt as regions are found to be split, so it lasts as long as they do.
  VEC_EACH (function, &plan->module->functions) {
    FunctionPlan *own = &plan->functions[function->id];
    *own = (FunctionPlan){.plan = plan, .function = function, .general = own, .full = own};
    cut_regions(own, max_copied_size);
    if (ir_enabled(plan->options, IR_OPT_RECOMPUTE)) recompute_in_regions(own);
    ir_close_loops(function);
    ir_remove_dead_code(function);
  }
  ir_finish_pass(plan->module, plan->options, "cut regions");
}

// A warp operation that turns out to suspend starts a region, which may split others.
static Form cut_until_settled(Plan *plan, uint32_t max_copied_size) {
  Form form;
  do {
    VEC_EACH (collective, &plan->unsettled)
      *map_slot(plan->arena, &plan->waiting, (const void *)&collective, sizeof(IrInst *)) = plan;
    plan->unsettled.count = 0;
    cut_functions(plan, max_copied_size);
    form = analyse_at_width(plan, WARP_SIZE);
  } while (plan->unsettled.count);
  return form;
}

// Returns the form, as `analyse_divergence` does.
static Form cut_and_analyse(Plan *plan, const IrModule *original, Form form, uint32_t max_copied_size, bool divide) {
  start_afresh(plan, original, form);
  Form found = combine_all(plan, cut_until_settled(plan, max_copied_size));
  bool divided = false;
  VEC_EACH (function, &plan->module->functions)
    divided |=
        divide && (found == FORM_LANES) == (form == FORM_LANES) && divide_long_regions(&plan->functions[function->id]);
  if (!divided) return found;
  return cut_until_settled(plan, LONG_TAIL) == found ? found
                                                     : cut_and_analyse(plan, original, form, max_copied_size, false);
}

// The structured form keeps what outlives a region on the worker's stack.
static bool fits_on_stack(const Plan *plan) {
  uint64_t bytes = 0;
  for (uint32_t id = 1; id < ir_kernel(plan->module)->inst_count; id++)
    bytes += plan->functions->outlives_region[id] * sizeof(uint64_t) * align_up(plan->max_threads, WARP_SIZE);
  return bytes <= MAX_SAVED_BYTES;
}

static void choose_form(Plan *plan, const IrModule *original) {
  bool divide = ir_enabled(plan->options, IR_OPT_DIVIDE);
  Form form = FORM_LANES;
  if (original->functions.count == 1 && ir_enabled(plan->options, IR_OPT_WHOLE_WARPS)) {
    form = cut_and_analyse(plan, original, FORM_STRUCTURED, SHORT_TAIL, divide);
    if (form == FORM_LANES) form = cut_and_analyse(plan, original, FORM_STRUCTURED, LONG_TAIL, divide);
  }
  if (form == FORM_LANES) cut_and_analyse(plan, original, FORM_LANES, SHORT_TAIL, divide);
  find_homes(plan->functions);
  bool can_structure = fits_on_stack(plan) && ir_enabled(plan->options, IR_OPT_REGIONS);
  plan->form = form == FORM_STRUCTURED && !can_structure ? FORM_WARPS : form;
}

static void finish_functions(Plan *plan) {
  VEC_EACH (function, &plan->module->functions) {
    FunctionPlan *own = &plan->functions[function->id];
    find_homes(own);
    find_hopes(own);
    own->loop_exits = own->full->loop_exits = ir_loop_exits(function);
  }
}

// Code that is too large to inline is mostly cold, so it is not worth several copies of each block.
static IrOptions options_for(const JitRequest *request) {
  IrOptions options = request->options;
  uint64_t size = 0;
  VEC_EACH (function, &request->module->functions) size += function->inst_count;
  if (request->module->functions.count > 1 && size > SPRAWLING_SIZE)
    options.disabled |= 1U << IR_OPT_FULL_MASK | 1U << IR_OPT_GUESS;
  return options;
}

void plan_kernel(Plan *plan, const JitRequest *request, const Processor *processor) {
  const uint32_t *size = request->specialisation.block_size;
  *plan = (Plan){.options = options_for(request),
                 .processor = processor,
                 .specialisation = request->specialisation,
                 .threads = size[0] * size[1] * size[2]};
  plan->max_threads = plan->threads ? plan->threads : MAX_THREADS;
  choose_form(plan, request->module);
  // Full code could leave for masked code at each level of a nest, and would set the masks of all the outer ones.
  if (plan->most_waiting > DEEP_NEST) plan->options.disabled |= 1U << IR_OPT_FULL_MASK;
  finish_functions(plan);
  // The later steps may have cost a branch its uniformity, and it is too late to cut another region.
  if (plan->unsettled.count) {
    plan->options.disabled |= 1U << IR_OPT_WHOLE_WARPS;
    choose_form(plan, request->module);
    finish_functions(plan);
  }
  unsigned width = plan->form == FORM_STRUCTURED ? choose_width(plan) : WARP_SIZE;
  if (width == WARP_SIZE) return;
  plan->functions->must_vary = NULL;
  if (analyse_at_width(plan, width) != FORM_STRUCTURED) analyse_at_width(plan, WARP_SIZE);
  finish_functions(plan);
}
