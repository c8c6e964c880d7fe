#include "tools/measure/log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/log.h"
#include "tools/journal.h"

enum { QUIET_NANOSECONDS = 1000000000, REFRESH_NANOSECONDS = 200000000, MOST_NAME_COLUMNS = 30 };
enum { MANY_RECORDS = 200000 };

static char *path;
static regex_t pattern;
static bool has_pattern, is_terminal;
static _Atomic uint64_t progress_due, launches; // The first is 0 until a launch tells of its progress.
static atomic_bool shows_progress;

bool measure_start(Error *error) {
  const char *log = getenv("HEDDLE_MEASURE_LOG"), *kernel = getenv("HEDDLE_KERNEL"), *terminal = getenv("TERM");
  if (!log || !*log)
    return error_set(error, ERROR_MALFORMED,
                     "HEDDLE_MEASURE_LOG is not set; run the program with `heddle profile` or `heddle sim`");
  if (!(path = strdup(log))) return error_set(error, ERROR_NO_MEMORY, "out of memory");
  is_terminal = isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
  has_pattern = kernel && *kernel;
  int failure = has_pattern ? regcomp(&pattern, kernel, REG_EXTENDED | REG_NOSUB) : 0;
  if (!failure) return true;
  char reason[128];
  regerror(failure, &pattern, reason, sizeof reason);
  return error_set(error, ERROR_MALFORMED, "HEDDLE_KERNEL is '%s', which is no regular expression: %s", kernel, reason);
}

bool measure_selects(const char *name) { return !has_pattern || !regexec(&pattern, name, 0, NULL, 0); }

void measure_progress(const Metered *metered, uint64_t blocks_done, uint64_t blocks) {
  if (!is_terminal) return;
  uint64_t now = host_nanoseconds(), due = progress_due;
  if (now < due) return;
  uint64_t next = now + (due ? REFRESH_NANOSECONDS : QUIET_NANOSECONDS);
  if (!atomic_compare_exchange_strong(&progress_due, &due, next) || !due) return;
  shows_progress = true;
  // The cursor goes back to the start, so whatever is written next replaces the line.
  dprintf(STDERR_FILENO, "\r\033[Kheddle: launch %" PRIu64 ", %.*s: %" PRIu64 " of %" PRIu64 " blocks\r", launches + 1,
          (int)min_u64(strcspn(metered->name + 1, "(") + 1, MOST_NAME_COLUMNS), metered->name, blocks_done, blocks);
}

static void clear_progress(void) {
  if (atomic_exchange(&shows_progress, false)) dprintf(STDERR_FILENO, "\r\033[K");
}

void measure_note_loss(void) { journal_note_loss(path); }

static void append(json_t *record, uint64_t nanoseconds) {
  static atomic_flag told = ATOMIC_FLAG_INIT;
  static _Atomic uint64_t count;
  if (++count == MANY_RECORDS)
    log_message("the report has %d launches and copies so far, and each takes kilobytes of memory and of TMPDIR. To "
                "measure fewer, use --kernel",
                MANY_RECORDS);
  bool is_whole = !json_object_set_new(record, "process", json_integer(getpid())) &&
                  !json_object_set_new(record, "duration_ns", json_integer((json_int_t)nanoseconds));
  char *line = is_whole ? json_dumps(record, JSON_COMPACT) : NULL;
  size_t size = line ? strlen(line) + 1 : 0;
  if (line) line[size - 1] = '\n';
  if (!line || !journal_append(path, true, line, size)) {
    if (!atomic_flag_test_and_set(&told))
      log_message("the report will lack some work, since it cannot be added to %s: %s", path,
                  strerror(line ? errno : ENOMEM));
    if (!line) measure_note_loss();
  }
  free(line);
  json_decref(record);
}

json_t *measure_record(const Metered *metered) {
  const uint32_t *grid = metered->launch.grid_size, *block = metered->launch.block_size;
  return json_pack("{ss ss s[iii] s[iii] si si si sI}", "type", "launch", "kernel", metered->name, "grid", grid[0],
                   grid[1], grid[2], "block", block[0], block[1], block[2], "shared_bytes", metered->shared_bytes,
                   "device", metered->device, "stream", metered->stream, "start_ns", (json_int_t)metered->start);
}

uint64_t measure_log_launch(json_t *record, uint64_t nanoseconds, bool has_failed) {
  clear_progress();
  launches++;
  json_object_set_new(record, "failed", json_boolean(has_failed));
  append(record, nanoseconds);
  return nanoseconds;
}

uint64_t measure_log_copy(const MeteredCopy *copy, uint64_t nanoseconds) {
  static const char *const kinds[] = {[COPY_TO_DEVICE] = "to_device",
                                      [COPY_TO_HOST] = "to_host",
                                      [COPY_ON_DEVICE] = "on_device",
                                      [COPY_ON_HOST] = "on_host",
                                      [COPY_FILL] = "fill"};
  append(json_pack("{ss ss sI si si sI}", "type", "copy", "kind", kinds[copy->kind], "bytes", (json_int_t)copy->bytes,
                   "device", copy->device, "stream", copy->stream, "start_ns", (json_int_t)copy->start),
         nanoseconds);
  return nanoseconds;
}

void measure_log_call(const MeteredRoutine *routine) {
  append(json_pack("{ss ss si si sI}", "type", "call", "call", routine->name, "device", routine->device, "stream",
                   routine->stream, "start_ns", (json_int_t)routine->start),
         0);
}
