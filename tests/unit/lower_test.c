// The shape of lowered kernels, and the refusals. tests/programs/instructions checks what they compute.
#include "front_end.h"
#include "ir/verify.h"

#define KERNEL(body) HEADER ".entry k() { .reg .b32 %r<4>; .reg .b64 %rd; .reg .pred p;\n" body "}"

static void verify(void *module) { ir_verify(module, "lowering"); }

static IrModule *try_lower(const char *text, Error *error) {
  PtxModule *module = parse(text);
  IrModule *lowered = ptx_lower(module, module->kernels.at, error);
  ptx_destroy(module);
  return lowered;
}

static IrModule *lower(const char *text) {
  Error error;
  IrModule *lowered = try_lower(text, &error);
  if (!lowered || !attempt(&error, verify, lowered)) complain("%s", error.message);
  return lowered;
}

static void expect_error(const char *text, ErrorKind kind, const char *part) {
  Error error = {0};
  assert_null(try_lower(text, &error));
  assert_error(&error, kind, part);
}

static void blocks_shadow_names(void **state) {
  (void)state;
  IrModule *module = lower(KERNEL("mov.b32 %r1, 1; { .reg .f64 %r1; L: mov.f64 %r1, 1.0; @p bra L; } { L: brx.idx %r1, "
                                  "T; T: .branchtargets L, M; } M:"));
  assert_int_equal(ir_kernel(module)->variables.count, 3);
  ir_module_destroy(module);
}

static void takes_only_what_the_kernel_reaches(void **state) {
  (void)state;
  IrModule *module = lower(
      HEADER ".shared .b8 used[4], unused[8]; .func bad() { frobnicate; } .func other(.reg .b64 a) { frobnicate; }"
             ".func (.reg .f32 r) f(.param .b32 a) { ld.param.f32 r, [a]; } .global .u64 table[] = {f, other};"
             ".entry k() { .reg .b32 a; .reg .b64 t; P: .callprototype (.reg .b32 _) _ (.param .b32 _);"
             "ld.global.u64 t, table[0]; call (a), t, (1), P; st.u32.shared [used], a; }");
  assert_int_equal(module->functions.count, 3);
  assert_string_equal(module->functions.at[2]->name, "f");
  assert_int_equal(module->shared.count, 1);
  ir_module_destroy(module);
}

static void keeps_the_inline_chain(void **state) {
  (void)state;
  IrModule *module =
      lower(KERNEL(".loc 1 9 1 .loc 1 5 2, function_name N, inlined_at 1 9 1\n"
                   ".loc 1 3 4, function_name N+2, inlined_at 1 5 2\n ret;") ".file 1 \"a.cu\" .section .debug_str { "
                                                                             "N: .b8 102,0,103,0 }");
  const IrPlace *place = ir_kernel(module)->blocks.at[0]->first->place;
  assert_true(place->ptx_line == 5 && place->line == 3 && place->column == 4);
  assert_string_equal(place->file, "a.cu");
  assert_string_equal(place->function, "g");
  assert_string_equal(place->inlined_at->function, "f");
  assert_int_equal(place->inlined_at->inlined_at->line, 9);
  ir_module_destroy(module);
}

static void names_what_it_cannot_do(void **state) {
  (void)state;
  expect_error(KERNEL(".loc 1 7 1 add.odd.s32 %r0, %r1, 1;") ".file 1 \"a.cu\"", ERROR_UNSUPPORTED,
               "test.ptx:3: Heddle does not support 'add.odd.s32' (in kernel k, at a.cu:7)");
  expect_error(KERNEL("wgmma.fence.sync.aligned;"), ERROR_UNSUPPORTED, "'wgmma.fence.sync.aligned'");
  expect_error(KERNEL("call _Z3farv;") ".extern .func _Z3farv();", ERROR_MALFORMED, "'far()' is not defined");
  expect_error(KERNEL("call cudaGraphLaunch;") ".extern .func cudaGraphLaunch();", ERROR_UNSUPPORTED,
               "'cudaGraphLaunch'");
  expect_error(KERNEL("mov.u64 %rd, old;") ".global .texref old;", ERROR_UNSUPPORTED, "'old'");
  expect_error(HEADER ".entry k() .reqnctapercluster 1, 2 {}", ERROR_UNSUPPORTED, "'.reqnctapercluster'");
  expect_error(".version 1.4 .target sm_10, map_f64_to_f32 .entry k { .reg .f64 d; add.f64 d, d, d; }",
               ERROR_UNSUPPORTED, "map_f64_to_f32");
  expect_error(KERNEL("st.global.u32 [%r0], 0;"), ERROR_MALFORMED, "64-bit register");
  expect_error(KERNEL("mov.u32 %r4, 0;"), ERROR_MALFORMED, "'%r4' is not declared");
  expect_error(KERNEL("add.s32 %r0, %rd, 0;"), ERROR_MALFORMED, "where a .s32 is needed");
  expect_error(KERNEL("add.s32 %r0, %r1;"), ERROR_MALFORMED, "more operands");
  expect_error(KERNEL("not.b32 %r0, %r1, %r2;"), ERROR_MALFORMED, "too many operands");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(blocks_shadow_names), cmocka_unit_test(takes_only_what_the_kernel_reaches),
      cmocka_unit_test(keeps_the_inline_chain), cmocka_unit_test(names_what_it_cannot_do)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
