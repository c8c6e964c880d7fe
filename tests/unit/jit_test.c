// Ways through the JIT that few programs take.
#include "both_engines.h"

#include <pthread.h>

enum { COMPILER_THREADS = 3, SHARD_STACK_BYTES = 16 << 20 };

typedef struct Shard {
  pthread_t thread;
  void (*work)(void *argument, unsigned number);
  void *argument;
  unsigned number;
} Shard;

static unsigned shard_count;

static void *run_shard(void *argument) {
  const Shard *shard = argument;
  shard->work(shard->argument, shard->number);
  return NULL;
}

static void fan_out(void (*work)(void *argument, unsigned number), void *argument, unsigned count) {
  Shard shards[COMPILER_THREADS];
  pthread_attr_t attributes;
  assert_in_range(shard_count = count, 2, COMPILER_THREADS);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, SHARD_STACK_BYTES);
  for (unsigned i = 0; i < count; i++) {
    shards[i] = (Shard){.work = work, .argument = argument, .number = i};
    assert_int_equal(pthread_create(&shards[i].thread, &attributes, run_shard, &shards[i]), 0);
  }
  for (unsigned i = 0; i < count; i++) pthread_join(shards[i].thread, NULL);
  pthread_attr_destroy(&attributes);
}

// Returns how many threads compiled it, or 0 if it was not shared among them.
static unsigned run_mixing_kernel(unsigned rounds, uint32_t disabled) {
  Text text;
  begin_module(&text);
  begin_kernel(&text);
  fputs("ld.global.u32 z, [own]; add.u32 x, x, z;\n", text.out);
  for (unsigned i = 0; i < rounds; i++)
    fprintf(text.out, "shr.u32 y, x, %u; xor.b32 x, x, y; mad.lo.u32 x, x, x, %u;\n", 1 + i % 30, i + 1);
  uint32_t expected[THREADS];
  for (unsigned thread = 0; thread < THREADS; thread++) {
    uint32_t x = thread;
    for (unsigned i = 0; i < rounds; i++) {
      x ^= x >> (1 + i % 30);
      x = x * x + i + 1;
    }
    expected[thread] = x;
  }
  IrModule *module = finish_kernel(&text);
  JitRequest request = request_for(module);
  request.threads = COMPILER_THREADS;
  request.fan_out = fan_out;
  request.options.disabled = disabled | 1U << IR_OPT_WIDTH | 1U << IR_OPT_LLVM;
  shard_count = 0;
  expect_results(compiled(request), expected);
  ir_module_destroy(module);
  return shard_count;
}

static void only_a_large_kernel_is_shared_among_threads(void **state) {
  (void)state;
  assert_int_equal(run_mixing_kernel(10, 0), 0);
  assert_int_not_equal(run_mixing_kernel(1600, 0), 0);
}

static void regions_call_each_other_across_objects(void **state) {
  (void)state;
  assert_int_not_equal(run_mixing_kernel(1600, 1U << IR_OPT_REGIONS), 0);
}

// A warp operation need not wait if its mask was read in its own block. But the clamped index starts another block,
// after the regions have been cut. The recursion makes the kernel resumable by lanes, where that matters.
static void a_kernel_is_planned_again_if_a_hope_makes_a_warp_operation_wait(void **state) {
  (void)state;
  Text text;
  begin_module(&text);
  fputs(
      ".func down(.reg .b32 n) { .reg .pred p; setp.eq.u32 p, n, 0; @p ret; sub.u32 n, n, 1; call down, (n); ret; }\n",
      text.out);
  begin_kernel(&text);
  fputs("and.b32 y, t, 1; setp.eq.u32 p, y, 0; @p bra EVEN;\n"
        "activemask.b32 z; ld.global.u32 y, [spare]; max.u32 y, y, t; mad.wide.u32 a, y, 4, spare;\n"
        "ld.global.u32 y, [a]; add.u32 x, x, y; shfl.sync.bfly.b32 x, x, 2, 31, z; bra BOTH;\n"
        "EVEN: activemask.b32 z; ld.global.u32 y, [spare]; max.u32 y, y, t; mad.wide.u32 a, y, 4, spare;\n"
        "ld.global.u32 y, [a+4]; add.u32 x, x, y; shfl.sync.bfly.b32 x, x, 4, 31, z;\n"
        "BOTH: call down, (t);\n",
        text.out);
  uint32_t expected[THREADS];
  for (unsigned thread = 0; thread < THREADS; thread++) expected[thread] = thread ^ (thread % 2 ? 2 : 4);
  expect_on_both(&text, expected);
}

// Each loop goes round once more for one thread. The shuffle keeps the kernel a whole warp wide.
static void a_deep_nest_is_compiled_without_optimising(void **state) {
  (void)state;
  enum { DEPTH = 30 };
  Text text;
  begin_module(&text);
  begin_kernel(&text);
  fputs("mov.u32 z, t;\n", text.out);
  for (unsigned i = 0; i < DEPTH; i++) fprintf(text.out, "L%u: mad.lo.u32 x, x, 3, %u;\n", i, i);
  for (unsigned i = DEPTH; i--;)
    fprintf(text.out, "setp.eq.u32 p, z, %u; selp.u32 z, 99, z, p; st.global.u32 [own], x; @p bra L%u;\n", i, i);
  fputs("shfl.sync.bfly.b32 x, x, 1, 31, -1;\n", text.out);
  uint32_t expected[THREADS];
  for (unsigned thread = 0; thread < THREADS; thread++) {
    uint32_t x = thread;
    for (unsigned i = 0; i < DEPTH; i++) x = x * 3 + i;
    for (unsigned i = thread; i < DEPTH; i++) x = x * 3 + i;
    expected[thread ^ 1] = x;
  }
  IrModule *module = finish_kernel(&text);
  JitRequest request = request_for(module);
  for (request.cpu = JIT_CPU_AVX512; request.cpu <= JIT_CPU_BASELINE; request.cpu++)
    if (jit_host_runs(request.cpu)) expect_results(compiled(request), expected);
  request = request_for(module);
  request.output = JIT_LLVM;
  char *listing = compile(request, &(size_t){0});
  assert_null(strstr(listing, " phi "));
  free(listing);
  ir_module_destroy(module);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_a_large_kernel_is_shared_among_threads),
      cmocka_unit_test(regions_call_each_other_across_objects),
      cmocka_unit_test(a_deep_nest_is_compiled_without_optimising),
      cmocka_unit_test(a_kernel_is_planned_again_if_a_hope_makes_a_warp_operation_wait),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
