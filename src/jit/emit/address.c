// From an address in one of the IR's spaces to the host's.
#include "jit/emit/access.h"

// Steps below this cannot be mistaken for a wrap, even with the size of a buffer added.
enum { MAX_STEP = 1 << 29 };

Memory memory_of(Emitter *e, IrSpace space) {
  switch (space) {
  case IR_SPACE_GENERIC: return e->plan->generic_windows ? MEMORY_ANY : MEMORY_GLOBAL;
  case IR_SPACE_GLOBAL: return MEMORY_GLOBAL;
  case IR_SPACE_SHARED: return MEMORY_SHARED;
  default: return ir_is_local(space) ? MEMORY_LOCAL : MEMORY_CONSTANT;
  }
}

// The pointer for the scalar `address`.
static Ref host_pointer(Emitter *e, const IrInst *access, Ref address) {
  Code *code = e->code;
  Ref pointer = ir_address_type(access->space) == IR_I64
                    ? cast(code, LLVMIntToPtr, address, code->pointer)
                    : advance(code, access->space == IR_SPACE_SHARED ? e->shared : e->parameters,
                              resize(code, address, code->i64, true));
  return advance_by(code, pointer, access->offset);
}

// The active lanes lie in one buffer of less than 2 GB, so they are all on one side of any wrap. The run's first
// lane may be inactive and on the other side, as it is for `if (i > 0) a[i - 1]`.
static Ref leader_address(Emitter *e, const Value *value, unsigned leader) {
  Code *code = e->code;
  const Shape *shape = value->shape;
  Ref address = in_lane(e, value, leader);
  if (!e->mask || !shape->wrap_count) return address;
  Ref in_run =
      binary_int(code, LLVMOr, binary_int(code, LLVMLShr, active_bits(e), leader), UINT64_C(1) << (shape->run - 1));
  Ref lane = INTRINSIC(code, "llvm.cttz", in_run, constant_int(code->i1, 1));
  for (unsigned i = 0; i < shape->wrap_count; i++) {
    uint64_t steps[WARP_SIZE];
    bool consecutive = true;
    for (unsigned k = 0; k < shape->run; k++) {
      steps[k] = (uint64_t)shape->wraps[i].steps[leader + k];
      consecutive &= steps[k] == k;
    }
    Ref step = consecutive
                   ? lane
                   : load(code, code->i32,
                          element_at(code, code->i32,
                                     constant_table(code, constant_vector(code->i32, steps, shape->run)), lane));
    address = binary(code, LLVMAdd, address, wrap_error(e, value, i, leader, step));
  }
  return address;
}

static bool find_steps(Emitter *e, const Shape *shape, Address *address) {
  for (unsigned lane = 0; lane < e->width; lane++) {
    address->steps[lane] = shape_step(shape, lane & -shape->run, lane);
    if (address->steps[lane] <= -MAX_STEP || address->steps[lane] >= MAX_STEP) return false;
  }
  address->run = shape->run;
  return true;
}

// Processors extend an index's sign, so an unsigned one is moved down by 2^31 and its base up.
static Address indexed_address(Emitter *e, const IrInst *access, const Value *value) {
  Code *code = e->code;
  const Shape *shape = value->shape;
  Ref base = binary_int(code, LLVMAdd, value->parts[0], shape->index_signed ? 0 : shape->scale << 31);
  Ref indices = shape->index_signed ? value->parts[1] : binary_int(code, LLVMXor, value->parts[1], UINT64_C(1) << 31);
  return (Address){.base = host_pointer(e, access, base), .indices = indices, .scale = shape->scale};
}

Ref generic_addresses(Emitter *e, const IrInst *access) {
  return binary_int(e->code, LLVMAdd, vector_of(e, access->args[0]), (uint64_t)access->offset);
}

static Ref through_shared_window(Emitter *e, Ref addresses) {
  Code *code = e->code;
  Ref offsets = binary_int(code, LLVMSub, addresses, IR_SHARED_WINDOW),
      shared = cast(code, LLVMPtrToInt, e->shared, code->i64);
  Ref translated = binary(code, LLVMAdd, offsets, length_of(addresses) ? splat(code, shared, e->width) : shared);
  return choose(code, compare_int(code, LLVMIntULT, offsets, IR_WINDOW_BYTES), translated, addresses);
}

Ref lane_pointer(Emitter *e, const IrInst *access, unsigned lane) {
  Code *code = e->code;
  Ref address = in_lane(e, value_of(e, access->args[0]), lane);
  if (memory_of(e, access->space) != MEMORY_ANY) return host_pointer(e, access, address);
  return cast(code, LLVMIntToPtr,
              through_shared_window(e, binary_int(code, LLVMAdd, address, (uint64_t)access->offset)), code->pointer);
}

