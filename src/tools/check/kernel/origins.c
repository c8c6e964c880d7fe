#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/lock.h"
#include "ir/edit.h"
#include "ir/evaluate_lanes.h"
#include "tools/check/kernel/origins_plan.h"

// A pointer that is loaded gets the tag of the object that it points into. One that was stored while it pointed into
// another than its own is a stray, and is remembered by where it lies.
typedef struct Stray {
  uint64_t address, area; // The key. The area tells global memory, shared memory and each thread's local memory apart.
  uint64_t value;
  Tag tag;
} Stray;

typedef struct StrayTable {
  pthread_mutex_t lock;
  void *tree;
  atomic_size_t count;
} StrayTable;

typedef struct Shuffled {
  Tag given[WARP_SIZE], taken[WARP_SIZE];
  uint32_t givers;
} Shuffled;

struct OriginsBlock {
  StrayTable strays;
  Shuffled warps[WARP_SIZE];
};

static StrayTable global_strays = {.lock = PTHREAD_MUTEX_INITIALIZER};

void origins_start_block(Watch *watch) {
  if (!watch->origins) {
    watch->origins = check_allocate(sizeof *watch->origins);
    pthread_mutex_init(&watch->origins->strays.lock, NULL);
  }
  StrayTable *strays = &watch->origins->strays;
  if (!strays->count) return;
  tdestroy(strays->tree, free);
  strays->tree = NULL;
  strays->count = 0;
}

static Tag *kept_tags(const CheckedFunction *function, const Frame *frame, const IrInst *owner) {
  return (Tag *)interp_notes(frame) + (size_t)origin_of(function, owner)->slot * WARP_SIZE;
}

static const Tag *tags_in(const CheckedFunction *function, const Frame *frame, const IrInst *value, Tag *room) {
  const Origin *origin = origin_of(function, value);
  if (origin->owner) return kept_tags(function, frame, origin->owner);
  ALL_LANES (lane) room[lane] = origin->constant;
  return room;
}

const Tag *origins_of(const Watch *watch, const Frame *frame, const IrInst *value, Tag room[WARP_SIZE]) {
  return tags_in(watch_function(watch, frame), frame, value, room);
}

static void copy_tags(Tag *restrict to, const Tag *restrict from, uint32_t mask) {
  if (mask == UINT32_MAX) memcpy(to, from, sizeof(Tag[WARP_SIZE]));
  else
    ALL_LANES (lane) to[lane] ^= (to[lane] ^ from[lane]) & (Tag)lane_fill(lane, mask);
}

static int compare_strays(const void *a, const void *b) { return memcmp(a, b, offsetof(Stray, value)); }

// Finds the table and the key for one element of the latest access.
static StrayTable *locate_stray(Watch *watch, const Warp *warp, uint32_t lane, uint64_t element, Stray *key) {
  const Reach *reach = watch->reach;
  uint64_t area = reach->local >> lane & 1 ? 1 + warp->lanes.first_thread + lane : 0;
  *key = (Stray){.address = reach->addresses[lane] + element * sizeof(uint64_t), .area = area};
  return reach->global >> lane & 1 ? &global_strays : &watch->origins->strays;
}

static void set_stray(StrayTable *table, const Stray *stray) {
  LOCK_UNTIL_RETURN(&table->lock);
  Stray **node = (Stray **)tfind(stray, &table->tree, compare_strays), *kept = node ? *node : NULL;
  if (!kept && stray->tag) {
    *(kept = check_allocate(sizeof *kept)) = *stray;
    if (!tsearch(kept, &table->tree, compare_strays)) check_out_of_memory();
    table->count++;
  } else if (kept && stray->tag) {
    *kept = *stray;
  } else if (kept) {
    tdelete(kept, &table->tree, compare_strays);
    free(kept);
    table->count--;
  }
}

static Tag find_stray(StrayTable *table, const Stray *key, uint64_t value) {
  LOCK_UNTIL_RETURN(&table->lock);
  Stray **node = (Stray **)tfind(key, &table->tree, compare_strays);
  return node && (*node)->value == value ? (*node)->tag : 0;
}

void origins_store(Watch *watch, const InterpEvent *event) {
  const Reach *reach = watch->reach;
  for (uint32_t i = 1; i < event->inst->arg_count; i++) {
    Tag room[WARP_SIZE];
    const Tag *tags = origins_of(watch, event->frame, event->inst->args[i], room);
    const uint64_t *values = interp_operand(event, i);
    EACH_LANE (lane, reach->global | reach->shared | reach->local) {
      Stray stray;
      StrayTable *table = locate_stray(watch, event->warp, lane, i - 1, &stray);
      Tag found = tag_is_known(tags[lane]) ? tag_at(watch, event->frame, values[lane]) : 0;
      stray.value = values[lane];
      stray.tag = found && found != tags[lane] ? tags[lane] : 0;
      if (stray.tag || table->count) set_stray(table, &stray);
    }
  }
}

