// For the targets whose input must be a file.
#pragma once
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <unistd.h>

#include "fuzz.h"

static char scratch[PATH_MAX / 2];

static int remove_from_scratch(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static void remove_scratch(void) { nftw(scratch, remove_from_scratch, 2, FTW_DEPTH | FTW_PHYS); }

// A private folder that lasts as long as the process.
static const char *scratch_folder(void) {
  if (*scratch) return scratch;
  snprintf(scratch, sizeof scratch, "%s/heddle-fuzz-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
  FUZZ_REQUIRE(mkdtemp(scratch) && atexit(remove_scratch) == 0);
  return scratch;
}

typedef struct Path {
  char text[PATH_MAX];
} Path;

static Path scratch_file(const char *name, const void *data, size_t size) {
  Path path;
  snprintf(path.text, sizeof path.text, "%s/%s", scratch_folder(), name);
  unlink(path.text); // Some file systems hurry to the disk a file that has been cut short and written again.
  int file = open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  FUZZ_REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size && close(file) == 0);
  return path;
}
