// Loads, stores and atomics that have code of their own, on each level of processor.
#include "both_engines.h"

#include "base/bits.h"

static void expect_at_every_level(Text *text, const uint32_t expected[THREADS]) {
  IrModule *module = finish_kernel(text);
  expect_results(interpreted(module), expected);
  JitRequest request = request_for(module);
  for (request.cpu = JIT_CPU_AVX512; request.cpu <= JIT_CPU_BASELINE; request.cpu++)
    if (jit_host_runs(request.cpu)) expect_results(compiled(request), expected);
  ir_module_destroy(module);
}

// As a sorting network does, thread t reads and writes element t ^ z for each z. The last warp has idle lanes, and a
// test of the value idles more. The count of rounds comes from memory, so that the loop stays one.
static void butterflies_reach_their_partners(void **state) {
  (void)state;
  enum { ELEMENTS = 64, ROUNDS = 37 };
  static const char *const spaces[][2] = {{"shared", "mov.u64 b, tile;"}, {"global", "mov.u64 b, spare;"}};
  uint32_t memory[ELEMENTS] = {0}, expected[THREADS];
  for (unsigned t = 0; t < THREADS; t++) expected[t] = t;
  for (unsigned z = 0; z < ROUNDS; z++)
    for (unsigned t = 0; t < THREADS; t++) {
      expected[t] = expected[t] * 5 + memory[t ^ z] + z;
      if (expected[t] & 4) memory[t ^ z] = expected[t];
    }
  for (unsigned space = 0; space < COUNT_OF(spaces); space++) {
    const char *name = spaces[space][0];
    Text text;
    begin_module(&text);
    begin_kernel(&text);
    fprintf(text.out,
            ".shared .align 8 .b8 tile[%d]; .reg .b32 rounds; %s mad.wide.u32 a, t, 4, b;\n"
            "st.%s.u32 [a], 0; st.%s.u32 [a+96], 0; ld.global.u32 rounds, [spare+512]; add.u32 rounds, rounds, %d;\n"
            "mov.u32 z, 0; ROUND: bar.sync 0; xor.b32 y, t, z; mad.wide.u32 a, y, 4, b; ld.%s.u32 y, [a];\n"
            "mad.lo.u32 x, x, 5, y; add.u32 x, x, z; and.b32 y, x, 4; setp.ne.u32 p, y, 0; @p st.%s.u32 [a], x;\n"
            "add.u32 z, z, 1; setp.lt.u32 p, z, rounds; @p bra ROUND;\n",
            4 * ELEMENTS, spaces[space][1], name, name, ROUNDS, name, name);
    expect_at_every_level(&text, expected);
  }
}

enum { EXCHANGE, CAS, ADD, AND, OR, XOR, SMIN, SMAX, UMIN, UMAX, INCREMENT, DECREMENT, ATOMIC_COUNT };

static uint32_t after_atomic(unsigned atomic, uint32_t old, uint32_t operand) {
  switch (atomic) {
  case EXCHANGE: return operand;
  case CAS: return old == operand ? 77 : old;
  case ADD: return old + operand;
  case AND: return old & operand;
  case OR: return old | operand;
  case XOR: return old ^ operand;
  case SMIN: return (int32_t)old < (int32_t)operand ? old : operand;
  case SMAX: return (int32_t)old > (int32_t)operand ? old : operand;
  case UMIN: return old < operand ? old : operand;
  case UMAX: return old > operand ? old : operand;
  case INCREMENT: return old >= operand ? 0 : old + 1;
  default: return old == 0 || old > operand ? operand : old - 1;
  }
}

// The ISA leaves an atomic on local memory undefined, but a launch may change engines, so they must agree.
// Each thread has a word to itself. It meets operands that are below it, equal to it and above it, of either sign.
static void each_atomic_works_in_each_space(void **state) {
  (void)state;
  static const char *const atomics[ATOMIC_COUNT] = {"exch.b32", "cas.b32", "add.u32", "and.b32", "or.b32",  "xor.b32",
                                                    "min.s32",  "max.s32", "min.u32", "max.u32", "inc.u32", "dec.u32"};
  static const char *const places[] = {
      "mad.wide.u32 a, t, 4, spare;",
      ".shared .align 4 .b8 tile[256]; cvta.shared.u64 a, tile; mad.wide.u32 a, t, 4, a;",
      ".local .align 4 .b8 word[4]; cvta.local.u64 a, word;",
  };
  uint32_t expected[THREADS];
  for (unsigned t = 0; t < THREADS; t++) {
    uint32_t old = t % 7 - 3, operand = t / 7 - 2;
    expected[t] = t;
    for (unsigned atomic = 0; atomic < ATOMIC_COUNT; atomic++)
      expected[t] = (expected[t] * 33 + old) * 33 + after_atomic(atomic, old, operand);
  }
  for (unsigned place = 0; place < COUNT_OF(places); place++) {
    Text text;
    begin_module(&text);
    begin_kernel(&text);
    fprintf(text.out, ".reg .b32 old; %s rem.u32 old, t, 7; sub.u32 old, old, 3; div.u32 z, t, 7; sub.u32 z, z, 2;\n",
            places[place]);
    for (unsigned atomic = 0; atomic < ATOMIC_COUNT; atomic++)
      fprintf(text.out,
              "st.u32 [a], old; atom.%s y, [a], z%s; mad.lo.u32 x, x, 33, y; ld.u32 y, [a]; mad.lo.u32 x, x, 33, y;\n",
              atomics[atomic], atomic == CAS ? ", 77" : "");
    expect_at_every_level(&text, expected);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(butterflies_reach_their_partners),
      cmocka_unit_test(each_atomic_works_in_each_space),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
