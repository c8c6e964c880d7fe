// Pieces of a transfer that lie beyond its first 4 GB. Only those are run, so few pages are touched.
#include "device/transfer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/mman.h>

#include <cmocka.h>

static const size_t FOUR_GB = (size_t)1 << 32, ROOM = (size_t)5 << 30;

static char *reserve(void) {
  char *bytes = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  assert_ptr_not_equal(bytes, MAP_FAILED);
  return bytes;
}

static void run_last_unit(Transfer transfer) { transfer_run(&transfer, transfer_units(&transfer) - 1, 1); }

static void one_long_row(void **state) {
  (void)state;
  char *to = reserve(), *from = reserve();
  from[FOUR_GB + 2] = 5, from[FOUR_GB + 3] = 6;
  run_last_unit((Transfer){.to = {to}, .from = {from}, .width = FOUR_GB + 3, .height = 1, .depth = 1});
  assert_memory_equal(to + FOUR_GB, "\0\0\5\0", 4);
  run_last_unit((Transfer){.to = {to}, .width = FOUR_GB + 8, .height = 1, .depth = 1, .value = 0x04030201});
  assert_memory_equal(to + FOUR_GB, "\1\2\3\4\1\2\3\4\0", 9);
  assert_memory_equal(to, "\0\0\0\0", 4);
  munmap(to, ROOM), munmap(from, ROOM);
}

static void more_rows_than_32_bits_count(void **state) {
  (void)state;
  enum { HEIGHT = 1 << 16, SLICE = HEIGHT + 1 };
  char *to = reserve();
  run_last_unit((Transfer){.to = {to, 1, SLICE}, .width = 1, .height = HEIGHT, .depth = HEIGHT + 1, .value = ~0U});
  const char *last = to + (size_t)HEIGHT * SLICE;
  assert_memory_equal(last - 1, "\0\xff", 2);
  assert_memory_equal(last + HEIGHT - 1, "\xff\0", 2);
  munmap(to, ROOM);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(one_long_row), cmocka_unit_test(more_rows_than_32_bits_count)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
