// The scheduler, driven by hand-written steps that stand for small kernels.
#include "one_block.h"

#include "base/bits.h"
#include "exec/atomic.h"
#include "exec/schedule.h"

#define ALL UINT32_MAX
#define EVEN 0x55555555U

static WarpStep *kernel;
static uint32_t trace[64], trace_size, results[1024], counter;

static BlockStatus start(Block *block) {
  schedule_start(block, (FrameLayout){.value_bytes = 100}, true, 100);
  return schedule_run(block, kernel);
}

static BlockStatus run(uint32_t threads, WarpStep *step) {
  kernel = step;
  trace_size = counter = 0;
  memset(results, 0, sizeof results);
  one_block_launch(threads, 1, 1);
  return one_block_run(schedule_state_bytes(&device.launch, 100, true, 100), start);
}

static void finish(uint32_t threads, WarpStep *step) {
  assert_int_equal(run(threads, step), BLOCK_DONE);
  assert_int_equal(device.fault, NO_FAULT);
}

static void note(uint32_t label, uint32_t mask) {
  assert_true(trace_size < COUNT_OF(trace));
  trace[trace_size++] = label;
  trace[trace_size++] = mask;
}

#define EXPECT_TRACE(...)                                                                                              \
  do {                                                                                                                 \
    const uint32_t wanted[] = {__VA_ARGS__};                                                                           \
    assert_int_equal(trace_size, COUNT_OF(wanted));                                                                    \
    assert_memory_equal(trace, wanted, sizeof wanted);                                                                 \
  } while (0)

static Group to(Group group, uint32_t point, uint32_t lanes) { return (Group){group.frame, point, group.mask & lanes}; }
static void end(Warp *warp, Group group) { warp_exit(warp, group.frame, group.mask); }

static void split(Warp *warp, Group group, uint32_t lanes, uint32_t if_in, uint32_t if_out) {
  if (group.mask & ~lanes) warp_go(warp, to(group, if_out, ~lanes));
  if (group.mask & lanes) warp_go(warp, to(group, if_in, lanes));
}

static void barrier(Warp *warp, Group group, IrBarrier mode, uint32_t number, uint32_t threads) {
  EACH_LANE (lane, group.mask) {
    warp->exchange.operands[0][lane] = number;
    warp->exchange.operands[1][lane] = threads;
    warp->exchange.operands[2][lane] = lane % 3 == 0;
  }
  warp_barrier(warp, to(group, group.point + 1, ALL), mode);
}

// Each lane offers 100 plus its number, and asks for its neighbour's.
static void collective(Warp *warp, Group group, IrOp op, uint32_t members) {
  EACH_LANE (lane, group.mask) {
    warp->exchange.operands[0][lane] = members;
    warp->exchange.operands[1][lane] = 100 + lane;
    warp->exchange.operands[2][lane] = lane ^ 1;
  }
  warp_collective(warp, to(group, group.point + 1, ALL), op, 0);
}

static void keep_result_and_end(Warp *warp, Group group) {
  EACH_LANE (lane, group.mask) results[warp->lanes.first_thread + lane] = warp->exchange.result[lane];
  end(warp, group);
}

// Some lanes skip a call. Others are held up before it, and then skip it too.
static void around_a_call(Warp *warp, Group group) {
  note(group.frame->depth * 10 + group.point, group.mask);
  if (group.frame->depth == 1) {
    if (group.point == 0) split(warp, group, 1, 9, 8);
    else warp_return(warp, group.frame, group.mask);
  } else if (group.point == 0) {
    warp_go(warp, to(group, 3, 0xf0));
    warp_call(warp, to(group, 3, 3), (FrameLayout){0});
    warp_go(warp, to(group, 1, 0xc));
  } else if (group.point == 1) {
    assert_int_equal(warp->horizon, 3);
    warp_go(warp, to(group, 3, ALL));
  } else {
    end(warp, group);
  }
}

static void earliest_lanes_run_first_and_merge(void **state) {
  (void)state;
  finish(8, around_a_call);
  EXPECT_TRACE(0, 0xff, 1, 0xc, 10, 3, 18, 2, 19, 1, 3, 0xff);
}

static void one_lane_leaves_per_trip(Warp *warp, Group group) {
  if (group.point == 0) {
    split(warp, group, group.mask & -group.mask, 2, 1);
  } else if (group.point == 1) {
    warp_yield(warp, to(group, 0, ALL));
  } else {
    note(group.point, group.mask);
    end(warp, group);
  }
}

static void a_loop_that_makes_progress_reconverges(void **state) {
  (void)state;
  finish(32, one_lane_leaves_per_trip);
  EXPECT_TRACE(2, ALL);
}

// Thread n may go on when the counter is n, counting from the last thread.
static void wait_for_turn(Warp *warp, Group group) {
  uint32_t lane = device.launch.threads - 1 - counter - warp->lanes.first_thread;
  if (group.point == 0) {
    split(warp, group, lane < WARP_SIZE ? 1U << lane : 0, 2, 1);
  } else if (group.point == 1) {
    warp_yield(warp, to(group, 0, ALL));
  } else {
    counter++;
    end(warp, group);
  }
}

