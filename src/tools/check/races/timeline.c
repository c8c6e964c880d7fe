#include "tools/check/races/timeline.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/log.h"
#include "ir/evaluate_lanes.h"
#include "tools/check/findings/finding.h"

enum { TO_BLOCK, TO_DEVICE };

typedef struct Word {
  uint64_t address; // In shared or in global memory.
  Clock *clock;
} Word;

static void forget(Knowledge *knowledge) {
  clock_assign(&knowledge->known, NULL);
  clock_assign(&knowledge->pending, NULL);
  clock_assign(&knowledge->fenced[TO_BLOCK], NULL);
  clock_assign(&knowledge->fenced[TO_DEVICE], NULL);
}

static void free_word(void *word) {
  clock_assign(&((Word *)word)->clock, NULL);
  free(word);
}

bool serial_fits_stamp(uint64_t serial) {
  _Static_assert(SERIAL_BITS == 36, "the message has the figure");
  static atomic_flag told = ATOMIC_FLAG_INIT;
  if (!(serial >> SERIAL_BITS)) return true;
  if (!atomic_flag_test_and_set(&told))
    findings_note_incomplete(
        "the program has launched 2^36 blocks, and is checked for races no further; try smaller grids");
  return false;
}

void timeline_start(Watch *watch) {
  if (!watch->timeline) watch->timeline = check_allocate(sizeof(Timeline));
  Timeline *timeline = watch->timeline;
  EACH_LANE (warp, timeline->knowing) forget(&timeline->warps[warp].knowledge);
  if (timeline->knowing) forget(&timeline->knowledge);
  for (size_t i = 0; i < COUNT_OF(timeline->barriers); i++) {
    timeline->barriers[i].warps = 0;
    if (timeline->barriers[i].clock) clock_assign(&timeline->barriers[i].clock, NULL);
  }
  tdestroy(timeline->words, free_word);
  memset(timeline, 0, offsetof(Timeline, barriers));
  for (uint32_t i = 0; i * WARP_SIZE < watch->block->launch->threads; i++) {
    WarpTime *warp = &timeline->warps[i];
    warp->synchronised.whole = warp->converged.whole = 0;
    warp->synchronised.has_pairs = warp->converged.has_pairs = false;
  }
  timeline->now = timeline->floor = 1;
  timeline->is_exhausted = !serial_fits_stamp(watch->serial);
}

static uint32_t tick(Timeline *timeline) {
  static atomic_flag told = ATOMIC_FLAG_INIT;
  if (timeline->now + 1 < 1U << TIME_BITS) return ++timeline->now;
  timeline->is_exhausted = true;
  if (!atomic_flag_test_and_set(&told))
    log_message("a block has synchronised %u times, and is checked for races no further; try a smaller input",
                timeline->now);
  return timeline->now;
}

static void meet(Meetings *meetings, uint32_t lanes, uint32_t alive, uint32_t time) {
  if (!(alive & ~lanes)) {
    meetings->whole = time;
    meetings->has_pairs = false;
    return;
  }
  if (!meetings->has_pairs) memset(meetings->pairs, 0, sizeof meetings->pairs);
  meetings->has_pairs = true;
  uint32_t common[WARP_SIZE];
  ALL_LANES (other) common[other] = time & (uint32_t)lane_fill(other, lanes);
  EACH_LANE (lane, lanes)
    ALL_LANES (other)
      common[other] = common[other] > meetings->pairs[lane][other] ? common[other] : meetings->pairs[lane][other];
  EACH_LANE (lane, lanes) memcpy(meetings->pairs[lane], common, sizeof common);
}

void timeline_meet(Watch *watch, const Warp *warp, uint32_t lanes, bool synchronises) {
  WarpTime *own = &watch->timeline->warps[warp_index(warp)];
  meet(synchronises ? &own->synchronised : &own->converged, lanes, warp->alive, tick(watch->timeline));
}

static Knowledge *knowledge_of(Timeline *timeline, uint32_t warp) {
  timeline->knowing |= 1U << warp;
  return &timeline->warps[warp].knowledge;
}

void timeline_arrive(Watch *watch, const Warp *warp, uint32_t barrier) {
  struct Gathering *gathering = &watch->timeline->barriers[barrier];
  timeline_meet(watch, warp, warp->alive, true);
  gathering->warps |= 1U << warp_index(warp);
  gathering->times[warp_index(warp)] = watch->timeline->now;
}

