// The table of requests, and the answers to all but `execute_request`.
#include <string.h>

#include "base/bits.h"
#include "repl/commands.h"
#include "repl/jupyter/kernel.h"
#include "repl/jupyter/unicode.h"
#include "tools/text.h"

json_t *error_content(const char *name, json_t *value, const char *traceback) {
  return json_pack("{ss ss so s[o]}", "status", "error", "ename", name, "evalue", value, "traceback",
                   unicode_string(traceback, strlen(traceback)));
}

static json_t *describe_kernel(Kernel *kernel, const Request *request) {
  (void)kernel, (void)request;
  json_t *language = json_pack("{ss ss ss ss ss ss}", "name", "cuda", "version", "C++17", "mimetype", "text/x-c++src",
                               "file_extension", ".cu", "pygments_lexer", "cuda", "codemirror_mode", "text/x-c++src");
  return json_pack("{ss ss ss ss so ss s[]}", "status", "ok", "protocol_version", PROTOCOL_VERSION, "implementation",
                   "heddle", "implementation_version", HEDDLE_VERSION, "language_info", language, "banner",
                   "Heddle " HEDDLE_VERSION " runs CUDA C++ on the CPU. `.help` lists the commands.", "help_links");
}

static json_t *complete(Kernel *kernel, const Request *request) {
  const char *code = json_text_at(request->content, "code");
  const json_t *position = json_object_get(request->content, "cursor_pos");
  size_t cursor = unicode_offset(code, json_is_integer(position) ? (size_t)json_integer_value(position) : SIZE_MAX);
  Completions found = input_complete(kernel->session, &kernel->scratch, code, cursor);
  json_t *matches = json_array();
  VEC_EACH (word, &found.words) json_array_append_new(matches, unicode_string(word, strlen(word)));
  return json_pack("{ss so sI sI s{}}", "status", "ok", "matches", matches, "cursor_start",
                   (json_int_t)unicode_count(code, found.words.count ? found.start : cursor), "cursor_end",
                   (json_int_t)unicode_count(code, cursor), "metadata");
}

static json_t *judge_completeness(Kernel *kernel, const Request *request) {
  (void)kernel;
  return input_is_incomplete(json_text_at(request->content, "code"))
             ? json_pack("{ss ss}", "status", "incomplete", "indent", "  ")
             : json_pack("{ss}", "status", "complete");
}

static json_t *interrupt(Kernel *kernel, const Request *request) {
  (void)request;
  kernel_interrupt(kernel);
  return json_pack("{ss}", "status", "ok");
}

// Jupyter starts the new process of a restart.
static json_t *shut_down(Kernel *kernel, const Request *request) {
  json_t *content =
      json_pack("{ss sb}", "status", "ok", "restart", json_is_true(json_object_get(request->content, "restart")));
  wire_publish(&kernel->wire, request->header, "shutdown_reply", json_incref(content));
  kernel_stop(kernel);
  return content;
}

typedef struct Handler {
  const char *type;
  json_t *(*answer)(Kernel *kernel, const Request *request); // Returns the reply's content.
  const char *constant;                                      // Or that is always this.
  bool takes_code;                                           // Such a request is for the main thread.
} Handler;

static const Handler handlers[] = {
    {"execute_request", execute_request, .takes_code = true},
    {"complete_request", complete, .takes_code = true},
    {"is_complete_request", judge_completeness, .takes_code = true},
    {"kernel_info_request", .answer = describe_kernel},
    {"interrupt_request", .answer = interrupt},
    {"shutdown_request", .answer = shut_down},
    {"inspect_request", .constant = "{\"status\": \"ok\", \"found\": false, \"data\": {}, \"metadata\": {}}"},
    {"history_request", .constant = "{\"status\": \"ok\", \"history\": []}"},
    {"comm_info_request", .constant = "{\"status\": \"ok\", \"comms\": {}}"},
};

static const char *find_problem(const Handler *handler, const Request *request) {
  if (!handler->takes_code) return NULL;
  if (request->channel != CHANNEL_SHELL) return "send this request on the shell channel";
  const json_t *code = json_object_get(request->content, "code");
  if (!json_is_string(code)) return "the request's \"code\" must be a string";
  if (strlen(json_string_value(code)) != json_string_length(code)) return "the code holds a NUL character. Remove it";
  return NULL;
}

static json_t *answer(Kernel *kernel, const Handler *handler, const Request *request) {
  const char *problem = find_problem(handler, request);
  if (!problem) return handler->answer ? handler->answer(kernel, request) : json_loads(handler->constant, 0, NULL);
  json_t *content = error_content("BadRequest", json_string(problem), problem);
  if (handler->answer == execute_request && request->channel == CHANNEL_SHELL) {
    wire_publish(&kernel->wire, request->header, "error", json_copy(content));
    json_object_set_new(content, "execution_count", json_integer(kernel->execution_count));
  }
  return content;
}

void request_serve(Kernel *kernel, Request *request) {
  Wire *wire = &kernel->wire;
  const Handler *handler = NULL;
  for (size_t i = 0; i < COUNT_OF(handlers); i++)
    if (!strcmp(request->type, handlers[i].type)) handler = &handlers[i];
  wire_publish_status(wire, request->header, "busy");
  if (handler) wire_reply(wire, request, answer(kernel, handler, request));
  else if (!strcmp(request->type, "comm_open")) // The kernel has no targets, and the protocol refuses one so.
    wire_publish(wire, request->header, "comm_close",
                 json_pack("{sO? s{}}", "comm_id", json_object_get(request->content, "comm_id"), "data"));
  else wire_note(wire, "ignored a message of the unknown type '%.64s'", request->type);
  wire_publish_status(wire, request->header, "idle");
  request_release(request);
}
