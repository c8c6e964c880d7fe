// DWARF written by hand from the standard, and what checking makes of a depot with and without it.
#include <stdio.h>

#include "front_end.h"
#include "ir/optimise.h"

#define KERNEL(body)                                                                                                   \
  HEADER ".entry k() { .local .align 8 .b8 __local_depot0[64]; .shared .b32 _ZZ1kvE4tile[4];"                          \
         ".reg .b64 %SP, %SPL, %rd<4>; .reg .b32 %r<4>;"                                                               \
         "mov.u64 %SPL, __local_depot0; cvta.local.u64 %SP, %SPL;\n" body "}\n"

// Each entry's comment is its offset.
#define DWARF                                                                                                          \
  ".section .debug_abbrev {"                                                                                           \
  " .b8 1,17,1,37,14,0,0"                             /* unit: producer */                                             \
  " .b8 2,36,0,3,8,62,11,11,11,0,0"                   /* base type: name, encoding, size */                            \
  " .b8 3,1,1,73,19,0,0"                              /* array: type */                                                \
  " .b8 4,33,0,55,11,0,0"                             /* dimension: count */                                           \
  " .b8 5,19,1,3,8,11,11,0,0"                         /* structure: name, size */                                      \
  " .b8 6,13,0,3,8,73,19,11,11,13,11,12,11,56,10,0,0" /* bit field */                                                  \
  " .b8 7,13,0,3,8,73,19,56,10,0,0"                   /* field: name, type, location */                                \
  " .b8 8,15,0,73,19,0,0"                             /* pointer: type */                                              \
  " .b8 9,46,1,3,8,17,1,18,1,0,0"                     /* subprogram: name, labels */                                   \
  " .b8 10,52,0,3,8,73,19,51,11,2,10,0,0"             /* variable: name, type, address class, expression */            \
  " .b8 11,52,0,49,19,2,6,0,0"                        /* variable: origin, location list */                            \
  " .b8 12,29,1,49,19,17,1,18,1,89,11,0,0"            /* inlined subroutine: origin, labels, line */                   \
  " .b8 13,46,1,3,8,0,0"                              /* abstract subprogram: name */                                  \
  " .b8 14,52,0,3,8,73,19,0,0,0 }"                    /* abstract variable: name, type */                              \
  ".section .debug_str { .b8 0 $producer: .b8 99,99,0 }"                                                               \
  ".section .debug_loc { .b8 0 .b64 $a, $b .b16 5 .b8 144,177,228,149,1 .b64 $b, $c .b16 3 .b8 16,7,159 .b64 0, 0 }"   \
  ".section .debug_info { .b32 $end-$start $start: .b16 2 .b32 .debug_abbrev .b8 8"                                    \
  " .b8 1 .b32 $producer"                                                                 /* 11 */                     \
  " .b8 2,105,110,116,0,5,4"                                                              /* 16: int */                \
  " .b8 3 .b32 16 .b8 4,2,4,3,0"                                                          /* 23: int[2][3] */          \
  " .b8 5,83,0,16 .b8 6,102,0 .b32 16 .b8 4,5,24,2,35,4 .b8 7,110,0 .b32 61 .b8 2,35,8,0" /* 33: S */                  \
  " .b8 8 .b32 33"                                                                        /* 61: S * */                \
  " .b8 13,103,0 .b8 14,105,0 .b32 16 .b8 0"                                              /* 66: g, and 69: its i */   \
  " .b8 9,107,0 .b64 $a, $c"                                                                                           \
  " .b8 10,97,0 .b32 23 .b8 6,9,3 .b64 __local_depot0"                                                                 \
  " .b8 10,115,0 .b32 33 .b8 6,11,3 .b64 __local_depot0 .b8 35,32"                                                     \
  " .b8 10,116,0 .b32 16 .b8 8,9,3 .b64 _ZZ1kvE4tile"                                                                  \
  " .b8 12 .b32 66 .b64 $a, $b .b8 9 .b8 11 .b32 69, .debug_loc+1 .b8 0,0,0 $end: }"

static void reads_scopes_variables_and_types(void **state) {
  (void)state;
  Error error;
  PtxModule *module = parse(KERNEL("") DWARF);
  const DebugInfo *info = ptx_debug_info(module->kernels.at->definition, &error);
  if (!info) complain("%s", error.message);
  const DebugScope *kernel = debug_function(info, "k"), *inlined = kernel->children.at[0];
  assert_null(debug_function(info, "g"));
  assert_string_equal(kernel->producer, "cc");
  assert_string_equal(kernel->ranges.at->end, "$c");
  assert_string_equal(inlined->name, "g");
  assert_int_equal(inlined->call.line, 9);

  const DebugVariable *a = kernel->variables.at[0], *s = kernel->variables.at[1], *i = inlined->variables.at[0];
  assert_int_equal(a->type->size, 24);
  assert_int_equal(a->type->target->count, 3);
  assert_string_equal(debug_element_type(a->type)->name, "int");
  assert_int_equal(s->space, DEBUG_SPACE_LOCAL);
  assert_int_equal(s->locations.at->offset, 32);
  assert_int_equal(s->type->members.at[0].bit_offset, 35);
  assert_ptr_equal(s->type->members.at[1].type->target, s->type);
  assert_string_equal(debug_type_name(&module->arena, s->type->members.at[1].type), "S *");
  assert_int_equal(debug_variables_at(info, "__local_depot0").count, 2);

  assert_string_equal(i->name, "i");
  assert_string_equal(i->locations.at[0].base, "%r1");
  assert_string_equal(i->locations.at[1].range.start, "$b");
  assert_int_equal(i->locations.at[1].kind, DEBUG_CONSTANT);
  assert_int_equal(i->locations.at[1].offset, 7);
  ptx_destroy(module);
}

