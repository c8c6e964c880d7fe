#include "repl/input/perform.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "repl/input/dot.h"
#include "repl/input/stopwatch.h"

Verdict reject(Place place, const char *format, ...) {
  char problem[sizeof((Error *)0)->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem, sizeof problem, format, arguments);
  va_end(arguments);
  if (place.name) log_message("%s:%u: %s", place.name, place.line, problem);
  else log_message("%s", problem);
  return VERDICT_REJECTED;
}

static char *with_plain_newlines(Arena *arena, Piece piece) {
  char *text = arena_allocate(arena, piece.end - piece.at + 1, 1), *to = text;
  for (const char *at = piece.at; at < piece.end; at++)
    if (at[0] != '\r' || at[1] != '\n') *to++ = *at;
  return text;
}

Verdict perform(Session *session, Piece piece, Place *place) {
  Place here = *place;
  place->line += count_lines(piece.at, piece.end);
  if (piece.kind == PIECE_BLANK || piece.kind == PIECE_CANCELLED) return VERDICT_DONE;
  if (piece.kind == PIECE_UNFINISHED) {
    const char *start = piece.at + strspn(piece.at, " \t");
    return reject(here, "error: the input that starts with `%.*s` lacks %s, so none of it was run",
                  (int)strcspn(start, "\r\n"), start, piece.lack);
  }
  Arena arena = {0};
  char *text = with_plain_newlines(&arena, piece);
  Verdict verdict = piece.kind == PIECE_COMMAND
                        ? dot_run(session, &arena, text, here)
                        : stopwatch_note(session, session_evaluate(session, text, here.name, here.line));
  arena_release(&arena);
  fflush(stdout);
  return verdict;
}

Verdict perform_if_valid(Session *session, Piece pieces, Place *place) {
  Arena arena = {0};
  Verdict verdict = session_evaluate_if_valid(session, with_plain_newlines(&arena, pieces), place->name, place->line);
  arena_release(&arena);
  if (verdict != VERDICT_REJECTED) place->line += count_lines(pieces.at, pieces.end);
  stopwatch_note(session, verdict);
  fflush(stdout);
  return verdict;
}
