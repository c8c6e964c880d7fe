// What the parser finds in a module, and what it says of a bad one.
#include "front_end.h"

static void lays_out_parameters(void **state) {
  (void)state;
  PtxModule *module = parse("\xef\xbb\xbf/* a\r\ncomment */" HEADER
                            ".visible .entry k(.param .u8 a, .param .u64 .ptr .global .align 256 b, // c\r\n"
                            ".param .align 32 .b8 c[3]) .maxntid 8, 4 .minnctapersm 2 .maxnreg 40 { ret; }");
  const PtxKernel *kernel = module->kernels.at;
  assert_int_equal(kernel->parameters.at[1].offset, 8);
  assert_int_equal(kernel->parameters.at[2].offset, 32);
  assert_int_equal(kernel->parameter_bytes, 35);
  assert_int_equal(kernel->max_threads, 32);
  assert_true(kernel->min_blocks == 2 && kernel->max_registers == 40);
  ptx_destroy(module);
}

static void reads_initial_values(void **state) {
  (void)state;
  PtxModule *module =
      parse(HEADER ".extern .global .s16 a[][2]; .global .s16 a[][2] = {{-7 / 2}, {1 + 2 * 010, WARP_SZ >> 1}};"
                   ".const .f32 b[3] = {.5, -0f40000000};"
                   ".global .attribute(.managed) .u8 c[2] = {0, 0xFF00(generic(b)+4)};");
  const PtxVariable *a = module->variables.at, *b = a + 1, *c = a + 2;
  assert_false(a->external);
  assert_int_equal(a->size, 8);
  assert_memory_equal(a->initial, ((int16_t[]){-3, 0, 17, 16}), 8);
  assert_int_equal(b->size, 12);
  assert_memory_equal(b->initial, ((float[]){0.5F, -2}), 8);
  const PtxRelocation *part = c->relocations.at;
  assert_true(c->managed && part->offset == 1 && part->variable == 1 && part->addend == 4);
  assert_true(part->first_byte == 1 && part->size == 1);
  ptx_destroy(module);
}

static void expect_error(const char *text, ErrorKind kind, const char *part) {
  Error error = {0};
  assert_null(ptx_parse(text, strlen(text), "test.ptx", &error));
  assert_error(&error, kind, part);
}

static void points_at_mistakes(void **state) {
  (void)state;
  expect_error(HEADER ".entry k() {\n\tadd.s32 a b;\n}", ERROR_MALFORMED,
               "test.ptx:3: expected ';', but found 'b'\n  add.s32 a b;\n            ^");
  expect_error("", ERROR_MALFORMED, "expected .version");
  expect_error(HEADER "/* open", ERROR_MALFORMED, "never ends");
  expect_error(HEADER ".global .u8 a[1] = {1, 2};", ERROR_MALFORMED, "more values");
  expect_error(HEADER ".global .u8 a = 1 / 0;", ERROR_MALFORMED, "division by zero");
  expect_error(HEADER ".entry k() { L: L: }", ERROR_MALFORMED, "already declared");
  expect_error(".version 3.1 .target sm_20 .address_size 16", ERROR_MALFORMED, "32 or 64 bits");
}

static void limits_nesting(void **state) {
  (void)state;
  static char text[100000] = HEADER ".entry k() { mov.u32 a, ";
  size_t start = strlen(text);
  for (const char *opener = "{([-"; *opener; opener++) {
    memset(text + start, *opener, sizeof text - start - 1);
    expect_error(text, ERROR_MALFORMED, "nested");
  }
}

static void reads_every_directive(void **state) {
  (void)state;
  PtxModule *module = parse(
      "#line 1 \"k.ptx\"\n.version 9.0 .target sm_80, texmode_independent, debug .address_size 64 .target sm_90a\n"
      ".pragma \"nounroll\"; .file 1 \"c:\\include\", 1339013327, 64118\n@@DWARF .section .debug_info, \"\", "
      "@progbits\n"
      ".global .texref t; .global .surfref s; .global .samplerref r = {addr_mode_0 = clamp_to_border}; .tex .u32 o;"
      ".global .attribute(.unified(19, 95)) .f32 u; .common .global .u32 c; .const[2] .b32 banked[4];"
      ".func .attribute(.unified(1, 2)) stop() .noreturn .abi_preserve 8 .abi_preserve_control 4 { trap; }"
      ".visible .func halt() .noreturn; .alias halt, stop; .weak .func (.reg .b32 v) later;"
      ".entry a(.param .texref image) .reqntid 32 .reqnctapercluster 2, 1 .explicitcluster .blocksareclusters {}"
      ".entry b .maxclusterrank 8 .maxnctapersm 4 .pragma \"nounroll\"; { P: .callprototype _ () .noreturn;"
      "T: .calltargets stop; } .section .debug_info { L: .b32 .debug_loc+0x4, M-L .b8 -1 M: }");
  assert_true(module->target == 90 && module->kernels.count == 2 && module->variables.count == 3);
  ptx_destroy(module);
}

static void reads_old_kernels(void **state) {
  (void)state;
  static const struct {
    const char *text;
    unsigned address_bits;
  } cases[] = {
      {".version 1.2 .target sm_10 .entry k { .param .u32 n; .param .u32 p; .reg .u32 a; st.global.u32 [a+4], 0; }",
       32},
      {".version 1.4 .target sm_10, map_f64_to_f32 .entry k(.param .u32 n, .param .u32 p) { .reg .u32 a; .reg .u64 b;"
       "ld.shared.u32 a, [a]; st.global.u32 [b], a; }",
       64},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    PtxModule *module = parse(cases[i].text);
    assert_int_equal(module->address_bits, cases[i].address_bits);
    assert_int_equal(module->kernels.at->parameter_bytes, 8);
    ptx_destroy(module);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(lays_out_parameters),   cmocka_unit_test(reads_initial_values),
                                     cmocka_unit_test(points_at_mistakes),    cmocka_unit_test(limits_nesting),
                                     cmocka_unit_test(reads_every_directive), cmocka_unit_test(reads_old_kernels)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
