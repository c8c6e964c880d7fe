// Cuts keep a long kernel's parts small, but they do not help with a deep nest, or with thousands of values that are
// live at once. Neither is likely to be hot, since a GPU has 255 registers for each thread.
#include "jit/plan/plan.h"

enum { MAX_LOOP_DEPTH = 24, MAX_WAITING_BLOCKS = 2 * DEEP_NEST, MAX_LIVE_VALUES = 1024 };

static bool has_too_many_live(const FunctionPlan *function) {
  uint32_t count = function->function->inst_count, live = 0;
  uint32_t *dying = NEW_ARRAY(function->plan->arena, uint32_t, count);
  for (uint32_t id = 1; id < count && live <= MAX_LIVE_VALUES; id++) {
    live -= dying[id];
    if (function->last_read[id] <= id) continue;
    live++;
    dying[function->last_read[id]]++;
  }
  return live > MAX_LIVE_VALUES;
}

bool is_unwieldy(const Plan *plan) {
  VEC_EACH (function, &plan->module->functions) {
    VEC_EACH (loop, &function->loops)
      if (loop->depth > MAX_LOOP_DEPTH) return true;
    if (has_too_many_live(&plan->functions[function->id])) return true;
  }
  return plan->width > 1 && plan->most_waiting > MAX_WAITING_BLOCKS;
}