static IrModule *lower(const PtxModule *module) {
  Error error;
  IrModule *lowered = ptx_lower_for_checking(module, module->kernels.at, &error);
  if (!lowered || !ir_optimise(lowered, (IrOptions){.verify = true, .for_checking = true}, &error))
    complain("%s", error.message);
  return lowered;
}

// Expects the local objects that stay in memory, then the shared ones, each as "name:size".
static void expect_objects(const char *text, const char *expected) {
  PtxModule *module = parse(text);
  IrModule *lowered = lower(module);
  ptx_destroy(module);
  char found[256] = "";
  for (int shared = 0; shared < 2; shared++)
    VEC_EACH (object, shared ? &lowered->shared : &ir_kernel(lowered)->objects)
      sprintf(found + strlen(found), "%s%s:%u", *found ? " " : "", object->variable ? object->variable : "",
              object->size);
  assert_string_equal(found, expected);
  ir_module_destroy(lowered);
}

#define ESCAPES(offset) "add.u64 %rd1, %SP, " #offset "; st.global.u64 [0], %rd1;"

static void splits_depots_only_where_that_is_safe(void **state) {
  (void)state;
  expect_objects(KERNEL(ESCAPES(0) ESCAPES(32) ESCAPES(56)) DWARF, "a:24 s:16 :8");
  expect_objects(KERNEL(ESCAPES(0) "st.u32 [%SP+36], 1; st.u32 [%SP+24], 1;") DWARF, "a:24");
  expect_objects(KERNEL(ESCAPES(0) ESCAPES(32)), ":32 :32");
  expect_objects(KERNEL(ESCAPES(0) "st.v2.u32 [%SP+20], {1, 2};") DWARF, ":32");
  expect_objects(KERNEL(ESCAPES(0) ESCAPES(8)) DWARF, ":64");
  expect_objects(KERNEL(ESCAPES(0) ESCAPES(64)) DWARF, ":64");
  expect_objects(KERNEL(ESCAPES(32) "st.global.u64 [0], %SP;") DWARF, ":64");
  expect_objects(KERNEL("st.u32 [%SP+34], 1;") DWARF, "s:16");
  expect_objects(KERNEL("st.shared.u32 [_ZZ1kvE4tile], 1;") DWARF, "t:16");
  expect_objects(KERNEL("st.shared.u32 [_ZZ1kvE4tile], 1;"), "tile:16");
}

static void survives_any_one_wrong_number(void **state) {
  (void)state;
  static const char text[] = KERNEL(ESCAPES(0) ESCAPES(32)) DWARF;
  static const char *const wrong[] = {"0", "1", "23", "61", "69", "128", "255", "-1"};
  unsigned refused = 0, read = 0;
  for (const char *at = strstr(text, ".section"); *at; at++) {
    size_t digits = strspn(at, "0123456789");
    for (size_t i = 0; digits && strchr(" ,+", at[-1]) && i < sizeof wrong / sizeof *wrong; i++) {
      char changed[sizeof text + 8];
      sprintf(changed, "%.*s%s%s", (int)(at - text), text, wrong[i], at + digits);
      Error error;
      PtxModule *module = parse(changed);
      if (ptx_debug_info(module->kernels.at->definition, &error)) read++;
      else refused += error.kind == ERROR_MALFORMED;
      ir_module_destroy(lower(module));
      ptx_destroy(module);
    }
  }
  assert_true(refused > 100 && read > 100);
}

// A unit whose one abbreviation, 2, is given, and then `count` copies of some bytes in it.
static void expect_refusal(const char *abbreviation, const char *entry, unsigned count, const char *rest,
                           const char *why) {
  char *text;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  fputs(KERNEL(""), out);
  fprintf(out, ".section .debug_abbrev { .b8 1,17,1,0,0, 2,%s,0,0, 0 }", abbreviation);
  fputs(".section .debug_info { .b32 $end-$start $start: .b16 2 .b32 0 .b8 8, 1", out);
  for (unsigned i = 0; i < count; i++) fprintf(out, " %s", entry);
  fputs(" $end: } .section .debug_ranges {", out);
  for (unsigned i = 0; i < count; i++) fprintf(out, " %s", rest);
  fputs(" .b64 0, 0 }", out);
  assert_int_equal(fclose(out), 0);
  PtxModule *module = parse(text);
  Error error;
  assert_null(ptx_debug_info(module->kernels.at->definition, &error));
  assert_error(&error, ERROR_MALFORMED, why);
  IrModule *lowered = ptx_lower_for_debugging(module, module->kernels.at, &error);
  assert_non_null(lowered);
  ir_module_destroy(lowered);
  ptx_destroy(module);
  free(text);
}

static void what_passes_a_limit_is_left_out(void **state) {
  (void)state;
  expect_refusal("11,1", ".b8 2", 100000, "", "nested too deeply");
  expect_refusal("11,0,85,6", ".b8 2 .b32 0", 20000, ".b64 $a, $b", "far more than its size"); // All share one list.
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_scopes_variables_and_types),
      cmocka_unit_test(splits_depots_only_where_that_is_safe),
      cmocka_unit_test(survives_any_one_wrong_number),
      cmocka_unit_test(what_passes_a_limit_is_left_out),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
