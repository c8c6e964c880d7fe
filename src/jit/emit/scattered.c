// Accesses whose lanes may be anywhere.
#include "jit/emit/access.h"

Ref interleave(Emitter *e, const Access *access) {
  Ref pieces[IR_MAX_ELEMENTS];
  int sources[MAX_VECTOR_LENGTH];
  for (unsigned k = 0; k < access->elements; k++) {
    pieces[k] = access->values[k];
    for (unsigned lane = 0; lane < e->width; lane++) sources[lane * access->elements + k] = (int)(k * e->width + lane);
  }
  return permute(e->code, concatenate(e->code, pieces, access->elements), sources, e->width * access->elements);
}

// Takes `count` elements, `stride` apart.
static Ref every(Code *code, Ref vector, unsigned first, unsigned stride, unsigned count) {
  int sources[WARP_SIZE];
  for (unsigned i = 0; i < count; i++) sources[i] = (int)(first + i * stride);
  return permute(code, vector, sources, count);
}

void deinterleave(Emitter *e, Access *access, Ref pointer) {
  Ref all = load(e->code, LLVMVectorType(access->element, e->width * access->elements), pointer);
  for (unsigned k = 0; k < access->elements; k++)
    access->values[k] = every(e->code, all, k, access->elements, e->width);
}

static Ref pointers_of(Code *code, const Address *address) {
  if (!address->base) return cast(code, LLVMIntToPtr, address->indices, code->pointer);
  if (is_power_of_two(address->scale) && address->scale <= 8)
    return element_at(code, int_type(code, 8 * (unsigned)address->scale), address->base, address->indices);
  return advance(code, address->base,
                 binary_int(code, LLVMMul, resize(code, address->indices, code->i64, true), address->scale));
}

// All of one lane's elements, as a type that moves in as few instructions as can be.
static Type lane_type(Emitter *e, const Access *access) {
  unsigned bytes = access->size * access->elements;
  return bytes <= 8 ? int_type(e->code, 8 * bytes) : LLVMVectorType(access->element, access->elements);
}

static void move_lanes(Emitter *e, const Access *access, const Address *address, bool is_store) {
  Code *code = e->code;
  Type type = lane_type(e, access);
  Ref indices = spill(e, 1, address->indices);
  EMIT_EACH_LANE (e, loop) {
    Ref theirs = scattered_pointer(e, address, indices, loop.lane),
        ours = advance(code, scratch(e, 0),
                       binary_int(code, LLVMMul, loop.lane, (uint64_t)access->size * access->elements));
    Ref loaded = load(code, type, is_store ? ours : theirs), stored = store(code, is_store ? theirs : ours, loaded);
    LLVMSetAlignment(loaded, access->size);
    LLVMSetAlignment(stored, access->size);
    LLVMSetVolatile(in_memory(e, is_store ? stored : loaded, access->memory), access->indivisible);
  }
}

// Loads each lane's elements into part of a register, and transposes those.
static void gather_records(Emitter *e, Access *access, const Address *address) {
  Code *code = e->code;
  Ref indices = spill(e, 1, address->indices), pieces[IR_MAX_ELEMENTS][WARP_SIZE];
  unsigned lanes = (unsigned)min_u64(e->width, e->code->processor->register_bytes / access->size);
  INVARIANT(lanes);
  for (unsigned first = 0; first < e->width; first += lanes) {
    Ref records[2 * WARP_SIZE];
    for (unsigned lane = 0; lane < lanes; lane++) {
      Ref pointer = scattered_pointer(e, address, indices, int64(code, first + lane));
      records[lane] =
          in_memory(e, load(code, LLVMVectorType(access->element, access->elements), pointer), access->memory);
    }
    Ref all = concatenate(code, records, lanes);
    for (unsigned k = 0; k < access->elements; k++)
      pieces[k][first / lanes] = every(code, all, k, access->elements, lanes);
  }
  for (unsigned k = 0; k < access->elements; k++) access->values[k] = concatenate(code, pieces[k], e->width / lanes);
}

void gather(Emitter *e, Access *access, const Address *address) {
  Code *code = e->code;
  count_slow_path(e, "gather");
  if (!e->mask && !access->indivisible && access->size >= 4 && access->elements > 1) {
    gather_records(e, access, address);
    return;
  }
  if (!code->processor->has_gather || access->size < 4 || access->elements > 1 || e->width < 4) {
    if (e->mask) spill(e, 0, LLVMConstNull(LLVMVectorType(access->element, e->width * access->elements)));
    move_lanes(e, access, address, false);
    deinterleave(e, access, scratch(e, 0));
    return;
  }
  Type type = LLVMVectorType(access->element, e->width);
  Ref pointers = pointers_of(code, address);
  Ref gathered = intrinsic(code, "llvm.masked.gather", 2, (Type[]){type, LLVMTypeOf(pointers)},
                           ARGUMENTS(pointers, int32(code, access->size), active_mask(e), LLVMConstNull(type)));
  access->values[0] = in_memory(e, gathered, access->memory);
}

void scatter(Emitter *e, const Access *access, const Address *address) {
  Code *code = e->code;
  count_slow_path(e, "scatter");
  if (!code->processor->has_scatter || access->size < 4 || access->elements > 1 || e->width < 8) {
    spill(e, 0, interleave(e, access));
    move_lanes(e, access, address, true);
    return;
  }
  Ref pointers = pointers_of(code, address), values = access->values[0];
  in_memory(e,
            intrinsic(code, "llvm.masked.scatter", 2, (Type[]){LLVMTypeOf(values), LLVMTypeOf(pointers)},
                      ARGUMENTS(values, pointers, int32(code, access->size), active_mask(e))),
            access->memory);
}
