#include "device/multiprocessors.h"

#include "device/device.h"

static struct {
  _Alignas(CACHE_LINE_BYTES) _Atomic Tenancy tenancy;
} multiprocessors[MAX_WORKERS];

// Never less than the truth: a count rises before a tenancy begins, and falls after it ends.
static struct {
  _Alignas(CACHE_LINE_BYTES) atomic_uint count;
} totals[TENANCY_HELD];

void multiprocessors_open(void) { totals[TENANCY_VACANT].count = device.settings.threads; }

uint32_t multiprocessors_count(Tenancy tenancy) { return totals[tenancy].count; }

bool multiprocessor_take(Tenancy tenancy, uint32_t *number) {
  for (uint32_t i = 0, count = device.settings.threads; i < count && totals[tenancy].count; i++) {
    uint32_t candidate = (*number + i) % count;
    Tenancy found = multiprocessors[candidate].tenancy;
    if (found != tenancy || !atomic_compare_exchange_strong(&multiprocessors[candidate].tenancy, &found, TENANCY_HELD))
      continue;
    totals[tenancy].count--;
    *number = candidate;
    return true;
  }
  return false;
}

void multiprocessor_leave(uint32_t number, Tenancy tenancy) {
  totals[tenancy].count++;
  multiprocessors[number].tenancy = tenancy;
}
