#include "tools/check/kernel/access.h"

#include <string.h>

#include "base/bits.h"
#include "ir/evaluate_lanes.h"
#include "tools/check/kernel/kernel.h"
#include "tools/check/kernel/origins.h"
#include "tools/check/kernel/targets.h"
#include "tools/check/races/conflict.h"
#include "tools/check/races/flights.h"
#include "tools/check/races/timeline.h"

// What some lanes ask for. Their addresses are in the Reach.
typedef struct Request {
  const InterpEvent *event;
  IrSpace space;
  const Tag *tags;
  uint64_t needed; // How many of the bytes must lie in the object.
  uint32_t alignment;
  const char *verb;
  IrType type;
} Request;

SIMD_INLINE uint32_t lanes_within(const uint64_t *addresses, uint64_t start, uint64_t size, uint64_t needed) {
  uint32_t lanes = 0;
  if (needed > size) return 0;
  // Signed comparisons are the ones that every vector unit has.
  int64_t limit = (int64_t)(size - needed) + INT64_MIN;
  uint64_t bias = (uint64_t)INT64_MIN - start;
  ALL_LANES (lane) lanes |= lane_vote(lane, (int64_t)(addresses[lane] + bias) <= limit);
  return lanes;
}

static void refuse(Watch *watch, const Request *request, const Region *region, uint64_t address, uint32_t lanes) {
  const InterpEvent *event = request->event;
  Witness at = watch_witness(event->warp, event->frame, trailing_zeros(lanes), event->inst);
  describe_bad_range(&at, (uint64_t)__builtin_popcount(lanes), request->verb, region, address, request->needed,
                     request->type);
  if (watch_has_strayed_too_often(watch))
    watch->block->launch->services->fault(watch->block, FAULT_TRAP, event->warp->lanes.first_thread);
}

static void report_misaligned(Watch *watch, const Request *request, const Reach *reach, uint32_t lanes) {
  const InterpEvent *event = request->event;
  uint32_t lane = trailing_zeros(lanes);
  Witness at = watch_witness(event->warp, event->frame, lane, event->inst);
  Region region = reach_region(watch, event->frame, reach, lane);
  describe_misaligned(&at, (uint64_t)__builtin_popcount(lanes), request->verb, &region, reach->addresses[lane],
                      reach->size, request->alignment);
}

// Whether an access in `space` can reach the region.
static bool is_in_space(const Region *region, IrSpace space) {
  return space == IR_SPACE_GENERIC || (region->buffer ? space <= IR_SPACE_CONSTANT : region->space == space);
}

SIMD_INLINE void admit(Reach *reach, const Region *region, uint32_t lanes, uint64_t window) {
  const Buffer *buffer = region->buffer;
  EACH_LANE (lane, window ? lanes : 0) reach->addresses[lane] -= window;
  if (buffer) {
    if (!reach->global)
      ALL_LANES (lane) reach->buffers[lane] = buffer;
    else
      EACH_LANE (lane, lanes) reach->buffers[lane] = buffer;
    reach->is_mixed = reach->global;
    reach->global |= lanes;
    if (buffer->host_visible) reach->host_visible |= lanes;
  } else if (region->space == IR_SPACE_LOCAL) reach->local |= lanes;
  else if (region->space == IR_SPACE_PARAM) reach->parameter |= lanes;
  else if (region->object) reach->shared |= lanes;
  else reach->unwatched |= lanes;
}

// Sorts the lanes into the Reach's sets, an object at a time, and reports the rest. Returns those that may go ahead.
SIMD_INLINE uint32_t resolve(Watch *watch, const Request *request, uint32_t lanes, Reach *reach) {
  const Frame *frame = request->event->frame;
  uint32_t allowed = 0;
  reach->global = reach->shared = reach->local = reach->parameter = reach->unwatched = reach->host_visible = 0;
  for (uint32_t group; lanes; lanes &= ~group) {
    uint32_t first = trailing_zeros(lanes);
    uint64_t address = reach->addresses[first];
    group = lanes & lanes_equal(request->tags, request->tags[first]);
    Region region;
    bool is_tagged = region_of_tag(watch, frame, request->tags[first], &region) && is_in_space(&region, request->space);
    IrSpace space = is_tagged                            ? region.space
                    : request->space == IR_SPACE_GENERIC ? space_of_generic(address)
                                                         : request->space;
    uint64_t window = request->space == IR_SPACE_GENERIC ? space_window(space) : 0;
    bool is_found = is_tagged || region_near(watch, frame, space, address - window, &region);
    bool is_live = is_found && !(region.buffer && region.buffer->freed);
    uint32_t inside =
        is_found ? group & lanes_within(reach->addresses, window + region.start, region.size, request->needed) : 0;
    if (!is_tagged) group = inside | 1U << first;
    uint32_t refused = is_live ? group & ~inside : group;
    if (refused)
      refuse(watch, request, is_found ? &region : NULL, reach->addresses[trailing_zeros(refused)] - window, refused);
    if (refused != group) admit(reach, &region, inside, window);
    allowed |= group & ~refused;
  }
  uint32_t misaligned = 0;
  ALL_LANES (lane) misaligned |= lane_vote(lane, (uint32_t)reach->addresses[lane] & (request->alignment - 1));
  if (misaligned & allowed) report_misaligned(watch, request, reach, misaligned & allowed);
  return allowed;
}

