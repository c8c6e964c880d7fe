// Fat binaries, built here field by field.
#include <lz4.h>
#include <zstd.h>

#include "front_end.h"
#include "ptx/fatbin.h"

enum { PTX = 1, CUBIN = 2, LZ4 = 0x2000, ZSTD = 0x8000, ROOM = 64 };
static char image[1024];
static size_t size;

static void put(size_t offset, uint64_t value, size_t bytes) { memcpy(image + offset, &value, bytes); }

static int start(void **state) {
  (void)state;
  memset(image, 0, sizeof image);
  put(0, 0x00100001ba55ed50, 8);
  size = 16;
  return 0;
}

static void add(unsigned kind, unsigned architecture, unsigned flags, const char *text) {
  char *payload = image + size + 64;
  size_t length = strlen(text) + 1;
  if (flags == ZSTD) put(size + 16, ZSTD_compress(payload, ROOM, text, length, 1), 4);
  else if (flags == LZ4) put(size + 16, (uint64_t)LZ4_compress_default(text, payload, (int)length, ROOM), 4);
  else memcpy(payload, text, length);
  put(size, kind, 2);
  put(size + 4, 64, 4);
  put(size + 8, ROOM, 8);
  put(size + 28, architecture, 4);
  put(size + 40, flags, 8);
  put(size + 56, length, 8);
  size += 64 + ROOM;
  put(8, size - 16, 8);
}

static void expect_text(unsigned capability, const char *expected) {
  Arena arena = {0};
  FatbinEntry best;
  assert_true(fatbin_choose_ptx(image, capability, &best, &(Error){0}));
  assert_string_equal(fatbin_unpack(&arena, &best), expected);
  arena_release(&arena);
}

static void extract(void *arena) {
  Error error;
  FatbinEntry best;
  if (!fatbin_choose_ptx(image, 80, &best, &error)) fail(error.kind, "%s", error.message);
  fatbin_unpack(arena, &best);
}

static void expect_error(ErrorKind kind, const char *part) {
  Arena arena = {0};
  Error error = {0};
  assert_false(attempt(&error, extract, &arena));
  assert_error(&error, kind, part);
  arena_release(&arena);
}

static void picks_and_decompresses(void **state) {
  (void)state;
  add(PTX, 90, ZSTD, "newest");
  add(CUBIN, 80, 0, "machine code");
  add(PTX, 70, 0, "oldest");
  add(PTX, 75, LZ4, "middle");
  assert_int_equal(fatbin_size(image, SIZE_MAX), size);
  expect_text(90, "newest");
  expect_text(80, "middle");
  expect_text(60, "oldest");
}

static void names_the_flag_that_adds_ptx(void **state) {
  (void)state;
  add(CUBIN, 86, 0, "machine code");
  expect_error(ERROR_NOT_FOUND, "code=compute_86");
}

static void refuses_damage(void **state) {
  (void)state;
  add(PTX, 80, ZSTD, "text");
  for (size_t cut = 0; cut < size; cut++) assert_int_equal(fatbin_size(image, cut), 0);
  image[16 + 64] ^= 1;
  expect_error(ERROR_MALFORMED, "does not decompress");
  put(16 + 8, UINT64_MAX, 8);
  expect_error(ERROR_MALFORMED, "does not fit");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test_setup(picks_and_decompresses, start),
                                     cmocka_unit_test_setup(names_the_flag_that_adds_ptx, start),
                                     cmocka_unit_test_setup(refuses_damage, start)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
