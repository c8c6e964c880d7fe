// Runs warps in the interpreter, ahead of simulated time. What their probes report is counted, and queued for timing.
#include "tools/sim/simulation.h"

// Above every address that `meter_address` gives.
#define LOCAL_START (UINT64_C(1) << 47)

// A trip round a loop that may spin did nothing but wait if it was this short, and stored nothing.
enum { MOST_SPIN_WORK = 32 };

static void end_trip(Simulation *simulation, SimWarp *warp) {
  if (warp->trip_work <= MOST_SPIN_WORK) {
    simulation->spin_work += warp->trip_work;
    warp->resident->work -= warp->trip_work;
  }
  warp->trip_work = 0;
}

// What other threads may be waiting for takes effect when it issues, and no sooner.
static bool is_ordered(const ListedAccess *access) { return access->bypasses_l1 || access->use == USE_ATOMIC; }

static void visit(Simulation *simulation, SimWarp *warp, uint32_t stretch, uint32_t mask) {
  uint32_t steps = simulation->kernel->machine.stretches[stretch].count;
  if (simulation->is_counting) counts_stretch(simulation->counts, stretch, mask);
  simulation->work += steps;
  warp->resident->work += steps;
  warp->trip_work += steps;
  if (!simulation->is_timing) warp->clock += steps * simulation->cycles_per_warp_step;
  else if (!trace_push(&warp->trace, ENTRY_VISIT, stretch)) simulation->is_out_of_memory = true;
}

static void place_lines(const Simulation *simulation, const SimWarp *warp, Request *request) {
  if (request->space != SPACE_LOCAL) {
    for (uint32_t i = 0; i < request->line_count; i++)
      request->lines[i].address = meter_address(request->lines[i].address);
    return;
  }
  const Resident *resident = warp->resident;
  uint64_t slot = (uint64_t)resident->number * simulation->warps_per_block;
  slot += (uint64_t)(warp - resident->warps);
  uint64_t start = LOCAL_START + slot * WARP_SIZE * simulation->metered->launch.stack_bytes;
  for (uint32_t i = 0; i < request->line_count; i++) request->lines[i].address += start;
}

static void access(Simulation *simulation, SimWarp *warp, uint32_t index, const uint64_t *addresses, uint32_t mask) {
  const ListedAccess *written = &simulation->kernel->listing->accesses.at[index];
  const ListedAccess *made = &simulation->kernel->accesses[index];
  if (written->use == USE_STORE) warp->trip_work += MOST_SPIN_WORK;
  if (!simulation->is_counting) return;
  const Resident *resident = warp->resident;
  Request requests[MOST_REQUESTS];
  uint32_t count = requests_of(written, addresses, mask, requests);
  uint64_t rank = resident->pick.rank * simulation->warps_per_block + (uint64_t)(warp - resident->warps);
  counts_requests(simulation->counts, index, rank, addresses, requests, count);
  if (!simulation->is_timing || !made->is_probed) return;
  if (simulation->kernel->may_wait && is_ordered(made)) warp->pause = index;
  if (made->bytes != written->bytes) count = requests_of(made, addresses, mask, requests);
  for (Request *request = requests; request < requests + count; request++) {
    place_lines(simulation, warp, request);
    simulation->queued_lines += further_lines(request);
    simulation->queued_bytes += sizeof(Entry) + offsetof(Request, lines) + request->line_count * sizeof(LinePart);
    if (!trace_push_request(&warp->trace, index, request)) simulation->is_out_of_memory = true;
  }
}

static void hear(void *context, const InterpEvent *event) {
  (void)context;
  const Lanes *lanes = &event->warp->lanes;
  const Resident *resident = lanes->block->watched;
  Simulation *simulation = resident->simulation;
  SimWarp *warp = &resident->warps[lanes->first_thread / WARP_SIZE];
  const IrInst *inst = event->inst;
  if (inst->op == IR_CLOCK) {
    warp->pause = CLOCK_PAUSE;
    simulation->running = warp;
    return;
  }
  if (inst->op == IR_YIELD) {
    end_trip(simulation, warp);
    return;
  }
  switch ((IrProbe)inst->mode) {
  case IR_PROBE_STRETCH: visit(simulation, warp, inst->index, event->mask); break;
  case IR_PROBE_GUARD:
    if (!simulation->is_counting) break;
    counts_guard(simulation->counts, inst->index, event->mask,
                 *(const uint32_t *)interp_operand(event, 0) & event->mask);
    break;
  case IR_PROBE_ACCESS: access(simulation, warp, inst->index, interp_operand(event, 0), event->mask); break;
  }
}

static unsigned interest(void *context, const IrFunction *function, const IrInst *inst) {
  (void)function;
  const SimKernel *kernel = context;
  bool is_access = inst->op == IR_PROBE && inst->mode == IR_PROBE_ACCESS;
  if (inst->op == IR_CLOCK || (is_access && is_ordered(&kernel->accesses[inst->index])))
    return INTERP_BEFORE | INTERP_PAUSE;
  return inst->op == IR_PROBE || inst->op == IR_YIELD ? INTERP_BEFORE : 0;
}

static void release(void *context) { sim_kernel_destroy(context); }

InterpObserver ahead_observer(SimKernel *kernel) {
  return (InterpObserver){.before = hear, .context = kernel, .interest = interest, .release = release};
}

// The clock runs on from one launch to the next.
uint64_t ahead_clock(Block *block, IrClock clock) {
  const Simulation *simulation = ((const Resident *)block->watched)->simulation;
  const Metered *metered = simulation->metered;
  uint64_t start = metered->start + simulation->timing->launch_nanoseconds;
  double cycles = simulation->running->clock;
  if (clock == IR_CYCLES) return model_cycles(metered->model, start) + (uint64_t)cycles;
  return start + simulation_nanoseconds(simulation, cycles);
}

bool ahead_step(SimWarp *warp) {
  Simulation *simulation = warp->resident->simulation;
  if (warp->pause != NO_PAUSE || !schedule_can_step(warp->warp) || simulation->is_out_of_memory) return false;
  simulation->running = warp;
  meter_attend(warp->resident->block);
  schedule_step(warp->warp, interp_step);
  return true;
}