// A barrier also hands on fences: on a GPU, it does not matter which of its threads makes the store that follows.
static void share(Knowledge *to, const Knowledge *from) {
  clock_join(&to->known, from->known);
  clock_join(&to->pending, from->pending);
  clock_join(&to->fenced[TO_BLOCK], from->fenced[TO_BLOCK]);
  clock_join(&to->fenced[TO_DEVICE], from->fenced[TO_DEVICE]);
}

void timeline_release(Watch *watch, uint32_t barrier, uint32_t waiting_warps, uint32_t living_warps) {
  Timeline *timeline = watch->timeline;
  struct Gathering *gathering = &timeline->barriers[barrier];
  uint32_t arrived = gathering->warps;
  gathering->warps = 0;
  if (waiting_warps == living_warps && barrier != IR_CLUSTER_BARRIER) {
    timeline->floor = tick(timeline);
    EACH_LANE (warp, timeline->knowing) {
      share(&timeline->knowledge, &timeline->warps[warp].knowledge);
      forget(&timeline->warps[warp].knowledge);
    }
    return;
  }
  Knowledge common = {0};
  EACH_LANE (warp, arrived) {
    share(&common, &timeline->warps[warp].knowledge);
    clock_raise(&common.known, clock_key(watch->serial, MEMBER_WARPS + warp), gathering->times[warp]);
  }
  // A warp may wait at the cluster's barrier long after the last has arrived.
  clock_join(&common.known, gathering->clock);
  if (barrier == IR_CLUSTER_BARRIER) clock_assign(&gathering->clock, common.known);
  EACH_LANE (warp, waiting_warps) share(knowledge_of(timeline, warp), &common);
  forget(&common);
}

// Adds all that the lanes know, and all that they have done.
static void add_past(Watch *watch, const Warp *warp, uint32_t lanes, Clock **clock) {
  Timeline *timeline = watch->timeline;
  const WarpTime *own = &timeline->warps[warp_index(warp)];
  uint32_t time = tick(timeline), whole = warp->alive & ~lanes ? own->synchronised.whole : time;
  clock_join(clock, watch->deed->before);
  clock_join(clock, timeline->knowledge.known);
  clock_join(clock, own->knowledge.known);
  if (timeline->floor > 1) clock_raise(clock, clock_key(watch->serial, MEMBER_BLOCK), timeline->floor);
  if (whole > timeline->floor) clock_raise(clock, clock_key(watch->serial, MEMBER_WARPS + warp_index(warp)), whole);
  for (uint32_t other = 0; whole != time && other < WARP_SIZE; other++) {
    uint64_t met = lanes >> other & 1 ? time : 0;
    EACH_LANE (lane, own->synchronised.has_pairs ? lanes : 0) met = max_u64(met, own->synchronised.pairs[lane][other]);
    if (met) clock_raise(clock, clock_key(watch->serial, warp->lanes.first_thread + other), met);
  }
}

void timeline_fence(Watch *watch, const Warp *warp, uint32_t lanes, IrScope scope) {
  Timeline *timeline = watch->timeline;
  Knowledge *own = knowledge_of(timeline, warp_index(warp));
  clock_join(&own->known, own->pending);
  clock_join(&own->known, timeline->knowledge.pending);
  clock_assign(&own->pending, NULL);
  add_past(watch, warp, lanes, &own->fenced[TO_BLOCK]);
  if (scope == IR_SCOPE_BLOCK) timeline->has_narrow_fences = true;
  else clock_assign(&own->fenced[TO_DEVICE], own->fenced[TO_BLOCK]);
}

static int compare_words(const void *a, const void *b) { return memcmp(a, b, sizeof(uint64_t)); }

static Word *find_word(Timeline *timeline, uint64_t address, bool adds) {
  Word **node = (Word **)tfind(&address, &timeline->words, compare_words);
  if (node || !adds) return node ? *node : NULL;
  Word *word = check_allocate(sizeof *word);
  word->address = address;
  if (!tsearch(word, &timeline->words, compare_words)) check_out_of_memory();
  return word;
}

// The lanes of an access that others can see, leaving out each that repeats the address before it.
static uint32_t distinct_lanes(const Reach *reach) {
  uint32_t lanes = 0;
  uint64_t last = UINT64_MAX;
  EACH_LANE (lane, reach->global | reach->shared | reach->unwatched) {
    if (reach->addresses[lane] != last) lanes |= 1U << lane;
    last = reach->addresses[lane];
  }
  return lanes;
}

