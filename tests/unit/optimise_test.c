// Kernels that have misled the optimiser, or made it copy without end.
#include "both_engines.h"

#include "base/bits.h"
#include "base/input_limits.h"
#include "ir/cost.h"

// Each leaves in `c` the generic address of spare[t], by way of shared memory. `a` is `b` plus 4 * t, and the optimiser
// cannot tell where `hidden`, which equals `b`, points.
static const char *const ways_to_spare[] = {
    "sub.u64 c, a, hidden; add.u64 c, spare, c;",
    "not.b64 c, b; add.u64 c, a, c; add.u64 c, spare, c; add.u64 c, c, 1;",
    "not.b64 c, hidden; add.u64 c, a, c; add.u64 c, spare, c; add.u64 c, c, 1;",
    "neg.s64 c, hidden; add.u64 c, a, c; add.u64 c, spare, c;",
    "sub.u64 c, spare, b; add.u64 c, a, c;",
    "sub.u64 c, spare, hidden; setp.eq.u32 p, t, 99; selp.b64 c, 0, c, p; add.u64 c, a, c;",
};

static void the_distance_between_two_pointers_is_in_no_space(void **state) {
  (void)state;
  for (unsigned way = 0; way < COUNT_OF(ways_to_spare); way++) {
    Text text;
    begin_module(&text);
    begin_kernel(&text);
    fprintf(text.out,
            ".shared .align 8 .b8 tile[256]; .reg .b64 hidden; cvta.shared.u64 b, tile; mad.wide.u32 a, t, 4, b;\n"
            "st.volatile.global.u64 [spare+512], b; ld.volatile.global.u64 hidden, [spare+512];\n"
            "%s\n"
            "add.u32 y, t, 100; st.u32 [c], y; mad.wide.u32 a, t, 4, spare; ld.global.u32 x, [a];\n",
            ways_to_spare[way]);
    uint32_t expected[THREADS];
    for (unsigned thread = 0; thread < THREADS; thread++) expected[thread] = thread + 100;
    expect_on_both(&text, expected);
  }
}

static void the_sign_of_ors_that_share_operands_is_tested_once(void **state) {
  (void)state;
  Text text;
  begin_module(&text);
  begin_kernel(&text);
  fputs("shl.b32 y, t, 31; shl.b32 z, t, 30;\n", text.out);
  for (int i = 0; i < 50; i++) fputs("or.b32 y, y, z; or.b32 z, z, y;\n", text.out);
  fputs("setp.lt.s32 p, z, 0; selp.u32 x, 1, 2, p;\n", text.out);
  uint32_t expected[THREADS];
  for (unsigned thread = 0; thread < THREADS; thread++) expected[thread] = thread % 4 ? 1 : 2;
  expect_on_both(&text, expected);
}

static void write_function(Text *text, unsigned number, unsigned callee, unsigned calls) {
  fprintf(text->out, ".func (.reg .b32 x) f%u(.reg .b32 y) { mad.lo.u32 x, y, y, %u;\n", number, number);
  while (calls--) fprintf(text->out, "call (x), f%u, (x);\n", callee);
  fputs("ret; }\n", text->out);
}

// Each of the `count` outer functions has 2,000 operations once it is inlined, and would be kept.
static uint64_t size_with_outer_functions(unsigned count) {
  enum { LEVELS = 10 };
  Text text;
  begin_module(&text);
  for (unsigned i = 0; i < LEVELS; i++) write_function(&text, i, i - 1, i ? 2 : 0);
  for (unsigned i = 0; i < count; i++) write_function(&text, LEVELS + i, LEVELS - 1, 1);
  begin_kernel(&text);
  for (unsigned i = 0; i < 2 * count; i++) fprintf(text.out, "call (x), f%u, (x);\n", LEVELS + i / 2);
  IrModule *module = finish_kernel(&text);
  uint64_t size = 0;
  VEC_EACH (function, &module->functions) size += ir_function_size(function);
  ir_module_destroy(module);
  return size;
}

static void inlining_has_a_budget_for_the_whole_module(void **state) {
  (void)state;
  assert_in_range(size_with_outer_functions(400), 400, 200000);
}

// More regions lead to the end than may each have a copy of it.
static void threads_may_leave_after_any_of_many_barriers(void **state) {
  (void)state;
  enum { BARRIERS = 270, EVERY = 7 };
  Text text;
  begin_module(&text);
  begin_kernel(&text);
  fprintf(text.out, "mul.lo.u32 y, t, %d;\n", EVERY);
  for (unsigned i = 0; i < BARRIERS; i++)
    fprintf(text.out, "barrier.sync 0; add.u32 x, x, 3; setp.eq.u32 p, y, %u; @p bra END;\n", i);
  uint32_t expected[THREADS];
  for (unsigned thread = 0; thread < THREADS; thread++)
    expected[thread] = thread + 3 * min_u64(thread * EVERY + 1, BARRIERS);
  expect_on_both(&text, expected);
}

static bool takes_nested_loops(unsigned depth, const char *start, Error *error) {
  Text text;
  begin_module(&text);
  begin_kernel(&text);
  fprintf(text.out, "setp.eq.u32 p, t, 99; %s\n", start);
  for (unsigned i = 0; i < depth; i++) fprintf(text.out, "L%u: st.global.u32 [own], %u;\n", i, i);
  for (unsigned i = depth; i--;) fprintf(text.out, "st.global.u32 [own], %u; @p bra L%u;\n", i, i);
  IrModule *module = lower_kernel(&text);
  bool taken = ir_optimise(module, (IrOptions){0}, error);
  ir_module_destroy(module);
  return taken;
}

static void loops_nest_up_to_a_limit(void **state) {
  (void)state;
  static const char *const starts[] = {"", "@p bra L1;"}; // The second makes the flow irreducible.
  for (unsigned i = 0; i < COUNT_OF(starts); i++) {
    Error error;
    assert_true(takes_nested_loops(LIMIT_LOOP_NESTING, starts[i], &error));
    assert_false(takes_nested_loops(LIMIT_LOOP_NESTING + 3, starts[i], &error));
    assert_error(&error, ERROR_UNSUPPORTED, "nested loops");
  }
}

static size_t code_for_nested_branches(unsigned depth) {
  Text text;
  begin_module(&text);
  begin_kernel(&text);
  for (unsigned i = 0; i < depth; i++)
    fprintf(text.out, "setp.eq.u32 p, t, %u; @p bra L%u; st.global.u32 [own], x;\n", i, i);
  for (unsigned i = depth; i--;) fprintf(text.out, "L%u: ld.volatile.global.u32 y, [spare]; add.u32 x, x, y;\n", i);
  IrModule *module = finish_kernel(&text);
  JitRequest request = request_for(module);
  request.output = JIT_LLVM;
  request.specialisation.block_size[0] = 1024;
  request.options.disabled = 1U << IR_OPT_LLVM;
  size_t size;
  free(compile(request, &size));
  ir_module_destroy(module);
  return size;
}

static void code_grows_in_proportion_to_a_nest_of_branches(void **state) {
  (void)state;
  assert_in_range(code_for_nested_branches(126), 1, 2 * code_for_nested_branches(70));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_distance_between_two_pointers_is_in_no_space),
      cmocka_unit_test(the_sign_of_ors_that_share_operands_is_tested_once),
      cmocka_unit_test(inlining_has_a_budget_for_the_whole_module),
      cmocka_unit_test(loops_nest_up_to_a_limit),
      cmocka_unit_test(code_grows_in_proportion_to_a_nest_of_branches),
      cmocka_unit_test(threads_may_leave_after_any_of_many_barriers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
