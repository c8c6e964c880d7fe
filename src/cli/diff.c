// `heddle profile diff` and `heddle sim diff`, which are one.
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cli/measured.h"
#include "report/diff.h"
#include "report/saved.h"
#include "report/values.h"

// A run that broke off does less of everything, and must not pass for that.
static bool check_whole(const json_t *report, const char *path, Error *error) {
  const char *flaw = !json_array_size(at(report, "kernels"))              ? "has no launches"
                     : total_of(at(report, "kernels"), "failed_launches") ? "has a launch that failed"
                     : number_at(report, "lost_records")                  ? "lacks some of its launches"
                     : number_at(report, "signal")                        ? "is of a run that a signal ended"
                                                                          : NULL;
  return !flaw ||
         error_set(error, ERROR_MALFORMED, "%s %s, so a threshold would say nothing. Run it again", path, flaw);
}

static bool check_alike(json_t *const *reports, char *const *paths, Error *error) {
  return is_simulated(reports[0]) == is_simulated(reports[1]) ||
         error_set(error, ERROR_UNSUPPORTED, "%s is from `heddle %s` and %s from `heddle %s`. Make both with one",
                   paths[0], text_at(reports[0], "tool"), paths[1], text_at(reports[1], "tool"));
}

static int run(int argc, char **argv) {
  const Option options[] = {{"threshold", .variable = "HEDDLE_THRESHOLD", .repeats = true}, {0}};
  Settings settings;
  char **paths = command_parse(&diff_command, options, OPTIONS_ANYWHERE, argc, argv, &settings);
  if (!paths[0] || !paths[1] || paths[2]) command_misused(&diff_command, "name two reports, the older first");
  const char *threshold = getenv("HEDDLE_THRESHOLD");
  Error error;
  json_t *reports[2] = {report_load(paths[0], &error)}, *limits = json_object();
  if (reports[0]) reports[1] = report_load(paths[1], &error);
  bool is_ready = reports[1] && check_alike(reports, paths, &error);
  if (is_ready && threshold && *threshold)
    is_ready = check_whole(reports[0], paths[0], &error) && check_whole(reports[1], paths[1], &error) &&
               diff_read_limits(threshold, reports[0], reports[1], limits, &error);
  size_t excesses = is_ready ? diff_print(reports[0], reports[1], limits, stdout) : 0;
  fflush(stdout);
  if (!is_ready) log_message("%s", error.message);
  if (excesses) log_message("%zu figure%s grew by more than the threshold", excesses, excesses == 1 ? "" : "s");
  json_decref(reports[0]);
  json_decref(reports[1]);
  json_decref(limits);
  return !is_ready ? STATUS_USAGE : excesses ? EXIT_FAILURE : EXIT_SUCCESS;
}

const Command diff_command = {
    "profile diff", "Compare two reports",
    "Usage: heddle profile diff [--threshold [NAME=]PERCENT]... OLD.json NEW.json\n"
    "       heddle sim diff [--threshold [NAME=]PERCENT]... OLD.json NEW.json\n\n"
    "Names each figure that changed between two reports of `heddle profile --json`, or two of `heddle sim --json`.\n"
    "The status is 1 if one grew by more than its threshold, and 2 if the reports cannot be compared.\n\n"
    "  --threshold PERCENT               HEDDLE_THRESHOLD  for time, instructions, sectors, bank conflicts and\n"
    "                                                      divergent branches\n"
    "  --threshold NAME=PERCENT                            for time or one counter; repeatable\n"
    "\nExample:\n  heddle profile diff --threshold 5 --threshold shared_bank_conflicts=0 old.json new.json\n"
    "  heddle sim diff --threshold time=2 old.json new.json\n",
    run};
