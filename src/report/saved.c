#include "report/saved.h"

#include <errno.h>
#include <string.h>

#include "report/merge.h"
#include "report/values.h"

#define REMEDY "Make one with `heddle profile --json FILE PROGRAM`"

static json_t *parse(FILE *file, const char *path, Error *error) {
  int first = fgetc(file);
  if (first == 0xff || first == 0xfe)
    return error_set(error, ERROR_MALFORMED, "%s is in UTF-16. Save it as UTF-8", path), NULL;
  unsigned char byte_order_mark[2];
  if (first == 0xef) first = fread(byte_order_mark, sizeof byte_order_mark, 1, file) ? ' ' : EOF;
  if (first != EOF) ungetc(first, file);
  json_error_t problem;
  json_t *report = first == EOF ? NULL : json_loadf(file, JSON_REJECT_DUPLICATES, &problem);
  if (report) return report;
  if (ferror(file)) error_set(error, ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
  else if (first == EOF) error_set(error, ERROR_MALFORMED, "%s is empty, and so not a report. " REMEDY, path);
  else error_set(error, ERROR_MALFORMED, "%s:%d: not a report: %s. " REMEDY, path, problem.line, problem.text);
  return NULL;
}

static bool is_amount(const json_t *value) { return json_is_number(value) && json_number_value(value) >= 0; }

// The key that is missing or wrong, or NULL.
static const char *flaw_of(const json_t *kernel) {
  if (!json_is_string(at(kernel, "kernel"))) return "kernel";
  if (!is_amount(at(kernel, "launches"))) return "launches";
  if (!is_amount(at(kernel, "duration_ns"))) return "duration_ns";
  const char *key;
  json_t *count;
  json_object_foreach(at(kernel, "counters"), key, count) {
    if (!is_amount(count)) return "counters";
  }
  return json_is_object(at(kernel, "counters")) || number_at(kernel, "failed_launches") ? NULL : "counters";
}

static bool check(const json_t *report, const char *path, Error *error) {
  const json_t *format = at(report, "format");
  if (!json_is_number(format) || (!is_simulated(report) && strcmp(text_at(report, "tool"), "profile") != 0))
    return error_set(error, ERROR_MALFORMED, "%s is not a report of `heddle profile` or `heddle sim`. " REMEDY, path);
  if (json_number_value(format) != REPORT_FORMAT)
    return error_set(error, ERROR_UNSUPPORTED, "%s has format %g, and this Heddle reads format %d. " REMEDY, path,
                     json_number_value(format), REPORT_FORMAT);
  const char *flaw = json_is_array(at(report, "kernels")) ? NULL : "kernels";
  JSON_EACH (kernel, at(report, "kernels")) flaw = flaw ? flaw : flaw_of(kernel);
  return !flaw ||
         error_set(error, ERROR_MALFORMED, "%s is a damaged report: \"%s\" is missing or wrong. " REMEDY, path, flaw);
}

json_t *report_load(const char *path, Error *error) {
  FILE *file = fopen(path, "re");
  if (!file) return error_set(error, ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno)), NULL;
  json_t *report = parse(file, path, error);
  fclose(file);
  if (!report || check(report, path, error)) return report;
  json_decref(report);
  return NULL;
}
