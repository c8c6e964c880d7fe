// `heddle check` starts the program with the checker on. Each process shows its own findings, and this one sums them.
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/checked.h"
#include "cli/report_file.h"
#include "cli/target.h"
#include "tools/check/findings/log.h"
#include "tools/check/findings/options.h"
#include "tools/check/findings/text.h"

enum { REPORT_VERSION = 1 };

// The program reads them again, perhaps from another folder.
static void settle_options(void) {
  CheckOptions options = {0};
  Error error;
  bool are_good = check_options_read(&options, &error);
  arena_release(&options.arena);
  if (!are_good) command_misused(&check_command, "%s", error.message);
  command_anchor_variable("HEDDLE_CHECK_SUPPRESSIONS");
}

static bool switch_on(char log[PATH_MAX], Error *error) {
  if (!target_make_log("HEDDLE_CHECK_LOG", log, error)) return false;
  checked_host_options();
  command_set_variable("HEDDLE_TOOL", "check");
  return true;
}

static void summarise(const Merged *merged, int status) {
  char text[512] = "", *end = text;
  size_t total = json_array_size(merged->findings);
  if (total) end += sprintf(end, "%zu finding%s", total, total == 1 ? "" : "s");
  else end = stpcpy(end, merged->is_incomplete ? "the check is incomplete" : "no findings");
  const char *separator = ": ";
  for (int kind = 0; kind < FINDING_KIND_COUNT; kind++) {
    size_t count = 0;
    for (size_t i = 0; i < total; i++) {
      const char *name = json_text_at(json_array_get(merged->findings, i), "kind");
      count += name && !strcmp(name, finding_kind_names[kind]);
    }
    if (count) end += sprintf(end, "%s%zu %s", separator, count, finding_kind_names[kind]), separator = ", ";
  }
  if (merged->suppressed) end += sprintf(end, " (%zu suppressed)", merged->suppressed);
  if (total && merged->is_incomplete) end = stpcpy(end, "; the check is incomplete");
  if (WIFSIGNALED(status)) sprintf(end, "; the program was ended by a signal (%.64s)", strsignal(WTERMSIG(status)));
  else if (!total && status) sprintf(end, "; the program exited with status %d", WEXITSTATUS(status));
  log_message("%s", text);
}

static bool write_reports(const Merged *merged, const ReportFile *json, const ReportFile *sarif) {
  json_t *report = json_pack("{si sO sI sb}", "version", REPORT_VERSION, "findings", merged->findings, "suppressed",
                             (json_int_t)merged->suppressed, "incomplete", merged->is_incomplete);
  bool is_written = report_file_write(json, report);
  json_t *results = findings_to_sarif(merged->findings, HEDDLE_VERSION);
  return report_file_write(sarif, merged->is_incomplete ? sarif_as_incomplete(results) : results) && is_written;
}

static int run(int argc, char **argv) {
  ReportFile json = {0}, sarif = {0};
  const Option options[] = {{"json", .value = &json.path},
                            {"sarif", .value = &sarif.path},
                            {"stop", .variable = "HEDDLE_CHECK_STOP", .constant = "1"},
                            {"strict", .variable = "HEDDLE_CHECK_STRICT", .constant = "1"},
                            {"suppress", .variable = "HEDDLE_CHECK_SUPPRESS", .repeats = true},
                            {"suppressions", .variable = "HEDDLE_CHECK_SUPPRESSIONS"},
                            TARGET_OPTIONS,
                            {0}};
  Settings settings;
  Target target = {.arguments = command_parse(&check_command, options, OPTIONS_FIRST, argc, argv, &settings)};
  if (!*target.arguments) command_misused(&check_command, "name a program or a .cu file to check");
  settle_options();
  Error error;
  if (!target_prepare(&target, &check_command, &settings, checked_source_flags, &error)) return target_refuse(&error);
  const char *suppressions = getenv("HEDDLE_CHECK_SUPPRESSIONS");
  report_file_open(&check_command, &json, (const char *[]){target.path, suppressions, NULL});
  report_file_open(&check_command, &sarif,
                   (const char *[]){target.path, json.path ? json.path : "", suppressions, NULL});

  char log[PATH_MAX];
  int status;
  if (!switch_on(log, &error)) return target_refuse(&error);
  bool has_run = target_supervise(&target, &status, &error);
  Merged merged = log_merge(log);
  unlink(log);
  for (size_t i = 0; i < json_array_size(merged.unseen); i++) finding_print(json_array_get(merged.unseen, i));
  bool is_clean = !json_array_size(merged.findings) && !merged.is_incomplete;
  if (has_run) {
    summarise(&merged, status);
    is_clean &= write_reports(&merged, &json, &sarif);
  }
  json_decref(merged.findings);
  json_decref(merged.unseen);
  if (!has_run) return target_refuse(&error);
  if (is_clean) target_end_alike(status);
  return EXIT_FAILURE;
}

const Command check_command = {
    "check", "Run a program, and explain its memory and concurrency bugs",
    "Usage: heddle check [OPTIONS] PROGRAM [ARGS]\n\n"
    "Runs PROGRAM, and reports bad accesses, uninitialised values, races and misused barriers.\n"
    "PROGRAM may be a .cu file, whose host code is then checked too. Otherwise build it with -g -lineinfo.\n"
    "The status is 1 if there are findings or the check is incomplete, and otherwise the program's.\n"
    "Options stop at PROGRAM. Each overrides the variable beside it.\n\n"
    "  --json FILE                       write the findings as JSON\n"
    "  --sarif FILE                      write them as SARIF, for code review\n"
    "  --stop                            HEDDLE_CHECK_STOP=1        end at the first finding\n"
    "  --strict                          HEDDLE_CHECK_STRICT=1      add leaks, unchecked errors, races in Thrust and "
    "CUB\n"
    "  --suppress KIND[:KERNEL]          HEDDLE_CHECK_SUPPRESS      leave these out; both may have wildcards; "
    "repeatable\n"
    "  --suppressions FILE               HEDDLE_CHECK_SUPPRESSIONS  the same, one on each line\n" TARGET_HELP
    "\nExample:\n  heddle check overflow.cu\n  heddle check --suppress 'race:histogram*' --json report.json "
    "./solver\n",
    run};
