#include "lab/grade.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lab/watch.h"
#include "tools/check/findings/log.h"
#include "tools/check/findings/places.h"
#include "tools/check/findings/text.h"

// An endless loop on a small dataset should end soon, while a large image takes the checker a long time.
enum { LEAST_SECONDS = 10, SECONDS_PER_MEGABYTE = 10, VERDICT_VERSION = 1, LINES_OF_EXPLANATION = 60 };

typedef struct Run {
  const Grading *grading;
  Dataset dataset;
  Watch watch;
  json_t *findings, *verdict;   // The second is libwb's, or NULL if it gave none.
  const char *outcome, *reason; // A word for programs, and a line for people that is empty after a pass.
} Run;

static json_t *json_of_string(const char *text) { return text ? json_of_text(text, strlen(text)) : json_null(); }

static void become(void *argument) {
  const Run *run = argument;
  run->grading->become(&run->dataset, run->grading->argument);
}

static void execute(Lab *lab, Run *run) {
  const char *chosen = getenv("TMPDIR"), *parent = chosen && *chosen == '/' ? chosen : "/tmp";
  const char *scratch = mkdtemp(arena_format(&lab->arena, "%s/heddle-lab-XXXXXX", parent));
  if (!scratch)
    fail(ERROR_SYSTEM, "cannot make a folder in %s: %s. Set TMPDIR to one that you can write to", parent,
         strerror(errno));
  const char *log = arena_format(&lab->arena, "%s/findings", scratch);
  const char *verdict = arena_format(&lab->arena, "%s/verdict", scratch);
  FILE *empty = fopen(log, "we");
  if (empty) fclose(empty);
  setenv("HEDDLE_CHECK_LOG", log, true);
  setenv("HEDDLE_WB_VERDICT", verdict, true);
  Error error;
  bool has_run = watch_run(&run->watch, &error);
  Merged merged = {0};
  if (has_run) {
    merged = log_merge(log);
    json_decref(merged.unseen);
    run->findings = merged.findings;
    run->verdict = json_load_file(verdict, 0, NULL);
  }
  unlink(log);
  unlink(verdict);
  rmdir(scratch);
  if (!has_run) fail(error.kind, "%s", error.message);
  // Nothing found may mean only that the checker could not look.
  if (merged.is_incomplete && !json_array_size(run->findings) && !run->watch.status) {
    json_decref(run->findings);
    json_decref(run->verdict);
    fail(ERROR_NO_MEMORY, "the check is incomplete, because memory ran out. Free some, or use --fast");
  }
}

static const char *describe_findings(Arena *arena, const json_t *findings) {
  const json_t *first = json_array_get(findings, 0);
  const char *text = json_text_at(first, "kind"), *file = json_text_at(first, "file");
  if (!text || !*text) text = "a finding";
  if (file) text = arena_format(arena, "%s at %s:%lld", text, path_from_here(file), json_number_at(first, "line"));
  size_t more = json_array_size(findings) - 1;
  return more ? arena_format(arena, "%s, and %zu more finding%s", text, more, more == 1 ? "" : "s") : text;
}

static void conclude(Run *run, const char *outcome, const char *reason) {
  run->outcome = outcome;
  run->reason = reason;
}

// Causes come before their effects: an overflow explains a crash, and a crash explains a missing answer.
static void judge(Arena *arena, Run *run) {
  int status = run->watch.status;
  const char *message = json_text_at(run->verdict, "message");
  bool has_verdict = message && json_number_at(run->verdict, "version") == VERDICT_VERSION;
  if (json_array_size(run->findings)) conclude(run, "finding", describe_findings(arena, run->findings));
  else if (run->watch.timed_out)
    conclude(run, "time-limit", arena_format(arena, "still running after %g s", run->watch.limit));
  else if (WIFSIGNALED(status))
    conclude(run, "crash", arena_format(arena, "ended by a signal (%s)", strsignal(WTERMSIG(status))));
  else if (has_verdict && !json_is_true(json_object_get(run->verdict, "correct")))
    conclude(run, json_is_true(json_object_get(run->verdict, "graded")) ? "wrong-answer" : "bad-data",
             *message ? message : "its verdict gives no reason");
  else if (status) conclude(run, "exit-status", arena_format(arena, "exited with status %d", WEXITSTATUS(status)));
  else if (!has_verdict && run->dataset.path) conclude(run, "no-answer", "ended without calling wbSolution");
  else conclude(run, "pass", "");
}

