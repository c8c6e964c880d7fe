#include "tools/profile/tool.h"

#include <stdlib.h>

#include "base/lock.h"
#include "interp/interp.h"
#include "tools/measure/log.h"
#include "tools/measure/occupancy.h"
#include "tools/measure/roofline.h"
#include "tools/profile/counts.h"

// One worker's counts.
typedef struct Ledger {
  _Alignas(CACHE_LINE_BYTES) Counts *counts;
  uint64_t first_warp; // Of the block whose turn it is, in the grid.
  uint64_t blocks_done;
  struct Ledger *next;
} Ledger;

typedef struct Profile {
  uint64_t serial; // From 1.
  pthread_mutex_t lock;
  Ledger *all;
  _Atomic uint64_t blocks_done;
  bool is_short_of_memory;
} Profile;

static Ledger *add_ledger(Profile *profile, const Listing *listing) {
  LOCK_UNTIL_RETURN(&profile->lock);
  Ledger *ledger = aligned_alloc(_Alignof(Ledger), sizeof *ledger);
  Counts *counts = ledger ? counts_create(listing) : NULL;
  if (!counts) {
    free(ledger);
    profile->is_short_of_memory = true;
    return NULL;
  }
  *ledger = (Ledger){.counts = counts, .next = profile->all};
  return profile->all = ledger;
}

static Ledger *own_ledger(const Metered *metered) {
  static _Thread_local struct {
    uint64_t serial;
    Ledger *ledger;
  } own;
  Profile *profile = metered->state;
  if (own.serial != profile->serial) own.ledger = add_ledger(profile, metered->ir->listing);
  own.serial = profile->serial;
  return own.ledger;
}

// Short blocks would keep the shared count moving between cores, so a large grid's are reported in batches.
static void note_block(const Metered *metered, Ledger *ledger) {
  enum { STEPS_OF_PROGRESS = 1024 };
  Profile *profile = metered->state;
  if (++ledger->blocks_done < metered->blocks / STEPS_OF_PROGRESS) return;
  measure_progress(metered, profile->blocks_done += ledger->blocks_done, metered->blocks);
  ledger->blocks_done = 0;
}

static uint64_t first_warp_of(const Block *block) {
  const uint32_t *size = block->launch->grid_size, *index = block->index;
  return (((uint64_t)index[2] * size[1] + index[1]) * size[0] + index[0]) * warps_in_block(block->launch);
}

static BlockStatus take_turn(void *context, Block *block, bool is_first) {
  (void)context;
  const Metered *metered = meter_of(block);
  Ledger *ledger = block->watched = own_ledger(metered);
  if (ledger) ledger->first_warp = first_warp_of(block);
  if (is_first) interp_start(block);
  BlockStatus status = schedule_run(block, interp_step);
  if (ledger && status == BLOCK_DONE) note_block(metered, ledger);
  return status;
}

static void hear_probe(void *context, const InterpEvent *event) {
  (void)context;
  const Lanes *lanes = &event->warp->lanes;
  const Ledger *ledger = lanes->block->watched;
  if (!ledger) return;
  uint32_t index = event->inst->index;
  switch ((IrProbe)event->inst->mode) {
  case IR_PROBE_STRETCH: counts_stretch(ledger->counts, index, event->mask); break;
  case IR_PROBE_GUARD:
    counts_guard(ledger->counts, index, event->mask, *(const uint32_t *)interp_operand(event, 0));
    break;
  case IR_PROBE_ACCESS:
    counts_access(ledger->counts, index, ledger->first_warp + lanes->first_thread / WARP_SIZE, interp_operand(event, 0),
                  event->mask);
  }
}

static unsigned interest(void *context, const IrFunction *function, const IrInst *inst) {
  (void)context, (void)function;
  return inst->op == IR_PROBE ? INTERP_BEFORE : 0;
}

static Program *prepare(const IrModule *module, Error *error) {
  InterpObserver observer = {.before = hear_probe, .interest = interest, .take_turn = take_turn};
  return interp_prepare_observed(module, observer, error);
}

static bool begin(Metered *metered) {
  static uint64_t launches;
  Profile *profile = metered->state = calloc(1, sizeof *profile);
  if (!profile) return measure_note_loss(), false;
  pthread_mutex_init(&profile->lock, NULL);
  profile->serial = ++launches;
  return true;
}

static json_t *close_profile(const Metered *metered) {
  Profile *profile = metered->state;
  json_t *record = NULL;
  if (profile->all || add_ledger(profile, metered->ir->listing)) {
    Counts *sum = profile->all->counts;
    for (const Ledger *ledger = profile->all->next; ledger; ledger = ledger->next) counts_merge(sum, ledger->counts);
    if (!profile->is_short_of_memory) record = counts_record(sum, metered, 1);
  }
  for (Ledger *ledger = profile->all, *next; ledger; ledger = next) {
    next = ledger->next;
    counts_destroy(ledger->counts);
    free(ledger);
  }
  pthread_mutex_destroy(&profile->lock);
  free(profile);
  return record;
}

static uint64_t end(Metered *metered, bool has_failed) {
  json_t *record = close_profile(metered);
  Roofline roofline = roofline_of(metered->model, json_object_get(record, "counters"));
  bool is_memory_bound = roofline.memory_nanoseconds >= roofline.compute_nanoseconds;
  uint64_t work = (uint64_t)(is_memory_bound ? roofline.memory_nanoseconds : roofline.compute_nanoseconds);
  uint64_t overhead = metered->model->timing.launch_nanoseconds;
  json_object_set_new(record, "bound",
                      json_string(work < overhead   ? "launch"
                                  : is_memory_bound ? "memory"
                                                    : "compute"));
  return measure_log_launch(record, work + overhead, has_failed);
}

static uint64_t copied(const MeteredCopy *copy) { return measure_log_copy(copy, roofline_of_copy(copy)); }

const Meter *profile_meter(void) {
  static const Meter meter = {.selects = measure_selects,
                              .prepare = prepare,
                              .begin = begin,
                              .end = end,
                              .copied = copied,
                              .called = measure_log_call};
  return &meter;
}