static void spinning_lanes_let_later_ones_run(void **state) {
  (void)state;
  finish(1000, wait_for_turn);
  assert_int_equal(counter, 1000);
}

static void poll_between_barriers(Warp *warp, Group group) {
  if (group.point == 0) barrier(warp, group, IR_BARRIER_WAIT, 0, 0);
  else if (counter) end(warp, group);
  else warp_yield(warp, to(group, 0, ALL));
}

static void a_block_that_only_waits_is_parked(void **state) {
  (void)state;
  assert_int_equal(run(70, poll_between_barriers), BLOCK_PARKED);
  assert_int_equal(schedule_run(&device.block, kernel), BLOCK_PARKED);
  counter = 1;
  assert_int_equal(schedule_run(&device.block, kernel), BLOCK_DONE);
}

// Even lanes count at one instruction and most odd ones at another. The rest exit last, as does the third warp.
static void count_apart(Warp *warp, Group group) {
  if (group.point == 0) split(warp, group, EVEN, warp->lanes.first_thread == 64 ? 6 : 1, 3);
  else if (group.point == 3) split(warp, group, warp->lanes.first_thread == 64 ? ALL : 0xff, 6, 4);
  else if (group.point == 1 || group.point == 4) barrier(warp, group, IR_BARRIER_COUNT, 5, 0);
  else if (group.point == 6) end(warp, group);
  else keep_result_and_end(warp, group);
}

static void barriers_gather_divergent_lanes_and_ignore_exited_ones(void **state) {
  (void)state;
  finish(80, count_apart);
  // Eleven lanes of a warp are multiples of three, and lane 3 exited.
  for (uint32_t t = 0; t < 80; t++) assert_int_equal(results[t], t >= 64 || (t % 2 && t % 32 < 8) ? 0 : 20);
}

// Warp 0 waits for warp 2 alone, which does not wait for it.
static void hand_over(Warp *warp, Group group) {
  uint32_t number = warp->lanes.first_thread / WARP_SIZE;
  note(number * 10 + group.point, group.mask);
  if (group.point == 1) barrier(warp, group, IR_BARRIER_WAIT, 0, 0);
  else if (group.point == 2) end(warp, group);
  else if (number == 1) barrier(warp, to(group, 1, ALL), IR_BARRIER_WAIT, 0, 0);
  else barrier(warp, group, number ? IR_BARRIER_ARRIVE : IR_BARRIER_WAIT, 15, 64);
}

static void named_barriers_count_whole_warps(void **state) {
  (void)state;
  finish(65, hand_over);
  EXPECT_TRACE(0, ALL, 10, ALL, 20, 1, 21, 1, 1, ALL, 2, ALL, 12, ALL, 22, 1);
}

// Even and odd lanes shuffle at different instructions. Lane 1 exits instead, and last.
static void shuffle_apart(Warp *warp, Group group) {
  if (group.point == 0) split(warp, group, EVEN, 1, 3);
  else if (group.point == 3) split(warp, group, 2, 6, 4);
  else if (group.point == 1 || group.point == 4) collective(warp, group, IR_SHUFFLE, ALL);
  else if (group.point == 6) end(warp, group);
  else keep_result_and_end(warp, group);
}

static void ballot_in_tiles(Warp *warp, Group group) {
  if (group.point) {
    keep_result_and_end(warp, group);
    return;
  }
  EACH_LANE (lane, group.mask) {
    warp->exchange.operands[0][lane] = 0xffU << (lane & 24);
    warp->exchange.operands[1][lane] = lane % 2 == 0;
  }
  warp_collective(warp, to(group, 1, ALL), IR_BALLOT, 0);
}

static void collectives_match_by_mask(void **state) {
  (void)state;
  finish(21, shuffle_apart);
  for (uint32_t t = 0; t < 21; t++) assert_int_equal(results[t], t < 2 || t == 20 ? 0 : 100 + (t ^ 1));
  finish(32, ballot_in_tiles);
  for (uint32_t t = 0; t < 32; t++) assert_int_equal(results[t], 0x55U << (t & 24));
}

static void mismatched_collectives(Warp *warp, Group group) {
  if (group.point == 0) split(warp, group, EVEN, 1, 3);
  else collective(warp, group, group.point == 1 ? IR_SHUFFLE : IR_BALLOT, ALL);
}

static void mismatched_barriers(Warp *warp, Group group) {
  barrier(warp, group, IR_BARRIER_WAIT, warp->lanes.first_thread / WARP_SIZE, 0);
}

static void bad_number(Warp *warp, Group group) { barrier(warp, group, IR_BARRIER_WAIT, 16, 0); }
static void bad_count(Warp *warp, Group group) { barrier(warp, group, IR_BARRIER_WAIT, 1, 33); }