static json_t *to_json(const Run *run) {
  const Watch *watch = &run->watch;
  int status = watch->status;
  return json_pack("{so sb ss so sf so so sO? sO so so sb}", "name", json_of_string(run->dataset.name), "passed",
                   !*run->reason, "outcome", run->outcome, "message", json_of_string(run->reason), "seconds",
                   round(watch->seconds * 1000) / 1000, "status",
                   WIFEXITED(status) ? json_integer(WEXITSTATUS(status)) : json_null(), "signal",
                   WIFSIGNALED(status) ? json_integer(WTERMSIG(status)) : json_null(), "verdict", run->verdict,
                   "findings", run->findings, "stdout", json_of_text(watch->output.text, watch->output.size), "stderr",
                   json_of_text(watch->messages.text, watch->messages.size), "truncated",
                   watch->output.is_cut || watch->messages.is_cut);
}

static bool ends_mid_line(const Capture *capture) {
  return capture->size && (capture->is_cut || capture->text[capture->size - 1] != '\n');
}

static void print_line(const Lab *lab, const Run *run, int width) {
  FILE *out = run->grading->out;
  const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
  bool is_coloured = isatty(fileno(out)) && !(refusal && *refusal) && !(terminal && !strcmp(terminal, "dumb"));
  const char *colour = !is_coloured ? "" : *run->reason ? "\033[1;31m" : "\033[32m";
  if (run->watch.output.echo && ends_mid_line(&run->watch.output)) fputc('\n', out);
  fprintf(out, "%-*s  %s%s%s %6.2f s%s%s\n", width, run->dataset.path ? run->dataset.path : lab->source, colour,
          *run->reason ? "FAIL" : "pass", is_coloured ? "\033[0m" : "", run->watch.seconds, *run->reason ? "  " : "",
          run->reason);
  fflush(out);
}

// The program shows a kernel's findings when the kernel ends, which it may never have done.
static void show_findings_missing_from(const char *shown, const json_t *findings) {
  for (size_t i = 0; i < json_array_size(findings); i++) {
    const json_t *finding = json_array_get(findings, i);
    const char *message = json_text_at(finding, "message");
    if (message && !strstr(shown, message)) finding_print(finding);
  }
}

static void suggest_more_time(const json_t *result) {
  if (!strcmp(json_text_at(result, "outcome"), "time-limit"))
    fputs("Look for an endless loop. If the program is only slow, use --fast or --time-limit SECONDS.\n", stderr);
}

static void explain(Arena *arena, const json_t *result) {
  const char *name = json_text_at(result, "name"), *text = json_text_at(result, "stderr"), *end = text;
  for (int lines = 0; *end && lines < LINES_OF_EXPLANATION; end++) lines += *end == '\n';
  const json_t *findings = json_object_get(result, "findings");
  fputc('\n', stderr);
  if (*text || json_array_size(findings)) fprintf(stderr, "From data/%s:\n", name);
  if (*text) fprintf(stderr, "%.*s%s%s", (int)(end - text), text, end[-1] == '\n' ? "" : "\n", *end ? "...\n" : "");
  show_findings_missing_from(arena_copy(arena, text, end - text), findings);
  suggest_more_time(result);
  fprintf(stderr, "In the lab's folder, `heddle lab %s` shows all that it prints, and `heddle lab -g %s` debugs it.\n",
          name, name);
}

static double limit_for(const Grading *grading, Dataset dataset) {
  return grading->limit >= 0 ? grading->limit
                             : LEAST_SECONDS + floor(SECONDS_PER_MEGABYTE * 1e-6 * (double)dataset.bytes);
}

void lab_grade(Lab *lab, Grading *grading) {
  bool is_live = grading->verbose || lab->datasets.count == 1;
  int width = 0;
  VEC_EACH (dataset, &lab->datasets)
    if (dataset.path && (int)strlen(dataset.path) > width) width = (int)strlen(dataset.path);
  const json_t *first_failure = NULL;
  Run *run = NEW(&lab->arena, Run);
  VEC_EACH (dataset, &lab->datasets) {
    *run = (Run){grading, dataset, .watch = {become, run, .limit = limit_for(grading, dataset)}};
    if (is_live) run->watch.output.echo = grading->out, run->watch.messages.echo = stderr;
    execute(lab, run);
    judge(&lab->arena, run);
    if (!(grading->interruption = run->watch.interruption)) {
      json_t *result = to_json(run);
      json_array_append_new(grading->results, result);
      grading->passed += !*run->reason;
      if (*run->reason && !first_failure) first_failure = result;
      if (is_live) show_findings_missing_from(run->watch.messages.text, run->findings);
      print_line(lab, run, width);
    }
    json_decref(run->findings);
    json_decref(run->verdict);
    if (grading->interruption) return;
  }
  if (first_failure && is_live) suggest_more_time(first_failure);
  else if (first_failure) explain(&lab->arena, first_failure);
  if (lab->datasets.at->path) fprintf(grading->out, "%u of %u passed\n", grading->passed, lab->datasets.count);
}
