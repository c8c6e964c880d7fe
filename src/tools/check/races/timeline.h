// What each thread of a running block knows to have happened. A block's time moves on whenever some of its threads
// synchronise, so most questions are one comparison. Only fences and acquiring loads need clocks.
//
// What a lane acquires, its whole warp knows. That can hide a race, and never invents one.
#pragma once
#include "tools/check/watch.h"

// A stamp is a block's serial and its time.
enum { TIME_BITS = 64 - SERIAL_BITS };
static inline uint64_t stamp_of(uint64_t serial, uint32_t time) { return serial << TIME_BITS | time; }
static inline uint64_t stamp_serial(uint64_t stamp) { return stamp >> TIME_BITS; }
static inline uint32_t stamp_time(uint64_t stamp) { return stamp % (1U << TIME_BITS); }

bool serial_fits_stamp(uint64_t serial); // Says so, once, if it does not.

// When a warp's lanes last met. Each knows what another did before then.
typedef struct Meetings {
  uint32_t whole;
  bool has_pairs; // Some have met since without the rest.
  uint32_t pairs[WARP_SIZE][WARP_SIZE];
} Meetings;

typedef struct Knowledge {
  Clock *known;
  Clock *pending;   // Read by relaxed loads, and known after the next fence.
  Clock *fenced[2]; // What a relaxed store now releases: to the block, and to the device.
} Knowledge;

typedef struct WarpTime {
  Knowledge knowledge;
  Meetings synchronised;
  Meetings converged; // At a shuffle or a vote, which orders no write. But a read has given its value by then.
} WarpTime;

typedef struct Timeline {
  uint32_t now;
  uint32_t floor;    // Of its last whole barrier.
  uint32_t knowing;  // The warps that may have knowledge.
  bool is_exhausted; // Its time has run out, so its accesses cannot be compared any more.
  bool has_narrow_fences;
  Knowledge knowledge; // That of all its threads.
  // The other deed that it last asked about, and whether that came before its own.
  uint64_t stranger_serial, stranger_count;
  bool stranger_is_earlier;
  void *words; // What its threads have released to each other.
  struct Gathering {
    uint32_t warps, times[WARP_SIZE];
    Clock *clock;
  } barriers[IR_CLUSTER_BARRIER + 1];
  WarpTime warps[WARP_SIZE];
} Timeline;

void timeline_start(Watch *watch);

void timeline_meet(Watch *watch, const Warp *warp, uint32_t lanes, bool synchronises);
void timeline_arrive(Watch *watch, const Warp *warp, uint32_t barrier);
void timeline_release(Watch *watch, uint32_t barrier, uint32_t waiting_warps, uint32_t living_warps);
void timeline_fence(Watch *watch, const Warp *warp, uint32_t lanes, IrScope scope);

// These come just before and just after an access that is not plain.
void timeline_publish(Watch *watch, const InterpEvent *event, const Reach *reach);
void timeline_observe(Watch *watch, const InterpEvent *event, const Reach *reach);

static inline bool clock_knows_deed(const Clock *clock, uint64_t first_serial) {
  return first_serial < clock_get(clock, CLOCK_HORIZON) || clock_get(clock, clock_key(first_serial, MEMBER_DEED));
}

static inline bool clock_knows(const Clock *clock, uint64_t serial, uint32_t thread, uint64_t time) {
  return time < clock_get(clock, clock_key(serial, MEMBER_BLOCK)) ||
         time < clock_get(clock, clock_key(serial, MEMBER_WARPS + thread / WARP_SIZE)) ||
         time < clock_get(clock, clock_key(serial, thread));
}

// Whether a thread knows of an access in another block, or by a clock of one in its own.
bool timeline_has_learnt(Watch *watch, uint32_t thread, uint64_t stamp, uint32_t other);

// Whether the warp would know of it after a fence.
bool timeline_would_learn(const Watch *watch, const Warp *warp, uint64_t stamp, uint32_t other);

static inline bool meetings_order(const Meetings *meetings, uint32_t thread, uint32_t other, uint32_t time) {
  return time < meetings->whole ||
         (meetings->has_pairs && time < meetings->pairs[thread % WARP_SIZE][other % WARP_SIZE]);
}

// Whether what thread `other` did at `stamp` happens before what `thread` of this block does now.
static inline bool timeline_orders(Watch *watch, uint32_t thread, uint64_t stamp, uint32_t other, bool was_read) {
  const Timeline *timeline = watch->timeline;
  uint64_t serial = stamp_serial(stamp);
  if (serial == watch->serial) {
    uint32_t time = stamp_time(stamp);
    if (other == thread || time < timeline->floor) return true;
    const WarpTime *warp = &timeline->warps[thread / WARP_SIZE];
    if ((other ^ thread) < WARP_SIZE && (meetings_order(&warp->synchronised, thread, other, time) ||
                                         (was_read && meetings_order(&warp->converged, thread, other, time))))
      return true;
  }
  bool is_own_deed = serial - watch->deed->serial < watch->deed->serial_count;
  return (!is_own_deed || timeline->knowing) && timeline_has_learnt(watch, thread, stamp, other);
}
