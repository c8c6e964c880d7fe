#include "tools/sim/tool.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "device/device.h"
#include "tools/measure/log.h"
#include "tools/measure/occupancy.h"
#include "tools/sim/simulation.h"

enum { USUAL_BUDGET = 6000000, LEAST_BUDGET = 1000, MOST_BUDGET_DIGITS = 12 };

static uint64_t budget;

static bool read_budget(Error *error) {
  const char *full = getenv("HEDDLE_FULL"), *sample = getenv("HEDDLE_SAMPLE");
  budget = USUAL_BUDGET;
  if (sample && *sample) {
    size_t digits = strspn(sample, "0123456789");
    budget = sample[digits] || digits > MOST_BUDGET_DIGITS ? 0 : strtoull(sample, NULL, 10);
    if (budget < LEAST_BUDGET)
      return error_set(error, ERROR_MALFORMED,
                       "HEDDLE_SAMPLE is '%s'; give a number of warp instructions, from %d up to %d digits", sample,
                       LEAST_BUDGET, MOST_BUDGET_DIGITS);
  }
  if (!full || !*full || !strcmp(full, "0")) return true;
  budget = NO_BUDGET;
  return !strcmp(full, "1") || error_set(error, ERROR_MALFORMED, "HEDDLE_FULL is '%s'; give 0 or 1", full);
}

// Each device's L2 outlasts its launches. NULL if memory runs out.
static Hierarchy *hierarchy_of(uint32_t ordinal) {
  static Hierarchy *hierarchies[MAX_DEVICES];
  if (!hierarchies[ordinal]) hierarchies[ordinal] = hierarchy_create(&device.model);
  return hierarchies[ordinal];
}

static Program *prepare(const IrModule *module, Error *error) {
  SimKernel *kernel = sim_kernel_create(module, device.model.capability, error);
  if (!kernel) return NULL;
  Program *program = interp_prepare_observed(module, ahead_observer(kernel), error);
  if (!program) return sim_kernel_destroy(kernel), NULL;
  kernel->may_wait = program->resume;
  return program;
}

static void destroy(Simulation *simulation) {
  blocks_release(simulation);
  arena_release(&simulation->arena);
  counts_destroy(simulation->counts);
  free(simulation->costs);
  free(simulation);
}

static bool begin(Metered *metered) {
  SimKernel *kernel = interp_context(metered->launch.program);
  Simulation *simulation = malloc(sizeof *simulation);
  if (!simulation) return measure_note_loss(), false;
  *simulation = (Simulation){.metered = metered,
                             .kernel = kernel,
                             .timing = &metered->model->timing,
                             .hierarchy = hierarchy_of(metered->device),
                             .counts = counts_create(kernel->listing),
                             .costs = calloc(kernel->listing->instructions.count + 1, sizeof(Cost)),
                             .warps_per_block = warps_in_block(&metered->launch)};
  metered->state = simulation;
  if (simulation->hierarchy && simulation->counts && simulation->costs) return true;
  destroy(simulation);
  measure_note_loss();
  return false;
}

static void conduct(Metered *metered) {
  Simulation *simulation = metered->state;
  simulation->is_conducted = true;
  simulation_conduct(simulation, budget);
}

static void lose(const char *work) {
  log_message("memory ran out while simulating %s, so it has no prediction", work);
  measure_note_loss();
}

static uint64_t end(Metered *metered, bool has_failed) {
  Simulation *simulation = metered->state;
  if (simulation->is_out_of_memory) lose(metered->name);
  else if (!simulation->is_conducted) measure_note_loss();
  has_failed |= simulation->is_out_of_memory;
  if (has_failed) simulation->cycles = (double)simulation->now;
  uint64_t nanoseconds =
      simulation->timing->launch_nanoseconds + simulation_nanoseconds(simulation, simulation->cycles);
  json_t *record = simulation_record(simulation, has_failed);
  destroy(simulation);
  return measure_log_launch(record, nanoseconds, has_failed);
}

static uint64_t copied(const MeteredCopy *copy) {
  Hierarchy *hierarchy = hierarchy_of(copy->device);
  if (!hierarchy) lose("a copy");
  return measure_log_copy(copy, hierarchy ? hierarchy_copy(hierarchy, copy) : 0);
}

const Meter *sim_meter(Error *error) {
  static const Meter simulator = {.keeps_time = true,
                                  .selects = measure_selects,
                                  .prepare = prepare,
                                  .begin = begin,
                                  .conduct = conduct,
                                  .clock = ahead_clock,
                                  .end = end,
                                  .copied = copied,
                                  .called = measure_log_call};
  return model_check_timing(&device.model, error) && read_budget(error) ? &simulator : NULL;
}
