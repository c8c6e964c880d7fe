// The cache's folder when it is damaged, and when many processes use it at once. test_cache.py has whole programs.
#include "device/cache.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PROCESSES = 16, KEYS = 24, ROUNDS = 150, LARGEST = 20000, LIMIT = 100 << 10 };

static Cache cache;
static const char entry[] = "00000000000000000000000000000001";

static Digest key_of(unsigned number) { return (Digest){0, number}; }
static size_t size_of(unsigned number) { return 40 + (number - 1) * 7919 % (LARGEST - 40); }

static const char *contents_of(unsigned number) {
  static char bytes[LARGEST];
  for (size_t i = 0; i < size_of(number); i++) bytes[i] = (char)(i * number + (i >> 8));
  return bytes;
}

static void store(unsigned number) { cache_write(&cache, key_of(number), contents_of(number), size_of(number)); }

typedef enum Found { ABSENT, RIGHT, WRONG } Found;

static Found find(unsigned number) {
  size_t size;
  char *bytes = cache_read(&cache, key_of(number), &size);
  if (!bytes) return ABSENT;
  bool is_right = size == size_of(number) && !memcmp(bytes, contents_of(number), size);
  free(bytes);
  return is_right ? RIGHT : WRONG;
}

static CacheUsage usage(void) {
  CacheUsage found;
  Error error;
  assert_true(cache_measure(&cache, &found, &error));
  return found;
}

static int enter_new_cache(void **state) {
  (void)state;
  cache = (Cache){.enabled = true, .limit_bytes = LIMIT};
  snprintf(cache.folder, sizeof cache.folder, "%s/heddle-cache-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
  return !mkdtemp(cache.folder) || chdir(cache.folder);
}

// This fails if clearing leaves anything behind.
static int remove_cache(void **state) {
  (void)state;
  CacheUsage ignored;
  Error error;
  return !cache_clear(&cache, &ignored, &error) || chdir("/") || rmdir(cache.folder);
}

static void every_flipped_bit_and_every_length_is_absent(void **state) {
  (void)state;
  store(1);
  int file = open(entry, O_RDWR);
  if (file < 0) abort();
  off_t size = lseek(file, 0, SEEK_END);
  for (off_t bit = 0; bit < size * 8; bit++) {
    for (int flips = 1; flips <= 2; flips++) {
      uint8_t byte;
      assert_int_equal(pread(file, &byte, 1, bit / 8), 1);
      byte ^= 1 << bit % 8;
      assert_int_equal(pwrite(file, &byte, 1, bit / 8), 1);
      assert_int_equal(find(1), flips == 1 ? ABSENT : RIGHT);
    }
  }
  for (off_t length = size + 40; length >= 0; length--) {
    assert_int_equal(ftruncate(file, length), 0);
    assert_int_equal(find(1), length == size ? RIGHT : ABSENT);
  }
  assert_int_equal(ftruncate(file, (off_t)1 << 33), 0);
  assert_int_equal(find(1), ABSENT);
  close(file);
}

static void assert_absent_and_replaced(void) {
  assert_int_equal(find(1), ABSENT);
  store(1);
  assert_int_equal(find(1), RIGHT);
  assert_int_equal(rename(entry, "mine"), 0);
}

static void what_is_no_file_is_absent_and_is_replaced(void **state) {
  (void)state;
  assert_int_equal(mkfifo(entry, S_IRWXU), 0);
  assert_absent_and_replaced();
  assert_int_equal(mkdir(entry, S_IRWXU), 0);
  assert_absent_and_replaced();
  const char *const targets[] = {"mine", "absent", entry, "."};
  for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
    assert_int_equal(symlink(targets[i], entry), 0);
    assert_absent_and_replaced();
  }
  assert_int_equal(unlink("mine"), 0);
}

static void a_folder_that_holds_something_is_left_alone(void **state) {
  (void)state;
  char inner[64];
  snprintf(inner, sizeof inner, "%s/mine", entry);
  assert_false(mkdir(entry, S_IRWXU) || mkdir(inner, S_IRWXU));
  store(1);
  assert_int_equal(find(1), ABSENT);
  assert_int_equal(usage().bytes, 0);
  assert_false(rmdir(inner) || rmdir(entry));
}

static void an_entry_from_the_future_goes_first(void **state) {
  (void)state;
  store(1);
  struct timespec next_year = {time(NULL) + 365L * 24 * 3600, 0};
  assert_int_equal(utimensat(AT_FDCWD, entry, (struct timespec[]){next_year, next_year}, 0), 0);
  for (unsigned number = 2; number <= KEYS; number++) store(number);
  assert_int_equal(find(1), ABSENT);
}

static void assert_succeeds(pid_t child) {
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

static void a_limit_on_files_raises_no_signal(void **state) {
  (void)state;
  const rlim_t limits[] = {0, 1, size_of(1)};
  for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
    pid_t child = fork();
    if (!child) {
      signal(SIGXFSZ, SIG_DFL);
      setrlimit(RLIMIT_FSIZE, &(struct rlimit){limits[i], limits[i]});
      store(1);
      _exit(cache_has_room(&cache, size_of(1)));
    }
    assert_succeeds(child);
  }
  assert_int_equal(usage().bytes, 0);
  assert_true(cache_has_room(&cache, size_of(1)));
}

static bool use_at_random(unsigned seed) {
  for (int round = 0; round < ROUNDS; round++) {
    unsigned number = 1 + rand_r(&seed) % KEYS;
    CacheUsage ignored;
    Error error;
    Found found = find(number);
    if (found == WRONG) return false;
    if (found == ABSENT) store(number);
    if (rand_r(&seed) % ROUNDS == 0 && !cache_clear(&cache, &ignored, &error)) return false;
  }
  return true;
}

static void processes_share_it_while_it_evicts(void **state) {
  (void)state;
  pid_t children[PROCESSES];
  for (unsigned i = 0; i < PROCESSES; i++)
    if (!(children[i] = fork())) _exit(!use_at_random(i));
  for (unsigned i = 0; i < PROCESSES; i++) assert_succeeds(children[i]);
  assert_in_range(usage().bytes, 0, LIMIT);
  for (unsigned number = 1; number <= KEYS; number++) assert_int_not_equal(find(number), WRONG);
}

int main(void) {
#define IN_NEW_CACHE(test) cmocka_unit_test_setup_teardown(test, enter_new_cache, remove_cache)
  const struct CMUnitTest tests[] = {IN_NEW_CACHE(every_flipped_bit_and_every_length_is_absent),
                                     IN_NEW_CACHE(what_is_no_file_is_absent_and_is_replaced),
                                     IN_NEW_CACHE(a_folder_that_holds_something_is_left_alone),
                                     IN_NEW_CACHE(an_entry_from_the_future_goes_first),
                                     IN_NEW_CACHE(a_limit_on_files_raises_no_signal),
                                     IN_NEW_CACHE(processes_share_it_while_it_evicts)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