static bool is_shared(const Reach *reach, uint32_t lane) {
  return !(reach->global >> lane & 1) && reach->addresses[lane] < IR_WINDOW_BYTES;
}

void timeline_publish(Watch *watch, const InterpEvent *event, const Reach *reach) {
  Timeline *timeline = watch->timeline;
  const IrInst *inst = event->inst;
  bool releases = inst->order >= IR_RELEASE;
  if (!releases && !timeline->knowing) return;
  Clock *released[2] = {0};
  for (int to = TO_BLOCK; to <= TO_DEVICE; to++) {
    clock_join(&released[to], timeline->warps[warp_index(event->warp)].knowledge.fenced[to]);
    clock_join(&released[to], timeline->knowledge.fenced[to]);
  }
  if (releases) add_past(watch, event->warp, event->mask, &released[TO_BLOCK]);
  if (releases && inst->scope == IR_SCOPE_BLOCK) timeline->has_narrow_fences = true;
  else if (releases) clock_assign(&released[TO_DEVICE], released[TO_BLOCK]);
  EACH_LANE (lane, released[TO_BLOCK] ? distinct_lanes(reach) : 0) {
    uint64_t address = reach->addresses[lane];
    Word *word = is_shared(reach, lane) || timeline->has_narrow_fences ? find_word(timeline, address, true) : NULL;
    if (word) clock_join(&word->clock, released[TO_BLOCK]);
    if (!is_shared(reach, lane) && released[TO_DEVICE])
      order_release(watch->deed, address, reach->host_visible >> lane & 1, released[TO_DEVICE]);
  }
  clock_assign(&released[TO_BLOCK], NULL);
  clock_assign(&released[TO_DEVICE], NULL);
}

void timeline_observe(Watch *watch, const InterpEvent *event, const Reach *reach) {
  IrOrder order = event->inst->order;
  if (!watch->kernel->has_ordering) return;
  Clock *seen = NULL;
  EACH_LANE (lane, distinct_lanes(reach)) {
    const Word *word = find_word(watch->timeline, reach->addresses[lane], false);
    if (word) clock_join(&seen, word->clock);
    if (!is_shared(reach, lane))
      order_acquire(watch->deed, reach->addresses[lane], reach->host_visible >> lane & 1, &seen);
  }
  if (!seen) return;
  Knowledge *own = knowledge_of(watch->timeline, warp_index(event->warp));
  clock_join(order == IR_RELAXED || order == IR_RELEASE ? &own->pending : &own->known, seen);
  clock_assign(&seen, NULL);
}

bool timeline_has_learnt(Watch *watch, uint32_t thread, uint64_t stamp, uint32_t other) {
  Timeline *timeline = watch->timeline;
  uint64_t serial = stamp_serial(stamp), time = stamp_time(stamp);
  bool is_stranger = serial - watch->deed->serial >= watch->deed->serial_count;
  if (is_stranger && serial - timeline->stranger_serial >= timeline->stranger_count) {
    const Deed *deed = serial < watch->deed->horizon ? NULL : deed_of_serial(serial);
    if (!deed) return true;
    timeline->stranger_serial = deed->serial;
    timeline->stranger_count = deed->serial_count;
    timeline->stranger_is_earlier = clock_knows_deed(watch->deed->before, deed->serial);
  }
  if (is_stranger && timeline->stranger_is_earlier) return true;
  const Clock *clocks[] = {timeline->warps[thread / WARP_SIZE].knowledge.known, timeline->knowledge.known,
                           is_stranger ? watch->deed->before : NULL};
  for (size_t i = 0; i < COUNT_OF(clocks); i++)
    if (clocks[i] && (clock_knows(clocks[i], serial, other, time) ||
                      (is_stranger && clock_knows_deed(clocks[i], timeline->stranger_serial))))
      return true;
  return false;
}

bool timeline_would_learn(const Watch *watch, const Warp *warp, uint64_t stamp, uint32_t other) {
  const Timeline *timeline = watch->timeline;
  uint64_t serial = stamp_serial(stamp), time = stamp_time(stamp);
  return clock_knows(timeline->warps[warp_index(warp)].knowledge.pending, serial, other, time) ||
         clock_knows(timeline->knowledge.pending, serial, other, time);
}
