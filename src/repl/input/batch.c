#include "repl/input/batch.h"

#include <string.h>

#include "cc/lexeme.h"

#define HARMLESS_CALLS                                                                                                 \
  "if for while switch sizeof alignof decltype int float double dim3 printf puts malloc calloc free memset memcpy "    \
  "size data begin end push_back resize cudaMalloc cudaMallocManaged cudaMallocHost cudaFree cudaMemcpy cudaMemset "   \
  "cudaMemcpyToSymbol cudaMemcpyFromSymbol cudaDeviceSynchronize"

// The session waits for the device after each input, and later pieces may rely on that, or on what `gCling` declares.
// Any function that we do not know may launch a kernel.
static bool must_be_last(Piece piece) {
  if (piece.may_show) return true;
  if (piece.only_defines) return false;
  Lexeme before = {LEXEME_NEWLINE, piece.at, piece.at};
  for (Lexeme word = lexeme_first(piece.at); word.at < piece.end; before = word, word = lexeme_after(word)) {
    if (lexeme_is(word, "<<< gCling")) return true;
    if (word.kind != LEXEME_WORD || lexeme_is(word, HARMLESS_CALLS)) continue;
    bool is_declared = before.kind == LEXEME_WORD ? !lexeme_is(before, "else do") : !strncmp(before.at, "> ", 2);
    Lexeme after = lexeme_after(word);
    bool is_called = lexeme_is(after, "(") || (lexeme_is(after, "<") && after.at == word.end);
    if (is_called && !is_declared && !lexeme_is(before, "::")) return true;
    if (lexeme_is(after, "::") && !lexeme_is(word, "std")) return true;
  }
  return false;
}

bool batch_first(const char *text, Piece *batch) {
  unsigned count = 0;
  *batch = (Piece){PIECE_CODE, text, .end = text};
  for (Piece piece = *batch; *piece.end;) {
    piece = piece_first(piece.end);
    if (piece.kind == PIECE_BLANK && count) continue;
    if (piece.kind != PIECE_CODE) break;
    count++;
    batch->end = piece.end;
    if (must_be_last(piece)) break;
  }
  return count > 1;
}
