// `heddle lab` builds a course's lab and grades it, and `heddle lab new` starts one.
#include "lab/lab.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "cc/checked.h"
#include "cli/report_file.h"
#include "cli/target.h"
#include "device/model_file.h"
#include "lab/grade.h"
#include "lab/starter.h"
#include "tools/check/findings/places.h"

enum { REPORT_VERSION = 1 };

typedef struct Request {
  Lab lab;
  Settings settings;
  char **operands, **debugger_options;
  bool debug, fast;
  Target target;
  Grading grading;
  const char *stage; // What it has got as far as.
} Request;

static void start_lab(void *argument) {
  Request *request = argument;
  const char *name = request->operands[0], *destination = request->operands[1] ? request->operands[1] : name;
  char folder[PATH_MAX];
  Error error;
  if (!find_library_folder(folder, &error)) fail(error.kind, "%s", error.message);
  starter_write(&request->lab.arena, starter_find(name), folder, destination);
  printf("Wrote %s. Read README.md there, fill in mp.cu, and run `heddle lab`.\n", destination);
}

static int run_new(int argc, char **argv) {
  Request request = {0};
  char **operands = command_parse(&lab_command, (Option[]){{0}}, OPTIONS_ANYWHERE, argc, argv, &request.settings);
  if (!*operands) {
    puts("`heddle lab new NAME [DIR]` writes one of these labs:");
    starters_list(stdout);
    return EXIT_SUCCESS;
  }
  if (operands[1] && (operands[2] || !*operands[1])) command_misused(&lab_command, "give a lab's name, and one folder");
  if (!starter_find(*operands)) {
    log_message("there is no lab called '%s'. These are the labs:", *operands);
    starters_list(stderr);
    return STATUS_USAGE;
  }
  request.operands = operands;
  Error error;
  bool is_written = attempt(&error, start_lab, &request);
  arena_release(&request.lab.arena);
  if (!is_written) log_message("%s", error.message);
  return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void build(Request *request) {
  Lab *lab = &request->lab;
  char folder[PATH_MAX], built[PATH_MAX];
  Error error;
  if (!find_library_folder(folder, &error)) fail(error.kind, "%s", error.message);
  const char *start = arena_format(&lab->arena, "%s/libheddle-lab.so", folder), *keep = "-Xlinker=--no-as-needed";
  const char *const checked[] = {keep, start, CHECKED_BUILD_FLAGS, NULL};
  const char *const fast[] = {keep, start, "-O2", "-g", "-lineinfo", NULL};
  CcProgram program = {lab->source, .tool_flags = request->fast ? fast : checked};
  if (!source_build(&lab_command, &request->settings, program, built, &error))
    fail(error.kind, "%s", *error.message ? error.message : arena_format(&lab->arena, "%s did not build", lab->source));
  if (lab_install(lab, built)) fprintf(request->grading.out, "Built mp from %s\n", lab->source);
}

static void become(const Dataset *dataset, void *argument) {
  Target *target = argument;
  Error error;
  target->arguments = (char *[]){LAB_PROGRAM, (char *)dataset->path, NULL};
  target_become(target, &error);
  _exit(target_refuse(&error));
}

static int debug(Request *request) {
  Lab *lab = &request->lab;
  VEC(char *) words = {0};
  VEC_PUSH(&lab->arena, &words, "debug");
  for (char **option = request->debugger_options; *option; option++) VEC_PUSH(&lab->arena, &words, *option);
  VEC_PUSH(&lab->arena, &words, arena_format(&lab->arena, LAB_PROGRAM));
  if (lab->datasets.at->path) VEC_PUSH(&lab->arena, &words, (char *)lab->datasets.at->path);
  VEC_PUSH(&lab->arena, &words, NULL);
  if (lab->datasets.count > 1) printf("Debugging with %s. Give a number for another dataset\n", lab->datasets.at->path);
  fflush(stdout);
  return debug_command.run((int)words.count - 1, words.at);
}

static void work(void *argument) {
  Request *request = argument;
  request->stage = "setup";
  lab_open(&request->lab, request->operands[0], request->operands[0] ? request->operands[1] : NULL);
  request->stage = "build";
  build(request);
  if (request->debug) exit(debug(request));
  request->stage = "run";
  Error error;
  char program[] = LAB_PROGRAM, *arguments[] = {program, NULL};
  request->target.arguments = arguments;
  if (!target_prepare(&request->target, &lab_command, &request->settings, NULL, &error))
    fail(error.kind, "%s", error.message);
  command_set_variable("HEDDLE_TOOL", request->fast ? "none" : "check");
  lab_grade(&request->lab, &request->grading);
  if (request->grading.interruption) fail(ERROR_SYSTEM, "interrupted");
}

static double read_limit(const char *text) {
  if (!text) return -1;
  char *end;
  double seconds = strtod(text, &end);
  if (*end || !isfinite(seconds) || seconds < 0)
    command_misused(&lab_command, "--time-limit takes a number of seconds, or 0 for none, and not '%s'", text);
  return seconds;
}

// These are read again from within the lab's folder.
static void settle_paths(Settings *settings) {
  command_anchor_variable("HEDDLE_CHECK_SUPPRESSIONS");
  if (!settings->device || !model_file_is_path(settings->device)) return;
  command_anchor_variable("HEDDLE_DEVICE");
  settings->device = getenv("HEDDLE_DEVICE");
}

// A slip such as `--json data/0/output.raw` must not cost the user a file.
static void protect(const ReportFile *report) {
  const char *path = report->path;
  FILE *file = path && !report->is_stream ? fopen(path, "re") : NULL;
  if (!file) return;
  char first;
  bool is_other = fscanf(file, " %c", &first) == 1 && first != '{';
  fclose(file);
  if (is_other)
    command_misused(&lab_command, "the report would overwrite %s, which is not one. Give it another name", path);
}

static json_t *text_or_null(const char *text) { return text ? json_of_text(text, strlen(text)) : json_null(); }

static json_t *make_report(const Request *request, const Error *error) {
  json_t *problem =
      error ? json_pack("{ss so}", "stage", request->stage, "message", text_or_null(error->message)) : json_null();
  return json_pack("{si so sb so si si so}", "version", REPORT_VERSION, "source", text_or_null(request->lab.source),
                   "checked", !request->fast, "error", problem, "passed", request->grading.passed, "total",
                   request->lab.datasets.count, "datasets", request->grading.results);
}

static int run(int argc, char **argv) {
  if (argc > 1 && !strcmp(argv[1], "new")) return run_new(argc - 1, argv + 1);
  Request request = {.debugger_options = argv + argc, .grading = {become, &request.target}};
  for (int i = 1; i < argc; i++)
    if (!strcmp(argv[i], "--")) request.debugger_options = argv + i + 1, argv[argc = i] = NULL;
  ReportFile json = {0};
  const char *limit = NULL;
  const Option options[] = {{"debug", .letter = 'g', .flag = &request.debug},
                            {"single", .letter = 's', .variable = "HEDDLE_THREADS", .constant = "1"},
                            {"verbose", .letter = 'v', .flag = &request.grading.verbose},
                            {"fast", .flag = &request.fast},
                            {"time-limit", .value = &limit},
                            {"json", .value = &json.path},
                            TARGET_OPTIONS,
                            {0}};
  char **operands = command_parse(&lab_command, options, OPTIONS_ANYWHERE, argc, argv, &request.settings);
  if (operands[0] && operands[1] && operands[2])
    command_misused(&lab_command, "give one folder and one dataset at most");
  if (request.debug && (request.fast || json.path))
    command_misused(&lab_command, "-g cannot go with %s", request.fast ? "--fast" : "--json");
  if (*request.debugger_options && !request.debug)
    command_misused(&lab_command, "what follows -- is for gdb, so add -g");
  request.operands = operands;
  request.grading.limit = read_limit(limit);
  settle_paths(&request.settings);
  report_file_open(&lab_command, &json, (const char *[]){request.settings.device, NULL});
  protect(&json);
  request.grading.out = json.is_stream && json.descriptor == STDOUT_FILENO ? stderr : stdout;
  request.grading.results = json_array();

  Error error;
  bool has_run = attempt(&error, work, &request);
  fflush(stdout);
  if (!has_run && !request.grading.interruption) log_message("%s", error.message);
  bool has_passed = has_run && request.grading.passed == request.lab.datasets.count;
  has_passed &= report_file_write(&json, make_report(&request, has_run ? NULL : &error));
  arena_release(&request.lab.arena);
  if (request.grading.interruption) target_end_alike(W_EXITCODE(0, request.grading.interruption));
  return has_passed ? EXIT_SUCCESS : strcmp(request.stage, "setup") ? EXIT_FAILURE : STATUS_USAGE;
}

const Command lab_command = {
    "lab", "Build a course's lab, and grade it on its datasets",
    "Usage: heddle lab [OPTIONS] [DIR] [all|N] [-- GDB_OPTIONS]\n"
    "       heddle lab new [NAME [DIR]]\n\n"
    "Builds mp from the lab's source if that has changed, and runs it on the datasets in data/ with the checker on.\n"
    "DIR is the lab's folder or its source (default: here). The status is 0 if all pass.\n"
    "`new` writes a skeleton, a task and datasets. Without NAME, it lists the labs.\n\n"
    "  -g, --debug                       open gdb on dataset N, or on the first\n"
    "  -s, --single                      run kernels on one OS thread\n"
    "  -v, --verbose                     show what the program prints, as is done anyway for one dataset\n"
    "  --fast                            optimise, and leave out the checker\n"
    "  --time-limit SECONDS              for each dataset; 0 for none (default: 10, and 10 for each MB of data)\n"
    "  --json FILE                       write the results as JSON\n" TARGET_HELP
    "\nExample:\n  heddle lab new vector-add && cd vector-add\n  heddle lab\n  heddle lab -g 3\n",
    run};
