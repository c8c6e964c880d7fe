// Cuts PTX into tokens, one at a time, skipping spaces and comments. Errors `fail`.
#pragma once
#include "ptx/source.h"

// A token of one punctuation character has that character as its kind.
enum {
  TOKEN_END = 256,
  TOKEN_NAME,   // add, %r1, $L__BB0_1, _
  TOKEN_DOTTED, // .reg, .u32, .2d, .L1::evict_last
  TOKEN_NUMBER, // Anything that starts like one. The parser reads its value.
  TOKEN_STRING, // With its quotes.
  TOKEN_SHIFT_LEFT,
  TOKEN_SHIFT_RIGHT,
  TOKEN_AT_MOST,
  TOKEN_AT_LEAST,
  TOKEN_EQUAL,
  TOKEN_UNEQUAL,
  TOKEN_AND,
  TOKEN_OR,
};

typedef struct Lexer {
  const PtxSource *source;
  int kind; // These three describe the current token.
  Text text;
  uint32_t line;
} Lexer;

// Returns a lexer whose current token is the first one from `at`, which is on line 1.
Lexer lex_from(const PtxSource *source, const char *at);
void lex_next(Lexer *lexer);
