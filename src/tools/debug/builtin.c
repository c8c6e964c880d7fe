// Runs the builtins for one thread, or for a warp whose threads have gathered.
#include <string.h>

#include "base/bits.h"
#include "builtins/builtins.h"
#include "tools/check/kernel/barriers.h"
#include "tools/debug/debuggee.h"

static bool is_wide(const IrInst *value) { return ir_bits(value->type) == 64; }

// The threads are lanes of `lanes`, from the first on.
static void run(const IrInst *site, const Lanes *lanes, KernelThread *threads, uint32_t mask) {
  Column operands[IR_MAX_BUILTIN_VALUES], results[IR_MAX_BUILTIN_VALUES];
  for (uint32_t i = 0; i < site->arg_count; i++)
    EACH_LANE (lane, mask) {
      if (is_wide(site->args[i])) operands[i].u64[lane] = threads[lane].values[i];
      else operands[i].u32[lane] = (uint32_t)threads[lane].values[i];
    }
  buffers_blame(site->place);
  builtins[site->mode](&(BuiltinCall){lanes, mask, site->bits, operands, results});
  buffers_blame(NULL);
  for (const IrInst *result = site->next; result->op == IR_RESULT; result = result->next)
    EACH_LANE (lane, mask) {
      const Column *column = &results[result->index];
      threads[lane].values[result->index] = is_wide(result) ? column->u64[lane] : column->u32[lane];
    }
}

void builtin_run_together(KernelThread *threads, uint32_t lanes) {
  KernelThread *first = threads + trailing_zeros(lanes);
  thread_note_running(first, first->site, lanes);
  if (lanes != UINT32_MAX) {
    barriers_report_partial_warp(&resident->watch);
    resident->watch.has_explained = true;
  }
  run(first->site, &thread_warp(first)->lanes, threads, lanes);
}

static bool may_run(const IrInst *site, const uint64_t *values) {
  enum { TO, FROM, SIZE };
  enum { ALIGNMENT = 16 };
  if (site->mode == IR_BUILTIN_WIDE_ATOMIC)
    return access_admits(site, "atomic update", values[0], ALIGNMENT, ALIGNMENT);
  if (site->mode != IR_BUILTIN_BULK_COPY && site->mode != IR_BUILTIN_BULK_REDUCE) return true;
  const char *verb = site->mode == IR_BUILTIN_BULK_COPY ? "write" : "atomic update";
  return values[SIZE] && access_admits(site, "read", values[FROM], values[SIZE], ALIGNMENT) &&
         access_admits(site, verb, values[TO], values[SIZE], ALIGNMENT);
}

void machine_builtin(const IrInst *site, uint64_t *values) {
  KernelThread *thread = current_thread();
  thread->values = values;
  if (site->mode == IR_BUILTIN_MATRIX) return (void)thread_await(thread, site);
  if (!may_run(site, values)) return (void)memset(values, 0, site->elements * sizeof *values);
  Watch *watch = &resident->watch;
  thread_note_running(thread, site, 1U << lane_of(thread));
  watch->has_written |= site->mode != IR_BUILTIN_MATHS;
  run(site, &(Lanes){watch->block, (uint8_t *)IR_LOCAL_WINDOW, thread->fiber.shown.rank, 1}, thread, 1);

  // A child's parameters are written to memory of the device's own.
  if (watch_is_loan(site->next)) watch_lend(watch, values[0]);
}

uint64_t machine_clock(const IrInst *site) {
  Block *block = resident->watch.block;
  resident->watch.has_written = true; // A loop that waits for a time is not stuck.
  return block->launch->services->clock(block, site->mode);
}
