// As much of C++'s lexical grammar as it takes to cut a text into tokens. Any text can be read, however wrong.
#pragma once
#include <stdbool.h>
#include <stddef.h>

typedef enum LexemeKind {
  LEXEME_END,
  LEXEME_NEWLINE,
  LEXEME_WORD,
  LEXEME_NUMBER,
  LEXEME_QUOTED,
  LEXEME_SYMBOL,     // Each `>` that may close a template's arguments stands alone.
  LEXEME_DIRECTIVE,  // The whole of it, without its newline.
  LEXEME_UNCLOSED,   // A quotation that its line does not close.
  LEXEME_UNFINISHED, // A comment, a raw string or a continued line that the text does not finish.
} LexemeKind;

typedef struct Lexeme {
  LexemeKind kind;
  const char *at, *end;
} Lexeme;

// The first lexeme from `at` on, after any blanks and comments. Only a line's first can be a directive.
Lexeme lexeme_read(const char *at, bool starts_line);
Lexeme lexeme_after(Lexeme lexeme);

// The first from the start of a line on that is not a newline.
Lexeme lexeme_first(const char *text);

// Whether it is spelled as one of `spellings`, which have a space between them.
bool lexeme_is(Lexeme lexeme, const char *spellings);

// Letters, digits, `_`, `$`, and whatever is beyond ASCII.
bool is_word_character(char character);