static void look_up(Watch *watch, const InterpEvent *event, Tag *tags) {
  const IrInst *inst = event->inst, *source = inst->op == IR_RESULT ? inst->args[0] : inst;
  const uint64_t *values = interp_result(event);
  uint64_t last = 0;
  Tag tag = 0;
  EACH_LANE (lane, event->mask) {
    if (values[lane] != last) tag = tag_at(watch, event->frame, last = values[lane]);
    tags[lane] = tag;
  }
  if (source->op != IR_LOAD || source->space == IR_SPACE_PARAM || !(global_strays.count | watch->origins->strays.count))
    return;
  EACH_LANE (lane, watch->reach->global | watch->reach->shared | watch->reach->local) {
    Stray key;
    StrayTable *table = locate_stray(watch, event->warp, lane, inst == source ? 0 : inst->index, &key);
    if ((tag = find_stray(table, &key, values[lane]))) tags[lane] = tag;
  }
}

// Phis take their tags all at once.
static void take_edge(const CheckedFunction *function, const InterpEvent *event) {
  const IrBlock *from = event->inst->block, *to = from->successors[0];
  uint32_t edge = ir_predecessor_index(to, from);
  Tag room[WARP_SIZE];
  IR_EACH_PHI (phi, to)
    if (origin_is_kept(function, phi))
      copy_tags(kept_tags(function, event->frame, phi) + WARP_SIZE,
                tags_in(function, event->frame, phi->args[edge], room), UINT32_MAX);
  IR_EACH_PHI (phi, to) {
    if (!origin_is_kept(function, phi)) continue;
    Tag *tags = kept_tags(function, event->frame, phi);
    copy_tags(tags, tags + WARP_SIZE, event->mask);
  }
}

static void give_results(const Watch *watch, const InterpEvent *event) {
  const Frame *frame = event->frame;
  const CheckedFunction *caller = watch_function(watch, frame->caller);
  Tag room[WARP_SIZE];
  for (const IrInst *result = interp_call_of(frame)->next; result->op == IR_RESULT; result = result->next)
    if (origin_is_kept(caller, result))
      copy_tags(kept_tags(caller, frame->caller, result),
                origins_of(watch, frame, event->inst->args[result->index], room), event->mask);
}

static Shuffled *shuffled_of(const Watch *watch, const Warp *warp) { return &watch->origins->warps[warp_index(warp)]; }

void origins_before(Watch *watch, const InterpEvent *event) {
  if (event->inst->op == IR_JUMP) {
    take_edge(watch_function(watch, event->frame), event);
  } else if (event->inst->op == IR_RETURN) {
    give_results(watch, event);
  } else {
    Tag room[WARP_SIZE];
    Shuffled *shuffled = shuffled_of(watch, event->warp);
    copy_tags(shuffled->given, origins_of(watch, event->frame, event->inst->args[1], room), event->mask);
    shuffled->givers |= event->mask;
  }
}

void origins_met(Watch *watch, const Warp *warp, uint32_t lanes) {
  Shuffled *shuffled = shuffled_of(watch, warp);
  uint32_t givers = shuffled->givers & lanes;
  shuffled->givers &= ~lanes;
  EACH_LANE (lane, givers) {
    uint32_t source = warp->exchange.operands[2][lane] % WARP_SIZE;
    shuffled->taken[lane] = givers >> source & 1 ? shuffled->given[source] : 0;
  }
}

void origins_after(Watch *watch, const InterpEvent *event) {
  const IrInst *inst = event->inst;
  const Frame *frame = event->frame;
  const CheckedFunction *function = watch_function(watch, frame);
  Tag made[WARP_SIZE] = {0}, rooms[2][WARP_SIZE];
  const Tag *tags = made;
  if (inst->op == IR_ARGUMENT) {
    tags = origins_of(watch, frame->caller, interp_call_of(frame)->args[inst->index], made);
  } else if (inst->op == IR_SHUFFLE) {
    tags = shuffled_of(watch, event->warp)->taken;
  } else if (inst->op == IR_OBJECT) {
    ALL_LANES (lane) made[lane] = tag_of(TAG_LOCAL, frame->stack + inst->object->offset);
  } else if (ir_has(inst, IR_EVALUATES)) {
    const Tag *a = tags_in(function, frame, inst->args[inst->arg_count - 2], rooms[0]);
    const Tag *b = tags_in(function, frame, inst->args[inst->arg_count - 1], rooms[1]);
    uint32_t chosen = inst->op == IR_SELECT ? *(const uint32_t *)interp_operand(event, 0) : 0;
    if (inst->op == IR_SELECT)
      ALL_LANES (lane) made[lane] = lane_fill(lane, chosen) ? a[lane] : b[lane];
    else if (inst->op == IR_SUB)
      ALL_LANES (lane) made[lane] = a[lane] - b[lane];
    else
      ALL_LANES (lane) made[lane] = a[lane] + b[lane];
  } else {
    look_up(watch, event, made);
  }
  copy_tags(kept_tags(function, frame, inst), tags, event->mask);
}
