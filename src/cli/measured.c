#include "cli/measured.h"

#include <errno.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/report_file.h"
#include "report/merge.h"
#include "report/page.h"
#include "report/text.h"
#include "report/trace.h"
#include "report/values.h"
#include "tools/text.h"

#define DEFAULT_DEVICE "a100"

enum { JSON, HTML, TRACE, FILE_COUNT };
static Renderer *const renderers[FILE_COUNT] = {render_json, render_page, render_trace};

// Jansson would go on, and leave a report with parts missing.
static void *allocate_or_exit(size_t size) {
  void *memory = malloc(size);
  if (memory) return memory;
  log_message("out of memory for the report. Measure fewer kernels, with --kernel");
  exit(EXIT_FAILURE);
}

static void check_pattern(const Command *command) {
  const char *text = getenv("HEDDLE_KERNEL");
  regex_t pattern;
  char reason[128];
  int failure = regcomp(&pattern, text ? text : "", REG_EXTENDED | REG_NOSUB);
  if (failure) {
    regerror(failure, &pattern, reason, sizeof reason);
    command_misused(command, "--kernel is '%s', which is no regular expression: %s", text, reason);
  }
  regfree(&pattern);
}

static void open_files(const Command *command, const Target *target, ReportFile *files) {
  const char *taken[FILE_COUNT + 3] = {target->path, getenv("HEDDLE_DEVICE")}, **end = taken + 2;
  for (int i = 0; i < FILE_COUNT; i++) {
    report_file_open(command, &files[i], taken);
    if (files[i].path) *end++ = files[i].path;
  }
}

// NULL if the program did not run, or its log could not be read.
static json_t *measure(const Command *command, const Target *target, const DeviceModel *model, int *status,
                       Error *error) {
  char path[PATH_MAX];
  if (!target_make_log("HEDDLE_MEASURE_LOG", path, error)) return NULL;
  command_set_variable("HEDDLE_TOOL", command->name);
  FILE *log = fopen(path, "re");
  bool has_run = log ? target_supervise(target, status, error)
                     : error_set(error, ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
  unlink(path);
  json_t *report = has_run ? report_merge(log, command->name, target->arguments, model) : NULL;
  if (has_run && !report) error_set(error, ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
  if (log) fclose(log);
  if (report && WIFSIGNALED(*status)) json_object_set_new(report, "signal", json_integer(WTERMSIG(*status)));
  const char *pattern = getenv("HEDDLE_KERNEL");
  if (pattern && *pattern) json_object_set_new(report, "kernel_pattern", string_of(pattern, strlen(pattern)));
  return report;
}

static void summarise(const json_t *report, int status) {
  const char *pattern = text_at(report, "kernel_pattern");
  if (WIFSIGNALED(status))
    log_message("the program was ended by a signal (%s), and the report has only the launches that had finished",
                strsignal(WTERMSIG(status)));
  else if (status) log_message("the program exited with status %d", WEXITSTATUS(status));
  if (number_at(report, "lost_records"))
    log_message("the report lacks %.0f of the launches and copies. Has memory run out, or is TMPDIR's disk full?",
                number_at(report, "lost_records"));
  if (json_array_size(at(report, "launches")) || json_array_size(at(report, "calls")))
    report_print(report, text_is_coloured(), stderr);
  else if (*pattern) log_message("no kernel whose name matches '%s' ran, so none was measured", pattern);
  else log_message("no kernel ran, so none was measured");
}

int measured_run(const Command *command, Option own, int argc, char **argv) {
  json_set_alloc_funcs(allocate_or_exit, free);
  if (argc > 1 && !strcmp(argv[1], "diff")) return diff_command.run(argc - 1, argv + 1);
  ReportFile files[FILE_COUNT] = {0};
  const Option options[] = {{"json", .value = &files[JSON].path},
                            {"html", .value = &files[HTML].path},
                            {"trace", .value = &files[TRACE].path},
                            {"kernel", .variable = "HEDDLE_KERNEL"},
                            TARGET_OPTIONS,
                            own,
                            {0}};
  const char *device = getenv("HEDDLE_DEVICE");
  if (!device || !*device) command_set_variable("HEDDLE_DEVICE", DEFAULT_DEVICE);
  Settings settings;
  Target target = {.arguments = command_parse(command, options, OPTIONS_FIRST, argc, argv, &settings)};
  if (!*target.arguments) command_misused(command, "name a program or a .cu file to measure");
  check_pattern(command);
  Error error;
  if (!target_prepare(&target, command, &settings, (const char *[]){"-lineinfo", NULL}, &error))
    return target_refuse(&error);
  DeviceModel model = command_model(command, &settings, target.folder);
  if (command == &sim_command && !model_check_timing(&model, &error)) command_misused(command, "%s", error.message);
  open_files(command, &target, files);

  int status = 0;
  json_t *report = measure(command, &target, &model, &status, &error);
  if (!report) return target_refuse(&error);
  summarise(report, status);
  bool are_written = true;
  for (int i = 0; i < FILE_COUNT; i++) are_written &= report_file_render(&files[i], renderers[i], report);
  // A program's own failure says more than ours would.
  bool hides_loss = !status && number_at(report, "lost_records");
  json_decref(report);
  if (are_written && !hides_loss) target_end_alike(status);
  return EXIT_FAILURE;
}
