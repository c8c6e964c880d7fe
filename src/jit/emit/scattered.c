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

void deinterleave(Emitter *e, Access *access, Ref pointer) {
  Ref all = load(e->code, LLVMVectorType(access->element, e->width * access->elements), pointer);
  for (unsigned k = 0; k < access->elements; k++) {
    int sources[WARP_SIZE];
    for (unsigned lane = 0; lane < e->width; lane++) sources[lane] = (int)(lane * access->elements + k);
    access->values[k] = permute(e->code, all, sources, e->width);
  }
}

static Ref pointers_of(Code *code, const Address *address) {
  if (!address->base) return cast(code, LLVMIntToPtr, address->indices, code->pointer);
  if (is_power_of_two(address->scale) && address->scale <= 8)
    return element_at(code, int_type(code, 8 * (unsigned)address->scale), address->base, address->indices);
  return advance(code, address->base,
                 binary_int(code, LLVMMul, resize(code, address->indices, code->i64, true), address->scale));
}

// All of one lane's elements, as a type that moves in a single instruction.
static Type lane_type(Emitter *e, const Access *access) {
  unsigned bytes = access->size * access->elements;
  return bytes <= 8 ? int_type(e->code, 8 * bytes) : LLVMVectorType(e->code->i64, bytes / 8);
}

static void move_lanes(Emitter *e, const Access *access, const Address *address, bool is_store) {
  Code *code = e->code;
  Type type = lane_type(e, access);
  Ref indices = spill(e, 1, address->indices);
  LaneLoop loop = begin_lanes(e);
  Ref theirs = scattered_pointer(e, address, indices, loop.lane),
      ours = element_at(code, type, scratch(e, 0), loop.lane);
  Ref loaded = load(code, type, is_store ? ours : theirs), stored = store(code, is_store ? theirs : ours, loaded);
  LLVMSetVolatile(in_memory(e, is_store ? stored : loaded, access->memory), access->indivisible);
  end_lanes(e, loop);
}

void gather(Emitter *e, Access *access, const Address *address) {
  Code *code = e->code;
  if (e->plan->cpu == JIT_CPU_BASELINE || access->size < 4 || access->elements > 1 || e->width < 4) {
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
  if (e->plan->cpu != JIT_CPU_AVX512 || access->size < 4 || access->elements > 1 || e->width < 8) {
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
