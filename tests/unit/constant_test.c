// PTX's constant expressions. They are C's in 64 bits, so the host's compiler gives most of the values.
#include "both_engines.h"

#include "base/bits.h"

typedef struct Case {
  const char *text;
  int64_t value;
} Case;

#pragma GCC diagnostic ignored "-Wparentheses"
#define AS_IN_C(...) {#__VA_ARGS__, __VA_ARGS__}

// clang-format off
static const Case cases[] = {
    AS_IN_C(2 + 3 * 4 - 20 / 6), AS_IN_C(-7 / 2), AS_IN_C(17 % 5 + +1), AS_IN_C(1 << 4 + 1), AS_IN_C(-64 >> 3),
    AS_IN_C(12 & 10 | 1 ^ 3), AS_IN_C(6 & 3 == 3), AS_IN_C(!0 + !5), AS_IN_C(1 || 1 && 0), AS_IN_C(0 || 2 && 0),
    AS_IN_C(0 ? 1 : 2 ? 3 : 4), AS_IN_C(017 + 0x1F),
    AS_IN_C((-1 < 0) + 2 * (3 > 3) + 4 * (3 <= 3) + 8 * (2 >= 3) + 16 * (1 != 2) + 32 * (4 == 4) + 64 * (4 > 3)),
    AS_IN_C((1.5 + 2.25 == 3.75) + 2 * (1.5 - 2.0 < 0.0) + 4 * (1.5 * 4.0 >= 6.5) + 8 * (1.0 / 4.0 <= 0.25)),
    // Where the ISA differs from C, or says more:
    {"0b101", 5}, {"WARP_SZ * 2", 64}, {"-1 < 0U", 0}, {"(.u64)-1 >> 60", 15}, {"(.s64)0xffffffffffffffff >> 60", -1},
    {"~0 >> 63", 1}, {"-1 % 10", UINT64_MAX % 10}, {"-2 / 2U", INT64_MAX}, {"1 << 40", INT64_C(1) << 40},
};
// clang-format on

static uint32_t digest(uint64_t value) { return (uint32_t)value + 31 * (uint32_t)(value >> 32); }

// Each thread takes one case.
static void expressions_have_their_values(void **state) {
  (void)state;
  Text text;
  begin_module(&text);
  begin_kernel(&text);
  uint32_t expected[THREADS] = {0};
  fputs("mov.b64 a, 0;\n", text.out);
  for (unsigned i = 0; i < COUNT_OF(cases); i++) {
    fprintf(text.out, "setp.eq.u32 p, t, %u; @p mov.b64 a, %s;\n", i, cases[i].text);
    expected[i] = digest((uint64_t)cases[i].value);
  }
  fputs("mov.b64 {x, y}, a; mad.lo.u32 x, y, 31, x;\n", text.out);
  IrModule *module = finish_kernel(&text);
  expect_results(interpreted(module), expected);
  ir_module_destroy(module);
}

static void what_has_no_value_is_refused(void **state) {
  (void)state;
  static const char *const refusals[][2] = {
      {"1 / 0", "division by zero"},      {"1 % (2 - 2)", "division by zero"},
      {"1.5 & 1", "takes only integers"}, {"~1.5", "only an integer"},
      {"1.5 ? 1 : 2", "only an integer"}, {"0x10000000000000000", "at most 64 bits"},
      {"08", "at most 64 bits"},          {"1 + *", "a value"},
  };
  for (unsigned i = 0; i < COUNT_OF(refusals); i++) {
    char text[200];
    Error error;
    int size = snprintf(text, sizeof text, HEADER ".global .u64 v = %s;", refusals[i][0]);
    assert_null(ptx_parse(text, size, "test.ptx", &error));
    assert_error(&error, ERROR_MALFORMED, refusals[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(expressions_have_their_values),
      cmocka_unit_test(what_has_no_value_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
