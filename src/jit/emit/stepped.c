// Accesses whose lanes are at constant distances. They are cut into pieces of lanes that lie close together, and
// each piece is one wide access and a shuffle.
#include "exec/launch.h"
#include "jit/emit/access.h"

enum { SHORTEST_PIECE = 4, MAX_SPREAD = 4 };

// The elements from a piece's lowest to its highest.
typedef struct Span {
  int64_t start; // In bytes, from the run's pointer.
  unsigned length;
  bool overlaps; // Two lanes share an element.
  bool has_gaps;
} Span;

static unsigned position_in(Span span, const Access *access, const Address *address, unsigned lane) {
  return (unsigned)((address->steps[lane] - span.start) / access->size);
}

// A length of 0 means that the lanes are too far apart.
static Span span_of(const Access *access, const Address *address, unsigned first, unsigned lanes) {
  for (unsigned lane = first; lane < first + lanes; lane++)
    if ((address->steps[lane] - address->steps[first]) % access->size) return (Span){0};
  Steps range = steps_between(&address->steps[first], lanes);
  int64_t length = (range.most - range.least) / access->size + access->elements;
  if (length > (int64_t)lanes * (int64_t)max_u64(access->elements, MAX_SPREAD)) return (Span){0};
  Span span = {range.least, (unsigned)length, false, false};
  unsigned users[MAX_VECTOR_LENGTH] = {0};
  for (unsigned lane = first; lane < first + lanes; lane++)
    for (unsigned k = 0; k < access->elements; k++)
      span.overlaps |= users[position_in(span, access, address, lane) + k]++ > 0;
  for (unsigned i = 0; i < span.length; i++) span.has_gaps |= !users[i];
  return span;
}

typedef struct Allowed {
  bool overlaps, gaps;
} Allowed;

// The most lanes that every piece can have, or 0.
static unsigned piece_size(const Access *access, const Address *address, unsigned longest, unsigned shortest,
                           Allowed allowed) {
  for (unsigned lanes = (unsigned)min_u64(address->run, longest); lanes >= shortest; lanes /= 2) {
    bool fits = true;
    for (unsigned first = 0; fits && first < access->lanes; first += lanes) {
      Span span = span_of(access, address, first, lanes);
      fits = span.length && (allowed.overlaps || !span.overlaps) && (allowed.gaps || !span.has_gaps);
    }
    if (fits) return lanes;
  }
  return 0;
}

// Prefers pieces that are solid. Others are kept to a register's worth of lanes, to keep their shuffles simple.
static unsigned choose_piece(Emitter *e, const Access *access, const Address *address, Allowed allowed) {
  unsigned register_lanes = e->code->processor->register_bytes / access->size;
  unsigned shortest = (unsigned)min_u64(SHORTEST_PIECE, e->width);
  unsigned longest = (unsigned)max_u64(register_lanes, shortest);
  unsigned solid =
      piece_size(access, address, access->elements > 1 ? longest : WARP_SIZE, shortest, (Allowed){false, false});
  unsigned any = piece_size(access, address, longest, shortest, allowed);
  return solid >= any ? solid : any;
}

// Gives each element of the span its lane's value from `vectors`, which hold one for each element of a lane.
static Ref spread(Emitter *e, const Access *access, const Address *address, Span span, unsigned first, unsigned lanes,
                  const Ref *vectors) {
  Ref pieces[IR_MAX_ELEMENTS];
  int sources[MAX_VECTOR_LENGTH];
  for (unsigned i = 0; i < span.length; i++) sources[i] = -1;
  for (unsigned k = 0; k < access->elements; k++) {
    pieces[k] = slice(e->code, vectors[k], first, lanes);
    for (unsigned lane = 0; lane < lanes; lane++)
      sources[position_in(span, access, address, first + lane) + k] = (int)(k * lanes + lane);
  }
  return permute(e->code, concatenate(e->code, pieces, access->elements), sources, span.length);
}

static Ref spread_mask(Emitter *e, const Access *access, const Address *address, Span span, unsigned first,
                       unsigned lanes) {
  Ref masks[IR_MAX_ELEMENTS], mask = to_stored(e->code, active_mask(e));
  for (unsigned k = 0; k < access->elements; k++) masks[k] = mask;
  return from_stored(e->code, spread(e, access, address, span, first, lanes, masks),
                     LLVMVectorType(e->code->i1, span.length));
}

// Whether inactive lanes' memory can be touched too. An active lane's is valid, the block's own memory has
// slack around it, and no other worker writes it.
static bool can_overreach(Emitter *e, const Access *access, const Address *address) {
  if (access->memory == MEMORY_LOCAL) return true;
  if (access->memory != MEMORY_SHARED || (address->run != e->width && !address->runs_adjoin)) return false;
  for (unsigned lane = 0; lane < e->width; lane++)
    if (address->steps[lane] <= -BLOCK_SLACK_BYTES / 2 + 64 || address->steps[lane] >= BLOCK_SLACK_BYTES / 2 - 64)
      return false;
  return true;
}

bool has_masked_moves(Emitter *e, const Access *access) {
  unsigned least = e->code->processor->least_masked_bytes;
  return least && access->size >= least;
}

