// Input from a file or a pipe. Whoever writes to a pipe may be waiting for an answer, so a whole input is run without
// waiting for the line after it.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/affixes.h"
#include "base/log.h"
#include "repl/input/macro.h"
#include "repl/prompt/prompt.h"
#include "repl/source/chars.h"

enum { CHUNK_BYTES = 1 << 16, WAIT_FOR_ELSE_MILLISECONDS = 200 };

typedef struct Reader {
  Script script;
  Buffer text;
  size_t done; // How much of the text has been run.
  bool has_ended, is_unreadable;
  Place place;
  unsigned failures;
  bool expects_error, was_rejected; // For comments that announce an error on another line.
} Reader;

static void give_up(Reader *reader, const char *why) {
  log_message("cannot read %s: %s", reader->script.name ? reader->script.name : "standard input", why);
  reader->has_ended = reader->is_unreadable = true;
  reader->failures++;
}

// Returns whether anything has changed.
static bool read_more(Reader *reader, int milliseconds) {
  if (reader->has_ended || !signals_wait_for(reader->script.descriptor, milliseconds)) return false;
  ssize_t count = buffer_read(&reader->text, reader->script.descriptor, CHUNK_BYTES);
  reader->has_ended = !count;
  if (count < 0 && errno != EAGAIN) give_up(reader, strerror(errno));
  else if (count > 0 && memchr(reader->text.at + reader->text.size - count, 0, count))
    give_up(reader, "it has zero bytes, as a program or text in UTF-16 has. Save it as UTF-8");
  if (!reader->done) reader->done = past_byte_order_mark(reader->text.at) - reader->text.at;
  return true;
}

// A line that is still arriving is left out. Gives an empty piece if there is no other.
static Piece piece_at_hand(Reader *reader) {
  char *start = reader->text.at + reader->done, *end = reader->text.at + reader->text.size;
  while (!reader->has_ended && end > start && end[-1] != '\n') end--;
  char kept = *end;
  *end = '\0';
  Piece piece = piece_first(start);
  *end = kept;
  return piece;
}

static bool next_piece(Reader *reader, Piece *piece) {
  for (;;) {
    signals_take_resize();
    if (signals_ending() || reader->is_unreadable || (signals_take_interrupt() && reader->script.name)) return false;
    *piece = piece_at_hand(reader);
    if (reader->has_ended) return piece->end > piece->at;
    bool is_whole = piece->end > piece->at && piece->kind != PIECE_UNFINISHED;
    if (is_whole && reader->text.at + reader->text.size - piece->end > CHUNK_BYTES) return true;
    if (read_more(reader, !is_whole ? -1 : piece->invites_more ? WAIT_FOR_ELSE_MILLISECONDS : 0)) continue;
    if (is_whole && !signals_ending()) return true;
  }
}

static bool mentions(Piece piece, const char *text) {
  return memmem(piece.at, piece.end - piece.at, text, strlen(text));
}

// clang's comments are `expected-error {{...}}` on the line itself, and `expected-error@PLACE {{...}}` near it.
static void count_failure(Reader *reader, Piece piece, Verdict verdict) {
  if (piece.kind == PIECE_BLANK) {
    if (!reader->script.verifies || !mentions(piece, "expected-error@")) return;
    reader->expects_error |= mentions(piece, "expected-error@+");
    reader->failures -= reader->was_rejected;
    reader->was_rejected = false;
    return;
  }
  bool is_expected = reader->expects_error || (reader->script.verifies && mentions(piece, "expected-error"));
  reader->was_rejected = verdict == VERDICT_REJECTED && !is_expected;
  reader->failures += reader->was_rejected || verdict == VERDICT_FAILED || verdict == VERDICT_INTERRUPTED;
  reader->expects_error = false;
}

static Verdict run_pieces(Session *session, Reader *reader) {
  for (Piece piece; next_piece(reader, &piece);) {
    if (!reader->script.name) reader->place.line = 1;
    Verdict verdict = perform(session, piece, &reader->place);
    count_failure(reader, piece, verdict);
    reader->done = piece.end - reader->text.at;
    if (verdict == VERDICT_QUIT || ferror(stdout)) return VERDICT_QUIT;
  }
  return reader->has_ended && reader->done == reader->text.size ? VERDICT_DONE : VERDICT_INTERRUPTED;
}

int script_run(Session *session, Script script) {
  Reader reader = {script, .place = {script.name, 1}};
  buffer_add(&reader.text, "", 0);
  Verdict verdict = run_pieces(session, &reader);
  if (verdict == VERDICT_DONE && script.name && !reader.failures) {
    Arena arena = {0};
    verdict = macro_finish_script(session, &arena, script.name, reader.text.at);
    reader.failures += verdict == VERDICT_REJECTED || verdict == VERDICT_FAILED;
    arena_release(&arena);
  }
  free(reader.text.at);
  if (verdict == VERDICT_QUIT && session_exit_status(session)) return session_exit_status(session);
  if (verdict == VERDICT_INTERRUPTED && !reader.is_unreadable) return 128 + SIGINT;
  return reader.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