static uint32_t defined_lanes(Watch *watch, const InterpEvent *event, uint32_t operand, uint32_t lanes) {
  return event->frame->marked ? lanes & ~undefined_address(watch, event, operand) : lanes;
}

static void note_running(Watch *watch, const InterpEvent *event) {
  watch->running = event->inst;
  watch->running_warp = event->warp;
  watch->running_frame = event->frame;
  watch->running_lanes = event->mask;
}

static MarkKind kind_of(const IrInst *inst) {
  bool is_strong = inst->order != IR_PLAIN || (inst->op == IR_LOAD && inst->mode == IR_LOAD_GUESS);
  return (inst->op == IR_LOAD ? 0 : MARK_WRITES) | (is_strong ? MARK_STRONG : 0);
}

// Whether the access shows that its block is not stuck: it has changed global memory, or polls what others may change.
static bool shows_progress(const InterpEvent *event, const Reach *reach) {
  if (event->inst->op == IR_STORE) return reach->global;
  EACH_LANE (lane, reach->global) {
    const Buffer *buffer = reach->buffers[lane];
    if (buffer->host_visible || buffer->foreign) return true;
    const char *old = (const char *)interp_result(event) + lane * reach->size;
    if (event->inst->op == IR_ATOMIC &&
        memcmp(old, (const void *)(reach->addresses[lane] + buffer->shift), reach->size) != 0)
      return true;
  }
  return false;
}

SIMD_INLINE void check_and_perform(Watch *watch, const InterpEvent *event) {
  const IrInst *inst = event->inst;
  Reach *reach = watch->reach;
  IrType type = ir_access_type(inst);
  const void *operand = interp_operand(event, 0);
  uint64_t offset = (uint64_t)inst->offset;
  if (ir_address_type(inst->space) == IR_I64)
    ALL_LANES (lane) reach->addresses[lane] = ((const uint64_t *)operand)[lane] + offset;
  else
    ALL_LANES (lane) reach->addresses[lane] = (uint64_t)((const int32_t *)operand)[lane] + offset;
  reach->size = (uint64_t)ir_bytes(type) * inst->elements;
  note_running(watch, event);

  _Alignas(64) Tag room[WARP_SIZE];
  bool is_load = inst->op == IR_LOAD;
  // Our own copies of a call's parameters are as wide as suits them.
  Request request = {event,
                     ir_is_local(inst->space) ? IR_SPACE_LOCAL : inst->space,
                     origins_of(watch, event->frame, inst->args[0], room),
                     is_load && inst->mode == IR_LOAD_PREFIX ? 1 : reach->size,
                     inst->space == IR_SPACE_CALL_PARAM ? 1 : (uint32_t)reach->size,
                     is_load                ? "read"
                     : inst->op == IR_STORE ? "write"
                                            : "atomic update",
                     type};
  uint32_t allowed = resolve(watch, &request, defined_lanes(watch, event, 0, event->mask), reach);

  bool is_settled = is_load && reach->global && !reach->is_mixed &&
                    !targets_may_change(watch, reach->buffers[trailing_zeros(reach->global)]);
  if (reach->shared || (reach->global && !is_settled)) races_access(watch, event, reach, kind_of(inst));
  if (reach->shared && watch->kernel->copies_asynchronously) flights_access(watch, event, reach);
  if (inst->order != IR_PLAIN && !is_load) timeline_publish(watch, event, reach);
  if (inst->op == IR_STORE && type == IR_I64) origins_store(watch, event);
  undefined_before_access(watch, event, reach);
  _Alignas(64) uint64_t moved[WARP_SIZE];
  if (reach->global) {
    uint64_t shift = reach->buffers[trailing_zeros(reach->global)]->shift;
    ALL_LANES (lane) moved[lane] = ((const uint64_t *)operand)[lane] + shift;
    EACH_LANE (lane, allowed & ~reach->global) moved[lane] -= shift;
    EACH_LANE (lane, reach->is_mixed ? reach->global : 0) moved[lane] += reach->buffers[lane]->shift - shift;
  }
  interp_perform(event, reach->global ? moved : NULL, allowed);
  undefined_after_access(watch, event, reach);
  if (inst->order != IR_PLAIN && inst->op != IR_STORE) timeline_observe(watch, event, reach);
  if (!watch->has_written && (!is_load || inst->order != IR_PLAIN)) watch->has_written = shows_progress(event, reach);
}