Address address_of(Emitter *e, const IrInst *access, bool exact) {
  Value *value = value_of(e, access->args[0]);
  const Shape *shape = value->shape;
  Address address = {.scale = 1};
  if (memory_of(e, access->space) == MEMORY_ANY)
    return (Address){.indices = through_shared_window(e, generic_addresses(e, access)), .scale = 1};
  if (shape->kind == SHAPE_INDEXED) return indexed_address(e, access, value);
  if (shape->kind == SHAPE_RUNS && !(exact && shape->wrap_count) && find_steps(e, shape, &address)) {
    for (unsigned leader = 0; leader < e->width; leader += shape->run)
      address.leaders[leader / shape->run] = host_pointer(e, access, leader_address(e, value, leader));
  } else if (value->type == IR_I32) {
    address.base = host_pointer(e, access, int32(e->code, 0));
    address.indices = as_vector(e, value);
  } else {
    address.indices = generic_addresses(e, access);
  }
  return address;
}

// See `lanes_local`.
static Ref interleaved_offset(Emitter *e, Ref address) {
  Code *code = e->code;
  Ref word = binary_int(code, LLVMMul, binary_int(code, LLVMAnd, address, IR_WINDOW_BYTES - 4), e->width);
  return binary(code, LLVMOr, word, binary_int(code, LLVMAnd, address, 3));
}

Address local_address(Emitter *e, const IrInst *access, int64_t offset) {
  Code *code = e->code;
  Value *value = value_of(e, access->args[0]);
  Address address = {.scale = 1, .base = e->local};
  if (!shape_is_uniform(value->shape)) {
    Ref words = interleaved_offset(e, binary_int(code, LLVMAdd, as_vector(e, value), (uint64_t)offset));
    address.indices = binary(code, LLVMAdd, words, binary_int(code, LLVMMul, lane_numbers(e), 4));
    return address;
  }
  Ref word = interleaved_offset(e, binary_int(code, LLVMAdd, in_lane(e, value, 0), (uint64_t)offset));
  address.run = e->width;
  address.leaders[0] = advance(code, e->local, resize(code, word, code->i64, false));
  for (unsigned lane = 0; lane < e->width; lane++) address.steps[lane] = 4 * (int64_t)lane;
  return address;
}

Address scattered(Emitter *e, const Address *address) {
  Code *code = e->code;
  if (!address->run) return *address;
  const uint64_t *steps = (const uint64_t *)address->steps;
  if (address->run == e->width)
    return (Address){.base = address->leaders[0], .indices = constant_vector(code->i32, steps, e->width), .scale = 1};
  Ref pieces[MAX_RUNS];
  for (unsigned i = 0; i < e->width / address->run; i++)
    pieces[i] = splat(code, cast(code, LLVMPtrToInt, address->leaders[i], code->i64), address->run);
  Ref leaders = concatenate(code, pieces, e->width / address->run);
  return (Address){.indices = binary(code, LLVMAdd, leaders, constant_vector(code->i64, steps, e->width)), .scale = 1};
}

Ref pointer_for_index(Code *code, const Address *address, Ref index) {
  if (!address->base) return cast(code, LLVMIntToPtr, index, code->pointer);
  return advance(code, address->base, binary_int(code, LLVMMul, resize(code, index, code->i64, true), address->scale));
}

Ref scattered_pointer(Emitter *e, const Address *address, Ref spilled, Ref lane) {
  Type index = element_of(LLVMTypeOf(address->indices));
  return pointer_for_index(e->code, address, load(e->code, index, element_at(e->code, index, spilled, lane)));
}

// The first lane is at element m and the last at width - 1 - m, which gives m.
Address butterfly_address(Emitter *e, const Address *address, Ref *within) {
  Code *code = e->code;
  unsigned lanes = code->processor->register_bytes / 4;
  Ref first = extract(code, address->indices, 0),
      gap = binary(code, LLVMSub, first, extract(code, address->indices, e->width - 1));
  Ref bytes = binary_int(code, LLVMMul, resize(code, gap, code->i32, true), address->scale);
  Ref flips = binary_int(code, LLVMLShr, binary_int(code, LLVMAdd, bytes, 4ULL * (e->width - 1)), 3);
  Address stepped = {.run = lanes, .runs_adjoin = true};
  for (unsigned lane = 0; lane < e->width; lane++) {
    stepped.steps[lane] = 4 * (int64_t)(lane % lanes);
    if (lane % lanes) continue;
    Ref element = binary(code, LLVMSub,
                         binary_int(code, LLVMAnd, binary_int(code, LLVMXor, flips, lane), -(uint64_t)lanes), flips);
    stepped.leaders[lane / lanes] = element_at(code, code->i32, pointer_for_index(code, address, first), element);
  }
  *within = binary(code, LLVMXor, slice(code, lane_numbers(e), 0, lanes), splat(code, flips, lanes));
  return stepped;
}