static Ref span_pointer(Emitter *e, const Address *address, Span span, unsigned first) {
  return advance_by(e->code, address->leaders[first / address->run], span.start);
}

static Ref load_span(Emitter *e, const Access *access, Ref pointer, unsigned length, Ref mask) {
  Code *code = e->code;
  Type type = LLVMVectorType(access->element, length);
  Ref loaded = !mask ? load(code, type, pointer)
                     : intrinsic(code, "llvm.masked.load", 2, (Type[]){type, code->pointer},
                                 ARGUMENTS(pointer, int32(code, access->size), mask, LLVMConstNull(type)));
  return in_memory(e, loaded, access->memory);
}

// The active lanes if they are known now, or else 0.
static uint32_t known_lanes(Emitter *e) { return e->mask ? constant_mask_bits(e->mask) : (uint32_t)low_bits(e->width); }

// Shortens pieces until each is wholly active or wholly idle. One that would be very short is a single lane.
static unsigned fit_to_lanes(Emitter *e, unsigned lanes, uint64_t active) {
  INVARIANT(e->width <= WARP_SIZE && lanes <= WARP_SIZE);
  for (unsigned first = 0; first < e->width && lanes; first += lanes) {
    uint64_t own = active >> first & low_bits(lanes);
    if (own && own != low_bits(lanes)) return fit_to_lanes(e, lanes > SHORTEST_PIECE ? lanes / 2 : 1, active);
  }
  return lanes ? lanes : 1;
}

// Returns the lanes in a piece, or 0 if there is no good way. Leaves in `*skipped` the lanes that need no access.
static unsigned plan_pieces(Emitter *e, const Access *access, const Address *address, Allowed allowed,
                            uint64_t *skipped) {
  uint32_t known = known_lanes(e);
  unsigned lanes = choose_piece(e, access, address, allowed), whole = lanes;
  *skipped = known ? ~known : 0;
  if (known) lanes = fit_to_lanes(e, lanes, known);
  // Half of a piece that fits need not fit itself.
  while (lanes > 1 && lanes < whole && piece_size(access, address, lanes, lanes, allowed) != lanes) lanes /= 2;
  return lanes;
}

bool load_stepped(Emitter *e, Access *access, const Address *address) {
  bool masked = !known_lanes(e) && !can_overreach(e, access, address);
  if (masked && !has_masked_moves(e, access)) return false;
  uint64_t skipped;
  unsigned lanes = plan_pieces(e, access, address, (Allowed){.overlaps = !masked, .gaps = true}, &skipped);
  if (!lanes && masked) return false;
  if (!lanes) lanes = 1;
  Ref pieces[IR_MAX_ELEMENTS][WARP_SIZE];
  for (unsigned first = 0; first < e->width; first += lanes) {
    Span span = span_of(access, address, first, lanes);
    Ref mask = masked ? spread_mask(e, access, address, span, first, lanes) : NULL;
    Ref loaded = skipped >> first & 1 ? LLVMConstNull(LLVMVectorType(access->element, span.length))
                                      : load_span(e, access, span_pointer(e, address, span, first), span.length, mask);
    for (unsigned k = 0; k < access->elements; k++) {
      int sources[WARP_SIZE];
      for (unsigned lane = 0; lane < lanes; lane++)
        sources[lane] = (int)(position_in(span, access, address, first + lane) + k);
      pieces[k][first / lanes] = permute(e->code, loaded, sources, lanes);
    }
  }
  for (unsigned k = 0; k < access->elements; k++) access->values[k] = concatenate(e->code, pieces[k], e->width / lanes);
  return true;
}

bool store_stepped(Emitter *e, const Access *access, const Address *address) {
  Code *code = e->code;
  bool masked = !known_lanes(e), can_merge = !code->processor->has_mask_registers && can_overreach(e, access, address);
  if (masked && !can_merge && !has_masked_moves(e, access)) return false;
  // A masked store is slow without mask registers, so there it does not pay just to step over gaps.
  uint64_t skipped;
  unsigned lanes =
      plan_pieces(e, access, address, (Allowed){.gaps = can_merge || code->processor->has_mask_registers}, &skipped);
  if (!lanes) return false;
  INVARIANT(e->width <= WARP_SIZE);
  for (unsigned first = 0; first < e->width; first += lanes) {
    if (skipped >> first & 1) continue;
    Span span = span_of(access, address, first, lanes);
    Ref pointer = span_pointer(e, address, span, first),
        values = spread(e, access, address, span, first, lanes, access->values);
    Ref mask = masked || span.has_gaps ? spread_mask(e, access, address, span, first, lanes) : NULL;
    if (mask && can_merge) values = choose(code, mask, values, load_span(e, access, pointer, span.length, NULL));
    Ref stored = !mask || can_merge
                     ? store(code, pointer, values)
                     : intrinsic(code, "llvm.masked.store", 2, (Type[]){LLVMTypeOf(values), code->pointer},
                                 ARGUMENTS(values, pointer, int32(code, access->size), mask));
    in_memory(e, stored, access->memory);
  }
  return true;
}