#define DEFINE_ACCESS(level, attributes, name)                                                                         \
  attributes static void name##_##level(Watch *watch, const InterpEvent *event) { name(watch, event); }
SIMD_EACH(DEFINE_ACCESS, check_and_perform)

void access_memory(Watch *watch, const InterpEvent *event) {
  static void (*const variants[])(Watch *, const InterpEvent *) = SIMD_VARIANTS(check_and_perform);
  variants[watch->kernel->level](watch, event);
}

// Resolves one lane's range for a builtin. `pointer` is the operand that gives its address, or NULL.
static bool reach_range(Watch *watch, uint32_t lane, const IrInst *pointer, uint64_t address, uint64_t size,
                        uint32_t alignment, MarkKind kind, Reach *reach) {
  const InterpEvent *event = watch->builtin;
  Tag room[WARP_SIZE] = {0};
  *reach = (Reach){.size = size};
  reach->addresses[lane] = address;
  Request request = {event,  IR_SPACE_GENERIC, pointer ? origins_of(watch, event->frame, pointer, room) : room,
                     size,   alignment,        kind & MARK_STRONG ? "atomic update" : kind ? "write" : "read",
                     IR_VOID};
  if (!resolve(watch, &request, 1U << lane, reach)) return false;
  // A byte at a time would split the pages of every string that is printed.
  if (pointer) races_access(watch, event, reach, kind);
  return true;
}

static bool reach_operand(Watch *watch, uint32_t lane, uint32_t operand, uint64_t size, MarkKind kind, Reach *reach) {
  enum { ALIGNMENT = 16 };
  const InterpEvent *event = watch->builtin;
  return defined_lanes(watch, event, operand, 1U << lane) &&
         reach_range(watch, lane, event->inst->args[operand], ((const uint64_t *)interp_operand(event, operand))[lane],
                     size, ALIGNMENT, kind, reach);
}

static bool admit_bulk(Watch *watch, uint32_t lane) {
  enum { TO, FROM, SIZE };
  const InterpEvent *event = watch->builtin;
  bool copies = event->inst->mode == IR_BUILTIN_BULK_COPY;
  uint32_t size = ((const uint32_t *)interp_operand(event, SIZE))[lane];
  Reach to, from;
  if (!size || !reach_operand(watch, lane, FROM, size, 0, &from) ||
      !reach_operand(watch, lane, TO, size, copies ? MARK_WRITES : MARK_WRITES | MARK_STRONG, &to))
    return false;
  if (copies) undefined_builtin_copy(watch, event, lane, &to, &from);
  else undefined_builtin_use(watch, event, lane, &from);
  return true;
}

bool checked_kernel_admits(const Lanes *lanes, uint32_t lane, uint64_t address, bool writes) {
  Watch *watch = lanes->block->watched;
  Reach reach;
  if (!reach_range(watch, lane, NULL, address, 1, 1, writes ? MARK_WRITES : 0, &reach)) return false;
  if (writes) undefined_builtin_write(watch, watch->builtin, lane, &reach);
  else if (watch->builtin->inst->mode == IR_BUILTIN_PRINTF) undefined_builtin_use(watch, watch->builtin, lane, &reach);
  return true;
}

void access_lend(Watch *watch, const InterpEvent *event) {
  const uint64_t *addresses = interp_result(event);
  EACH_LANE (lane, event->mask) watch_lend(watch, addresses[lane]);
}

void access_builtin(Watch *watch, const InterpEvent *event) {
  IrBuiltin builtin = event->inst->mode;
  uint32_t lanes = event->mask, wide = 0;
  Reach *reach = watch->reach;
  note_running(watch, event);
  watch->builtin = event;
  watch->has_written |= builtin != IR_BUILTIN_MATHS && builtin != IR_BUILTIN_MATRIX;
  EACH_LANE (lane, builtin == IR_BUILTIN_BULK_COPY || builtin == IR_BUILTIN_BULK_REDUCE ? lanes : 0)
    if (!admit_bulk(watch, lane)) lanes &= ~(1U << lane);
  EACH_LANE (lane, builtin == IR_BUILTIN_WIDE_ATOMIC ? lanes : 0) {
    Reach own;
    if (reach_operand(watch, lane, 0, 2 * sizeof(uint64_t), MARK_WRITES | MARK_STRONG, &own) &&
        own.addresses[lane] % own.size == 0) {
      undefined_builtin_write(watch, event, lane, &own);
      reach->addresses[lane] = own.addresses[lane];
      wide |= 1U << lane;
    } else lanes &= ~(1U << lane);
  }
  reach->global = reach->shared = reach->local = reach->host_visible = 0;
  reach->unwatched = wide;
  if (wide) timeline_publish(watch, event, reach);
  buffers_blame(event->inst->place);
  interp_perform(event, NULL, lanes);
  buffers_blame(NULL);
  if (wide) timeline_observe(watch, event, reach);
  watch->builtin = NULL;
}
