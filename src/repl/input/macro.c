#include "repl/input/macro.h"

#include <stdlib.h>
#include <string.h>

#include "base/affixes.h"
#include "base/log.h"
#include "cc/job.h"
#include "cc/lexeme.h"
#include "repl/commands.h"
#include "repl/input/stopwatch.h"
#include "repl/source/chars.h"

const char *path_as_typed(Arena *arena, const char *text) {
  size_t length = strlen(text);
  const char *home = getenv("HOME");
  if (length > 1 && strchr("\"'", *text) && text[length - 1] == *text) text = arena_copy(arena, text + 1, length - 2);
  return home && has_prefix(text, "~/") ? arena_format(arena, "%s%s", home, text + 1) : text;
}

// The file's name without its ending, made into an identifier.
static char *function_of(Arena *arena, const char *path) {
  const char *base = base_name(path), *dot = strrchr(base, '.');
  char *name = arena_format(arena, "%s%.*s", *base >= '0' && *base <= '9' ? "_" : "",
                            (int)(dot ? (size_t)(dot - base) : strlen(base)), base);
  for (char *at = name; *at; at++)
    if (!is_word_character(*at)) *at = '_';
  return name;
}

// Looks where `#include "..."` would. NULL if it is not there.
static char *read_source(Session *session, Job *job, const char *path) {
  char *text = file_try_read(job, path).at;
  for (const char *const *folder = session_include_folders(session, &job->arena); !text && *folder; folder++)
    text = file_try_read(job, arena_format(&job->arena, "%s/%s", *folder, path)).at;
  return text ? text + (past_byte_order_mark(text) - text) : NULL;
}

// If the text is one block, perhaps after directives, this removes the braces, so that its variables last.
static bool open_block(char *text) {
  Lexeme opener = lexeme_first(text);
  while (opener.kind == LEXEME_DIRECTIVE) opener = lexeme_first(opener.end);
  if (!lexeme_is(opener, "{")) return false;
  Lexeme closer = opener;
  for (int depth = 1; depth && closer.kind != LEXEME_END; depth += lexeme_is(closer, "{") - lexeme_is(closer, "}"))
    closer = lexeme_after(closer);
  if (closer.kind != LEXEME_END) text[opener.at - text] = text[closer.at - text] = ' ';
  return true;
}

typedef struct Mentions {
  unsigned count;
  bool defines_plain_function; // One that the host can call with no arguments.
} Mentions;

static Mentions find_mentions(const char *text, const char *name) {
  Mentions mentions = {0};
  bool is_for_device = false;
  int depth = 0;
  for (Lexeme word = lexeme_first(text); word.kind != LEXEME_END; word = lexeme_after(word)) {
    depth += lexeme_is(word, "{") - lexeme_is(word, "}");
    is_for_device = lexeme_is(word, "__global__ __device__ template") || (is_for_device && !lexeme_is(word, "; }"));
    if (word.kind == LEXEME_DIRECTIVE && !lexeme_is(lexeme_read(word.at + 1, false), "include"))
      mentions.count += memmem(word.at, word.end - word.at, name, strlen(name)) != NULL;
    if (!lexeme_is(word, name)) continue;
    Lexeme opener = lexeme_after(word), closer = lexeme_after(opener);
    if (lexeme_is(closer, "void")) closer = lexeme_after(closer);
    mentions.count++;
    mentions.defines_plain_function |= !depth && !is_for_device && lexeme_is(opener, "(") && lexeme_is(closer, ")") &&
                                       lexeme_is(lexeme_first(closer.end), "{");
  }
  return mentions;
}

// They start at the first parenthesis of the file's own name.
static const char *find_arguments(const char *operand) {
  const char *name_end = *operand == '"' ? strchr(operand + 1, '"') : operand;
  return has_suffix(operand, ")") && name_end ? strchr(name_end, '(') : NULL;
}

static Verdict call(Session *session, Arena *arena, const char *function, const char *arguments, Place place) {
  const char *code = arena_format(arena, "%s%s", function, arguments ? arguments : "()");
  return stopwatch_note(session, session_evaluate(session, code, place.name, place.line));
}

static Verdict execute(Session *session, Job *job, const char *path, const char *arguments, Place place) {
  char *text = read_source(session, job, path), *function = function_of(&job->arena, path);
  if (text && open_block(text))
    return arguments && arguments[1 + strspn(arguments + 1, " ")] != ')'
               ? reject(place, "%s is a block, and takes no arguments", path)
               : input_run(session, text, path, true);
  Verdict verdict = session_load(session, path);
  if (verdict != VERDICT_DONE) return verdict;
  if (!text || *text == '\x7f' || find_mentions(text, function).count)
    return call(session, &job->arena, function, arguments, place);
  log_message("warning: %s has been loaded, but it has no function named %s to call", path, function);
  return VERDICT_DONE;
}

Verdict macro_execute(Session *session, Arena *arena, const char *operand, Place place) {
  enum { MOST_NESTED = 32 };
  static unsigned depth;
  const char *arguments = find_arguments(operand), *end = arguments ? arguments : operand + strlen(operand);
  while (end > operand && end[-1] == ' ') end--;
  const char *path = path_as_typed(arena, arena_copy(arena, operand, end - operand));
  if (depth == MOST_NESTED) return reject(place, "%s runs itself without end", path);
  Job job = {0};
  depth++;
  Verdict verdict = execute(session, &job, path, arguments, place);
  depth--;
  arena_release(&job.arena);
  return verdict;
}

Verdict macro_finish_script(Session *session, Arena *arena, const char *path, const char *text) {
  const char *function = function_of(arena, path);
  Mentions mentions = find_mentions(text, function);
  if (mentions.count != 1 || !mentions.defines_plain_function) return VERDICT_DONE;
  return call(session, arena, function, NULL, (Place){NULL, 1});
}
