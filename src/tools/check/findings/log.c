#include "tools/check/findings/log.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/journal.h"
#include "tools/text.h"

enum { LOG_FORMAT = 1 };

static json_t *standard_error(void) {
  struct stat status;
  return fstat(STDERR_FILENO, &status) ? json_null() : json_sprintf("%lx:%lx", status.st_dev, status.st_ino);
}

void log_mark_incomplete(const char *path) {
  if (path) journal_note_loss(path);
}

bool log_append(const char *path, LogEntry entry) {
  if (!path) return false;
  json_t *object = json_pack(
      "{si so so sI sO* so* sb}", "format", LOG_FORMAT, "process", json_sprintf("%lx", entry.process), "identity",
      json_of_text(entry.identity, strlen(entry.identity)), "count", (json_int_t)entry.count, "finding", entry.finding,
      "shown_on", entry.shown ? standard_error() : NULL, "suppressed", entry.suppressed);
  char *line = json_dumps(object, JSON_COMPACT);
  size_t size = line ? strlen(line) + 1 : 0;
  if (line) line[size - 1] = '\n';
  bool written = line && journal_append(path, false, line, size);
  if (!line) log_mark_incomplete(path);
  free(line);
  json_decref(object);
  return written;
}

// A mistake is an object with its "finding", the "counts" of each process, and whether it was "seen" or "suppressed".
// Returns false if the entry is not sound, or memory runs out.
static bool absorb(json_t *mistakes, const json_t *entry, const json_t *ours) {
  const char *identity = json_text_at(entry, "identity"), *process = json_text_at(entry, "process");
  if (json_number_at(entry, "format") != LOG_FORMAT || !identity || !process) return false;
  if (!json_object_get(mistakes, identity)) json_object_set_new(mistakes, identity, json_pack("{s{}}", "counts"));
  json_t *mistake = json_object_get(mistakes, identity), *finding = json_object_get(entry, "finding");
  if (json_object_set(json_object_get(mistake, "counts"), process, json_object_get(entry, "count"))) return false;
  if (finding && !json_object_get(mistake, "seen") && json_object_set(mistake, "finding", finding)) return false;
  if (json_equal(json_object_get(entry, "shown_on"), ours)) json_object_set_new(mistake, "seen", json_true());
  if (json_is_true(json_object_get(entry, "suppressed"))) json_object_set_new(mistake, "suppressed", json_true());
  return true;
}

Merged log_merge(const char *path) {
  json_t *mistakes = json_object(), *ours = standard_error(), *mistake, *count;
  FILE *file = fopen(path, "re");
  char *line = NULL;
  Merged merged = {.findings = json_array(), .unseen = json_array()};
  for (size_t room = 0; file && getline(&line, &room, file) > 0;) {
    json_t *entry = json_loads(line, 0, NULL);
    merged.is_incomplete |= !absorb(mistakes, entry, ours);
    json_decref(entry);
  }
  free(line);
  merged.is_incomplete |= !file || !feof(file);
  if (file) fclose(file);

  const char *identity, *process;
  json_object_foreach(mistakes, identity, mistake) {
    json_t *finding = json_object_get(mistake, "finding");
    merged.suppressed += !finding && json_object_get(mistake, "suppressed");
    if (!finding) continue;
    json_int_t total = 0;
    json_object_foreach(json_object_get(mistake, "counts"), process, count) total += json_integer_value(count);
    json_object_set_new(finding, "count", json_integer(total));
    merged.is_incomplete |= json_array_append(merged.findings, finding) != 0;
    if (!json_object_get(mistake, "seen")) json_array_append(merged.unseen, finding);
  }
  json_decref(mistakes);
  json_decref(ours);
  return merged;
}
