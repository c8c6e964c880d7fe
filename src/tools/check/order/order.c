// Deeds, the global horizon, and the host's clock.
#include "tools/check/order/order.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/lock.h"
#include "device/host.h"
#include "tools/check/findings/finding.h"
#include "tools/check/order/deeds.h"

enum {
  // A deed that this many have followed is taken to come before all that is to come, whatever the program has waited
  // for. That bounds our memory, and can only hide a race.
  MOST_DEEDS = 1 << 14,
  RECENT_DEEDS = 4,
  CENSUS_NANOSECONDS = 20000000,
};

typedef struct Record {
  Deed deed;
  // While it runs:
  uint64_t floor; // The global horizon when it began. It may hold a pointer to any deed from there up.
  uint64_t host_version;
  Clock *acquired;
  struct Record *next;
} Record;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Record **records, *running;
static size_t first, end, capacity;
static _Atomic uint64_t horizon = 1, next_serial = 1, last_progress;

static struct {
  pthread_mutex_t lock;
  Clock *clock;
  _Atomic uint64_t horizon, version;
  atomic_uint waiters, callbacks;
} host = {.lock = PTHREAD_MUTEX_INITIALIZER};

uint64_t order_horizon(void) { return horizon; }
uint64_t order_next_serial(void) { return next_serial; }

void order_settle(Clock **clock) {
  uint64_t serial = max_u64(clock_get(*clock, CLOCK_HORIZON), horizon);
  for (uint64_t count; (count = clock_get(*clock, clock_key(serial, MEMBER_DEED)));) serial += count;
  clock_raise(clock, CLOCK_HORIZON, serial);
  clock_prune(clock);
}

void order_advance(uint64_t serial) {
  LOCK_UNTIL_RETURN(&lock);
  if (end - first > MOST_DEEDS) serial = max_u64(serial, records[end - MOST_DEEDS]->deed.serial);
  uint64_t floor = UINT64_MAX;
  for (const Record *record = running; record; record = record->next) {
    serial = min_u64(serial, record->deed.serial);
    floor = min_u64(floor, record->floor);
  }
  horizon = max_u64(horizon, serial);
  while (first < end && records[first]->deed.serial < min_u64(floor, horizon)) free(records[first++]);
}

uint64_t order_oldest_serial(void) {
  LOCK_UNTIL_RETURN(&lock);
  return first < end ? records[first]->deed.serial : next_serial;
}

static void append(Record *record) {
  if (end == capacity) {
    capacity = 2 * (end - first) + 64;
    Record **moved = (Record **)check_allocate(capacity * sizeof *moved);
    if (records) memcpy((void *)moved, (void *)(records + first), (end - first) * sizeof *moved);
    free((void *)records);
    records = moved;
    end -= first;
    first = 0;
  }
  records[end++] = record;
}

const Deed *order_begin(Deed deed, Clock **clock, uint64_t host_version) {
  Record *record = check_allocate(sizeof *record);
  LOCK_UNTIL_RETURN(&lock);
  order_settle(clock);
  clock_assign(&deed.before, *clock);
  deed.horizon = clock_get(*clock, CLOCK_HORIZON);
  deed.serial = atomic_fetch_add(&next_serial, deed.serial_count);
  *record = (Record){deed, horizon, host_version, NULL, running};
  append(running = record);
  return &record->deed;
}

void order_inherit(const Deed *deed, Clock *clock) {
  LOCK_UNTIL_RETURN(&lock);
  clock_join(&((Record *)deed)->acquired, clock);
}

void order_end(const Deed *deed, Clock **clock) {
  Record *record = (Record *)deed, **link = &running;
  clock_join(clock, record->acquired);
  clock_raise(clock, clock_key(deed->serial, MEMBER_DEED), deed->serial_count);
  order_settle(clock);
  clock_assign(&record->acquired, NULL);
  clock_assign(&record->deed.before, NULL);
  LOCK_UNTIL_RETURN(&lock);
  while (*link != record) link = &(*link)->next;
  *link = record->next;
}

static const Deed *search(uint64_t serial) {
  size_t low = first, high = end;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    const Deed *deed = &records[middle]->deed;
    if (serial - deed->serial < deed->serial_count) return deed;
    if (serial < deed->serial) high = middle;
    else low = middle + 1;
  }
  return NULL;
}

const Deed *deed_of_serial(uint64_t serial) {
  static _Thread_local struct Recents {
    struct Recent {
      uint64_t serial, count;
      const Deed *deed;
    } at[RECENT_DEEDS];
    unsigned next;
  } recents;
  if (serial < horizon) return NULL;
  struct Recents *own = &recents;
  for (const struct Recent *recent = own->at; recent < own->at + RECENT_DEEDS; recent++)
    if (serial - recent->serial < recent->count) return recent->deed;
  LOCK_UNTIL_RETURN(&lock);
  const Deed *deed = search(serial);
  if (deed) own->at[own->next++ % RECENT_DEEDS] = (struct Recent){deed->serial, deed->serial_count, deed};
  return deed;
}

void order_tell_host(Clock *clock) {
  LOCK_UNTIL_RETURN(&host.lock);
  const Clock *old = host.clock;
  clock_join(&host.clock, clock);
  if (host.clock == old) return;
  host.version++;
  order_settle(&host.clock);
  host.horizon = clock_get(host.clock, CLOCK_HORIZON);
}

uint64_t order_ask_host(Clock **clock) {
  LOCK_UNTIL_RETURN(&host.lock);
  clock_join(clock, host.clock);
  return host.version;
}

bool order_host_has_news(const Deed *deed) { return ((const Record *)deed)->host_version != host.version; }

uint64_t order_host_horizon(void) { return host.horizon; }

void order_note_wait(bool begins) { host.waiters += begins ? 1 : -1; }
void order_note_callback(bool begins) { host.callbacks += begins ? 1 : -1; }
void order_note_progress(void) { last_progress = host_nanoseconds(); }
uint64_t order_last_progress(void) { return last_progress; }

// Counting threads is slow, so a count that was too high is believed for a while.
bool order_host_is_waiting(void) {
  static _Atomic uint64_t next_census;
  if (!host.waiters || host.callbacks || host_nanoseconds() < next_census) return false;
  uint32_t threads = host_program_threads();
  if (threads && threads <= host.waiters) return true;
  next_census = host_nanoseconds() + CENSUS_NANOSECONDS;
  return false;
}
