#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tools/check/findings/options.h"
#include "tools/check/findings/text.h"

static const char *const summaries[FINDING_KIND_COUNT] = {
    [FINDING_OUT_OF_BOUNDS] = "An access lies outside the object that it is meant for.",
    [FINDING_USE_AFTER_FREE] = "Memory is used, or freed again, after it was freed.",
    [FINDING_MISALIGNED] = "An address is not a multiple of the size of its access.",
    [FINDING_WRONG_SIDE] = "The host touches device memory, or a kernel touches the host's.",
    [FINDING_UNINITIALIZED] = "A value that was never written affects the program.",
    [FINDING_RACE] = "Two accesses conflict, and nothing orders them.",
    [FINDING_BARRIER_DIVERGENCE] = "Threads that must meet do not.",
    [FINDING_LEAK] = "Memory is never freed.",
    [FINDING_UNCHECKED_ERROR] = "A call or a launch failed, and the program did not look.",
};

static json_t *uri_of(const char *path, const char *ending) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
  char uri[3 * PATH_MAX + 1], *end = uri;
  for (const char *at = path; *at && at < path + PATH_MAX; at++)
    end += sprintf(end, strchr(plain, *at) ? "%c" : "%%%02X", (unsigned char)*at);
  return json_sprintf("%s%.*s%s", *path == '/' ? "file://" : "", (int)(end - uri), uri, ending);
}

// Compilers count a column in bytes, and SARIF in characters.
static long long column_of(const json_t *place) {
  const char *source = json_text_at(place, "source");
  long long bytes = json_number_at(place, "column"), column = bytes;
  for (long long i = 0; source && i < bytes - 1 && source[i]; i++) column -= (source[i] & 0xc0) == 0x80;
  return column;
}

static json_t *location_of(const json_t *place) {
  json_t *location = json_object();
  const char *file = json_text_at(place, "file"), *function = json_text_at(place, "function");
  if (!function) function = json_text_at(place, "kernel");
  if (function)
    json_object_set_new(location, "logicalLocations",
                        json_pack("[{ss ss}]", "fullyQualifiedName", function, "kind", "function"));
  if (!file) return location;
  file = path_from_here(file);
  json_t *region = json_pack("{sI}", "startLine", json_number_at(place, "line"));
  if (column_of(place)) json_object_set_new(region, "startColumn", json_integer(column_of(place)));
  json_object_set_new(location, "physicalLocation",
                      json_pack("{s{so ss*} so}", "artifactLocation", "uri", uri_of(file, ""), "uriBaseId",
                                *file == '/' ? NULL : "SRCROOT", "region", region));
  return location;
}

// Square brackets would make a link, and braces a placeholder.
static json_t *message_of(const char *text, const char *help) {
  char joined[4096], escaped[2 * sizeof joined], *end = escaped;
  snprintf(joined, sizeof joined, "%s%s%s", text ? text : "", help ? "\nhelp: " : "", help ? help : "");
  for (const char *at = joined; *at; *end++ = *at++)
    if (*at == '[' || *at == ']') *end++ = '\\';
    else if (*at == '{' || *at == '}') *end++ = *at;
  return json_pack("{ss%}", "text", escaped, (size_t)(end - escaped));
}

static json_t *result_of(const json_t *finding) {
  json_t *related = json_array(), *frames = json_array(), *item;
  size_t i;
  json_array_foreach(json_object_get(finding, "notes"), i, item) {
    json_t *location = location_of(item);
    json_object_set_new(location, "id", json_integer((json_int_t)i));
    json_object_set_new(location, "message", message_of(json_text_at(item, "message"), NULL));
    json_array_append_new(related, location);
  }
  for (int side = 0; side < 2; side++)
    json_array_foreach(json_object_get(finding, side ? "host_stack" : "stack"), i, item)
        json_array_append_new(frames, json_pack("{so}", "location", location_of(item)));
  return json_pack("{ss ss so s[o] so s[{so}] sI}", "ruleId", json_text_at(finding, "kind"), "level", "error",
                   "message", message_of(json_text_at(finding, "message"), json_text_at(finding, "help")), "locations",
                   location_of(finding), "relatedLocations", related, "stacks", "frames", frames, "occurrenceCount",
                   json_number_at(finding, "count"));
}

json_t *findings_to_sarif(const json_t *findings, const char *version) {
  json_t *rules = json_array(), *results = json_array();
  for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
    json_array_append_new(
        rules, json_pack("{ss s{ss}}", "id", finding_kind_names[kind], "shortDescription", "text", summaries[kind]));
  for (size_t i = 0; i < json_array_size(findings); i++)
    json_array_append_new(results, result_of(json_array_get(findings, i)));
  json_t *run = json_pack("{s{s{ss ss so}} ss so}", "tool", "driver", "name", "Heddle", "version", version, "rules",
                          rules, "columnKind", "unicodeCodePoints", "results", results);
  char here[PATH_MAX];
  if (getcwd(here, sizeof here))
    json_object_set_new(run, "originalUriBaseIds",
                        json_pack("{s{so}}", "SRCROOT", "uri", uri_of(here, here[1] ? "/" : "")));
  return json_pack("{ss ss s[o]}", "$schema", "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0",
                   "runs", run);
}

json_t *sarif_as_incomplete(json_t *log) {
  json_t *run = json_array_get(json_object_get(log, "runs"), 0);
  if (!json_object_set_new(run, "invocations", json_pack("[{sb}]", "executionSuccessful", false))) return log;
  json_decref(log);
  return NULL;
}
