// Tests at run time for patterns of lanes that the shapes could not promise.
#include "exec/launch.h"
#include "jit/emit/access.h"

enum { LEAST_PAGE_BYTES = 4096 }; // What lies within one of these lies within a page of any larger size.

// Whether 32-bit indices within `reach` of this one are all on its side of a wrap.
static Ref far_from_wrap(Code *code, Ref index, uint64_t reach) {
  if (LLVMTypeOf(index) != code->i32) return constant_int(code->i1, 1);
  return compare_int(code, LLVMIntULT, binary_int(code, LLVMAdd, index, INT32_MAX - reach), UINT32_MAX - 2 * reach - 1);
}

Ref test_contiguous(Emitter *e, const Address *address, unsigned stride, Address *stepped) {
  Code *code = e->code;
  uint32_t row = e->plan->module->block_size[0];
  unsigned run = row && row < e->plan->threads ? (unsigned)min_u64(e->width, row & -row) : e->width;
  if (!address->scale || stride % address->scale || run < 4 || run < e->width / MAX_RUNS) return NULL;
  Type index = element_of(LLVMTypeOf(address->indices));
  Ref leaders[MAX_RUNS], fits = constant_int(code->i1, 1);
  uint64_t steps[WARP_SIZE];
  *stepped = (Address){.run = run};
  for (unsigned lane = 0; lane < e->width; lane++) {
    stepped->steps[lane] = (int64_t)(lane % run) * stride;
    steps[lane] = (uint64_t)stepped->steps[lane] / address->scale;
    if (lane % run) continue;
    Ref leader = extract(code, address->indices, lane);
    leaders[lane / run] = splat(code, leader, run);
    stepped->leaders[lane / run] = pointer_for_index(code, address, leader);
    fits = binary(code, LLVMAnd, fits, far_from_wrap(code, leader, (uint64_t)run * stride));
  }
  Ref expected =
      binary(code, LLVMAdd, concatenate(code, leaders, e->width / run), constant_vector(index, steps, e->width));
  Ref matches = compare(code, LLVMIntEQ, address->indices, expected);
  return binary(code, LLVMAnd, fits,
                all_of(code, e->mask ? binary(code, LLVMOr, matches, invert(code, e->mask)) : matches));
}

Ref test_two_lines(Emitter *e, const Address *address, unsigned stride, Address lines[2], Ref masks[2]) {
  Code *code = e->code;
  if (!address->scale || stride % address->scale) return NULL;
  Type index = element_of(LLVMTypeOf(address->indices));
  Ref steps = binary_int(code, LLVMMul, resize(code, lane_numbers(e), index, false), stride / address->scale);
  Ref origins = binary(code, LLVMSub, address->indices, steps), left = e->mask, fits = constant_int(code->i1, 1);
  for (int i = 0; i < 2; i++) {
    Ref origin = LLVMBuildExtractElement(code->builder, origins, i ? last_active_lane(e) : first_active_lane(e), "");
    Ref on_line = compare(code, LLVMIntEQ, origins, splat(code, origin, e->width));
    masks[i] = binary(code, LLVMAnd, left, on_line);
    left = binary(code, LLVMXor, left, masks[i]);
    fits = binary(code, LLVMAnd, fits, far_from_wrap(code, origin, (uint64_t)e->width * stride));
    lines[i] = (Address){.run = e->width, .leaders = {pointer_for_index(code, address, origin)}};
    for (unsigned lane = 0; lane < e->width; lane++) lines[i].steps[lane] = (int64_t)lane * stride;
  }
  return binary(code, LLVMAnd, fits, none_of(code, left));
}

Ref test_within_pages(Emitter *e, const Address *address, unsigned bytes, Address *safe) {
  Code *code = e->code;
  INVARIANT(address->run);
  Ref holds = constant_int(code->i1, 1);
  *safe = *address;
  for (unsigned leader = 0; leader < e->width; leader += address->run) {
    Steps range = steps_between(&address->steps[leader], address->run);
    uint64_t reach = (uint64_t)(range.most - range.least) + bytes;
    if (reach > BLOCK_SLACK_BYTES / 4) return NULL;
    Ref *pointer = &safe->leaders[leader / address->run];
    *pointer = unless_idle(e, *pointer, leader, address->run);
    Ref in_page =
        binary_int(code, LLVMAnd, cast(code, LLVMPtrToInt, advance_by(code, *pointer, range.least), code->i64),
                   LEAST_PAGE_BYTES - 1);
    holds = binary(code, LLVMAnd, holds, compare_int(code, LLVMIntULE, in_page, LEAST_PAGE_BYTES - reach));
  }
  return holds;
}
