#include "tools/check/findings/options.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/affixes.h"
#include "base/names.h"
#include "tools/check/findings/places.h"

const char *const finding_kind_names[FINDING_KIND_COUNT] = {
#define X(NAME, name) name,
    FINDING_KINDS(X)
#undef X
};

typedef struct Reading {
  CheckOptions *options;
  FILE *file;
} Reading;

static const char *value_of(const char *variable) {
  const char *value = getenv(variable);
  return value && *value ? value : NULL;
}

static bool is_on(const char *variable) {
  const char *value = value_of(variable);
  if (value && strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
    fail(ERROR_MALFORMED, "%s is '%s'; give 0 or 1", variable, value);
  return value && *value == '1';
}

static char *trim(char *text) {
  static const char blanks[] = " \t\r\n";
  text += strspn(text, blanks);
  for (size_t length = strlen(text); length && strchr(blanks, text[length - 1]);) text[--length] = '\0';
  return text;
}

// KIND[:KERNEL]
static void add_suppression(CheckOptions *options, char *text, const char *origin) {
  if (!*(text = trim(text))) return;
  const char *kind = trim(strsep(&text, ":"));
  Suppression suppression = {0};
  for (unsigned i = 0; i < FINDING_KIND_COUNT; i++)
    if (!fnmatch(kind, finding_kind_names[i], 0)) suppression.kinds |= 1U << i;
#define X(NAME, name) name ", "
  if (!suppression.kinds)
    fail(ERROR_MALFORMED, "%s: '%s' is not a kind of finding; give " FINDING_KINDS(X) "or *", origin, kind);
#undef X
  if (text && !*(text = trim(text))) fail(ERROR_MALFORMED, "%s: name a kernel after '%s:'", origin, kind);
  if (text) suppression.kernel = arena_copy(&options->arena, text, strlen(text));
  VEC_PUSH(&options->arena, &options->suppressions, suppression);
}

static void read_file(Reading *reading, const char *path) {
  char line[4096];
  reading->file = fopen(path, "re");
  for (unsigned number = 1; reading->file && fgets(line, sizeof line, reading->file); number++) {
    if (number == 1 && (unsigned char)*line >= 0xfe) fail(ERROR_MALFORMED, "%s is in UTF-16; save it as UTF-8", path);
    line[strcspn(line, "#")] = '\0';
    add_suppression(reading->options, line + (number == 1 ? byte_order_mark_length(line, SIZE_MAX) : 0),
                    arena_format(&reading->options->arena, "%s:%u", path, number));
  }
  if (!reading->file || ferror(reading->file))
    fail(ERROR_NOT_FOUND, "cannot read suppressions from %s: %s", path, strerror(errno));
}

static void read_all(void *argument) {
  Reading *reading = argument;
  CheckOptions *options = reading->options;
  const char *value;
  if ((value = value_of("HEDDLE_CHECK_LOG"))) options->log = arena_copy(&options->arena, value, strlen(value));
  options->strict = is_on("HEDDLE_CHECK_STRICT");
  if ((value = value_of("HEDDLE_CHECK_STOP")) && !strcmp(value, "trap")) options->reaction = REACT_BY_TRAPPING;
  else if (is_on("HEDDLE_CHECK_STOP")) options->reaction = REACT_BY_STOPPING;
  if ((value = value_of("HEDDLE_CHECK_SUPPRESS")))
    for (char *rest = arena_copy(&options->arena, value, strlen(value)); rest;)
      add_suppression(options, strsep(&rest, ";"), "cannot suppress that");
  if ((value = value_of("HEDDLE_CHECK_SUPPRESSIONS"))) read_file(reading, value);
}

bool check_options_read(CheckOptions *options, Error *error) {
  Reading reading = {options, NULL};
  bool succeeded = attempt(error, read_all, &reading);
  if (reading.file) fclose(reading.file);
  return succeeded;
}

// A glob may leave out the parameters, then the template's arguments, and then the namespaces.
static bool names(const char *glob, const char *function) {
  if (!fnmatch(glob, function, 0) || !fnmatch(glob, readable_name(function).text, 0)) return true;
  if (!fnmatch(glob, function_name(function, true).text, 0)) return true;
  ReadableName bare = function_name(function, false);
  const char *colon = strrchr(bare.text, ':');
  return !fnmatch(glob, bare.text, 0) || (colon && !fnmatch(glob, colon + 1, 0));
}

bool check_options_suppress(const CheckOptions *options, FindingKind kind, const char *function) {
  VEC_EACH (suppression, &options->suppressions)
    if (suppression.kinds >> kind & 1 && (!suppression.kernel || (function && names(suppression.kernel, function))))
      return true;
  return false;
}