static void recurse(Warp *warp, Group group, uint32_t local_bytes) {
  counter = group.frame->depth;
  assert_int_equal(group.frame->stack_end, counter * local_bytes);
  warp_call(warp, to(group, 1, ALL), (FrameLayout){.local_bytes = local_bytes});
}
static void recurse_with_locals(Warp *warp, Group group) { recurse(warp, group, 16); }
static void recurse_without_locals(Warp *warp, Group group) { recurse(warp, group, 0); }

static void expect_fault(WarpStep *step, Fault fault) {
  run(64, step);
  assert_int_equal(device.fault, fault);
}

static void impossible_programs_fault(void **state) {
  (void)state;
  expect_fault(mismatched_collectives, FAULT_DEADLOCK);
  expect_fault(mismatched_barriers, FAULT_DEADLOCK);
  expect_fault(bad_number, FAULT_BAD_BARRIER);
  expect_fault(bad_count, FAULT_BAD_BARRIER);
  expect_fault(recurse_with_locals, FAULT_STACK_OVERFLOW);
  assert_int_equal(counter, ONE_BLOCK_STACK_BYTES / 16);
  expect_fault(recurse_without_locals, FAULT_STACK_OVERFLOW);
  assert_true(counter >= 4096);
}

static void call_in_a_loop(Warp *warp, Group group) {
  if (group.frame->depth) warp_return(warp, group.frame, group.mask);
  else if (++counter < 100000) warp_call(warp, to(group, 1, ALL), (FrameLayout){0});
  else end(warp, group);
}

static void frames_are_reused(void **state) {
  (void)state;
  finish(1, call_in_a_loop);
  assert_int_equal(counter, 100000);
}

static void atomics_have_their_meanings(void **state) {
  (void)state;
  static const struct {
    AtomicForm form;
    uint64_t old, operand, wanted;
  } cases[] = {
      {{IR_ATOMIC_EXCHANGE, IR_I64, IR_RELAXED, true}, 1, UINT64_MAX, UINT64_MAX},
      {{IR_ATOMIC_CAS, IR_I16, IR_RELAXED, true}, 5, 5, 77},
      {{IR_ATOMIC_CAS, IR_I32, IR_SEQUENTIAL, true}, 5, 6, 5},
      {{IR_ATOMIC_ADD, IR_I32, IR_RELAXED, true}, 0xffffffff, 3, 2},
      {{IR_ATOMIC_AND, IR_I32, IR_RELAXED, false}, 12, 10, 8},
      {{IR_ATOMIC_OR, IR_I32, IR_RELAXED, false}, 12, 10, 14},
      {{IR_ATOMIC_XOR, IR_I8, IR_RELAXED, true}, 12, 10, 6},
      {{IR_ATOMIC_SMIN, IR_I32, IR_RELAXED, true}, 1, 0xffffffff, 0xffffffff},
      {{IR_ATOMIC_SMAX, IR_I64, IR_RELAXED, true}, 1, 0xffffffff, 0xffffffff},
      {{IR_ATOMIC_UMIN, IR_I32, IR_RELAXED, true}, 0xffffffff, 1, 1},
      {{IR_ATOMIC_UMAX, IR_I64, IR_RELAXED, true}, 1, UINT64_MAX, UINT64_MAX},
      {{IR_ATOMIC_INC, IR_I32, IR_RELAXED, true}, 6, 7, 7},
      {{IR_ATOMIC_INC, IR_I32, IR_RELAXED, true}, 7, 7, 0},
      {{IR_ATOMIC_DEC, IR_I32, IR_RELAXED, true}, 0, 7, 7},
      {{IR_ATOMIC_DEC, IR_I32, IR_RELAXED, true}, 7, 7, 6},
      {{IR_ATOMIC_DEC, IR_I32, IR_RELAXED, true}, 8, 7, 7},
      {{IR_ATOMIC_FADD, IR_F32, IR_RELAXED, true}, 0x3f800000, 0x40000000, 0x40400000},
      {{IR_ATOMIC_FADD, IR_F32, IR_RELAXED, true}, 1, 2, 0}, // Subnormals.
      {{IR_ATOMIC_FADD, IR_F32, IR_RELAXED, false}, 1, 2, 3},
      {{IR_ATOMIC_FADD, IR_F64, IR_RELAXED, true}, 1, 2, 3},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    uint64_t memory = cases[i].old, old;
    atomic_apply(cases[i].form, &memory, 1, &cases[i].operand, &(uint64_t){77}, &old);
    assert_int_equal(old, cases[i].old);
    assert_int_equal(memory, cases[i].wanted);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(earliest_lanes_run_first_and_merge),
      cmocka_unit_test(a_loop_that_makes_progress_reconverges),
      cmocka_unit_test(spinning_lanes_let_later_ones_run),
      cmocka_unit_test(a_block_that_only_waits_is_parked),
      cmocka_unit_test(barriers_gather_divergent_lanes_and_ignore_exited_ones),
      cmocka_unit_test(named_barriers_count_whole_warps),
      cmocka_unit_test(collectives_match_by_mask),
      cmocka_unit_test(impossible_programs_fault),
      cmocka_unit_test(frames_are_reused),
      cmocka_unit_test(atomics_have_their_meanings),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
