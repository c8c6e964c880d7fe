// clang's messages, with the lines that they are about taken from the inputs and not from the listing.
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "repl/source/source.h"

typedef struct Message {
  const char *file, *text; // The text starts with its severity.
  unsigned line, column;   // 0 if it has no place.
} Message;

static Message read_message(Arena *arena, const char *line) {
  for (const char *colon = line; (colon = strchr(colon, ':')); colon++) {
    char *end;
    Message message = {.line = strtoul(colon + 1, &end, 10)};
    if (!message.line || *end != ':') continue;
    message.column = strtoul(end + 1, &end, 10);
    if (!message.column || !has_prefix(end, ": ")) continue;
    message.file = arena_copy(arena, line, colon - line);
    message.text = end + strlen(": ");
    return message;
  }
  return (Message){.file = "", .text = line};
}

static const char *line_of(const char *text, unsigned first, unsigned wanted) {
  for (; text && first < wanted; first++)
    if ((text = strchr(text, '\n'))) text++;
  return first == wanted ? text : NULL;
}

static const char *line_within(const Item *input, Message message) {
  return strcmp(input->file, message.file) ? NULL : line_of(input->text, input->line, message.line);
}

static void add_quotation(Job *job, const History *inputs, Chars *shown, Message message) {
  const char *line = NULL;
  for (uint32_t i = inputs->count; i-- && !line;) line = line_within(inputs->at[i], message);
  if (!line) line = line_of(file_try_read(job, message.file).at, 1, message.line);
  if (!line) return;
  size_t length = strcspn(line, "\r\n");
  chars_print(&job->arena, shown, "%5u | %.*s\n      | ", message.line, (int)length, line);
  for (size_t i = 0; i + 1 < message.column && i < length; i++)
    if ((line[i] & 0xc0) != 0x80) chars_add(&job->arena, shown, line[i] == '\t' ? "\t" : " ", 1);
  chars_print(&job->arena, shown, "^\n");
}

static bool is_about_wrapper(Message message) {
  return !strcmp(message.file, PROMPT_OWN_FILE) || strstr(message.text, "HEDDLE_REPL_SHOW") ||
         (has_prefix(message.text, "note: ") && strstr(message.text, "__heddle_"));
}

typedef struct Sifter {
  Job *job;
  const History *inputs;
  Chars shown, pending; // The second is one message with its notes.
  bool is_wanted;
} Sifter;

static void flush(Sifter *sifter) {
  chars_add(&sifter->job->arena, &sifter->shown, sifter->pending.at, sifter->is_wanted ? sifter->pending.count : 0);
  sifter->pending.count = 0;
  sifter->is_wanted = false;
}

// Without this, clang would seem to say that it cannot convert 'S' to 'S'.
static char *with_old_names_noted(Arena *arena, Text messages) {
  Chars noted = {0};
  for (const char *at = messages.at; at < messages.at + messages.size; at++) {
    if (has_prefix(at, NAME_MARK) && name_mark_length(at) && !has_prefix(at, HIDING_MARK))
      chars_print(arena, &noted, " (replaced)");
    chars_add(arena, &noted, at, 1);
  }
  return noted.at ? name_remove_marks(noted.at) : NULL;
}

static Text sift(Job *job, const History *inputs, Text messages) {
  Arena *arena = &job->arena;
  Sifter sifter = {.job = job, .inputs = inputs};
  bool is_included_now = false;
  chars_add(arena, &sifter.pending, "", 0);
  for (char *rest = with_old_names_noted(arena, messages); rest && *rest;) {
    const char *line = strsep(&rest, "\n");
    if (has_prefix(line, "In file included from ")) {
      const char *place = arena_format(arena, "%s1: ", line + strlen("In file included from "));
      is_included_now |= inputs->count && line_within(VEC_LAST(inputs), read_message(arena, place));
      continue;
    }
    Message message = read_message(arena, line);
    bool is_warning = has_prefix(message.text, "warning: "), is_note = has_prefix(message.text, "note: ");
    if (!is_note) flush(&sifter);
    sifter.is_wanted |= (!is_warning && !is_note) || (is_included_now && is_warning) ||
                        (inputs->count && line_within(VEC_LAST(inputs), message));
    if (!is_warning && !is_note && !strcmp(message.file, PROMPT_OWN_FILE))
      chars_print(arena, &sifter.pending, "%s: %s\n", inputs->count ? VEC_LAST(inputs)->file : "heddle", message.text);
    if (is_about_wrapper(message)) continue;
    chars_print(arena, &sifter.pending, "%s\n", line);
    if (message.line) add_quotation(job, inputs, &sifter.pending, message);
  }
  flush(&sifter);
  return (Text){sifter.shown.at, sifter.shown.count};
}

void messages_show(Job *job, const History *inputs, Text host, Text device) {
  diagnostics_show(job, sift(job, inputs, host), sift(job, inputs, device));
}
