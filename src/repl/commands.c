#include "repl/commands.h"

#include <stdatomic.h>
#include <string.h>

#include "base/affixes.h"
#include "repl/input/batch.h"
#include "repl/input/dot.h"
#include "repl/input/perform.h"
#include "repl/source/chars.h"

bool input_is_incomplete(const char *text) {
  Piece piece = {.end = text};
  while (*piece.end) piece = piece_first(piece.end);
  return piece.kind == PIECE_UNFINISHED;
}

static atomic_uint interrupts;

void input_interrupt(Session *session) {
  interrupts++;
  session_interrupt(session);
}

Verdict input_run(Session *session, const char *text, const char *name, bool stops_at_failure) {
  Place place = {name, 1};
  Verdict last = VERDICT_DONE;
  const char *tried = text = past_byte_order_mark(text);
  for (unsigned earlier_interrupts = interrupts; *text;) {
    if (interrupts != earlier_interrupts) return VERDICT_INTERRUPTED;
    Verdict verdict = VERDICT_REJECTED;
    Piece piece;
    if (stops_at_failure && text >= tried && batch_first(text, &piece)) {
      verdict = perform_if_valid(session, piece, &place);
      tried = piece.end;
    }
    if (verdict == VERDICT_REJECTED) verdict = perform(session, piece = piece_first(text), &place);
    if (verdict == VERDICT_QUIT || (verdict != VERDICT_DONE && stops_at_failure)) return verdict;
    if (verdict != VERDICT_DONE) last = verdict;
    text = piece.end;
  }
  return last;
}

Completions input_complete(Session *session, Arena *arena, const char *text, size_t cursor) {
  const char *typed = arena_copy(arena, text, cursor);
  Piece piece = {.end = typed};
  while (*piece.end) piece = piece_first(piece.end);
  if (piece.kind != PIECE_COMMAND || typed[cursor - 1] == '\n') return session_complete(session, arena, text, cursor);
  Completions completions = dot_complete(session, arena, piece.at);
  completions.start += piece.at - typed;
  return completions;
}
