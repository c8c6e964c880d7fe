// Runs a cell, and publishes what it shows.
#include <openssl/evp.h>
#include <string.h>

#include "base/log.h"
#include "repl/commands.h"
#include "repl/jupyter/kernel.h"
#include "repl/jupyter/unicode.h"
#include "repl/picture.h"
#include "tools/text.h"

// Takes over `data`, which holds one thing in several media types.
static void show(Kernel *kernel, json_t *data, bool is_result) {
  Cell *cell = &kernel->cell;
  json_decref(cell->shown);
  cell->shown = data;
  if (!cell->parent) return;
  json_t *content = json_pack("{sO s{}}", "data", data, "metadata");
  if (is_result) json_object_set_new(content, "execution_count", json_integer(kernel->execution_count));
  output_flush(kernel->output);
  wire_publish(&kernel->wire, cell->parent, is_result ? "execute_result" : "display_data", content);
}

static void show_value(void *kernel, const char *text) {
  show(kernel, json_pack("{so}", "text/plain", unicode_string(text, strlen(text))), true);
}

// A notebook holds SVG as it is, and PNG in base 64.
static json_t *encode(const Rendered *rendered) {
  if (strstr(rendered->media_type, "+xml")) return json_string(rendered->bytes);
  unsigned char *text = malloc(EVP_ENCODE_LENGTH(rendered->size));
  if (text) EVP_EncodeBlock(text, (const unsigned char *)rendered->bytes, (int)rendered->size);
  json_t *string = json_string((const char *)text);
  free(text);
  return string;
}

static void show_picture(void *kernel, const HeddlePicture *picture) {
  Arena arena = {0};
  Rendered rendered;
  Error error;
  if (picture_render(picture, &arena, &rendered, &error))
    show(kernel, json_pack("{ss so}", "text/plain", rendered.caption, rendered.media_type, encode(&rendered)), false);
  else log_message("%s", error.message);
  arena_release(&arena);
}

Listener execute_listener(Kernel *kernel) { return (Listener){kernel, show_value, show_picture}; }

// The first line that reads like the cause of a failure, for clients that report only an error's value.
static json_t *find_cause(char *errors, const char *otherwise) {
  for (const char *line; (line = strsep(&errors, "\n"));)
    if (strstr(line, "error: ") || !strncmp(line, "heddle: ", strlen("heddle: ")))
      return unicode_string(line, strlen(line));
  return json_string(otherwise);
}

// A message that has been streamed is not shown again. One that has not goes into the traceback.
static json_t *describe_failure(Kernel *kernel, Verdict verdict) {
  Arena *arena = &kernel->scratch;
  const char *name = "RunError", *summary = "the code failed as it ran";
  if (verdict == VERDICT_REJECTED) name = "CompileError", summary = "the code was rejected";
  if (verdict == VERDICT_INTERRUPTED) name = "KeyboardInterrupt", summary = "the cell was interrupted";
  if (verdict == VERDICT_QUIT) {
    name = "Exit";
    summary = arena_format(arena, "the session ended with status %d. A new one has begun, with no definitions",
                           session_exit_status(kernel->session));
  }
  char *errors = output_errors(kernel->output, arena);
  const char *traceback = arena_format(arena, "%s%s: %s", kernel->cell.parent ? "" : errors, name, summary);
  return error_content(name, verdict == VERDICT_QUIT ? json_string(summary) : find_cause(errors, summary), traceback);
}

// The flags' libraries are loaded with the first cell, where a failure can be seen.
static Verdict evaluate(Kernel *kernel, const char *code, const char *name) {
  if (kernel->is_stopping) return VERDICT_INTERRUPTED;
  if (!kernel->is_prepared && !flags_apply(kernel->flags, kernel->session, &kernel->scratch)) return VERDICT_FAILED;
  Verdict verdict = input_run(kernel->session, code, name, true);
  kernel->is_prepared = verdict != VERDICT_QUIT;
  return verdict;
}

// Returns an error's content, or NULL and then `shown` has what the code showed last.
static json_t *run(Kernel *kernel, const char *code, const char *name, json_t *parent, json_t **shown) {
  kernel->cell = (Cell){.parent = parent};
  output_begin(kernel->output, parent);
  kernel->is_executing = true;
  Verdict verdict = evaluate(kernel, code, name);
  output_flush(kernel->output);
  json_t *failure = verdict == VERDICT_DONE ? NULL : describe_failure(kernel, verdict);
  if (verdict == VERDICT_QUIT && !session_reset(kernel->session)) kernel_stop(kernel);
  kernel->is_executing = false;
  output_begin(kernel->output, parent);
  if (shown && !failure) *shown = kernel->cell.shown;
  else json_decref(kernel->cell.shown);
  kernel->cell = (Cell){0};
  return failure;
}

static json_t *evaluate_expressions(Kernel *kernel, json_t *expressions) {
  json_t *results = json_object(), *expression;
  const char *key;
  json_object_foreach(expressions, key, expression) {
    json_t *shown = NULL;
    json_t *failure = json_is_string(expression)
                          ? run(kernel, json_string_value(expression), NULL, NULL, &shown)
                          : error_content("BadRequest", json_string("not a string"), "an expression must be a string");
    json_object_set_new(
        results, key,
        failure ? failure
                : json_pack("{ss so s{}}", "status", "ok", "data", shown ? shown : json_object(), "metadata"));
  }
  return results;
}

// They are taken before the failure is published, so that nothing sent in answer to it is aborted.
static void overtake_waiting_requests(Kernel *kernel) {
  for (Request request; wire_receive(&kernel->wire, CHANNEL_SHELL, &request);)
    VEC_PUSH(&kernel->arena, &kernel->overtaken, request);
}

static bool flag(const Request *request, const char *key, bool otherwise) {
  const json_t *value = json_object_get(request->content, key);
  return json_is_boolean(value) ? json_is_true(value) : otherwise;
}

json_t *execute_request(Kernel *kernel, const Request *request) {
  if (kernel->is_aborting) return json_pack("{ss sI}", "status", "aborted", "execution_count", kernel->execution_count);
  const char *code = json_text_at(request->content, "code"), *name = NULL;
  json_t *parent = flag(request, "silent", false) ? NULL : request->header;
  if (parent && flag(request, "store_history", true))
    name = session_name_cell(kernel->session, &kernel->scratch, ++kernel->execution_count, code);
  if (parent)
    wire_publish(&kernel->wire, parent, "execute_input",
                 json_pack("{ss sI}", "code", code, "execution_count", kernel->execution_count));

  json_t *reply = run(kernel, code, name, parent, NULL);
  if (!reply) {
    reply = json_pack("{ss s[] so}", "status", "ok", "payload", "user_expressions",
                      evaluate_expressions(kernel, json_object_get(request->content, "user_expressions")));
  } else if (parent) {
    if (flag(request, "stop_on_error", true)) overtake_waiting_requests(kernel);
    json_t *error = json_copy(reply);
    json_object_del(error, "status");
    wire_publish(&kernel->wire, parent, "error", error);
  }
  json_object_set_new(reply, "execution_count", json_integer(kernel->execution_count));
  return reply;
}
