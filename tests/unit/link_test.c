// How several texts become one module. tests/test_linking.py runs linked programs.
#include "front_end.h"

static PtxModule *try_link(const char *first, const char *second, Error *error) {
  PtxText texts[] = {{first, strlen(first), "a.ptx"}, {second, strlen(second), "b.ptx"}};
  return ptx_link(texts, 2, error);
}

static PtxModule *link_two(const char *first, const char *second) {
  Error error;
  PtxModule *module = try_link(first, second, &error);
  if (!module) complain("%s", error.message);
  return module;
}

static const PtxVariable *variable(const PtxModule *module, const char *name) {
  const PtxVariable *found = module->variables.at;
  while (strcmp(found->name, name) != 0) assert_true(++found < module->variables.at + module->variables.count);
  return found;
}

static IrModule *lower(const PtxModule *module, uint32_t kernel) {
  Error error;
  IrModule *lowered = ptx_lower(module, &module->kernels.at[kernel], &error);
  if (!lowered) complain("%s", error.message);
  return lowered;
}

static void expect_refusal(const PtxModule *module, uint32_t kernel, ErrorKind kind, const char *part) {
  Error error = {0};
  assert_null(ptx_lower(module, &module->kernels.at[kernel], &error));
  assert_error(&error, kind, part);
}

static void the_strongest_definition_prevails(void **state) {
  (void)state;
  static const char *const texts[] = {
      HEADER ".weak .global .u8 w = 1; .common .global .u8 c[2]; .global .u8 own = 1; .weak .func f() { frobnicate; }"
             ".weak .entry k() .maxntid 1 { call f; }",
      HEADER ".visible .global .u8 w = 2; .common .global .u32 c[2] = {7}; .visible .global .u8 own = 2;"
             ".visible .func f() {} .visible .entry k() .maxntid 2 { call f; }"};
  for (int first = 0; first < 2; first++) {
    PtxModule *module = link_two(texts[first], texts[!first]);
    assert_true(module->variables.count == 4 && module->kernels.count == 1 && module->kernels.at->max_threads == 2);
    assert_int_equal(*variable(module, "w")->initial, 2);
    assert_int_equal(*variable(module, "own")->initial, 2);
    const PtxVariable *common = variable(module, "c");
    assert_true(common->size == 8 && common->alignment == 4 && *common->initial == 7);
    ir_module_destroy(lower(module, 0));
    ptx_destroy(module);
  }
}

static void pointers_and_shared_variables_are_one(void **state) {
  (void)state;
  PtxModule *module =
      link_two(HEADER ".extern .entry child(); .extern .func f(); .extern .shared .b8 s[]; .extern .global .u64 there;"
                      ".global .u64 here[2] = {child, there}; .entry k() { st.shared.u8 [s], 0; call f; }",
               HEADER ".entry other() {} .visible .entry child() {} .visible .global .u64 there = child;"
                      ".visible .shared .u32 s[4]; .visible .func f() { st.shared.u32 s[1], 0; }");
  const PtxVariable *here = variable(module, "here"), *there = variable(module, "there");
  uint64_t pointer;
  memcpy(&pointer, here->initial, sizeof pointer);
  assert_memory_equal(there->initial, &pointer, sizeof pointer);
  assert_string_equal(ptx_kernel_at(module, pointer)->name, "child");
  assert_true(!ptx_kernel_at(module, 0) && !ptx_kernel_at(module, pointer + 1));
  assert_ptr_equal(&module->variables.at[here->relocations.at->variable], there);
  IrModule *lowered = lower(module, 0);
  assert_true(lowered->shared.count == 1 && lowered->shared.at[0]->size == 16);
  ir_module_destroy(lowered);
  ptx_destroy(module);
}

static void what_is_missing_fails_only_the_kernels_that_reach_it(void **state) {
  (void)state;
  PtxModule *module =
      link_two(HEADER ".extern .func f(); .extern .global .u64 p; .entry a() { call f; } .entry b() { st.u64 [p], 0; }"
                      ".entry c() {} .file 1 \"first.cu\"",
               HEADER ".extern .func _ZN1n4goneEi(); .extern .global .u8 lost; .visible .global .u64 p = lost;\n\n"
                      ".visible .func f() { .loc 1 9 1 call _ZN1n4goneEi; } .file 1 \"second.cu\"");
  expect_refusal(module, 0, ERROR_MALFORMED, "b.ptx:4: 'n::gone(int)' is not defined");
  expect_refusal(module, 0, ERROR_MALFORMED, "second.cu:9");
  expect_refusal(module, 1, ERROR_MALFORMED, "a.ptx:2: 'lost' is not defined");
  ir_module_destroy(lower(module, 2));
  ptx_destroy(module);
}

static void conflicts_fail_the_link(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {HEADER "\n.visible .func _Z1fi() {}", HEADER ".visible .func _Z1fi() {}",
       "b.ptx:2: 'f(int)' is already defined at a.ptx:3"},
      {HEADER ".visible .global .u8 v;", HEADER ".visible .global .u8 v;", "'v' is already defined"},
      {HEADER ".visible .const .u8 v;", HEADER ".extern .global .u8 v;", "another state space"},
      {HEADER ".visible .entry v() {}", HEADER ".extern .func v();", "both as a kernel and as a function"},
      {HEADER, ".version 3.1 .target sm_20 .address_size 32", "b.ptx has 32-bit addresses"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    Error error = {0};
    assert_null(try_link(cases[i][0], cases[i][1], &error));
    assert_error(&error, ERROR_MALFORMED, cases[i][2]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_strongest_definition_prevails),
                                     cmocka_unit_test(pointers_and_shared_variables_are_one),
                                     cmocka_unit_test(what_is_missing_fails_only_the_kernels_that_reach_it),
                                     cmocka_unit_test(conflicts_fail_the_link)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
